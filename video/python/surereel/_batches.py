"""A loader as a torch data set."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from torch.utils.data import IterableDataset, get_worker_info

if TYPE_CHECKING:
    from ._loader import ClipLoader


class Batches(IterableDataset[Any]):
    """The finished batches of a ClipLoader, for a DataLoader with `batch_size=None`."""

    def __init__(self, loader: ClipLoader) -> None:
        self.loader = loader

    def __iter__(self) -> Iterator[Any]:
        # Each would give every batch, from a copy of the loader whose epoch never moves.
        if get_worker_info() is not None:
            raise ValueError("a ClipLoader has its own threads, so its DataLoader takes no workers")
        return iter(self.loader)

    def __len__(self) -> int:
        return len(self.loader)

    def set_epoch(self, epoch: int) -> None:
        """As the loader's."""
        self.loader.set_epoch(epoch)
