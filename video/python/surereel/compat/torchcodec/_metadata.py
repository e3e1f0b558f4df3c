"""torchcodec's description of a stream, and its way of choosing one."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from ... import _native
from ..._info import StreamInfo, streams_from
from ..._source import SourceLike, open_source


@dataclass
class StreamMetadata:
    duration_seconds_from_header: float | None
    begin_stream_seconds_from_header: float | None
    bit_rate: float | None
    codec: str
    stream_index: int
    duration_seconds: float | None
    begin_stream_seconds: float


@dataclass
class VideoStreamMetadata(StreamMetadata):
    begin_stream_seconds_from_content: float
    end_stream_seconds_from_content: float
    width: int | None
    height: int | None
    num_frames_from_header: int | None
    num_frames_from_content: int
    average_fps_from_header: float | None
    pixel_aspect_ratio: Fraction | None
    end_stream_seconds: float
    num_frames: int
    average_fps: float


@dataclass
class AudioStreamMetadata(StreamMetadata):
    sample_rate: int | None
    num_channels: int | None
    sample_format: str | None


def header_fields(stream: StreamInfo) -> dict[str, Any]:
    return {
        "duration_seconds_from_header": stream.duration,
        "begin_stream_seconds_from_header": stream.start,
        "bit_rate": float(stream.bit_rate or 0),
        "codec": stream.codec,
        "stream_index": stream.index,
    }


def list_streams(source: SourceLike) -> tuple[StreamInfo, ...]:
    return streams_from(_native.list_streams(open_source(source), _native.Options({})))


def choose_stream(
    streams: tuple[StreamInfo, ...], kind: str, index: int | None
) -> tuple[StreamInfo, str]:
    """Find the stream with this index among all, or FFmpeg's best, and surereel's name for it."""
    candidates = [stream for stream in streams if stream.type == kind]
    if not candidates:
        raise ValueError(f"the source has no {kind} stream")
    if index is None:
        index = max(candidates, key=lambda stream: stream.best).index
    indices = [stream.index for stream in candidates]
    if index not in indices:
        raise ValueError(f"stream_index {index!r} is not one of the {kind} streams, {indices}")
    return streams[index], f"{kind}:{indices.index(index)}"
