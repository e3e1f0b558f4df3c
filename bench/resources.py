"""Measure what readers leave behind, and what many open ones hold. Exits 1 if a goal is missed."""

import argparse
import os
import resource
import sys
from pathlib import Path
from typing import NamedTuple

import surereel

CASES = Path(__file__).parents[1] / "tests/data/cases"
# One for each way of indexing, and a file that is no video.
CYCLED = ["h264_b_pyramid.mp4", "vp9_alt_ref.webm", "h264.ts", "mpeg4_packed.avi", "cases.json"]
MOST_GROWTH_MB = 4
MOST_MB_FOR_EACH_OPEN = 1


class Usage(NamedTuple):
    megabytes: float
    descriptors: int
    threads: int


def report(label: str) -> Usage:
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    now = Usage(
        pages * resource.getpagesize() / 1e6,
        len(os.listdir("/proc/self/fd")),
        len(os.listdir("/proc/self/task")),
    )
    counts = f"{now.descriptors:5} descriptors {now.threads:4} threads"
    print(f"{label:>24} {now.megabytes:8.1f} MB {counts}")
    return now


def cycle(number: int) -> None:
    """Open, read and close, in turn by each reader from each kind of source."""
    path = CASES / CYCLED[number % len(CYCLED)]
    with path.open("rb") as file:
        source = (path, path.read_bytes(), file)[number % 3]
        try:
            if number % 2:
                with surereel.Video(source, output="numpy") as video:
                    video.sample(3)
            else:
                with surereel.VideoReader(source, output="numpy") as reader:
                    next(reader)
        except surereel.FormatError:
            if path.suffix != ".json":
                raise


def cycles_stay_flat(count: int) -> bool:
    """The first tenth warms the allocator and the pools."""
    usages = []
    for number in range(1, count + 1):
        cycle(number)
        if number % max(count // 10, 1) == 0:
            usages.append(report(f"{number} cycles"))
    first, last = usages[0], usages[-1]
    return (
        last.megabytes - first.megabytes < MOST_GROWTH_MB
        and last.descriptors <= first.descriptors
        and last.threads <= first.threads
    )


def open_videos_fit(path: Path, count: int) -> bool:
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    videos = [surereel.Video(path, output="numpy") for _ in range(count)]
    report(f"{count} open")
    for video in videos:
        video[min(5, len(video) - 1)]
    report("a frame read from each")
    for video in videos:
        video.close()
    report("closed")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6
    print(f"{'peak':>24} {peak:8.1f} MB")
    return peak < MOST_MB_FOR_EACH_OPEN * max(count, 1000)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    cycles = commands.add_parser("cycles", help="open, read and close, again and again")
    cycles.add_argument("--count", type=int, default=10_000)
    many = commands.add_parser("open", help="hold many Videos of one file, and read from each")
    many.add_argument("file", type=Path)
    many.add_argument("--count", type=int, default=1000)
    arguments = parser.parse_args()
    if arguments.count < 1:
        parser.error("--count must be positive")
    surereel.set_ffmpeg_log_level("quiet")
    if arguments.command == "cycles":
        met = cycles_stay_flat(arguments.count)
    else:
        met = open_videos_fit(arguments.file, arguments.count)
    print("the goal is met" if met else "the goal is MISSED")
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
