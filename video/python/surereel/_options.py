"""The options that every reader takes."""

import enum
import numbers
import os
import sys
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict

import numpy as np

from . import _native
from ._output import Output

_COUNTS = ("pixel_limit", "byte_limit", "cache_bytes", "max_pixels", "min_pixels")


class SourceOptions(TypedDict, total=False):
    """Keyword arguments of every reader, of audio too. docs/python.md explains them."""

    on_damage: Literal["raise", "warn"]
    clock: Literal["file", "start"]
    timeout: float | None
    pixel_limit: int | None
    byte_limit: int | None
    follow_links: bool
    ffmpeg_options: Mapping[str, object] | None
    storage_options: Mapping[str, object] | None
    output: Literal["torch", "numpy"]


class Options(SourceOptions, total=False):
    """Keyword arguments of every reader of pictures. docs/pictures.md explains them."""

    rotate: bool
    crop: Sequence[int] | None
    size: int | Sequence[int] | None
    max_size: int | None
    interpolation: Literal["bilinear", "bicubic", "nearest"]
    center_crop: int | Sequence[int] | None
    flip: bool
    pixels: Literal["rgb", "bgr", "gray", "yuv", "rgba"]
    borrow: bool
    tone_map: bool | None
    dtype: Any
    mean: Any
    std: Any
    layout: Literal["CHW", "HWC", "CTHW"]
    fit: Literal["stretch", "cover", "contain"]
    max_pixels: int | None
    min_pixels: int | None
    multiple_of: int


def plain(value: Any) -> Any:
    """Reduce arrays, tensors, paths, enums and sequences to builtin values."""
    if value is None or type(value) in (int, float, str, bool):
        return value
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [plain(item) for item in value]
    if isinstance(value, numbers.Real) and not isinstance(value, int):
        return float(value)
    return value


def plain_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """Reduce options to builtin values, which pickle without their libraries."""
    reduced = {}
    for name, value in options.items():
        if name == "dtype" and value is not None:
            value = _dtype_name(value)
        elif name in ("mean", "std") and hasattr(value, "reshape"):
            value = value.reshape(-1)
        elif name in _COUNTS and isinstance(value, float) and value.is_integer():
            value = int(value)
        reduced[name] = plain(value)
    return reduced


def parse_options(options: Mapping[str, Any]) -> tuple[_native.Options, Output]:
    """Split options into what the C++ library takes and how to hand over its results."""
    given = plain_options(options)
    kind = given.pop("output", None) or "torch"
    native = _native.Options(given)
    return native, Output(kind, given.get("dtype", "uint8"), borrowed=given.get("borrow", False))


def parse_source_options(caller: str, options: Mapping[str, Any], **more: Any) -> _native.Options:
    """For a function that returns no pictures, and so takes none of their options."""
    if unknown := options.keys() - SourceOptions.__optional_keys__:
        raise TypeError(f"{caller} has no option {min(unknown)!r}")
    return parse_options({**options, **more})[0]


def fit_threads_to_worker() -> None:
    """Make `num_threads=0` mean 1 in a DataLoader's worker, whose siblings want the cores too."""
    get_worker_info = getattr(sys.modules.get("torch.utils.data"), "get_worker_info", None)
    if get_worker_info is not None and get_worker_info() is not None:
        _native.cap_thread_budget(1)


def _dtype_name(dtype: Any) -> str:
    if isinstance(dtype, str) or type(dtype).__module__ == "torch":
        return str(dtype).removeprefix("torch.")
    try:
        return str(np.dtype(dtype).name)
    except TypeError:
        raise TypeError(f"dtype must be a name, or torch's or numpy's, not {dtype!r}") from None
