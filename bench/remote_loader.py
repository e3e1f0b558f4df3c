"""Time a loader over a slow and flaky object store, beside the same loader over a disk.

./dev python bench/remote_loader.py CLIP [--objects 500] [--latency 0.02]
"""

from __future__ import annotations

import argparse
import os
import sys
import time
import zlib
from pathlib import Path

import surereel
from slow_store import start_store

GOAL = 0.8


def one_pass(rows: list[str], *, check: bool) -> tuple[float, list[int]]:
    """Seconds, and with `check` each batch's checksum. A lost clip raises."""
    loader = surereel.ClipLoader(
        rows, frames=8, stride=4, size=(224, 224), batch_size=8, shuffle=True, output="numpy"
    )
    start = time.perf_counter()
    sums = [zlib.crc32(batch.data) if check else 0 for batch in loader]
    return time.perf_counter() - start, sums


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clip", type=Path)
    parser.add_argument("--objects", type=int, default=500)
    parser.add_argument("--latency", type=float, default=0.02, help="seconds before each answer")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    os.environ["no_proxy"] = "127.0.0.1"
    store = start_store(options.clip, options.latency, flaky=True)
    remote = [f"{store}/{number}" for number in range(options.objects)]
    # Each is spelled differently, so that the loader opens each as it does the objects.
    local = [f"{options.clip.parent}{'/.' * n}/{options.clip.name}" for n in range(options.objects)]

    same = one_pass(remote, check=True)[1] == one_pass(local, check=True)[1]
    times = [
        [one_pass(rows, check=False)[0] for rows in (local, remote)] for _ in range(options.rounds)
    ]
    from_disk, from_store = (options.objects / min(each) for each in zip(*times))
    print(f"no clip was lost, and the batches are {'the same' if same else 'DIFFERENT'}")
    print(f"clips a second: {from_disk:.0f} from disk, {from_store:.0f} from the store")
    print(f"share of the local speed: {from_store / from_disk:.0%} (goal {GOAL:.0%})")
    return int(not same or from_store < GOAL * from_disk)


if __name__ == "__main__":
    sys.exit(main())
