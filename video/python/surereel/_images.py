"""Picture files as a video."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TypeAlias

from . import _native
from ._pickles import check_pickle_format, public

if TYPE_CHECKING:
    from fractions import Fraction

PICKLE_FORMAT = 1

_Path: TypeAlias = "str | os.PathLike[str]"


@public
class Images:
    """Picture files as one video, for any reader. Each is decoded when its frame is asked for.

    Args:
        paths: Files, in the order given; or a folder, whose pictures are sorted naturally, with
            `2.jpg` before `10.jpg`.
        fps: Sets the frames' times.
    """

    def __init__(self, paths: "_Path | Iterable[_Path]", fps: "float | Fraction" = 30) -> None:
        if isinstance(paths, set | frozenset):
            raise TypeError("paths must not be a set, whose order differs between runs; sort it")
        self._fps = float(fps)
        if isinstance(paths, str | bytes | os.PathLike):
            self._source = _native.Source.images_in(os.fsencode(paths), self._fps)
        else:
            self._source = _native.Source.images(list(map(os.fsencode, paths)), self._fps)

    @property
    def paths(self) -> tuple[str, ...]:
        """The file of each frame, as an absolute path."""
        return tuple(map(os.fsdecode, self._source.picture_files))

    @property
    def fps(self) -> float:
        return self._fps

    def __getstate__(self) -> dict[str, Any]:
        return {"format": PICKLE_FORMAT, "paths": self.paths, "fps": self._fps}

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_pickle_format(state["format"], PICKLE_FORMAT)
        Images.__init__(self, state["paths"], state["fps"])

    def __repr__(self) -> str:
        return f"<Images {self._source.name} at {self._fps:g} fps>"
