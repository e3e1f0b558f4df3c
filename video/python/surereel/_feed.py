"""Answers a native loader that asks for rows and for their order."""

from __future__ import annotations

import operator
import os
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, TypeAlias

from . import _native
from ._clip import Clip, choices_of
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
    #: What was taken from an iterator for batches that were never delivered, or None if nothing
    #: has been taken. The next pass begins with it, since an iterator cannot give it again.
    undelivered: deque[Any] | None = field(default=None, repr=False)

    def set_epoch(self, epoch: int) -> None:
        inner = getattr(self.items, "sampler", None) if self.kind == "batch_sampler" else None
        for target in (self.items, inner):
            if hasattr(target, "set_epoch"):
                target.set_epoch(epoch)  # type: ignore[union-attr]


class Feed:
    """The rows of one pass."""

    def __init__(
        self,
        loader: _native.ClipLoader,
        rows: Dataset,
        order: Order | None,
        items_a_step: tuple[int, int],
        *,
        has_clips: bool,
    ) -> None:
        """`items_a_step` is a fraction, since a row's views may straddle two batches."""
        self._loader, self._rows, self._order = loader, rows, order
        self._items_a_step = items_a_step
        self._items: Iterator[Any] = iter(())
        self._kept: deque[Any] | None = None
        self._step = self._taken = self._delivered = 0
        self._opened: dict[int, tuple[SourceLike, _native.Source]] = {}
        #: The names of the rows' clips, as they first came. A Clip on its own has the empty name.
        self.names: dict[str, None] = {"": None} if has_clips else {}

    def start(self) -> None:
        assert self._order is not None
        self._items = iter(self._order.items)
        if self._items is self._order.items:
            self._kept = self._order.undelivered = deque(self._order.undelivered or ())
        self._step = self._loader.state()["step"]
        self._delivered = self._items_in(self._step)

    def _items_in(self, steps: int) -> int:
        return steps * self._items_a_step[0] // self._items_a_step[1]

    def advance(self) -> None:
        """Note that a batch has been delivered, or its error."""
        self._step += 1
        done = min(self._items_in(self._step), self._taken)
        while self._kept and self._delivered < done:
            self._kept.popleft()
            self._delivered += 1

    def size(self) -> int:
        if self._order is None or self._order.kind == "stream":
            raise TypeError("a loader made by from_stream has no length")
        return len(self._order.items)  # type: ignore[arg-type]

    def next(self) -> tuple[Any, ...]:
        """Give the order's next item in a tuple, which is empty at the end."""
        ahead = self._taken - self._delivered
        if self._kept is not None and 0 <= ahead < len(self._kept):
            item = self._kept[ahead]
        else:
            try:
                item = next(self._items)
            except StopIteration:
                return ()
            if self._kept is not None and ahead >= 0:
                self._kept.append(item)
        self._taken += 1
        assert self._order is not None
        if self._order.kind == "stream":
            return (self._clips_in(item, self._taken - 1),)
        if self._order.kind == "sampler":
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
            if named or clip is item:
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
