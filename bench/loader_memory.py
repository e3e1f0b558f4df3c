"""Measure ClipLoader's memory beside a DataLoader's, over ten epochs, and on large tables.

    python loader_memory.py CLIPS_DIR [--only PATTERN]

CLIPS_DIR comes from make_clips.sh, and the work is that of race.py's `loader` race. As in
training, the loop reads each batch, and is for a while slower than the loader, whose queue fills.
Memory is the PSS of a process and its children, so pages that they share count once. A loader's
own is the peak less the idle process, which has imported torch and the decoder. The exit status is
0 when every goal is met.
"""

from __future__ import annotations

import argparse
import importlib.util
import multiprocessing
import os
import re
import resource
import shutil
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from contenders import BATCH, CLIP_FRAMES, CLIP_STRIDE, CLIPS, CONTENDERS, Surereel
from race import RACES

RACE = next(race for race in RACES if race.work == "loader")
PEERS = ("torchcodec", "decord")
SLOW_STEP = 2
Verdict = tuple[bool, str]


def pss_megabytes(process: int) -> float:
    """Of a process and its descendants, any of which may end meanwhile."""
    parent, total = psutil.Process(process), 0.0
    for member in [parent, *parent.children(recursive=True)]:
        with suppress(psutil.Error):
            total += member.memory_full_info().pss / 1e6
    return total


def shared_megabytes() -> float:
    """A batch that waits in a DataLoader's queue is mapped by no process, so PSS misses it."""
    return shutil.disk_usage("/dev/shm").used / 1e6


def fresh_process() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


def import_torch_and(module: str) -> int:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: RACE.threads])
    warnings.simplefilter("ignore")
    importlib.import_module("torch").set_num_threads(1)
    importlib.import_module(module)
    return os.getpid()


def make_loader(sources: Any, **options: Any) -> Any:
    from surereel import ClipLoader

    clips: dict[str, Any] = {"frames": CLIP_FRAMES, "stride": CLIP_STRIDE, "batch_size": BATCH}
    return ClipLoader(sources, shuffle=True, **clips, **Surereel.picture, **options)


def train(name: str, clip: str) -> int:
    if name == "surereel":
        batches: Any = (batch.data for batch in make_loader([clip] * CLIPS))
    else:
        from torch.utils.data import DataLoader

        dataset: Any = CONTENDERS[name](clip, 1, RACE.count)
        workers = RACE.threads
        batches = DataLoader(dataset, BATCH, num_workers=workers, multiprocessing_context="fork")
    clips = 0
    for step, batch in enumerate(batches):
        batch.sum()
        clips += len(batch)
        if step == 1:
            time.sleep(SLOW_STEP)
    return clips


class Usage(NamedTuple):
    idle: float
    peak: float
    shared: float

    def __str__(self) -> str:
        return f"{self.idle:.0f} idle, {self.peak:.0f} at peak, {self.shared:.0f} in /dev/shm"


def usage_of(name: str, clip: str) -> Usage:
    with fresh_process() as pool:
        process = pool.submit(import_torch_and, CONTENDERS[name].module).result()
        idle = peak = pss_megabytes(process)
        shared = shared_before = shared_megabytes()
        work = pool.submit(train, name, clip)
        while not work.done():
            peak, shared = max(peak, pss_megabytes(process)), max(shared, shared_megabytes())
            time.sleep(0.01)
        assert work.result() == CLIPS
    return Usage(idle, peak, shared - shared_before)


def beside_a_data_loader(clip: str) -> Verdict:
    names = [name for name in PEERS if importlib.util.find_spec(CONTENDERS[name].module)]
    if not names:
        return False, "no peer is installed"
    ours, peers = usage_of("surereel", clip), {name: usage_of(name, clip) for name in names}
    own = (ours.peak - ours.idle) / min(peer.peak - peer.idle for peer in peers.values())
    whole = ours.peak / min(peer.peak for peer in peers.values())
    rows = "".join(f"\n{'':15}{name}: {use}" for name, use in {"surereel": ours, **peers}.items())
    return own < 0.5, f"{own:.2f} of the least (goal 0.5); {whole:.2f} with torch itself. MB:{rows}"


def pss_after_each_epoch(clip: str) -> list[float]:
    loader = make_loader([clip] * CLIPS, random_resized_crop=True, random_flip=0.5)
    sizes = []
    for epoch in range(10):
        loader.set_epoch(epoch)
        for step, _ in enumerate(loader):
            if epoch == step == 0:
                time.sleep(SLOW_STEP)  # so that every batch it may hold exists from the start
        sizes.append(pss_megabytes(os.getpid()))
    return sizes


def stays_flat(measure: Callable[[str], list[float]], clip: str) -> Verdict:
    with fresh_process() as pool:
        pool.submit(import_torch_and, "surereel").result()
        sizes = pool.submit(measure, clip).result()
    growth = max(sizes) / sizes[0] - 1
    listed = " ".join(f"{size:.0f}" for size in sizes)
    return growth < 0.02, f"grows by {growth:.1%} (goal 2%)  [MB: {listed}]"


def over_ten_epochs(clip: str) -> Verdict:
    return stays_flat(pss_after_each_epoch, clip)


def seconds_to_first_batch(clip: str, kind: Callable[[str], object]) -> float:
    sources = [kind(clip) for _ in range(1_000_000)]
    start = time.perf_counter()
    next(iter(make_loader(sources)))
    return time.perf_counter() - start


def on_a_million_paths(clip: str) -> Verdict:
    with fresh_process() as pool:
        pool.submit(import_torch_and, "surereel").result()
        text, paths = pool.map(seconds_to_first_batch, [clip] * 2, [str, Path])
    # pathlib puts off making a path's text until it is asked, so that cost lands in the second.
    return text < 1, f"first batch after {text:.2f} s (goal 1 s); {paths:.2f} s as pathlib objects"


class LazyRows:
    def __init__(self, count: int, path_of: Callable[[int], str]) -> None:
        self.count, self.path_of = count, path_of

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, number: int) -> Any:
        from surereel import Clip

        return Clip(self.path_of(number), 1, 4, label=number)


def seconds_to_first_lazy_batch(clip: str) -> float:
    start = time.perf_counter()
    next(iter(make_loader(LazyRows(10_000_000, lambda _: clip))))
    return time.perf_counter() - start


def on_ten_million_rows(clip: str) -> Verdict:
    with fresh_process() as pool:
        pool.submit(import_torch_and, "surereel").result()
        seconds = pool.submit(seconds_to_first_lazy_batch, clip).result()
    return seconds < 1, f"first shuffled batch after {seconds:.2f} s (goal 1 s)"


def pss_through_many_files(clip: str) -> list[float]:
    from surereel import ClipLoader

    files, batch_size = 20_000, 50
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))
    with tempfile.TemporaryDirectory() as folder:
        for number in range(files):
            os.symlink(os.path.abspath(clip), f"{folder}/{number}.mp4")
        rows = LazyRows(files, lambda number: f"{folder}/{number}.mp4")
        loader = ClipLoader(rows, frames=1, tolerance=3, size=32, batch_size=batch_size)
        steps = (step for step, _ in enumerate(loader, 1) if step * batch_size % 2000 == 0)
        sizes = [pss_megabytes(os.getpid()) for _ in steps]
    assert loader.stats.files_opened == files
    return sizes


def on_many_files(clip: str) -> Verdict:
    met, text = stays_flat(pss_through_many_files, clip)
    return met, f"through 20,000 under ulimit -n 256, it {text}"


def main() -> int:
    parser = argparse.ArgumentParser(description="Measure ClipLoader's memory and start.")
    parser.add_argument("clips", type=Path)
    parser.add_argument(
        "--only", default="", help="a pattern for: peers, epochs, million, lazy, files"
    )
    options = parser.parse_args()
    checks = {
        "peers": beside_a_data_loader,
        "epochs": over_ten_epochs,
        "million": on_a_million_paths,
        "lazy": on_ten_million_rows,
        "files": on_many_files,
    }
    results = []
    for name in filter(re.compile(options.only).search, checks):
        met, text = checks[name](str(options.clips / f"{RACE.clip}.mp4"))
        print(f"{'ok   ' if met else 'SHORT'} {name:8} {text}", flush=True)
        results.append(met)
    return int(not results or not all(results))


if __name__ == "__main__":
    sys.exit(main())
