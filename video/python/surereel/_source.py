"""What a video can be read from."""

import dataclasses
import operator
import os
import sys
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from . import _native
from ._file import source_of_file
from ._images import Images
from ._pickles import check_pickle_format, public

if TYPE_CHECKING:
    import numpy.typing as npt
    import torch

PICKLE_FORMAT = 1
_ADVICE: dict[type, str] = {
    tuple: "; a loader's row with a label is Clip(source, label=...)",
    list: "; for picture files, use Images(paths)",
}


class BinaryFile(Protocol):
    """A file object. It can be indexed only if it also has `seek`."""

    def read(self, size: int, /) -> bytes: ...


@public
@dataclasses.dataclass(frozen=True, repr=False)
class ByteRange:
    """Part of a path or a URL, such as a member of a tar file, as a source.

    With no `size`, it runs to the end.
    """

    src: "str | os.PathLike[str] | ByteRange"
    offset: int
    size: int | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.src, str | os.PathLike | ByteRange):
            raise TypeError(f"src must be a path or a URL, not {type(self.src).__name__}")
        for name in ("offset",) if self.size is None else ("offset", "size"):
            number = operator.index(getattr(self, name))
            if not 0 <= number < 2**62:
                raise ValueError(f"{name} must be from 0 to 2**62, not {number}")
            object.__setattr__(self, name, number)

    def __repr__(self) -> str:
        return f"ByteRange({open_source(self.src).name!r}, {self.offset}, {self.size})"

    def __reduce__(self) -> tuple[Any, ...]:
        return unpickle_byte_range, (PICKLE_FORMAT, self.src, self.offset, self.size)


def unpickle_byte_range(version: int, *fields: Any) -> ByteRange:
    """Stored pickles name this function, so it must stay where it is."""
    check_pickle_format(version, PICKLE_FORMAT)
    return ByteRange(*fields)


SourceLike: TypeAlias = (
    "str | os.PathLike[str] | bytes | bytearray | memoryview | npt.NDArray[Any] | torch.Tensor"
    " | BinaryFile | ByteRange | Images"
)


def open_source(src: SourceLike) -> _native.Source:
    """Wrap a path, a URL, bytes or a file object, without copying or reading."""
    if isinstance(src, str):
        return _native.Source.parse(os.fsencode(src))
    if isinstance(src, os.PathLike):
        return _native.Source.path(os.fsencode(src))
    if isinstance(src, Images):
        return src._source
    if isinstance(src, ByteRange):
        size = -1 if src.size is None else src.size
        return _native.Source.byte_range(open_source(src.src), src.offset, size)
    view = memory_of(src)
    if view is not None:
        return _native.Source.memory(view)
    if not hasattr(src, "read"):
        raise TypeError(
            "src must be a path, a URL, bytes, a 1-D uint8 tensor or a binary file object, "
            f"not {type(src).__name__}{_ADVICE.get(type(src), '')}"
        )
    return source_of_file(src)


def anchored(src: SourceLike, source: _native.Source) -> SourceLike:
    """Name the same bytes from any working directory, as a pickle must. `source` is its own."""
    if isinstance(src, ByteRange):
        return dataclasses.replace(src, src=anchored(src.src, source))  # type: ignore[arg-type]
    if (path := source.file_path) is None:
        return src
    return os.fsdecode(path if os.path.isabs(path) else os.getcwdb() + b"/" + path)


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
