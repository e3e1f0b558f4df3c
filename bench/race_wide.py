"""Time each feature, through each interface, beside what a user would run instead.

    python race_wide.py CLIPS_DIR [--only PATTERN] [--rounds N]

CLIPS_DIR comes from make_wide_clips.sh. Each race runs in a process of its own, on one core, and
counts processor time, children included. Every time includes opening the file, and no index cache
is used. `lead` is the fastest peer's time over surereel's, and their mean is geometric. A peer that
raises, or delivers another amount, is out. The exit status is 0 when every race meets its goal.
"""

import argparse
import math
import os
import re
import resource
import statistics
import sys
import tempfile
import time
import warnings
from multiprocessing import get_context
from pathlib import Path

import torch

import wide_work as work
from wide_work import Field

# The work, who does it, and the goal on each input.
TABLE: list[tuple[str, Field, dict[str, float]]] = [
    (
        "stream",
        work.STREAM,
        {
            "phone_1080.mp4": 1.25,
            "prores.mov": 1.3,
            "mjpeg.avi": 1.2,
            "xvid.avi": 1.2,
            "vp9_small.webm": 1.05,
            "animation.gif": 1.0,
            "tiny.mp4": 1.05,
        },
    ),
    (
        "model",
        work.MODEL_READY,
        {
            "phone_4k_hdr.mp4": 2.3,
            "phone_1080.mp4": 1.55,
            "prores.mov": 1.55,
            "mjpeg.avi": 1.7,
            "xvid.avi": 2.0,
            "tiny.mp4": 2.0,
        },
    ),
    ("tone map", work.TONE_MAPPED, {"phone_4k_hdr.mp4": 1.4}),
    (
        "sample",
        work.SAMPLE,
        {
            "lecture.mp4": 1.4,
            "lecture.mkv": 1.2,
            "lecture.webm": 1.0,
            "lecture.ts": 2.0,
            "fragmented.mp4": 1.2,
            "mid_gop.ts": 1.5,
            "old.wmv": 1.0,
            "xvid.avi": 1.0,
            "vp9_small.webm": 1.05,
            "mjpeg.avi": 1.0,
            "prores.mov": 1.65,
            "animation.gif": 1.0,
            "phone_4k_hdr.mp4": 1.5,
        },
    ),
    (
        "seek",
        work.SEEK,
        {"lecture.mp4": 1.2, "lecture.mkv": 1.2, "lecture.webm": 1.0, "old.wmv": 1.0},
    ),
    ("iterate", work.ITERATE, {"tiny.mp4": 1.05}),
    ("every fifth", work.EVERY_FIFTH, {"lecture.mp4": 1.5}),
    ("facade iterate", work.FACADE_ITERATE, {"tiny.mp4": 1.0}),
    ("facade sample", work.FACADE_SAMPLE, {"lecture.mp4": 1.3, "vp9_small.webm": 1.0}),
    ("decord sample", work.DECORD_SAMPLE, {"xvid.avi": 1.0}),
    ("images", work.IMAGES, {"jpeg_1080": 1.05, "jpeg_small": 1.0, "png_720": 1.0}),
    ("images model", work.IMAGES_FOR_MODEL, {"jpeg_1080": 1.4, "jpeg_small": 1.5}),
    ("sound", work.sound(**work.SPEECH), {"speech.mp3": 1.05}),
    ("sound start", work.sound(0, 300), {"lecture.mp4": 1.3}),
    # A transport stream has no index and its clock may restart, so we read it up to the place.
    (
        "sound range",
        work.sound(500, 510, **work.SPEECH),
        {"lecture.mp4": 1.0, "lecture.webm": 1.0, "lecture.ts": 0.25, "speech.mp3": 1.0},
    ),
    ("clips with sound", work.WITH_SOUND, {"lecture.mp4": 1.5, "lecture.webm": 1.1}),
    ("loader", work.LOADER, {"xvid.avi": 1.2, "vp9_small.webm": 1.4, "animation.gif": 1.0}),
    ("write", {"surereel": work.write, "torchcodec": work.peer_write}, {"mjpeg.avi": 1.0}),
    ("cut", work.CUT, {"lecture.mp4": 1.0, "lecture.mkv": 1.0}),
    ("info", work.INFO, {"lecture.mp4": 1.0, "lecture.mkv": 1.0}),
    ("cold start", work.COLD_START, {"tiny.mp4": 1.0}),
    ("read_video", work.READ_VIDEO, {"lecture.mp4": 1.0, "lecture.mkv": 1.0}),
    ("every tenth", work.EVERY_TENTH, {"phone_1080.mp4": 1.0}),
    ("audit", work.AUDIT, {"phone_1080.mp4": 1.0}),
    ("C++ stream", work.CPP_STREAM, {"phone_1080.mp4": 1.0, "tiny.mp4": 1.0}),
    ("C++ model", work.CPP_MODEL, {"phone_1080.mp4": 1.0}),
    ("C++ sample", work.CPP_SAMPLE, {"lecture.mp4": 1.0}),
]
RACES = [(task, name, field, goal) for task, field, goals in TABLE for name, goal in goals.items()]


def processor_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def run(place: int, clips: Path, rounds: int) -> dict[str, float | str]:
    """Each contender's best time, or why it is out. A first round pays for imports."""
    _, name, field, _ = RACES[place]
    warnings.simplefilter("ignore")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    torch.set_num_threads(1)
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    times: dict[str, list[float]] = {who: [] for who in field}
    out: dict[str, str] = {}
    wanted = None
    for _ in range(rounds + 1):
        for who, do in field.items():
            if who in out or (len(times[who]) > 1 and sum(times[who]) > 4):
                continue
            try:
                start = processor_seconds()
                delivered = do(str(clips / name))
                times[who].append(processor_seconds() - start)
                wanted = delivered if wanted is None else wanted
                if delivered != wanted:
                    out[who] = f"gave {delivered}, not {wanted}"
            except Exception as error:
                out[who] = type(error).__name__
    for left in Path(tempfile.gettempdir()).glob(f"surereel-race-{os.getpid()}-*"):
        left.unlink()
    return {who: out.get(who) or min(times[who]) for who in field}


def report(name: str, goal: float, best: dict[str, float | str]) -> float:
    """Print a race's line, and return its lead."""
    own, *others = best.values()
    peers = [seconds for seconds in others if isinstance(seconds, float)]
    lead = min(peers) / own if peers and isinstance(own, float) else math.nan
    times = (f"{who} {t if isinstance(t, str) else round(1000 * t, 1)}" for who, t in best.items())
    verdict = "ok   " if lead >= goal else "SHORT"
    print(
        f"{verdict} {name:34} lead {lead:5.2f} (goal {goal})  [ms: {'  '.join(times)}]", flush=True
    )
    return lead


def main() -> int:
    parser = argparse.ArgumentParser(description="Time each feature beside its peers.")
    parser.add_argument("clips", type=Path)
    parser.add_argument("--only", default="", help="a pattern for the names of races to run")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    leads, met = [], 0
    with get_context("fork").Pool(1, maxtasksperchild=1) as pool:
        for place, (task, clip, _, goal) in enumerate(RACES):
            if re.search(options.only, name := f"{task}/{clip}"):
                best = pool.apply(run, (place, options.clips, options.rounds))
                leads.append(report(name, goal, best))
                met += leads[-1] >= goal
    if not leads:
        parser.error("no race has such a name")
    lost, mean = sum(lead < 1 for lead in leads), statistics.geometric_mean(leads)
    print(
        f"{met} of {len(leads)} races meet their goal; {lost} are lost; the mean lead is {mean:.2f}"
    )
    return int(met < len(leads))


if __name__ == "__main__":
    sys.exit(main())
