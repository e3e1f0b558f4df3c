"""Writing a whole video in one call."""

import os
import time
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any

import numpy as np
import numpy.typing as npt

from . import _native
from ._errors import TimeoutError, about
from ._output import Array
from ._pickles import public
from ._writer import DEFAULT_CODEC, VideoWriter, as_numpy, samples_from


@public
def write_video(
    filename: str | os.PathLike[str],
    video_array: Array | Iterable[Array],
    fps: float | Fraction,
    video_codec: str = DEFAULT_CODEC,
    options: Mapping[str, Any] | None = None,
    audio_array: Array | None = None,
    audio_fps: float | None = None,
    audio_codec: str | None = None,
    audio_options: Mapping[str, Any] | None = None,
    *,
    lossless: bool = False,
    num_threads: int = 0,
    timeout: float | None = None,
) -> None:
    """Write a video. If that fails, a file that was already there stays whole.

    Args:
        filename: Its extension chooses the container.
        video_array: (T, H, W, C) uint8, grey or RGB, or an iterable of (H, W, C), taken one at a
            time. uint16 has 16 bits with `lossless`, or a `pix_fmt` of more than 8.
        video_codec: An encoder or a codec. If it is left out and libx264 is missing, another is
            used, with a warning.
        options: FFmpeg's options for the encoder, such as {"crf": 17}.
        audio_array: (channels, samples), as floats from -1 to 1, int16 or int32.
        audio_fps: Its sample rate.
        audio_codec: The container's usual one by default.
        lossless: Chooses a codec and a pixel format that read back bit for bit.
    """
    began = time.monotonic()
    samples = None if audio_array is None else samples_from(audio_array, "audio_array")
    if samples is not None and samples.size == 0:
        samples = None
    with VideoWriter(
        filename,
        fps,
        layout="HWC",
        lossless=lossless,
        video_codec=video_codec,
        options=options,
        audio_fps=None if samples is None else audio_fps,
        audio_channels=None if samples is None else len(samples),
        audio_codec=audio_codec,
        audio_options=audio_options,
        num_threads=num_threads,
        timeout=timeout,
    ) as writer:
        named = [(options or {}).get(key, "") for key in ("pix_fmt", "pixel_format")]
        deep = lossless or any(_native.bits_of_pixel_format(str(name)) > 8 for name in named)
        written = 0
        for count, frame in enumerate(_frames_in(video_array, deep=deep, exact=lossless), 1):
            writer.write(frame)
            # In step with the pictures, so that the muxer need not hold either back.
            if samples is not None and audio_fps is not None:
                due = int(count / float(fps) * float(audio_fps))
                writer.write_audio(samples[:, written:due])
                written = due
            if timeout is not None and time.monotonic() - began > timeout:
                name = os.fsdecode(filename)
                raise about(TimeoutError, f"{name}: not written within the timeout", name)
        if samples is not None:
            writer.write_audio(samples[:, written:])


def _frames_in(video: Any, *, deep: bool, exact: bool) -> Iterable[npt.NDArray[Any]]:
    whole = isinstance(video, list | tuple | memoryview) or hasattr(video, "__array__")
    if whole or not isinstance(video, Iterable):
        return _pictures_from(video, 4, deep, exact)
    return (_pictures_from(frame, 3, deep, exact) for frame in video)


def _pictures_from(array: Any, axes: int, deep: bool, exact: bool) -> npt.NDArray[Any]:
    pictures = as_numpy(array, "video_array")
    if pictures.ndim != axes or pictures.shape[-1] not in (1, 3):
        raise ValueError(
            "video_array must be (T, H, W, 3), or an iterable of (H, W, 3), or the same in grey, "
            f"but {'is' if axes == 4 else 'gives'} {pictures.shape}"
        )
    # The writer refuses what a cast would change.
    if exact or (deep and pictures.dtype.name == "uint16"):
        return pictures
    if pictures.dtype != np.uint8 and pictures.size:
        # Callers rely on torchvision's cast, but it also wraps around, and turns 0 to 1 black.
        low, high = pictures.min(), pictures.max()
        if not (low >= 0 and 1 < high < 256):
            raise ValueError(
                f"video_array must be uint8, or span 0 to 255, but is {pictures.dtype} from "
                f"{low:g} to {high:g}; scale it and convert it, or keep uint16 with lossless=True"
            )
    return pictures.astype(np.uint8, copy=False)
