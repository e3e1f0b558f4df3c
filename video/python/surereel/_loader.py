"""Batches of clips for training and evaluation."""

from __future__ import annotations

import os
import sys
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from . import _native
from ._clip import Clip
from ._errors import warn
from ._feed import Dataset, Feed, Order, Row
from ._http_keys import move_http_keys
from ._options import (
    Options,
    SourceOptions,
    fit_threads_to_worker,
    parse_options,
    plain,
    plain_options,
)
from ._output import import_torch
from ._pass import Pass
from ._pickles import check_pickle_format, public
from ._pinned import PinnedMemory
from ._source import open_source

if TYPE_CHECKING:
    from typing_extensions import Unpack

PICKLE_FORMAT = 3
_SHARD = ("rank", "world_size")


@public
class SkippedSource(NamedTuple):
    """The number of a row, and the error that cost it one or more of its clips."""

    source: int
    error: Exception


@public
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


@public
class ClipLoader:
    """Batches of clips, decoded ahead by native threads. docs/training.md is its manual.

    Batches depend on the seed and the epoch alone, and each pass is of the next epoch.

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
        prefetch: Batches decoded ahead. One more is begun while the loop waits.
        keep_bytes: Decoded pictures are kept from pass to pass, until they fill this.
        per_name: For a name of the rows, picture options of its own, and perhaps a `seed`.
        transform: Called with each batch, on the thread that iterates. Its result is yielded.
        pin_memory: Decode into page-locked memory, where there is CUDA.
    """

    # Older pickles lack these.
    _order: Order | None = None
    _per_name: Mapping[str, dict[str, Any]] = {}
    _transform: Callable[[Any], Any] | None = None

    # For accelerate, which copies them to its DataLoader over `dataset`: the batches are finished.
    batch_size = None
    drop_last = False
    prefetch_factor = None

    @staticmethod
    def collate_fn(batch: Any) -> Any:
        """Leave a batch as it is."""
        return batch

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
        keep_bytes: float = 0,
        per_name: Mapping[str, Mapping[str, Any]] | None = None,
        transform: Callable[[Any], Any] | None = None,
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
        if transform is not None and not callable(transform):
            raise TypeError(f"transform must be a function of a batch, not {transform!r}")
        if isinstance(keep_bytes, float) and keep_bytes.is_integer():
            keep_bytes = int(keep_bytes)
        arguments = dict(locals())
        _check_spelling(options, arguments)
        own = {"stream": stream, "num_threads": num_threads, "index_cache": index_cache}
        self._order = _order_among(sources, sampler, batch_sampler)
        self._sources = _rows_of(sources)
        self._choices = {name: plain(arguments[name]) for name in _native.CLIP_OPTIONS}
        self._options = plain_options({**own, **options})
        self._per_name = _checked_per_name(per_name or {}, self._sources)
        self._pin_memory, self._transform = pin_memory, transform
        self._build(0, 0)

    @classmethod
    def from_stream(cls, rows: Iterable[Row], **options: Any) -> ClipLoader:
        """Take rows from any iterable, endless or not, which does the shuffling and sharding."""
        _check_rows(rows)
        return cls(Order("stream", rows), **options)  # type: ignore[arg-type]

    def _build(self, epoch: int, next_epoch: int) -> None:
        options, self._output = parse_options(self._options)
        self._pinned = _pinned_memory(self._options) if self._pin_memory else None
        kinds = set(map(type, self._sources)) if isinstance(self._sources, tuple) else ()
        # Bare sources are read at once. For other rows the library asks a Feed.
        bare = kinds and not any(issubclass(kind, Clip | Mapping) for kind in kinds)
        choices = {name: value for name, value in self._choices.items() if name not in _SHARD}
        if choices["frames"] is None:
            del choices["frames"]
        per_name = {}
        for name, given in self._per_name.items():
            own = {**self._options, **given}
            seed = own.pop("seed", None)
            per_name[name] = (parse_options(own)[0], seed)
        self._loader = _native.ClipLoader(
            self._sources if bare else None,
            open_source,
            choices,
            options,
            per_name,
            self._pinned.allocate if self._pinned else None,
            epoch,
            next_epoch,
        )
        self.state_dict()  # which has the library check the arguments

    def _feed(self) -> Feed:
        """Made afresh, since a process group may have started, or a data set grown."""
        rank, world_size = (self._choices[name] for name in _SHARD)
        if rank is None:
            group: Any = sys.modules.get("torch.distributed")
            joined = group is not None and group.is_available() and group.is_initialized()
            rank, world_size = (group.get_rank(), group.get_world_size()) if joined else (0, 1)
        return Feed(self._sources, self._order, rank, world_size)

    def __len__(self) -> int:
        return self._loader.size(self._feed())

    def __iter__(self) -> Pass:
        """Make a pass. It takes its epoch, and starts its threads, at its first batch."""
        feed = self._feed()
        return Pass(self, self._loader.start(feed), feed)

    def _begin_pass(self) -> None:
        if not (self._order or len(self._sources)):
            warn("the loader has no rows; check the folder or the pattern that they came from")
        fit_threads_to_worker()
        if self._pinned:
            self._pinned.device = import_torch().cuda.current_device()
        if self._order and (epoch := self._order.epoch_set_by_others()) is not None:
            self.set_epoch(epoch)

    @property
    def sampler(self) -> EpochSetter:
        """Where trainers look for `set_epoch`."""
        return EpochSetter(self)

    @property
    def dataset(self) -> Iterable[Any]:
        """The finished batches, as a torch IterableDataset."""
        from ._batches import Batches  # which imports torch

        return Batches(self)

    @property
    def sources(self) -> Dataset:
        """What a batch's `source` counts through. It is empty for a stream."""
        return self._sources

    @property
    def epoch(self) -> int:
        """That of the latest pass, or the one set since."""
        theirs = self._order.epoch_set_by_others() if self._order else None
        return self._loader.epoch() if theirs is None else theirs

    def set_epoch(self, epoch: int) -> None:
        """Choose the order, the clips and the augmentation of the next pass."""
        self._loader.set_epoch(plain(epoch))
        if self._order:
            self._order.set_epoch(self._loader.epoch())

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
        return self._loader.state(self._feed())

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Make the next pass go on from there, unless `set_epoch` first picks another epoch."""
        self._loader.restore(self._feed(), plain(dict(state)))
        self._choices["seed"] = self.state_dict()["seed"]
        if self._order:
            self._order.set_epoch(self._loader.epoch())

    def __getstate__(self) -> dict[str, Any]:
        built = {"_output", "_pinned", "_loader"}
        kept = {name: value for name, value in vars(self).items() if name not in built}
        epochs = {"epoch": self._loader.epoch(), "next_epoch": self._loader.next_epoch()}
        return {"format": PICKLE_FORMAT, **epochs, "attributes": kept}

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_pickle_format(state["format"], PICKLE_FORMAT)
        vars(self).update(state["attributes"])
        self._sources, self._options = move_http_keys(self._sources, self._options)
        if self._order:
            self._order.undelivered = deque(self._order.undelivered or ())  # None in format 2
        self._build(state["epoch"], state.get("next_epoch", state["epoch"]))

    def __repr__(self) -> str:
        order = f"order={self._order.kind}" if self._order else f"batches={len(self)}"
        return f"<ClipLoader sources={len(self._sources)}, {order}, epoch={self.epoch}>"


@dataclass
class EpochSetter:
    """What `ClipLoader.sampler` gives."""

    loader: ClipLoader

    @property
    def epoch(self) -> int:
        """As the loader's."""
        return self.loader.epoch

    def set_epoch(self, epoch: int) -> None:
        """As the loader's."""
        self.loader.set_epoch(epoch)


def _checked_per_name(per_name: Any, rows: Dataset) -> dict[str, dict[str, Any]]:
    if not (
        isinstance(per_name, Mapping) and all(isinstance(v, Mapping) for v in per_name.values())
    ):
        raise TypeError("per_name must be a dict that holds a dict of options for each name")
    allowed = Options.__optional_keys__ - SourceOptions.__optional_keys__ | {"seed"}
    for name, own in per_name.items():
        if not (isinstance(name, str) and name):
            raise TypeError(f"a name in per_name must be text, not {name!r}")
        if unknown := own.keys() - allowed:
            raise TypeError(f"per_name takes picture options and a seed, not {unknown.pop()!r}")
        listed = rows if isinstance(rows, tuple) else ()
        if listed and not any(isinstance(row, Mapping) and name in row for row in listed):
            raise ValueError(f"per_name has {name!r}, and no row has a clip of that name")
    return {name: plain_options(own) for name, own in per_name.items()}


def _check_spelling(options: Iterable[str], own: Iterable[str]) -> None:
    """The library refuses an unknown option too, but it does not know the loader's own."""
    for name in set(options) - Options.__optional_keys__:
        meant = ["num_threads"] if name == "num_workers" else get_close_matches(name, own, 1, 0.75)
        if meant:
            raise TypeError(f"there is no option {name!r}; did you mean {meant[0]!r}?")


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
