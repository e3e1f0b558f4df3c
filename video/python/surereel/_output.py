"""Hands pixels to torch or numpy, and takes theirs, without copying."""

import sys
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from . import _native

# A torch.Tensor or a numpy.ndarray, as `output` says; with pixels="yuv", a tuple of them.
Array: TypeAlias = Any


class Output:
    """Makes arrays of one library. torch is imported when the first one is wanted."""

    def __init__(self, kind: str, dtype: str, *, borrowed: bool = False) -> None:
        if kind not in ("torch", "numpy"):
            raise ValueError(f"output must be 'torch' or 'numpy', not {kind!r}")
        if kind == "numpy" and dtype == "bfloat16":
            raise ValueError('numpy has no dtype bfloat16; use float16 or output="torch"')
        self._kind, self._borrowed = kind, borrowed
        self._share: Callable[[_native.Tensor], Array] | None = None

    def pixels(self, tensors: _native.Tensor | tuple[_native.Tensor, ...]) -> Array:
        """Share a tensor, or each of a tuple of planes."""
        share = self._share or self._load()
        return tuple(map(share, tensors)) if isinstance(tensors, tuple) else share(tensors)

    def numbers(self, values: "np.ndarray[Any, Any]") -> Array:
        """Share an array of times, indices or flags."""
        return values if self._kind == "numpy" else import_torch().from_numpy(values)

    def _load(self) -> Callable[[_native.Tensor], Array]:
        if self._kind == "numpy":
            self._share = _read_only_array if self._borrowed else np.asarray
            return self._share
        torch = import_torch()
        from_dlpack = torch.utils.dlpack.from_dlpack

        def share(tensor: _native.Tensor) -> Array:
            return from_dlpack(tensor.capsule())

        def share_unless_uint16(tensor: _native.Tensor) -> Array:
            if tensor.dtype == "uint16":
                raise ValueError(
                    'torch has no dtype uint16 before 2.3; upgrade it, or use output="numpy"'
                )
            return share(tensor)

        self._share = share if hasattr(torch, "uint16") else share_unless_uint16
        return self._share


def import_torch() -> Any:
    """Import torch, or say how to do without it."""
    try:
        import torch.utils.dlpack
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            'torch is not installed; install it, or pass output="numpy"', name="torch"
        ) from error
    return torch


def _read_only_array(tensor: _native.Tensor) -> Array:
    array = np.asarray(tensor)
    array.flags.writeable = False
    return array


def view_of(array: Array) -> _native.Tensor:
    """View the memory of a numpy array or a CPU tensor, which the caller must keep alive."""
    if isinstance(array, np.ndarray):
        strides = [stride // array.itemsize for stride in array.strides]
        return _native.Tensor(array.ctypes.data, array.dtype.name, list(array.shape), strides)
    dtype = str(array.dtype).removeprefix("torch.")
    return _native.Tensor(array.data_ptr(), dtype, list(array.shape), list(array.stride()))


def view_to_fill(out: Array) -> _native.Tensor:
    """View a caller's `out`, if it is safe to write to."""
    torch = sys.modules.get("torch")
    if isinstance(out, np.ndarray):
        if not (out.flags.writeable and out.flags.aligned and out.dtype.isnative):
            raise ValueError("out must be writable, aligned and in the machine's byte order")
    elif torch is not None and isinstance(out, torch.Tensor):
        if out.device.type != "cpu" or out.layout != torch.strided or out.requires_grad:
            raise ValueError("out must be a dense CPU tensor that does not require grad")
    else:
        raise TypeError(f"out must be a torch tensor or a numpy array, not {type(out).__name__}")
    if out.ndim == 0:
        raise ValueError("out must have one row for each frame")
    return view_of(out)
