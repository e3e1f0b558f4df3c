"""torchcodec's descriptions of a file and its streams."""

from dataclasses import dataclass
from fractions import Fraction

from ._results import Listed


@dataclass(repr=False)
class StreamMetadata(Listed):
    duration_seconds_from_header: float | None
    begin_stream_seconds_from_header: float | None
    bit_rate: float | None
    codec: str
    time_base: Fraction | None
    stream_index: int
    media_type: str


@dataclass(repr=False)
class VideoStreamHeaderMetadata(StreamMetadata):
    width: int | None
    height: int | None
    num_frames_from_header: int | None
    average_fps_from_header: float | None
    pixel_aspect_ratio: Fraction | None
    rotation: float | None
    color_primaries: str | None
    color_space: str | None
    color_transfer_characteristic: str | None
    pixel_format: str | None


@dataclass(repr=False)
class VideoStreamMetadata(VideoStreamHeaderMetadata):
    begin_stream_seconds_from_content: float
    end_stream_seconds_from_content: float
    num_frames_from_content: int
    duration_seconds: float
    begin_stream_seconds: float
    end_stream_seconds: float
    num_frames: int
    average_fps: float


@dataclass(repr=False)
class AudioStreamHeaderMetadata(StreamMetadata):
    sample_rate: int | None
    num_channels: int | None
    sample_format: str | None


@dataclass(repr=False)
class AudioStreamMetadata(AudioStreamHeaderMetadata):
    duration_seconds: float | None
    begin_stream_seconds: float


@dataclass
class DemuxerMetadata:
    duration_seconds_from_header: float | None
    bit_rate_from_header: float | None
    best_video_stream_index: int | None
    best_audio_stream_index: int | None


@dataclass
class ContainerMetadata(DemuxerMetadata):
    streams: list[StreamMetadata]
