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
from ._frames import Frames
from ._options import SourceOptions, fit_threads_to_worker, parse_source_options, plain
from ._output import Array, view_of
from ._pickles import public
from ._source import SourceLike, open_source

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack


class _DefaultCodec(str):
    """Reads as torchvision's default, but gives way to another encoder where that is missing."""


DEFAULT_CODEC = _DefaultCodec("libx264")


@public
class VideoWriter:
    """Writes a video as its frames come, in memory that does not grow with it.

    The file appears on `close()`. Until then, one that is already at the path stays whole. It
    encodes on a thread of its own, so `write` returns once its frames are queued.

    Args:
        path: Its extension chooses the container.
        fps: The rate of frames that come without times.
        like: The source that the frames were made from. Its sound is carried over for the span that
            is written. It gives the frames their times if they come without, and at the same size
            the pixel aspect. The readers' options for sources, such as `clock`, are for reading it.
        layout: Of the frames that `write` will get, as a reader's `layout` gives them.
        lossless: Chooses a codec and a pixel format that read back bit for bit.
        keep_partial: Finishes the file even if the `with` block ends in an exception.
        audio: False leaves out the sound of `like`.
        audio_fps, audio_channels: The sample rate and the channels of what `write_audio` will get.
        timeout: Seconds allowed for each call. The other arguments are `write_video`'s.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        fps: float | Fraction | None = None,
        like: SourceLike | None = None,
        *,
        layout: Literal["CHW", "HWC", "CTHW"] = "CHW",
        lossless: bool = False,
        keep_partial: bool = False,
        video_codec: str | None = DEFAULT_CODEC,
        options: Mapping[str, Any] | None = None,
        audio: bool = True,
        audio_fps: float | None = None,
        audio_channels: int | None = None,
        audio_codec: str | None = None,
        audio_options: Mapping[str, Any] | None = None,
        num_threads: int = 0,
        **reading: Unpack[SourceOptions],
    ) -> None:
        if audio_fps is not None and audio_channels is None:
            raise ValueError("audio_fps needs audio_channels, which the file's header states")
        rate = plain(audio_fps)
        given = {
            "fps": plain(fps),
            "layout": layout,
            "lossless": plain(lossless),
            "keep_partial": plain(keep_partial),
            "options": encoding_from("video", video_codec, options),
            "audio": plain(audio),
            "audio_fps": int(rate) if isinstance(rate, float) and rate.is_integer() else rate,
            "audio_options": encoding_from("audio", audio_codec, audio_options),
            "num_threads": plain(num_threads),
            "timeout": plain(reading.get("timeout")),
        }
        like_options = parse_source_options("VideoWriter", reading)
        if like is not None:
            given["like"] = open_source(like), like_options
        fit_threads_to_worker()
        self._writer = _native.VideoWriter(
            os.fsencode(path), _native.WriterOptions(given), plain(audio_channels)
        )
        self._keep_partial, self._closed = keep_partial, False

    def write(self, frames: Array | Frames, pts: Array | float | None = None) -> None:
        """Add one frame or several: grey or RGB, uint8 or uint16, and all like the first.

        Args:
            pts: When each is shown, in seconds. `Frames`, and a `VideoReader`'s frames, bring their
                own. Without, they follow the last at the writer's rate.
        """
        own: tuple[Any, Any] | None = None
        if isinstance(frames, Frames):
            frames, own = frames.data, (frames.pts, frames.duration if pts is None else [])
        elif isinstance(frames, Mapping):
            frames, own = frames["data"], (frames["pts"], [])
        pictures = as_numpy(frames, "frames")
        if pictures.dtype.name not in ("uint8", "uint16") or pictures.ndim < 2:
            raise ValueError(
                f"frames must be pictures of uint8 or uint16, not {pictures.dtype} {pictures.shape}"
            )
        pictures = np.require(pictures, pictures.dtype.name, "A")
        if own is not None:
            times = _seconds_in(own[0] if pts is None else pts)
            self._writer.write_frames(view_of(pictures), times, _seconds_in(own[1]))
        elif pts is not None:
            self._writer.write_at(view_of(pictures), _seconds_in(pts))
        else:
            self._writer.write(view_of(pictures))

    def write_audio(self, samples: Array) -> None:
        """Add (channels, samples), as floats from -1 to 1, int16 or int32."""
        sound = samples_from(samples, "samples")
        self._writer.write_audio(view_of(sound))

    def close(self) -> None:
        """Finish the file and put it in its place. After that or `discard`, it does nothing."""
        if self._closed:
            return
        try:
            self._writer.finish()
        finally:
            self.discard()

    def discard(self) -> None:
        """Drop what was written, unless it was finished. Any thread may call it."""
        self._closed = True
        self._writer.discard()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is None or (self._keep_partial and self._writer.count):
            self.close()
        else:
            self.discard()


def _seconds_in(times: Any) -> list[float]:
    seconds: list[float] = as_numpy(plain(times), "pts").astype(np.float64).reshape(-1).tolist()
    return seconds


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
