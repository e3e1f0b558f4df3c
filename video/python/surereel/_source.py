"""What a video can be read from."""

import os
import sys
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from . import _native
from ._file import source_of_file

if TYPE_CHECKING:
    import numpy.typing as npt
    import torch


class BinaryFile(Protocol):
    """A file object. It can be indexed only if it also has `seek`."""

    def read(self, size: int, /) -> bytes: ...


SourceLike: TypeAlias = (
    "str | os.PathLike[str] | bytes | bytearray | memoryview | npt.NDArray[Any] | torch.Tensor"
    " | BinaryFile"
)


def open_source(src: SourceLike) -> _native.Source:
    """Wrap a path, a URL, bytes or a file object, without copying or reading."""
    if isinstance(src, str):
        return _native.Source.parse(os.fsencode(src))
    if isinstance(src, os.PathLike):
        return _native.Source.path(os.fsencode(src))
    view = memory_of(src)
    if view is not None:
        return _native.Source.memory(view)
    if not hasattr(src, "read"):
        raise TypeError(
            "src must be a path, a URL, bytes, a 1-D uint8 tensor or a binary file object, "
            f"not {type(src).__name__}"
        )
    return source_of_file(src)


def memory_of(src: Any) -> memoryview | None:
    """View the bytes of a source that is in memory."""
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(src, torch.Tensor):
        if src.dtype != torch.uint8 or src.ndim != 1 or src.device.type != "cpu":
            raise TypeError("a tensor given as src must be 1-D, uint8 and on the CPU")
        src = src.numpy()
    try:
        view = memoryview(src)
    except TypeError:
        return None
    if not view.c_contiguous:
        raise ValueError("the bytes given as src must be contiguous")
    return view
