"""Chooses the type of the frames. As in decord, each thread has its own choice."""

import contextlib
import threading
from collections.abc import Iterator
from typing import Any

import numpy as np
import numpy.typing as npt

from ..._output import import_torch
from .._unsupported import refuse
from .ndarray import NDArray


class _Choice(threading.local):
    name = "native"


_choice = _Choice()


def set_bridge(new_bridge: str) -> None:
    """Give frames as "native" arrays, which have `asnumpy`, or as "torch" tensors."""
    if new_bridge not in ("native", "torch"):
        refuse(f"decord.bridge.set_bridge({new_bridge!r})", "use 'native' or 'torch'")
    _choice.name = new_bridge


def reset_bridge() -> None:
    set_bridge("native")


@contextlib.contextmanager
def use_torch() -> Iterator[None]:
    before = _choice.name
    set_bridge("torch")
    try:
        yield
    finally:
        set_bridge(before)


def bridged(pixels: npt.NDArray[np.uint8]) -> Any:
    return NDArray(pixels) if _choice.name == "native" else import_torch().from_numpy(pixels)
