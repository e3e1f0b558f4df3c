"""Race whole jobs that read and write: pipelines.py CLIPS [PART...]. Exits 1 if a goal is missed.

CLIPS is the folder of make_clips.sh. Run it with `./dev newest`.

invert  1080p read in batches, inverted and written, beside PyAV and OpenCV
tenth   every tenth frame of a stream, beside each peer
cuts    100 cuts of 2 s from a half-hour Matroska file, beside 100 runs of `ffmpeg -ss`
memory  the peak of the first job, and of one ten times as long
"""

import argparse
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import islice
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np

import surereel

GOAL = 1.5
BATCH = 16
#: OpenCV's wheel has no H.264 encoder, and gives MPEG-4 these settings.
ENCODERS: dict[str, dict[str, str]] = {
    "mpeg4": {"g": "12", "qmin": "3", "b": "186624000", "bt": "186624000"},
    "libx264": {"preset": "ultrafast", "crf": "23"},
}
Goals = dict[str, bool]


def race(
    title: str, rounds: int, ours: Callable[[], object], **peers: Callable[[], object]
) -> Goals:
    """They take turns, so that a slow spell of the machine falls on all."""

    def seconds_of(work: Callable[[], object]) -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    turns = ([seconds_of(work) for work in (ours, *peers.values())] for _ in range(rounds))
    own, *others = (min(times) for times in zip(*turns))
    return {
        f"{title}: {own:.2f} s, and {name} {other:.2f}: {other / own:.2f} times": other / own
        >= GOAL
        for name, other in zip(peers, others)
    }


def batches_of(frames: Iterator[Any]) -> Iterator[Any]:
    while batch := list(islice(frames, BATCH)):
        yield np.stack(batch)


def invert_by_surereel(source: Path, path: Path, codec: str) -> None:
    options: dict[str, Any] = {"video_codec": codec, "options": ENCODERS[codec], "audio": False}
    with surereel.VideoWriter(path, like=source, layout="HWC", **options) as writer:
        for batch in surereel.VideoReader(source, layout="HWC", output="numpy").batches(BATCH):
            writer.write(np.invert(batch.data, out=batch.data), pts=batch.pts)


def invert_by_pyav(source: Path, path: Path, codec: str) -> None:
    import av

    with av.open(str(source)) as reading, av.open(str(path), "w") as writing:
        given = reading.streams.video[0]
        stream: Any = writing.add_stream(codec, given.average_rate, dict(ENCODERS[codec]))
        decoder, encoder = given.codec_context, stream.codec_context
        encoder.width, encoder.height, encoder.pix_fmt = decoder.width, decoder.height, "yuv420p"
        decoder.thread_type = encoder.thread_type = "AUTO"
        frames = (frame.to_ndarray(format="rgb24") for frame in reading.decode(given))
        for batch in batches_of(frames):
            for picture in np.invert(batch, out=batch):
                writing.mux(stream.encode(av.VideoFrame.from_numpy_buffer(picture, "rgb24")))
        writing.mux(stream.encode(None))


def invert_by_opencv(source: Path, path: Path) -> None:
    import cv2

    capture = cv2.VideoCapture(str(source))
    size = int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)), int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT))
    code = cv2.VideoWriter.fourcc(*"mp4v")
    writer = cv2.VideoWriter(str(path), code, capture.get(cv2.CAP_PROP_FPS), size)

    def frames() -> Iterator[Any]:
        while (frame := capture.read()[1]) is not None:
            yield frame

    for batch in batches_of(frames()):
        for picture in np.invert(batch, out=batch):
            writer.write(picture)
    writer.release()


def invert(clips: Path, folder: Path, rounds: int) -> Goals:
    source = clips / "1080p.mp4"
    goals: Goals = {}
    for codec in ENCODERS:
        peers = {"PyAV": partial(invert_by_pyav, source, folder / "PyAV.mp4", codec)}
        if codec == "mpeg4":
            peers["OpenCV"] = partial(invert_by_opencv, source, folder / "OpenCV.mp4")
        ours = partial(invert_by_surereel, source, folder / "ours.mp4", codec)
        goals |= race(f"invert, {codec}", rounds, ours, **peers)
        for path in (folder / f"{name}.mp4" for name in ("ours", *peers)):
            assert len(surereel.Video(path)) == len(surereel.Video(source))
            print(f"{codec}, {path.stem}: {path.stat().st_size / 1e6:.1f} MB")
    return goals


def tenth(clips: Path, _: Path, rounds: int) -> Goals:
    import av
    import cv2
    import decord
    from torchcodec.decoders import VideoDecoder

    source = str(clips / "1080p.mp4")
    wanted = list(range(0, len(surereel.Video(source)), 10))
    batches = [wanted[first : first + BATCH] for first in range(0, len(wanted), BATCH)]

    def ours() -> None:
        reader = surereel.VideoReader(source, layout="HWC", output="numpy")
        assert sum(len(batch.index) for batch in reader.batches(BATCH, stride=10)) == len(wanted)

    def pyav() -> None:
        with av.open(source) as container:
            container.streams.video[0].codec_context.thread_type = "AUTO"
            for frame in islice(container.decode(video=0), 0, None, 10):
                frame.to_ndarray(format="rgb24")

    def opencv() -> None:
        capture, number = cv2.VideoCapture(source), 0
        while capture.grab():
            if number % 10 == 0:
                capture.retrieve()
            number += 1

    def torchcodec() -> None:
        decoder = VideoDecoder(source, num_ffmpeg_threads=0, seek_mode="approximate")
        for batch in batches:
            decoder.get_frames_at(batch)

    def by_decord() -> None:
        reader = decord.VideoReader(source)
        for batch in batches:
            reader.get_batch(batch)

    return race(
        "tenth", rounds, ours, PyAV=pyav, OpenCV=opencv, torchcodec=torchcodec, decord=by_decord
    )


def ffmpeg(*arguments: object) -> None:
    subprocess.run(["ffmpeg", "-nostdin", "-v", "error", "-y", *map(str, arguments)], check=True)


def cuts(clips: Path, folder: Path, rounds: int, presets: list[str]) -> Goals:
    part, source, out = folder / "part.mkv", folder / "long.mkv", folder / "out"
    sound = [
        "-f",
        "lavfi",
        "-i",
        "anoisesrc=c=pink:r=48000:a=0.1",
        "-ac",
        "2",
        "-c:a",
        "aac",
        "-shortest",
    ]
    ffmpeg("-i", clips / "small.mp4", *sound, "-map", "0:v", "-map", "1:a", "-c:v", "copy", part)
    ffmpeg("-stream_loop", -1, "-i", part, "-t", 1800, "-c", "copy", source)
    starts = np.random.default_rng(0).uniform(0, 1797, 100).round(2).tolist()

    def ours(preset: str) -> None:
        shutil.rmtree(out, ignore_errors=True)
        rows = [surereel.Clip(source, start, start + 2) for start in starts]
        paths = [out / f"{number}.mp4" for number in range(len(rows))]
        assert all(copy.made for copy in surereel.cut_all(rows, paths, options={"preset": preset}))

    def theirs(preset: str) -> None:
        same = (
            f"-c:v libx264 -preset {preset} -crf 17 -g 60 -c:a aac -b:a 192k -movflags +faststart"
        )
        for start in starts:
            ffmpeg("-ss", start, "-i", source, "-t", 2, *same.split(), folder / "theirs.mp4")

    goals: Goals = {}
    for preset in presets:
        goals |= race(
            f"cuts, {preset}", rounds, partial(ours, preset), ffmpeg=partial(theirs, preset)
        )
    return goals


def peak_of_inverting(source: Path, path: Path) -> float:
    invert_by_surereel(source, path, "libx264")
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6


def memory(clips: Path, folder: Path, _: int) -> Goals:
    ffmpeg("-stream_loop", 9, "-i", clips / "1080p.mp4", "-c", "copy", folder / "long.mp4")
    with ProcessPoolExecutor(1, get_context("forkserver"), max_tasks_per_child=1) as pool:
        sources = clips / "1080p.mp4", folder / "long.mp4"
        short, long = pool.map(peak_of_inverting, sources, [folder / "out.mp4"] * 2)
    return {f"the peak is {short:.0f} MB, and {long:.0f} for ten times as long": long < 1.1 * short}


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("clips", type=Path)
    parser.add_argument("parts", nargs="*", default=["invert", "tenth", "cuts", "memory"])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--presets", nargs="+", default=["fast"], help="x264's, for cuts")
    arguments = parser.parse_args()
    parts: dict[str, Callable[[Path, Path, int], Goals]] = {
        "invert": invert,
        "tenth": tenth,
        "cuts": partial(cuts, presets=arguments.presets),
        "memory": memory,
    }
    surereel.set_ffmpeg_log_level("error")
    met = True
    for part in arguments.parts:
        with tempfile.TemporaryDirectory() as folder:
            for text, ok in parts[part](arguments.clips, Path(folder), arguments.rounds).items():
                print("ok   " if ok else "SHORT", text, flush=True)
                met &= ok
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
