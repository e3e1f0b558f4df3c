"""What a video can be read from."""

import io
import os
import sys
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from . import _native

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
    return _source_of_file(src)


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


def _source_of_file(file: Any) -> _native.Source:
    if isinstance(file, io.TextIOBase):
        raise TypeError('a file object given as src must be binary; open it with "rb"')
    name = getattr(file, "name", None) or getattr(file, "path", None)
    label = os.fsencode(name if isinstance(name, str) else "<file object>")
    seekable = file.seekable() if hasattr(file, "seekable") else hasattr(file, "seek")
    # A buffered pipe's `read` waits for all that was asked, which a live stream is slow to send.
    partial = not seekable and isinstance(file, io.BufferedReader)
    read_bytes = file.read1 if partial else file.read

    def read(size: int) -> memoryview:
        data = read_bytes(size)
        if not isinstance(data, bytes | bytearray | memoryview):
            raise TypeError(f"the `read` of src must return bytes, not {type(data).__name__}")
        return memoryview(bytes(data))

    def size() -> int:
        end = file.seek(0, os.SEEK_END)
        return int(file.tell() if end is None else end)

    return _native.Source.file(label, read, file.seek if seekable else None, size)
