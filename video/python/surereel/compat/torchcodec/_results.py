"""What torchcodec's decoders return."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..._output import Array


@dataclass
class Frame:
    """One picture. It unpacks as its three fields."""

    data: Array
    pts_seconds: float
    duration_seconds: float

    def __iter__(self) -> Iterator[Any]:
        return iter((self.data, self.pts_seconds, self.duration_seconds))


@dataclass
class FrameBatch:
    """Several pictures. Indexing and iterating apply to all three fields."""

    data: Array
    pts_seconds: Array
    duration_seconds: Array

    def __len__(self) -> int:
        return len(self.data)

    def __getitem__(self, key: Any) -> "FrameBatch":
        return FrameBatch(self.data[key], self.pts_seconds[key], self.duration_seconds[key])

    def __iter__(self) -> Iterator["FrameBatch"]:
        return map(self.__getitem__, range(len(self)))


@dataclass
class AudioSamples:
    """Float32 (channels, samples). It unpacks as its four fields."""

    data: Array
    pts_seconds: float
    duration_seconds: float
    sample_rate: int

    def __iter__(self) -> Iterator[Any]:
        return iter((self.data, self.pts_seconds, self.duration_seconds, self.sample_rate))
