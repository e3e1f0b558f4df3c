"""Measure prepare, audit and the writer: preparing.py PART VIDEO. Exits 1 if a goal is missed.

settings  the loader's speed, the size and the PSNR of copies made in several ways
speed     prepare beside the ffmpeg program, and audit beside a bare decode
memory    the peak of writing 1,000 and 10,000 frames of 1080p; it takes no VIDEO
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import surereel

PLAIN = {"bf": 3, "b_strategy": 1, "b-pyramid": "normal"}
SETTINGS: dict[str, dict[str, dict[str, Any]]] = {
    "libx264": {
        "default": {},
        "crf 18": {"crf": 18},
        "crf 24": {"crf": 24},
        "gop 8": {"gop": 8},
        "gop 32": {"gop": 32},
        "no B-frames": {"options": {"bf": 0}},
        "adaptive B-frames": {"options": PLAIN},
        "adaptive, CABAC, deblocking": {"options": {**PLAIN, "tune": "psnr"}},
        "preset medium": {"options": {"preset": "medium"}},
    },
    "libopenh264": {
        "default": {},
        "crf 18": {"crf": 18},
        "gop 4": {"gop": 4},
        "gop 16": {"gop": 16},
        "CABAC, deblocking": {"options": {"coder": "cabac", "loopfilter": 1}},
    },
}
SAME_IN_FFMPEG = (
    "-vf scale=-2:256:flags=bilinear -fps_mode passthrough -pix_fmt yuv420p -c:v libx264 "
    "-preset veryfast -tune fastdecode -crf 21 -g 16 -bf 3 -b_strategy 0 -b-pyramid none "
    "-sc_threshold 0 -c:a aac -aac_coder fast -movflags +faststart"
)


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def best_of(rounds: int, *works: Callable[[], object]) -> list[float]:
    """They take turns, so that a slow spell of the machine falls on all."""
    return [min(times) for times in zip(*([seconds_of(w) for w in works] for _ in range(rounds)))]


def repeated(path: Path, folder: Path) -> Path:
    """Twenty times over, so that clips seldom share a GOP."""
    long = folder / f"long {path.name}"
    loop = ["ffmpeg", "-v", "error", "-stream_loop", "19", "-i", f"file:{path}", "-c", "copy"]
    subprocess.run([*loop, long], check=True)
    return long


def load_clips(path: Path, count: int) -> None:
    picture: dict[str, Any] = {"size": (224, 224), "dtype": "float32", "output": "numpy"}
    for _ in surereel.ClipLoader([path] * count, frames=8, stride=4, batch_size=8, **picture):
        pass


def psnr(copy: Path, source: Path) -> float:
    ours = surereel.Video(copy, dtype="float32", output="numpy")
    theirs = surereel.Video(source, size=ours.picture_size, dtype="float32", output="numpy")
    return float(-10 * np.log10(np.square(ours[:280:9] - theirs[:280:9]).mean()))


def settings(source: Path, folder: Path, codecs: list[str]) -> dict[str, bool]:
    rows = {
        f"{codec}, {name}": (codec, o) for codec in codecs for name, o in SETTINGS[codec].items()
    }
    copies = [folder / f"{number}.mp4" for number in range(len(rows))]
    making = [
        seconds_of(partial(surereel.prepare, source, copy, video_codec=codec, **options))
        for copy, (codec, options) in zip(copies, rows.values())
    ]
    loading = best_of(3, *(partial(load_clips, repeated(copy, folder), 96) for copy in copies))
    (unprepared,) = best_of(1, partial(load_clips, repeated(source, folder), 96))
    estimate = surereel.audit(source, quick=True).prepare_gain
    print(f"The source gives {96 / unprepared:.0f} clips/s; audit expects a gain of {estimate:.0f}")
    print(f"{'':42}clips/s   gain  kbit/s     dB  making, s")
    duration, goals = surereel.Video(source).info.duration or 1, {}
    for name, copy, made, loaded in zip(rows, copies, making, loading):
        rate, quality = copy.stat().st_size / 125 / duration, psnr(copy, source)
        print(
            f"{name:42}{96 / loaded:7.0f}{unprepared / loaded:7.1f}{rate:8.0f}{quality:7.1f}"
            f"{made:11.2f}"
        )
        if name.endswith("default"):
            goals[f"{name}: {quality:.1f} dB"] = quality >= 38
    return goals


def speed(source: Path, folder: Path) -> dict[str, bool]:
    def run(*command: object) -> bytes:
        (folder / "copy.mp4").unlink(missing_ok=True)
        return subprocess.check_output(list(map(str, command)))

    ffmpeg = ["ffmpeg", "-v", "error", "-i", f"file:{source}", *SAME_IN_FFMPEG.split()]
    ours, theirs = best_of(
        8,
        partial(run, "surereel", "prepare", source, folder / "copy.mp4"),
        partial(run, *ffmpeg, folder / "copy.mp4"),
    )
    goals = {f"prepare takes {ours:.2f} s, and ffmpeg {theirs:.2f}": ours <= theirs}
    for threads in (1, 2):
        audits, bares = [], []
        for _ in range(8):
            audits.append(seconds_of(partial(surereel.audit, source, num_threads=threads)))
            report = run("video-bench", source, "--threads", threads, "--rounds", 1, "--json")
            bares += json.loads(report)["runs"][0]["bare"]["seconds"]
        text = f"audit takes {min(audits):.3f} s, and a bare decode {min(bares):.3f}"
        goals[f"on {threads} thread(s), {text}"] = min(audits) <= 1.1 * min(bares)
    return goals


def memory(path: Path) -> dict[str, bool]:
    def peak() -> float:
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6

    frame = np.zeros((1080, 1920, 3), np.uint8)
    with surereel.VideoWriter(path, 30, layout="HWC", options={"preset": "ultrafast"}) as writer:
        for number in range(10_000):
            if number == 1_000:
                short = peak()
            frame[number % 1080] += 50
            writer.write(frame)
    long = peak()
    return {f"1,000 frames peak at {short:.1f} MB, and 10,000 at {long:.1f}": long <= short + 1}


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("part", choices=["settings", "speed", "memory"])
    parser.add_argument("video", type=Path, nargs="?")
    parser.add_argument("--codecs", nargs="+", choices=list(SETTINGS), default=["libx264"])
    parser.add_argument("--container", default="mkv", help="for memory")
    arguments = parser.parse_args()
    surereel.set_ffmpeg_log_level("error")
    with tempfile.TemporaryDirectory() as name:
        if arguments.part == "memory":
            goals = memory(Path(name) / f"a.{arguments.container}")
        elif arguments.video is None:
            parser.error("name a video")
        elif arguments.part == "speed":
            goals = speed(arguments.video, Path(name))
        else:
            goals = settings(arguments.video, Path(name), arguments.codecs)
    for text, met in goals.items():
        print("ok   " if met else "SHORT", text)
    return int(not all(goals.values()))


if __name__ == "__main__":
    sys.exit(main())
