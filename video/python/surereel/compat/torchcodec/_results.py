"""What torchcodec's decoders return."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import Any

from ..._output import Array


class Listed:
    """Prints a dataclass with one field on each line, and pixels or samples by their shape."""

    def __repr__(self: Any) -> str:
        lines = [
            f"data (shape): {self.data.shape}"
            if field.name == "data"
            else f"{field.name}: {getattr(self, field.name)}"
            for field in fields(self)
        ]
        return "\n  ".join([f"{type(self).__name__}:", *lines]) + "\n"


@dataclass(repr=False)
class Frame(Listed):
    """One picture. It unpacks as its three fields."""

    data: Array
    pts_seconds: float
    duration_seconds: float

    def __post_init__(self) -> None:
        if self.data.ndim != 3:
            raise ValueError(f"data must be 3-dimensional, not {tuple(self.data.shape)}")
        self.pts_seconds = float(self.pts_seconds)
        self.duration_seconds = float(self.duration_seconds)

    def __iter__(self) -> Iterator[Any]:
        return iter((self.data, self.pts_seconds, self.duration_seconds))


@dataclass(repr=False)
class FrameBatch(Listed):
    """Several pictures, or clips of them. Indexing and iterating apply to all three fields."""

    data: Array
    pts_seconds: Array
    duration_seconds: Array

    def __post_init__(self) -> None:
        shape = tuple(self.data.shape)
        if len(shape) < 3:
            raise ValueError(f"data must be at least 3-dimensional, not {shape}")
        if not shape[:-3] == self.pts_seconds.shape == self.duration_seconds.shape:
            raise ValueError(f"the times must have the leading dimensions of data, {shape[:-3]}")

    def __len__(self) -> int:
        return len(self.data)

    def __getitem__(self, key: Any) -> "FrameBatch":
        return FrameBatch(self.data[key], self.pts_seconds[key], self.duration_seconds[key])

    def __iter__(self) -> Iterator["FrameBatch"]:
        return map(self.__getitem__, range(len(self)))


@dataclass(repr=False)
class AudioSamples(Listed):
    """Float32 (channels, samples). It unpacks as its four fields."""

    data: Array
    pts_seconds: float
    duration_seconds: float
    sample_rate: int

    def __post_init__(self) -> None:
        if self.data.ndim != 2:
            raise ValueError(f"data must be 2-dimensional, not {tuple(self.data.shape)}")

    def __iter__(self) -> Iterator[Any]:
        return iter((self.data, self.pts_seconds, self.duration_seconds, self.sample_rate))
