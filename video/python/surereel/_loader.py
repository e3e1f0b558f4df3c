"""Batches of clips for training and evaluation."""

from __future__ import annotations

import os
import sys
import warnings
import weakref
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from . import _native
from ._batch import Batch
from ._options import Options, fit_threads_to_worker, parse_options, plain, plain_options
from ._output import Output, import_torch
from ._pickles import check_pickle_format
from ._pinned import PinnedMemory
from ._source import SourceLike, open_source

if TYPE_CHECKING:
    from typing_extensions import Unpack

PICKLE_FORMAT = 1


class SkippedSource(NamedTuple):
    """A place in the list of sources, and the error that cost it one or more of its clips."""

    source: int
    error: Exception


class ClipLoader:
    """Batches of clips, decoded ahead by native threads. docs/training.md is its manual.

    Batches depend on the seed and the epoch alone, so call `set_epoch` before each pass.

    Args:
        sources: Whatever a `Video` takes. Nothing is opened until its turn comes.
        frames: In each clip, spaced by one of `stride`, `fps` and `whole_video`.
        start: Where clips lie in a video: "random", "center", or "spread" evenly.
        clips, crops: Each source gives this many clips, and each clip this many crops.
        random_resized_crop: True, or the (least, most) of the area. `size` resizes the region.
        crop_ratio: The (least, most) width over height of that region.
        random_flip: The chance of a flip from left to right; True is 0.5.
        on_short, on_error: What a short or a bad video leads to. `skipped` records skips.
        rank, world_size: Taken from torch.distributed unless given.
        prefetch: Batches decoded ahead. It is raised if that many would leave threads idle.
        pin_memory: Decode into page-locked memory, where there is CUDA.
    """

    def __init__(
        self,
        sources: Iterable[SourceLike],
        *,
        frames: int,
        stride: int = 1,
        fps: float | None = None,
        whole_video: bool = False,
        batch_size: int = 1,
        num_threads: int = 0,
        start: Literal["random", "center", "spread"] = "random",
        clips: int = 1,
        crops: int = 1,
        random_resized_crop: bool | Sequence[float] | None = None,
        crop_ratio: Sequence[float] = (3 / 4, 4 / 3),
        random_flip: float = 0,
        shuffle: bool = False,
        seed: int = 0,
        drop_last: bool = False,
        on_short: Literal["raise", "repeat_last", "skip"] = "raise",
        on_error: Literal["raise", "skip"] = "raise",
        rank: int | None = None,
        world_size: int | None = None,
        prefetch: int = 1,
        pin_memory: bool = False,
        stream: str = "video",
        index_cache: str | os.PathLike[str] | None = None,
        **options: Unpack[Options],
    ) -> None:
        if isinstance(sources, str | bytes | os.PathLike) or hasattr(sources, "read"):
            raise TypeError("sources must be a list; for one video, write [source]")
        if isinstance(sources, set | frozenset):
            raise TypeError("sources must not be a set, whose order differs between runs; sort it")
        if (rank is None) != (world_size is None):
            raise ValueError("give both rank and world_size, or neither")
        if isinstance(random_resized_crop, bool):
            random_resized_crop = (0.08, 1.0) if random_resized_crop else None
        if isinstance(random_flip, bool):
            random_flip = 0.5 * random_flip
        arguments = dict(locals())
        own = {"stream": stream, "num_threads": num_threads, "index_cache": index_cache}
        self._sources = tuple(sources)
        self._choices = {name: plain(arguments[name]) for name in _native.CLIP_OPTIONS}
        self._options = plain_options({**own, **options})
        self._pin_memory = pin_memory
        self._build(epoch=0)

    def _build(self, epoch: int) -> None:
        options, self._output = parse_options(self._options)
        self._pinned = _pinned_memory(self._options) if self._pin_memory else None
        self._shard = self._wanted_shard() or {"rank": 0, "world_size": 1}
        self._loader = _native.ClipLoader(
            self._sources,
            open_source,
            {**self._choices, **self._shard},
            options,
            self._pinned.allocate if self._pinned else None,
        )
        self._loader.set_epoch(epoch)

    def _wanted_shard(self) -> dict[str, int] | None:
        if self._choices["rank"] is not None:
            return {name: self._choices[name] for name in ("rank", "world_size")}
        group = sys.modules.get("torch.distributed")
        if group is None or not (group.is_available() and group.is_initialized()):
            return None
        return {"rank": group.get_rank(), "world_size": group.get_world_size()}

    def _sharded(self) -> _native.ClipLoader:
        """The process group may have started since the loader was made."""
        if self._wanted_shard() not in (None, self._shard):
            self._build(self.epoch)
        return self._loader

    def __len__(self) -> int:
        return self._sharded().size()

    def __iter__(self) -> Pass:
        """Start the threads on the current epoch. They stop when the iterator is dropped."""
        loader = self._sharded()
        fit_threads_to_worker()
        if self._pinned:
            self._pinned.device = import_torch().cuda.current_device()
        return Pass(loader.start(), self._output, self._pinned)

    @property
    def sources(self) -> tuple[SourceLike, ...]:
        """What a batch's `source` counts through."""
        return self._sources

    @property
    def epoch(self) -> int:
        """As set by `set_epoch` or `load_state_dict`. It never advances by itself."""
        return int(self._loader.state()["epoch"])

    def set_epoch(self, epoch: int) -> None:
        """Choose the order, the clips and the augmentation of the next pass."""
        self._loader.set_epoch(plain(epoch))

    @property
    def skipped(self) -> list[SkippedSource]:
        """What the latest pass has skipped on this rank, in the batches delivered so far."""
        return [SkippedSource(*entry) for entry in self._loader.skipped()]

    def state_dict(self) -> dict[str, Any]:
        """Get the place after the last batch delivered. It is plain data, alike on every rank."""
        return self._sharded().state()

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Make the next pass go on from there, unless `set_epoch` first picks another epoch."""
        self._sharded().restore(plain(dict(state)))
        self._choices["seed"] = self._loader.state()["seed"]

    def __getstate__(self) -> dict[str, Any]:
        built = {"_output", "_pinned", "_shard", "_loader"}
        kept = {name: value for name, value in vars(self).items() if name not in built}
        return {"format": PICKLE_FORMAT, "epoch": self.epoch, "attributes": kept}

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_pickle_format(state["format"], PICKLE_FORMAT)
        vars(self).update(state["attributes"])
        self._build(state["epoch"])

    def __repr__(self) -> str:
        return f"<ClipLoader sources={len(self._sources)}, batches={len(self)}, epoch={self.epoch}>"


class Pass:
    """One run through an epoch."""

    def __init__(self, native: _native.Pass, output: Output, pinned: PinnedMemory | None) -> None:
        self._pass, self._output, self._pinned = native, output, pinned
        # At exit, while a thread that is reading a file object can still return from it.
        self._finalizer = weakref.finalize(self, _close_if_alive, weakref.ref(self))

    def __del__(self) -> None:
        # Only the cycle collector runs the finalizer first. It may have interrupted a thread that
        # ours are waiting for, so it leaves them to the native pass, which does not wait.
        if self._finalizer.alive:
            self.close()

    def __iter__(self) -> Pass:
        return self

    def __next__(self) -> Batch:
        fields = self._pass.next()
        if fields is None:
            raise StopIteration
        pixels = self._output.pixels(fields[0])
        data = self._pinned.adopt(pixels) if self._pinned else pixels
        return Batch(data, *map(self._output.numbers, fields[1:]))

    def close(self) -> None:
        """Stop the threads, from any thread."""
        self._pass.close()


def _close_if_alive(reference: weakref.ref[Pass]) -> None:
    if (alive := reference()) is not None:
        alive.close()


def _pinned_memory(options: Mapping[str, Any]) -> PinnedMemory | None:
    if options.get("output") == "numpy":
        raise ValueError('pin_memory needs output="torch"')
    if import_torch().cuda.is_available():
        return PinnedMemory()
    warnings.warn("pin_memory has no effect, since there is no CUDA device", stacklevel=4)
    return None
