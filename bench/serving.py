"""Time the vLLM plugin beside vLLM's own CPU backends, from a request's bytes to its 32 frames.

    python serving.py CLIP [--only PATTERN] [--rounds N]

CLIP is a short 720p video, as make_clips.sh's 720p.mp4. The long one is CLIP repeated for half an
hour. Requests run alone, and 8 at once on threads, as in vLLM's server. Rounds alternate between
contenders and the best time counts. OpenCV runs on the long clip only if PATTERN asks, since it
decodes every frame. `keyframes` is the plugin with keyframe_sampling, which counts for no lead.
The exit status is 0 when the plugin leads every race by the goal.
"""

import argparse
import itertools
import math
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import surereel_vllm
from vllm.multimodal.media import ImageMediaIO, VideoMediaIO

import surereel

GOAL = 1.5
FRAMES = 32
LONG_SECONDS = 1800
OURS = {"backend": "surereel"}
# torchcodec's defaults are not always its best, so each setting is a contender.
THEIRS: dict[str, dict[str, Any]] = {
    "opencv": {"backend": "opencv"},
    **{
        f"torchcodec-{mode}{'-1t' * threads}": {
            "backend": "torchcodec",
            "seek_mode": mode,
            "num_ffmpeg_threads": threads,
        }
        for mode in ("exact", "approximate")
        for threads in (0, 1)
    },
}


def lengthened(clip: Path) -> bytes:
    loops = math.ceil(LONG_SECONDS / surereel.Video(clip).end_time) - 1
    with tempfile.NamedTemporaryFile(suffix=".mp4") as long:
        command = ["ffmpeg", "-v", "error", "-y", "-stream_loop", str(loops), "-i", str(clip)]
        subprocess.run([*command, "-c", "copy", long.name], check=True)
        return Path(long.name).read_bytes()


def serve(options: dict[str, Any], data: bytes, requests: int) -> tuple[float, list[int]]:
    """The seconds until the last request has its frames, and which frames they are."""

    def load(_: int) -> Any:
        return VideoMediaIO(ImageMediaIO(), FRAMES, **options).load_bytes(data).media

    with ThreadPoolExecutor(requests) as pool:
        start = time.perf_counter()
        # All are kept, as a server keeps them, so that none can reuse another's memory.
        answers = list(pool.map(load, range(requests)))
        seconds = time.perf_counter() - start
    assert all(len(frames) == FRAMES for frames, _ in answers)
    return seconds, answers[0][1]["frames_indices"]


def race(theirs: list[str], data: bytes, requests: int, rounds: int) -> dict[str, float]:
    """The best seconds of each."""
    contenders = {"surereel": OURS} | {name: THEIRS[name] for name in theirs}
    best = dict.fromkeys(contenders, math.inf)
    chosen = set()
    for _ in range(rounds):
        for name, options in contenders.items():
            seconds, indices = serve(options, data, requests)
            best[name] = min(best[name], seconds)
            chosen.add(tuple(indices))
    assert len(chosen) == 1, "the contenders chose different frames"
    best["keyframes"] = serve(OURS | {"keyframe_sampling": "nearest"}, data, requests)[0]
    return best


def main() -> int:
    parser = argparse.ArgumentParser(description="Time the vLLM plugin.")
    parser.add_argument("clip", type=Path)
    parser.add_argument("--only", default="^short|torchcodec", help="a pattern of LENGTH/N/PEER")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    surereel_vllm.register()
    short = options.clip.read_bytes()
    for backend in ("surereel", "opencv", "torchcodec"):  # their imports
        serve({"backend": backend}, short, 1)
    leads = []
    for length, count in itertools.product(("short", "long"), (1, 8)):
        theirs = [name for name in THEIRS if re.search(options.only, f"{length}/{count}/{name}")]
        if not theirs:
            continue
        data = short if length == "short" else lengthened(options.clip)
        best = race(theirs, data, count, options.rounds)
        leads.append(lead := min(best[name] for name in theirs) / best["surereel"])
        times = "  ".join(f"{name} {1000 * seconds:.0f}" for name, seconds in best.items())
        verdict = "ok   " if lead >= GOAL else "SHORT"
        print(f"{verdict} {length}/{count} lead {lead:.2f}  [ms: {times}]", flush=True)
    return int(min(leads, default=0) < GOAL)


if __name__ == "__main__":
    sys.exit(main())
