"""Audit a folder of videos on a Ray cluster, and prepare the sound ones for training.

    pip install "surereel[ray]"
    python prepare_with_ray.py RAW PREPARED

Every node must see both folders at the same paths. Running it again finishes what is left. It
joins the cluster that RAY_ADDRESS names, or starts one on this machine.
"""

import argparse
import os
import sys
from collections.abc import Iterator
from typing import Any

import ray

import surereel


def audit_and_prepare(copy: surereel.Copy, size: int) -> surereel.Copy:
    report = surereel.audit(copy.source, num_threads=1)
    if not report.ok:
        fault = report.findings[0]
        return copy._replace(error=ValueError(f"{fault.code}: {fault.message}"))
    try:
        copy.path.parent.mkdir(parents=True, exist_ok=True)
        return surereel.prepare(copy.source, copy.path, size=size, num_threads=1)[0]
    except (surereel.Error, OSError) as error:
        return copy._replace(error=error)


def on_the_cluster(copies: list[surereel.Copy], size: int) -> Iterator[surereel.Copy]:
    """Ray runs a task again if its node dies, which is safe: a copy appears only when whole."""
    task = ray.remote(audit_and_prepare)
    running: list[Any] = []
    for copy in copies:
        if len(running) >= 10_000:
            ended, running = ray.wait(running, num_returns=1000)
            yield from ray.get(ended)
        running.append(task.remote(copy, size))
    yield from ray.get(running)


def main() -> int:
    parser = argparse.ArgumentParser(description="Audit and prepare a folder of videos on Ray.")
    parser.add_argument("raw", type=os.path.abspath)
    parser.add_argument("prepared", type=os.path.abspath)
    parser.add_argument("--size", type=int, default=256)
    arguments = parser.parse_args()

    planned = surereel.plan_copies(arguments.raw, arguments.prepared)
    made = failed = 0
    for copy in on_the_cluster(planned, arguments.size):
        made += copy.made
        if copy.error:
            failed += 1
            print(f"skipped {copy.source!r}: {copy.error}")
    print(f"{made} made, {len(planned) - made - failed} up to date, {failed} failed")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
