"""decord's arrays and devices."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import numpy.typing as npt

from .._unsupported import unsupported


@dataclass(frozen=True)
class DECORDContext:
    """A CPU, which is the only device here."""

    device_id: int = 0


def cpu(dev_id: int = 0) -> DECORDContext:
    return DECORDContext(dev_id)


gpu = unsupported("decord.gpu", "use decord.cpu and move the frames")


class NDArray:
    """Pixels, which `asnumpy` hands over without copying."""

    ctx = context = cpu()

    def __init__(self, array: npt.NDArray[np.uint8]) -> None:
        self._array = array
        self.shape, self.dtype = array.shape, array.dtype.name

    def asnumpy(self) -> npt.NDArray[np.uint8]:
        return self._array

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> npt.NDArray[Any]:
        return self._array.astype(dtype or self._array.dtype, copy=bool(copy))

    def __repr__(self) -> str:
        return f"<decord.NDArray shape={self.shape}, cpu(0)>\n{self._array!r}"
