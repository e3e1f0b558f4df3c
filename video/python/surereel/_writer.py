"""Writing a video piece by piece."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import numpy.typing as npt

from . import _native
from ._errors import CancelledError, about
from ._options import fit_threads_to_worker, plain
from ._output import Array, view_of

if TYPE_CHECKING:
    from typing_extensions import Self

#: Where the channels are in one frame, and in several.
_CHANNEL_AXES = {"CHW": {3: 0, 4: 1}, "HWC": {3: 2, 4: 3}, "CTHW": {3: 0, 4: 0}}


class _DefaultCodec(str):
    """Reads as torchvision's default, but gives way to another encoder where that is missing."""


DEFAULT_CODEC = _DefaultCodec("libx264")


class VideoWriter:
    """Writes a video as its frames come, in memory that does not grow with it.

    The file appears on `close()`. Until then, one that is already at the path stays whole.

    Args:
        path: Its extension chooses the container.
        layout: Of the frames that `write` will get, as a reader's `layout` gives them.
        audio_fps, audio_channels: The sample rate and the channels. Sound needs both.
        timeout: Seconds allowed for each call. The other arguments are `write_video`'s.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        fps: float | Fraction,
        *,
        layout: Literal["CHW", "HWC", "CTHW"] = "CHW",
        video_codec: str = DEFAULT_CODEC,
        options: Mapping[str, Any] | None = None,
        audio_fps: float | None = None,
        audio_channels: int | None = None,
        audio_codec: str | None = None,
        audio_options: Mapping[str, Any] | None = None,
        num_threads: int = 0,
        timeout: float | None = None,
    ) -> None:
        if layout not in _CHANNEL_AXES:
            raise ValueError(f"layout must be 'CHW', 'HWC' or 'CTHW', not {layout!r}")
        if audio_fps is not None and audio_channels is None:
            raise ValueError("audio_fps needs audio_channels, which the file's header states")
        rate = plain(audio_fps)
        self._options = _native.WriterOptions(
            plain(fps),
            encoding_from("video", video_codec, options),
            int(rate) if isinstance(rate, float) and rate.is_integer() else rate,
            encoding_from("audio", audio_codec, audio_options),
            plain(num_threads),
            plain(timeout),
        )
        self._path, self._layout = os.fsencode(path), layout
        self._channels = plain(audio_channels) or 0
        self._options.check(self._path, self._channels)
        # It is opened by the first frame, which gives the size.
        self._writer: _native.VideoWriter | None = None
        self._early_sound: list[npt.NDArray[np.float32]] = []
        self._closed = False

    def write(self, frames: Array) -> None:
        """Add one uint8 RGB frame, or several. All must be of the first one's size."""
        self._require_open()
        pictures = as_numpy(frames, "frames")
        axis = _CHANNEL_AXES[self._layout].get(pictures.ndim)
        if pictures.dtype != np.uint8 or axis is None or pictures.shape[axis] != 3:
            raise ValueError(
                f"frames must be uint8 with 3 channels in the layout {self._layout}, not "
                f"{pictures.dtype} {pictures.shape}"
            )
        pictures = np.moveaxis(pictures, axis, -1)
        if self._writer is None:
            fit_threads_to_worker()
            height, width = pictures.shape[-3:-1]
            self._writer = _native.VideoWriter(
                self._path, height, width, self._options, self._channels
            )
            while self._early_sound:
                self.write_audio(self._early_sound.pop(0))
        self._writer.write(view_of(pictures))

    def write_audio(self, samples: Array) -> None:
        """Add (channels, samples), as floats from -1 to 1, int16 or int32."""
        self._require_open()
        sound = samples_from(samples, "samples")
        if not self._channels:
            raise ValueError("a writer of sound needs audio_fps and audio_channels")
        if len(sound) != self._channels:
            raise ValueError(f"samples must be ({self._channels}, samples), not {sound.shape}")
        if self._writer is None:
            self._early_sound.append(sound.copy())
        else:
            self._writer.write_audio(view_of(sound))

    def close(self) -> None:
        """Finish the file and put it in its place. After that or `discard`, it does nothing."""
        if self._closed:
            return
        try:
            if self._writer is None:
                raise ValueError("a video needs at least one picture")
            self._writer.finish()
        finally:
            self.discard()

    def discard(self) -> None:
        """Drop what was written, unless it was finished. Any thread may call it."""
        self._closed = True
        self._early_sound.clear()
        if self._writer is not None:
            self._writer.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is None:
            self.close()
        else:
            self.discard()

    def _require_open(self) -> None:
        if self._closed:
            raise about(CancelledError, "the writer was closed; open another", self._path)


def encoding_from(
    kind: str, codec: str | None, options: Mapping[str, Any] | None
) -> tuple[str, dict[str, Any]]:
    if not isinstance(codec, str | None) or not isinstance(options, Mapping | None):
        raise TypeError(f"{kind}_codec must be a name, and its options a dict")
    return "" if codec is None or codec is DEFAULT_CODEC else codec, plain(options or {})


def as_numpy(array: Any, name: str) -> npt.NDArray[Any]:
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(array, torch.Tensor):
        array = (array.float() if array.dtype == torch.bfloat16 else array).numpy(force=True)
    result = np.asarray(array)
    if result.dtype.kind not in "uif":
        raise TypeError(f"{name} must be an array of numbers, not of {result.dtype}")
    return result


def samples_from(array: Any, name: str) -> npt.NDArray[np.float32]:
    samples = as_numpy(array, name)
    if samples.ndim != 2 and samples.size:
        raise ValueError(f"{name} must be (channels, samples), not {samples.shape}")
    if samples.dtype.kind == "f":
        return np.require(samples, np.float32, "A")
    if samples.dtype not in (np.int16, np.int32):
        raise TypeError(f"{name} must be floats, int16 or int32, not {samples.dtype}")
    return samples.astype(np.float32) / np.float32(-np.iinfo(samples.dtype).min)
