"""Measure how memory and time grow with a file: scaling.py VIDEO. Exits 1 if a goal is missed.

It compares the file with itself ten times over, and needs `ffmpeg` and a built `video-bench`.
"""

import json
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import surereel

NOISE = 1.25
PEAK_OF_BATCH = """
import resource, sys, surereel
video = surereel.Video(sys.argv[1], num_threads=2, output="numpy")
before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
result = video.sample(32).data.nbytes
print((1024 * (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) - result) / 1e6)
"""


def best_seconds(work: Callable[[], object], repeat: int) -> float:
    return min(timeit.repeat(work, timer=time.process_time, number=1, repeat=repeat))


def streaming_peaks(path: Path) -> tuple[float, float]:
    """Megabytes for surereel, and for a bare decode."""
    command = ["video-bench", "--threads", "1", "--rounds", "1", "--json", str(path)]
    (result,) = json.loads(subprocess.check_output(command))["runs"]
    return result["surereel"]["peak_bytes"] / 1e6, result["bare"]["peak_bytes"] / 1e6


def fetching(path: Path, frames: int) -> Callable[[], object]:
    """The same 32 pictures, from the last copy of the original."""
    video = surereel.Video(path, num_threads=1, cache_bytes=0, output="numpy", size=64)
    return lambda: video.frames([i * frames // 32 - frames for i in range(32)])


def main() -> int:
    short = Path(sys.argv[1])
    frames = len(surereel.Video(short))
    with tempfile.TemporaryDirectory() as folder:
        long = Path(folder, "long" + short.suffix)
        looping = ["-v", "error", "-stream_loop", "9", "-i", f"file:{short}", "-c", "copy"]
        subprocess.run(["ffmpeg", *looping, long], check=True)
        (ours, bare), (ours_long, _) = map(streaming_peaks, (short, long))
        opens = [best_seconds(partial(surereel.Video, path), 50) for path in (short, long)]
        fetches = [best_seconds(fetching(path, frames), 3) for path in (short, long)]
        batch = float(subprocess.check_output([sys.executable, "-c", PEAK_OF_BATCH, long]))
    goals = {
        f"streaming peaks at {ours:.1f} MB, and a bare decode at {bare:.1f}": ours - bare <= 20,
        f"ten times as long, it peaks at {ours_long:.1f} MB": ours_long - ours <= 1,
        f"a batch on 2 threads peaks {batch:.0f} MB over its result": batch <= 2 * 64,
        f"opening: {opens[0] * 1e3:.2f} ms, then {opens[1] * 1e3:.2f}": opens[1] <= 10 * opens[0],
        f"32 frames: {fetches[0]:.2f} s, then {fetches[1]:.2f}": fetches[1] <= NOISE * fetches[0],
    }
    for text, met in goals.items():
        print("ok   " if met else "SHORT", text)
    return int(not all(goals.values()))


if __name__ == "__main__":
    sys.exit(main())
