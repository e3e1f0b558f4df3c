"""Answers a native loader that asks for rows and for their order."""

from __future__ import annotations

import operator
import os
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, Protocol, TypeAlias

from . import _native
from ._clip import Clip, choices_of
from ._options import plain
from ._source import SourceLike, open_source

Row: TypeAlias = "SourceLike | Clip | Mapping[str, SourceLike | Clip]"

_MOST_OBJECTS_REMEMBERED = 32


class Dataset(Protocol):
    """Rows by number. With no `__iter__`, each is asked for only when its turn nears."""

    def __len__(self) -> int: ...
    def __getitem__(self, number: int, /) -> Row: ...


@dataclass
class Order:
    """A sampler, a batch sampler or a stream."""

    kind: Literal["sampler", "batch_sampler", "stream"]
    items: Iterable[Any]
    #: What an iterator has given, or raised, for batches that are yet to be delivered. A pass
    #: begins with it, since an iterator cannot give it again. The library says when to drop one.
    undelivered: deque[Any] = field(default_factory=deque, repr=False)
    #: The epoch that it was last told, and the `epoch` of each of its parts just after.
    told: int | None = None
    seen: tuple[Any, ...] = (0, 0)

    @cached_property
    def is_iterator(self) -> bool:
        return isinstance(self.items, Iterator) and iter(self.items) is self.items

    def _parts(self) -> tuple[Any, Any]:
        inner = getattr(self.items, "sampler", None) if self.kind == "batch_sampler" else None
        return self.items, inner

    def _epochs(self) -> tuple[Any, ...]:
        return tuple(plain(getattr(part, "epoch", None)) for part in self._parts())

    def set_epoch(self, epoch: int) -> None:
        for part in self._parts():
            if hasattr(part, "set_epoch"):
                part.set_epoch(epoch)
        self.told, self.seen = epoch, self._epochs()

    def epoch_set_by_others(self) -> int | None:
        pairs = zip(self._epochs(), self.seen)
        return next((now for now, was in pairs if type(now) is int and was != now >= 0), None)


class Feed:
    """The rows of one pass. The library reads its public attributes and calls its methods."""

    def __init__(self, rows: Dataset, order: Order | None, rank: int, world_size: int) -> None:
        self.count, self.rank, self.world_size = len(rows), rank, world_size
        self.kind = order.kind if order else ""
        self.listed = isinstance(rows, tuple) and self.kind != "stream"
        self.drop_item = order.undelivered.popleft if order and order.is_iterator else None
        #: The names of the rows' clips, as they first came. A clip on its own has the empty name.
        self.names: dict[str, None] = {}
        self._rows, self._order = rows, order
        self._items: Iterator[Any] = iter(())
        self._again: deque[Any] = deque()
        self._taken = 0
        self._opened: dict[int, tuple[SourceLike, _native.Source]] = {}

    def start(self, epoch: int) -> None:
        assert self._order is not None
        if self._order.told != epoch:
            self._order.set_epoch(epoch)
        self._items, self._again = iter(self._order.items), self._order.undelivered.copy()
        self._taken = 0

    def size(self) -> int:
        if self._order is None or self.kind == "stream":
            raise TypeError("a loader made by from_stream has no length")
        return len(self._order.items)  # type: ignore[arg-type]

    def next(self) -> tuple[Any, ...]:
        """Give the order's next item in a tuple, which is empty at the end."""
        if self._again:
            item = self._again.popleft()
        else:
            try:
                item = next(self._items)
            except StopIteration:
                return ()
            except Exception as error:
                item = error
            if self._order and self._order.is_iterator:
                self._order.undelivered.append(item)
        if isinstance(item, Exception):
            raise item
        self._taken += 1
        if self.kind == "stream":
            return (self._clips_in(item, self._taken - 1),)
        if self.kind == "sampler":
            return (operator.index(item),)
        return ([operator.index(number) for number in item],)

    def row(self, number: int) -> list[tuple[Any, ...]]:
        return self._clips_in(self._rows[number], number)

    def _clips_in(self, row: Any, number: int) -> list[tuple[Any, ...]]:
        named = isinstance(row, Mapping)
        clips = []
        for name, item in row.items() if named else [("", row)]:
            try:
                if named and not (isinstance(name, str) and name):
                    raise TypeError(f"a clip's name must be text, not {name!r}")
                clip = item if isinstance(item, Clip) else Clip(item)
                clips.append((name, self._open(clip.source), choices_of(clip), clip.label))
            except TypeError as error:
                raise TypeError(f"in row {number}, {error}") from None
            self.names.setdefault(name)
        return clips

    def _open(self, source: SourceLike) -> _native.Source:
        """The library knows that rows share a file object only if they share its wrapper."""
        if isinstance(source, str | bytes | os.PathLike) or not hasattr(source, "read"):
            return open_source(source)
        known = self._opened.pop(id(source), None) or (source, open_source(source))
        self._opened[id(source)] = known
        if len(self._opened) > _MOST_OBJECTS_REMEMBERED:
            del self._opened[next(iter(self._opened))]
        return known[1]
