"""A row of a loader's table."""

from __future__ import annotations

import dataclasses
import os
import reprlib
from collections.abc import Sequence
from typing import Any

from . import _native
from ._options import plain
from ._pickles import check_pickle_format, public
from ._source import SourceLike, open_source

PICKLE_FORMAT = 2
#: In the order in which the library takes them.
_CHOICES = ("start", "stop", "times", "indices", "frames", "size", "crop")


@public
@dataclasses.dataclass(frozen=True, slots=True, repr=False)
class Clip:
    """What a `ClipLoader` takes from one video.

    Attributes:
        source: Whatever a `Video` takes.
        start, stop: Seconds on the file's clock. The frames with `start <= pts < stop`, both with
            the slack of `Video.at`, stand for the whole video.
        times, indices: Exactly these frames. A time takes the nearest.
        frames, size: In place of the loader's. The clips of one batch must agree.
        label: Anything. It comes back in `batch.labels`.
        crop: In place of the loader's: one (top, left, height, width), or one for each frame.
    """

    source: SourceLike
    start: float | None = None
    stop: float | None = None
    _: dataclasses.KW_ONLY
    times: Sequence[float] | None = None
    indices: Sequence[int] | None = None
    frames: int | None = None
    size: int | Sequence[int] | None = None
    label: Any = None
    crop: Sequence[int] | Sequence[Sequence[int]] | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.source, str | os.PathLike):
            open_source(self.source)
        for exact in (self.times, self.indices):
            # Before a list is made of it. Not `len`, which a huge range overflows.
            sliced = isinstance(exact, range) or getattr(exact, "ndim", 0) > 0
            if exact is not None and sliced and len(exact[_native.MOST_FRAMES :][:1]):
                raise ValueError(f"times and indices may name {_native.MOST_FRAMES} frames at most")
        choices = [v if (v := getattr(self, name)) is None else plain(v) for name in _CHOICES]
        _native.check_clip(choices)
        for name, value in zip(_CHOICES, choices):
            if value is not None:
                object.__setattr__(self, name, _as(tuple, value))

    def __repr__(self) -> str:
        # Not the source itself, which may be a whole file or a URL with a secret.
        shown = [repr(open_source(self.source).name)]
        for name in (*_CHOICES, "label"):
            if (value := getattr(self, name)) is not None:
                shown.append(f"{name}={reprlib.repr(value)}")
        return f"Clip({', '.join(shown)})"

    def __reduce__(self) -> tuple[Any, ...]:
        fields = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}
        return unpickle_clip, (PICKLE_FORMAT, fields)


def choices_of(clip: Clip) -> list[Any]:
    """Give what it asks of its video as the library takes it."""
    return [v if (v := getattr(clip, name)) is None else _as(list, v) for name in _CHOICES]


def _as(kind: type, value: Any) -> Any:
    """Make a sequence, or one of sequences, of this kind."""
    if not isinstance(value, list | tuple):
        return value
    return kind(map(kind, value) if isinstance(value[0], list | tuple) else value)


def unpickle_clip(version: int, fields: dict[str, Any]) -> Clip:
    """Stored pickles name this function, so it must stay where it is."""
    check_pickle_format(version, PICKLE_FORMAT)
    return Clip(**fields)
