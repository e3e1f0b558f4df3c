"""Writing video."""

import os
import sys
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import numpy as np
import numpy.typing as npt

from . import _native
from ._options import fit_threads_to_worker, plain
from ._output import Array, view_of


class _DefaultCodec(str):
    """Reads as torchvision's default, but gives way to another encoder where that is missing."""


_DEFAULT_CODEC = _DefaultCodec("libx264")


def write_video(
    filename: str | os.PathLike[str],
    video_array: Array,
    fps: float | Fraction,
    video_codec: str = _DEFAULT_CODEC,
    options: Mapping[str, Any] | None = None,
    audio_array: Array | None = None,
    audio_fps: float | None = None,
    audio_codec: str | None = None,
    audio_options: Mapping[str, Any] | None = None,
    *,
    num_threads: int = 0,
    timeout: float | None = None,
) -> None:
    """Write a video. If that fails, a file that was already there stays whole.

    Args:
        filename: Its extension chooses the container.
        video_array: (T, H, W, 3) uint8 RGB.
        video_codec: An encoder or a codec. If it is left out and libx264 is missing or does not
            suit the container, another is used, with a warning.
        options: FFmpeg's options for the encoder, such as {"crf": 17}.
        audio_array: (channels, samples), as floats from -1 to 1, int16 or int32.
        audio_fps: Its sample rate.
        audio_codec: The container's usual one by default.
    """
    path = os.fsencode(filename)
    pictures = _pictures_from(video_array)
    samples = None if audio_array is None else _samples_from(audio_array)
    rate = plain(audio_fps)
    fit_threads_to_worker()
    _native.write_video(
        path,
        view_of(pictures),
        plain(fps),
        _encoding("video", video_codec, options),
        None if samples is None else view_of(samples),
        int(rate) if isinstance(rate, float) and rate.is_integer() else rate,
        _encoding("audio", audio_codec, audio_options),
        plain(num_threads),
        plain(timeout),
    )


def _encoding(
    kind: str, codec: str | None, options: Mapping[str, Any] | None
) -> tuple[str, dict[str, Any]]:
    if not isinstance(codec, str | None) or not isinstance(options, Mapping | None):
        raise TypeError(f"{kind}_codec must be a name, and its options a dict")
    return "" if codec is None or codec is _DEFAULT_CODEC else codec, plain(options or {})


def _as_numpy(array: Any, name: str) -> npt.NDArray[Any]:
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(array, torch.Tensor):
        array = (array.float() if array.dtype == torch.bfloat16 else array).numpy(force=True)
    result = np.asarray(array)
    if result.dtype.kind not in "uif":
        raise TypeError(f"{name} must be an array of numbers, not of {result.dtype}")
    return result


def _pictures_from(array: Any) -> npt.NDArray[np.uint8]:
    pictures = _as_numpy(array, "video_array")
    if pictures.dtype != np.uint8 and pictures.size:
        # Callers rely on torchvision's cast, but it also wraps around, and turns 0 to 1 black.
        low, high = pictures.min(), pictures.max()
        if not (low >= 0 and 1 < high < 256):
            raise ValueError(
                f"video_array must be uint8, or span 0 to 255, but is {pictures.dtype} from "
                f"{low:g} to {high:g}; scale it and convert it"
            )
    return pictures.astype(np.uint8, copy=False)


def _samples_from(array: Any) -> npt.NDArray[np.float32]:
    samples = _as_numpy(array, "audio_array")
    if samples.dtype.kind == "f":
        return np.require(samples, np.float32, "A")
    if samples.dtype not in (np.int16, np.int32):
        raise TypeError(f"audio_array must be floats, int16 or int32, not {samples.dtype}")
    return samples.astype(np.float32) / np.float32(-np.iinfo(samples.dtype).min)
