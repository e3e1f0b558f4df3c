"""A row of a loader's table."""

from __future__ import annotations

import dataclasses
import os
import reprlib
from collections.abc import Sequence
from typing import Any

from . import _native
from ._options import plain
from ._pickles import check_pickle_format
from ._source import SourceLike, open_source

PICKLE_FORMAT = 1
#: In the order in which the library takes them.
_CHOICES = ("start", "stop", "times", "indices", "frames", "size")


@dataclasses.dataclass(frozen=True, slots=True, repr=False)
class Clip:
    """What a `ClipLoader` takes from one video.

    Attributes:
        source: Whatever a `Video` takes.
        start, stop: Seconds on the file's clock. The frames with `start <= pts < stop`, both 1 ms
            earlier, stand for the whole video.
        times, indices: Exactly these frames. A time takes the nearest.
        frames, size: In place of the loader's. The clips of one batch must agree.
        label: Anything. It comes back in `batch.labels`.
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

    def __post_init__(self) -> None:
        if not isinstance(self.source, str | os.PathLike):
            open_source(self.source)
        choices = [v if (v := getattr(self, name)) is None else plain(v) for name in _CHOICES]
        _native.check_clip(choices)
        for name, value in zip(_CHOICES, choices):
            if value is not None:
                object.__setattr__(self, name, tuple(value) if isinstance(value, list) else value)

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
    values = (getattr(clip, name) for name in _CHOICES)
    return [list(value) if isinstance(value, tuple) else value for value in values]


def unpickle_clip(version: int, fields: dict[str, Any]) -> Clip:
    """Stored pickles name this function, so it must stay where it is."""
    check_pickle_format(version, PICKLE_FORMAT)
    return Clip(**fields)
