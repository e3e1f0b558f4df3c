"""The record of what a job has left out."""

from __future__ import annotations

from typing import NamedTuple

import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy


class Skipped(NamedTuple):
    """A file, or some of its rows, that `read_videos` left out."""

    path: str
    #: The first frame of each row that was lost. It is empty if the file never got that far.
    index: tuple[int, ...]  # type: ignore[assignment]
    #: The class of the error, and its message.
    error: str


class _Ledger:
    def __init__(self) -> None:
        # A task that runs again reports again.
        self.entries: set[Skipped] = set()

    def add(self, entry: Skipped) -> None:
        self.entries.add(entry)

    def read(self) -> list[Skipped]:
        return sorted(self.entries)


class SkipLog:
    """Collects what `read_videos` skips, from every node. It lasts as long as this program."""

    def __init__(self) -> None:
        # Beside the driver, so that no other node's death can take it.
        here = NodeAffinitySchedulingStrategy(ray.get_runtime_context().get_node_id(), soft=False)
        self._ledger = ray.remote(_Ledger).options(num_cpus=0, scheduling_strategy=here).remote()

    def add(self, entry: Skipped) -> None:
        """Returns once the entry is kept, so the log is whole when the dataset is."""
        ray.get(self._ledger.add.remote(entry))

    def entries(self) -> list[Skipped]:
        """What has been skipped so far, in order of path."""
        entries: list[Skipped] = ray.get(self._ledger.read.remote())
        return entries
