"""Batches of clips for training and evaluation."""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from . import _native
from ._clip import Clip
from ._feed import Dataset, Feed, Order, Row
from ._options import Options, fit_threads_to_worker, parse_options, plain, plain_options
from ._output import import_torch
from ._pass import Pass
from ._pickles import check_pickle_format
from ._pinned import PinnedMemory
from ._source import open_source

if TYPE_CHECKING:
    from typing_extensions import Unpack

PICKLE_FORMAT = 2


class SkippedSource(NamedTuple):
    """The number of a row, and the error that cost it one or more of its clips."""

    source: int
    error: Exception


class LoaderStats(NamedTuple):
    """The fields of `Stats`, summed over a pass, and two more."""

    packets_read: int
    frames_decoded: int
    frames_skipped: int
    frames_delivered: int
    seeks: int
    bytes_read: int
    convert_seconds: float
    files_opened: int
    #: How long the loop has spent asking for batches. Near 0, the loader is keeping up.
    wait_seconds: float


class ClipLoader:
    """Batches of clips, decoded ahead by native threads. docs/training.md is its manual.

    Batches depend on the seed and the epoch alone, so call `set_epoch` before each pass.

    Args:
        sources: Rows, each a source, a `Clip` or a dict of those. A map-style data set is asked
            for a row, and a file is opened, only when its turn nears.
        frames: In each clip, spaced by one of `stride`, `fps` and `whole_video`.
        within: How far a `Clip`'s time may be from its frame, in seconds.
        tolerance: Seconds by which a clip may move to where it is cheapest to decode.
        audio: A dict of `sample_rate` and `channels`, for each clip's sound.
        sampler, batch_sampler: As in a DataLoader. The loader then neither shuffles nor shards.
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

    _order: Order | None = None

    def __init__(
        self,
        sources: Iterable[Row] | Dataset,
        *,
        frames: int | None = None,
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
        within: float | None = None,
        tolerance: float = 0,
        audio: Mapping[str, int] | None = None,
        sampler: Iterable[int] | None = None,
        batch_sampler: Iterable[Iterable[int]] | None = None,
        pin_memory: bool = False,
        stream: str = "video",
        index_cache: str | os.PathLike[str] | None = None,
        **options: Unpack[Options],
    ) -> None:
        _check_rows(sources)
        if (rank is None) != (world_size is None):
            raise ValueError("give both rank and world_size, or neither")
        if isinstance(random_resized_crop, bool):
            random_resized_crop = (0.08, 1.0) if random_resized_crop else None
        if isinstance(random_flip, bool):
            random_flip = 0.5 * random_flip
        arguments = dict(locals())
        own = {"stream": stream, "num_threads": num_threads, "index_cache": index_cache}
        self._order = _order_among(sources, sampler, batch_sampler)
        self._sources = _rows_of(sources)
        self._choices = {name: plain(arguments[name]) for name in _native.CLIP_OPTIONS}
        self._options = plain_options({**own, **options})
        self._pin_memory = pin_memory
        self._build(epoch=0)

    @classmethod
    def from_stream(cls, rows: Iterable[Row], **options: Any) -> ClipLoader:
        """Take rows from any iterable, endless or not, which does the shuffling and sharding."""
        _check_rows(rows)
        return cls(Order("stream", rows), **options)  # type: ignore[arg-type]

    def _build(self, epoch: int) -> None:
        options, self._output = parse_options(self._options)
        self._pinned = _pinned_memory(self._options) if self._pin_memory else None
        self._shard = self._wanted_shard() or {"rank": 0, "world_size": 1}
        self._count = len(self._sources)
        kinds = set(map(type, self._sources)) if isinstance(self._sources, tuple) else None
        self._has_clips = any(issubclass(kind, Clip | Mapping) for kind in kinds or ())
        order = self._order.kind if self._order else ""
        # Bare sources are read at once. For other rows the library asks a Feed.
        rows: Any = self._sources if kinds and not self._has_clips else self._count
        choices = {**self._choices, **self._shard}
        if choices["frames"] is None:
            del choices["frames"]
        self._loader = _native.ClipLoader(
            None if order == "stream" else rows,
            open_source,
            order,
            choices,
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
        """The process group may have started since the loader was made, or a data set grown."""
        if self._wanted_shard() not in (None, self._shard) or len(self._sources) != self._count:
            self._build(self.epoch)
        return self._loader

    def _feed(self) -> Feed:
        views = self._choices["clips"] * self._choices["crops"]
        in_batches = self._order is not None and self._order.kind == "batch_sampler"
        items_a_step = (1, 1) if in_batches else (self._choices["batch_size"], views)
        return Feed(
            self._loader, self._sources, self._order, items_a_step, has_clips=self._has_clips
        )

    def __len__(self) -> int:
        return self._sharded().size(self._feed())

    def __iter__(self) -> Pass:
        """Start the threads on the current epoch. They stop when the iterator is dropped."""
        loader = self._sharded()
        fit_threads_to_worker()
        if self._pinned:
            self._pinned.device = import_torch().cuda.current_device()
        feed = self._feed()
        return Pass(loader.start(feed), feed, self._output, self._pinned)

    @property
    def sources(self) -> Dataset:
        """What a batch's `source` counts through. It is empty for a stream."""
        return self._sources

    @property
    def epoch(self) -> int:
        """As set by `set_epoch` or `load_state_dict`. It never advances by itself."""
        return int(self._loader.state()["epoch"])

    def set_epoch(self, epoch: int) -> None:
        """Choose the order, the clips and the augmentation of the next pass."""
        self._loader.set_epoch(plain(epoch))
        if self._order:
            self._order.set_epoch(self.epoch)

    @property
    def stats(self) -> LoaderStats:
        """The work of the latest pass so far."""
        return LoaderStats(**self._loader.stats())

    @property
    def skipped(self) -> list[SkippedSource]:
        """What the latest pass has skipped on this rank, in the batches delivered so far."""
        return [SkippedSource(*entry) for entry in self._loader.skipped()]

    def state_dict(self) -> dict[str, Any]:
        """Get the place after the last batch delivered. It is plain data, alike on every rank."""
        return self._sharded().state()

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Make the next pass go on from there, unless `set_epoch` first picks another epoch."""
        if self._order and self._order.undelivered is not None and state.get("step"):
            raise ValueError("an iterator that has been used cannot resume; make a new loader")
        self._sharded().restore(plain(dict(state)))
        self._choices["seed"] = self._loader.state()["seed"]
        self.set_epoch(self.epoch)

    def __getstate__(self) -> dict[str, Any]:
        built = {"_output", "_pinned", "_shard", "_loader", "_count", "_has_clips"}
        kept = {name: value for name, value in vars(self).items() if name not in built}
        return {"format": PICKLE_FORMAT, "epoch": self.epoch, "attributes": kept}

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_pickle_format(state["format"], PICKLE_FORMAT)
        vars(self).update(state["attributes"])
        self._build(state["epoch"])

    def __repr__(self) -> str:
        order = f"order={self._order.kind}" if self._order else f"batches={len(self)}"
        return f"<ClipLoader sources={len(self._sources)}, {order}, epoch={self.epoch}>"


def _check_rows(rows: object) -> None:
    if isinstance(rows, str | bytes | os.PathLike | Clip) or hasattr(rows, "read"):
        raise TypeError("sources must be a list; for one video, write [source]")
    if isinstance(rows, set | frozenset):
        raise TypeError("sources must not be a set, whose order differs between runs; sort it")


def _rows_of(given: Any) -> Dataset:
    if isinstance(given, Order):
        return ()
    is_lazy = hasattr(given, "__len__") and hasattr(given, "__getitem__")
    return given if is_lazy and not hasattr(given, "__iter__") else tuple(given)


def _order_among(rows: object, sampler: Any, batch_sampler: Any) -> Order | None:
    orders = [rows] if isinstance(rows, Order) else []
    if sampler is not None:
        orders.append(Order("sampler", sampler))
    if batch_sampler is not None:
        orders.append(Order("batch_sampler", batch_sampler))
    if len(orders) > 1:
        raise ValueError("give only one of a stream, sampler and batch_sampler")
    return orders[0] if orders else None


def _pinned_memory(options: Mapping[str, Any]) -> PinnedMemory | None:
    if options.get("output") == "numpy":
        raise ValueError('pin_memory needs output="torch"')
    if import_torch().cuda.is_available():
        return PinnedMemory()
    warnings.warn("pin_memory has no effect, since there is no CUDA device", stacklevel=4)
    return None
