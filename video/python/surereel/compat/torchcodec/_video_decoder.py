"""torchcodec's VideoDecoder."""

import numbers
from collections.abc import Iterable
from fractions import Fraction
from typing import Any, SupportsIndex

import numpy as np

from ..._errors import FormatError
from ..._info import Info, info
from ..._options import plain
from ..._output import Array, import_torch
from ..._source import SourceLike
from ..._video import Video
from .._unsupported import refuse
from ._metadata import VideoStreamMetadata, choose_stream, header_fields, list_streams
from ._results import Frame, FrameBatch


class VideoDecoder:
    """A video stream, by index or by time. Both seek modes are exact."""

    def __init__(
        self,
        source: SourceLike,
        *,
        stream_index: int | None = None,
        dimension_order: str = "NCHW",
        num_ffmpeg_threads: int = 1,
        device: Any = None,
        seek_mode: str = "exact",
        transforms: Any = None,
        custom_frame_mappings: Any = None,
    ) -> None:
        if dimension_order not in ("NCHW", "NHWC"):
            raise ValueError(f"dimension_order must be 'NCHW' or 'NHWC', not {dimension_order!r}")
        if seek_mode not in ("exact", "approximate"):
            raise ValueError(f"seek_mode must be 'exact' or 'approximate', not {seek_mode!r}")
        if device is not None and str(device).partition(":")[0] != "cpu":
            refuse(
                f"VideoDecoder's device={str(device)!r}", "decode on the CPU and move the frames"
            )
        if transforms:
            refuse("VideoDecoder's transforms", "use surereel.Video's size and crop")
        if custom_frame_mappings is not None:
            refuse("VideoDecoder's custom_frame_mappings", "use surereel.Video's index_cache")
        header, stream = _header_of(source, stream_index)
        layout: Any = dimension_order[1:]
        self._video = Video(source, stream, num_ffmpeg_threads, layout=layout)
        self._end = self._video.end_time
        self.stream_index = header.stream_index
        self.metadata = _describe(self._video, header, self._end)

    def __len__(self) -> int:
        return len(self._video)

    def __getitem__(self, key: SupportsIndex | slice) -> Array:
        if not isinstance(key, numbers.Integral | slice):
            raise TypeError(f"a key must be an int or a slice, not {type(key).__name__}")
        return self._video[key]

    @property
    def cpu_fallback(self) -> bool:
        return False

    def get_frame_at(self, index: SupportsIndex) -> Frame:
        one = self.get_frames_at([index])[0]
        return Frame(one.data, float(one.pts_seconds), float(one.duration_seconds))

    def get_frames_at(self, indices: Iterable[SupportsIndex]) -> FrameBatch:
        # torchcodec truncates floats, and callers pass the results of `linspace` and `arange`.
        whole = [int(index) if isinstance(index, float) else index for index in plain(indices)]
        frames = self._video.frames(whole)
        return FrameBatch(frames.data, frames.pts, frames.duration)

    def get_frames_in_range(self, start: int, stop: int, step: int = 1) -> FrameBatch:
        return self.get_frames_at(range(len(self))[start:stop:step])

    def get_frame_played_at(self, seconds: float) -> Frame:
        return self.get_frame_at(self._shown_at([seconds])[0])

    def get_frames_played_at(self, seconds: Iterable[float]) -> FrameBatch:
        return self.get_frames_at(self._shown_at(seconds))

    def get_frames_played_in_range(self, start_seconds: float, stop_seconds: float) -> FrameBatch:
        """Get every frame that is on screen during [start_seconds, stop_seconds)."""
        start, stop, pts = float(start_seconds), float(stop_seconds), self._video.pts
        if not (pts[0] <= start <= stop <= self._end and start < self._end):
            raise ValueError(
                f"start_seconds and stop_seconds must be in order and within [{pts[0]}, "
                f"{self._end}), not {start} and {stop}"
            )
        first = self._shown_at([start])[0]
        last = first if start == stop else int(np.searchsorted(pts, stop))
        return self.get_frames_in_range(first, last)

    def _get_key_frame_indices(self) -> Array:
        return import_torch().from_numpy(self._video.keyframes)

    def _shown_at(self, seconds: Iterable[float]) -> list[int]:
        """Not `Video.at`, which gives a time 1 ms of slack that torchcodec does not."""
        times, pts = np.array(plain(seconds), np.float64), self._video.pts
        outside = times[~((times >= pts[0]) & (times < self._end))]
        if outside.size:
            raise IndexError(f"{outside[0]} s is outside the stream, [{pts[0]}, {self._end})")
        return [int(after) - 1 for after in np.searchsorted(pts, times, side="right")]


def _header_of(source: SourceLike, stream_index: int | None) -> tuple[Info, str]:
    try:
        header = info(source)
    except FormatError:
        choose_stream(list_streams(source), "video", stream_index)  # no video is a ValueError
        raise
    chosen, name = choose_stream(header.streams, "video", stream_index)
    return header if chosen.index == header.stream_index else info(source, name), name


def _describe(video: Video, header: Info, end: float) -> VideoStreamMetadata:
    begin = float(video.pts[0])
    height, width = video.picture_size
    aspect = header.pixel_aspect
    return VideoStreamMetadata(
        **header_fields(header.streams[header.stream_index]),
        duration_seconds=end - begin,
        begin_stream_seconds=begin,
        begin_stream_seconds_from_content=begin,
        end_stream_seconds=end,
        end_stream_seconds_from_content=end,
        width=width,
        height=height,
        num_frames=len(video),
        num_frames_from_content=len(video),
        num_frames_from_header=header.num_frames,
        average_fps=len(video) / (end - begin),
        average_fps_from_header=header.fps,
        pixel_aspect_ratio=Fraction(aspect).limit_denominator() if aspect else None,
    )
