"""torchcodec.encoders."""

import io
import os
from collections.abc import Callable, Mapping
from typing import Any

from ..._output import Array, import_torch
from .._unsupported import unsupported
from ._arguments import require_positive
from ._encoder import AudioStream, Encoder, VideoStream

__all__ = ["AudioEncoder", "AudioStream", "Encoder", "VideoEncoder", "VideoStream"]

JpegEncoder = unsupported("torchcodec.encoders.JpegEncoder", "use Pillow")
PngEncoder = unsupported("torchcodec.encoders.PngEncoder", "use Pillow")


class _WholeEncoder:
    """One stream from one tensor. Each method takes the keyword arguments of `_prepare`."""

    _prepare: Callable[..., Callable[[], None]]

    def to_file(self, dest: str | os.PathLike[str], **options: Any) -> None:
        encoder = Encoder()
        write = self._prepare(encoder, **options)
        with encoder.open_file(dest):
            write()

    def to_file_like(self, file_like: Any, format: str, **options: Any) -> None:
        encoder = Encoder()
        write = self._prepare(encoder, **options)
        with encoder.open_file_like(file_like, format=format):
            write()

    def to_tensor(self, format: str, **options: Any) -> Array:
        """Get the file's bytes, as 1-D uint8."""
        torch, file = import_torch(), io.BytesIO()
        self.to_file_like(file, format, **options)
        return torch.frombuffer(file.getbuffer(), dtype=torch.uint8)


class VideoEncoder(_WholeEncoder):
    """Encodes uint8 (N, 3, H, W).

    Its methods take `codec`, `pixel_format`, `crf`, `preset` and `extra_options`.
    """

    def __init__(self, frames: Array, *, frame_rate: float) -> None:
        _require_tensor("frames", frames, "torch.uint8", 4)
        require_positive(frame_rate=frame_rate)
        self._frames, self._frame_rate = frames, frame_rate

    def _prepare(
        self,
        encoder: Encoder,
        *,
        codec: str | None = None,
        pixel_format: str | None = None,
        crf: float | None = None,
        preset: str | int | None = None,
        extra_options: Mapping[str, Any] | None = None,
    ) -> Callable[[], None]:
        stream = encoder.add_video(
            height=self._frames.shape[2],
            width=self._frames.shape[3],
            frame_rate=self._frame_rate,
            codec=codec,
            pixel_format=pixel_format,
            crf=crf,
            preset=preset,
            extra_options=extra_options,
        )
        return lambda: stream.add_frames(self._frames)


class AudioEncoder(_WholeEncoder):
    """Encodes float32 (channels, samples) or (samples).

    Its methods take the output's `bit_rate`, `num_channels` and `sample_rate`.
    """

    def __init__(self, samples: Array, *, sample_rate: int) -> None:
        _require_tensor("samples", samples, "torch.float32", 1, 2)
        require_positive(sample_rate=sample_rate)
        self._samples, self._sample_rate = import_torch().atleast_2d(samples), sample_rate

    def _prepare(
        self,
        encoder: Encoder,
        *,
        bit_rate: int | None = None,
        num_channels: int | None = None,
        sample_rate: int | None = None,
    ) -> Callable[[], None]:
        stream = encoder.add_audio(
            sample_rate=self._sample_rate,
            num_channels=len(self._samples),
            bit_rate=bit_rate,
            out_num_channels=num_channels,
            out_sample_rate=sample_rate,
        )
        return lambda: stream.add_samples(self._samples)


def _require_tensor(name: str, value: Any, dtype: str, *axes: int) -> None:
    if not isinstance(value, import_torch().Tensor):
        raise ValueError(f"{name} must be a tensor, not {type(value).__name__}")
    if str(value.dtype) != dtype or value.ndim not in axes:
        raise ValueError(
            f"{name} must be {dtype} with {' or '.join(map(str, axes))} dimensions, not "
            f"{value.dtype} {tuple(value.shape)}"
        )
