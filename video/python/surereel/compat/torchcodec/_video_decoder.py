"""torchcodec's VideoDecoder."""

import json
import math
import numbers
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, SupportsIndex

import numpy as np

from ..._options import plain
from ..._output import Array, import_torch
from ..._source import SourceLike
from ..._video import Video
from .._originals import PICTURES
from ._arguments import BadIndex, require_choice, require_cpu, require_positive
from ._headers import find_video
from ._metadata import VideoStreamHeaderMetadata, VideoStreamMetadata
from ._results import Frame, FrameBatch
from .transforms import DecoderTransform, _fuse


@dataclass
class CpuFallbackStatus:
    """Always false, since decoding is on the CPU from the start."""

    status_known: bool = True

    def __bool__(self) -> bool:
        return False

    def __str__(self) -> str:
        return "[CPU] Fallback status: No fallback required"


class VideoDecoder:
    """A video stream, by index or by time. Every seek mode is exact."""

    # What a decoder that was pickled before there were transforms has.
    _unfused: Sequence[DecoderTransform] = ()

    def __init__(
        self,
        source: SourceLike,
        *,
        stream_index: int | None = None,
        dimension_order: str = "NCHW",
        num_ffmpeg_threads: int = 1,
        device: Any = None,
        seek_mode: str = "exact",
        transforms: Sequence[Any] | None = None,
        output_dtype: Any = "torch.uint8",  # by name, since torch is not imported yet
        custom_frame_mappings: Any = None,
    ) -> None:
        require_choice("dimension_order", dimension_order, "NCHW", "NHWC")
        require_choice("output_dtype", str(output_dtype), "torch.uint8", "torch.float32", "auto")
        require_cpu(device, "VideoDecoder")
        if num_ffmpeg_threads is None:
            raise ValueError("num_ffmpeg_threads must be an int")
        if custom_frame_mappings is None:
            require_choice("seek_mode", seek_mode, "exact", "approximate")
        else:
            require_choice("with mappings, seek_mode", seek_mode, "exact", "custom_frame_mappings")
            _check_frame_mappings(custom_frame_mappings)
        found, header, stream = find_video(source, stream_index)
        if output_dtype == "auto":
            output_dtype = "float32" if (found.bit_depth or 8) > 8 else "uint8"
        layout: Any = dimension_order[1:]
        video = Video(
            source, stream, num_ffmpeg_threads, layout=layout, dtype=output_dtype, **PICTURES
        )
        options, self._unfused = _fuse(transforms or (), video.picture_size)
        self._video = video.with_options(**options) if options else video
        self._channels_last = dimension_order == "NHWC"
        self.stream_index = header.stream_index
        self.metadata = _describe(video, header)
        self._end = self.metadata.end_stream_seconds

    def __len__(self) -> int:
        return len(self._video)

    def __getitem__(self, key: SupportsIndex | slice) -> Array:
        if not isinstance(key, numbers.Integral | slice):
            raise TypeError(f"a key must be an int or a slice, not {type(key).__name__}")
        return self._finish(self._video[key])

    @property
    def cpu_fallback(self) -> CpuFallbackStatus:
        return CpuFallbackStatus()

    def get_frame_at(self, index: SupportsIndex) -> Frame:
        one = self.get_frames_at([index])[0]
        return Frame(one.data, one.pts_seconds, one.duration_seconds)

    def get_frames_at(self, indices: Iterable[SupportsIndex]) -> FrameBatch:
        # torchcodec truncates floats, and callers pass the results of `linspace` and `arange`.
        listed = self._video._listed(indices)
        whole = [int(index) if isinstance(index, float) else index for index in listed]
        frames = self._video.frames(whole)
        return FrameBatch(self._finish(frames.data), frames.pts, frames.duration)

    def get_frames_in_range(self, start: int, stop: int, step: int = 1) -> FrameBatch:
        return self.get_frames_at(range(len(self))[start:stop:step])

    def get_frame_played_at(self, seconds: float) -> Frame:
        return self.get_frame_at(self._shown_at([seconds])[0])

    def get_frames_played_at(self, seconds: Iterable[float]) -> FrameBatch:
        return self.get_frames_at(self._shown_at(seconds))

    def get_frames_played_in_range(
        self, start_seconds: float, stop_seconds: float, fps: float | None = None
    ) -> FrameBatch:
        """Get every frame that is on screen during [start, stop), or the one at each 1 / fps."""
        start, stop, pts = float(start_seconds), float(stop_seconds), self._video.pts
        if not (pts[0] <= start <= stop <= self._end and start < self._end):
            raise ValueError(
                f"start_seconds and stop_seconds must be in order and within [{pts[0]}, "
                f"{self._end}), not {start} and {stop}"
            )
        require_positive(fps=fps)
        if fps is not None:
            return self._resampled(start, math.floor((stop - start) * fps + 0.5), 1 / fps)
        first = self._shown_at([start])[0]
        last = first if start == stop else int(np.searchsorted(pts, stop))
        return self.get_frames_in_range(first, last)

    def get_all_frames(self, fps: float | None = None) -> FrameBatch:
        return self.get_frames_played_in_range(self._video.pts[0], self._end, fps)

    def _get_key_frame_indices(self) -> Array:
        return import_torch().from_numpy(self._video.keyframes)

    def _resampled(self, start: float, count: int, interval: float) -> FrameBatch:
        times = import_torch().from_numpy(start + np.arange(count) * interval)
        frames = self.get_frames_played_at(times)
        return FrameBatch(frames.data, times, times.new_full([count], interval))

    def _shown_at(self, seconds: Iterable[float]) -> list[int]:
        """Not `Video.at`, which gives a time 1 ms of slack that torchcodec does not."""
        times, pts = np.array(plain(seconds), np.float64), self._video.pts
        outside = times[~((times >= pts[0]) & (times < self._end))]
        if outside.size:
            raise BadIndex(f"{outside[0]} s is outside the stream, [{pts[0]}, {self._end})")
        return [int(after) - 1 for after in np.searchsorted(pts, times, side="right")]

    def _finish(self, data: Array) -> Array:
        if not self._unfused:
            return data
        data = data.movedim(-1, -3) if self._channels_last else data
        for transform in self._unfused:
            data = transform._apply(data)
        return (data.movedim(-3, -1) if self._channels_last else data).contiguous()


def _check_frame_mappings(mappings: Any) -> None:
    """They are not used, since surereel numbers frames only by what it has checked itself."""
    try:
        frames = json.loads(mappings.read() if hasattr(mappings, "read") else mappings)["frames"]
        keys = {key.removeprefix("pkt_") for key in frames[0]}
    except (ValueError, LookupError, TypeError) as error:
        raise ValueError(f"custom_frame_mappings must be JSON with frames: {error!r}") from None
    if not keys >= {"pts", "duration", "key_frame"}:
        raise ValueError("each frame of custom_frame_mappings needs pts, duration and key_frame")


def _describe(video: Video, header: VideoStreamHeaderMetadata) -> VideoStreamMetadata:
    def as_stored(seconds: float) -> Fraction:
        """Undo the rounding of a time that is on a tick, or 25 fps would be 25.000000000000004."""
        tick = header.time_base or Fraction(1)
        on_tick = round(seconds / tick) * tick
        return on_tick if math.isclose(on_tick, seconds, rel_tol=1e-14) else Fraction(seconds)

    begin, end = as_stored(video.pts[0]), as_stored(video.end_time)
    height, width = video.picture_size
    return VideoStreamMetadata(
        **vars(replace(header, height=height, width=width)),
        begin_stream_seconds_from_content=float(video.pts[0]),
        end_stream_seconds_from_content=float(end),
        num_frames_from_content=len(video),
        duration_seconds=float(end - begin),
        begin_stream_seconds=float(video.pts[0]),
        end_stream_seconds=float(end),
        num_frames=len(video),
        average_fps=float(len(video) / (end - begin)),
    )
