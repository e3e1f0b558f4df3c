"""The one shape in which the checks see a decoder, and surereel in that shape."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from barcode import Image

Frame = tuple[Image, float | None]  # RGB pixels and time in seconds


class NotOffered(Exception):
    """The adapter leaves this out. A decoder's own NotImplementedError is a failure."""


class Adapter:
    """One open video. Leave out whatever the decoder does not offer."""

    modules: tuple[str, ...] = ()  # imported once, ahead of all the cases
    file_clock = False  # whether every frame must have a time, on the file's own clock

    def __init__(self, path: str) -> None:
        self.path = path

    def count(self) -> int:
        raise NotOffered

    def frames(self) -> Iterator[Frame]:
        raise NotOffered

    def fetch(self, index: int) -> Image:
        raise NotOffered

    def batch(self, indices: list[int]) -> list[Image]:
        return [self.fetch(index) for index in indices]


class SurereelReader(Adapter):
    """The forward iterator alone."""

    modules = ("surereel",)
    file_clock = True

    def frames(self) -> Iterator[Frame]:
        from surereel import VideoReader

        for frame in VideoReader(self.path, layout="HWC", output="numpy"):
            yield frame["data"], frame["pts"]


class Surereel(SurereelReader):
    threads = 1

    @cached_property
    def video(self) -> Any:
        from surereel import Video

        return Video(self.path, num_threads=self.threads, layout="HWC", output="numpy")

    def count(self) -> int:
        return len(self.video)

    def frames(self) -> Iterator[Frame]:
        for index, image in enumerate(self.video):
            yield image, float(self.video.pts[index])

    def fetch(self, index: int) -> Image:
        return np.asarray(self.video[index])

    def batch(self, indices: list[int]) -> list[Image]:
        return list(self.video.frames(indices).data)


class SurereelThreaded(Surereel):
    threads = 4
