"""Compare read_video with torchvision 0.25's, in time and in peak memory.

./dev peers bench/read_video.py FILE...
"""

import argparse
import json
import subprocess
import sys
import time
import warnings
from pathlib import Path

import torchvision

import surereel

RANGES = {"whole": (0, None), "3 s to 5 s": (3, 5)}


def fastest_seconds(path: str, start: float, end: float | None, rounds: int) -> list[float]:
    """surereel's and torchvision's, taken in turn so that both meet the same machine."""
    best = [float("inf")] * 2
    for _ in range(rounds):
        for place, module in enumerate([surereel, torchvision.io]):
            began = time.perf_counter()
            module.read_video(path, start, end, "sec")
            best[place] = min(best[place], time.perf_counter() - began)
    return best


def memory_megabytes(field: str) -> float:
    return int(Path("/proc/self/status").read_text().split(f"{field}:")[1].split()[0]) / 1024


def result_and_excess(path: str, library: str) -> tuple[float, float]:
    """The size of a whole read, and how far the peak rose beyond it, the decoder included."""
    Path("/proc/self/clear_refs").write_text("5")  # forgets the peak so far
    before = memory_megabytes("VmRSS")
    module = surereel if library == "surereel" else torchvision.io
    video, audio, _ = module.read_video(path, pts_unit="sec")
    result = (video.nbytes + audio.nbytes) / 2**20
    return result, memory_megabytes("VmHWM") - before - result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--rounds", type=int, default=3, help="0 measures only memory")
    parser.add_argument("--no-memory", action="store_true", help="measure only time")
    parser.add_argument("--memory-of", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    warnings.filterwarnings("ignore", ".*deprecated")
    for path in arguments.files:
        if arguments.memory_of:
            print(json.dumps(result_and_excess(path, arguments.memory_of)))
            continue
        print(Path(path).name)
        for name, (start, end) in RANGES.items() if arguments.rounds else ():
            ours, theirs = fastest_seconds(path, start, end, arguments.rounds)
            print(f"  {name}: {ours:.3f} s against {theirs:.3f} s, {theirs / ours:.2f} x as fast")
        for library in () if arguments.no_memory else ("surereel", "torchvision"):
            command = [sys.executable, __file__, path, "--memory-of", library]
            result, excess = json.loads(subprocess.check_output(command))
            print(f"  {library} peaks {excess:.0f} MB above its result of {result:.0f} MB")


if __name__ == "__main__":
    main()
