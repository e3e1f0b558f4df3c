"""Reads headers into torchcodec's metadata, and chooses a stream as it does."""

from fractions import Fraction

from ... import _native
from ..._errors import FormatError
from ..._info import Info, StreamInfo, info, streams_from
from ..._source import SourceLike, open_source
from ._metadata import (
    AudioStreamHeaderMetadata,
    ContainerMetadata,
    StreamMetadata,
    VideoStreamHeaderMetadata,
)

_Streams = tuple[StreamInfo, ...]
_MEDIA_TYPES = {"subtitles": "subtitle", "cc": "subtitle", "cover": "attachment"}


def get_container_metadata(source: SourceLike) -> ContainerMetadata:
    """Describe a file and each of its streams, from the headers."""
    streams, duration, bit_rate = _read_container(source)

    def describe(stream: StreamInfo) -> StreamMetadata:
        if stream.type == "video":
            return _video_header(info(source, _choose(streams, "video", stream.index)[1]))
        return _audio_header(stream) if stream.type == "audio" else _header(stream)

    best = {stream.type: stream.index for stream in streams if stream.best}
    return ContainerMetadata(
        duration, bit_rate, best.get("video"), best.get("audio"), list(map(describe, streams))
    )


def find_audio(source: SourceLike, index: int | None) -> tuple[AudioStreamHeaderMetadata, str]:
    """Describe the stream with this index among all, or the best, and give surereel's name."""
    stream, name = _choose(_read_container(source)[0], "audio", index)
    return _audio_header(stream), name


def find_video(
    source: SourceLike, index: int | None
) -> tuple[Info, VideoStreamHeaderMetadata, str]:
    """The same for video, after what surereel knows of it."""
    try:
        found = info(source, "video:best")
    except FormatError:
        _choose(_read_container(source)[0], "video", index)  # no video is a ValueError
        raise
    stream, name = _choose(found.streams, "video", index)
    if stream.index != found.stream_index:
        found = info(source, name)
    return found, _video_header(found), name


def _read_container(source: SourceLike) -> tuple[_Streams, float | None, float | None]:
    streams, duration, bit_rate = _native.container_info(open_source(source), _native.Options({}))
    return streams_from(streams), duration, bit_rate and float(bit_rate)


def _choose(streams: _Streams, kind: str, index: int | None) -> tuple[StreamInfo, str]:
    candidates = [stream for stream in streams if stream.type == kind]
    if not candidates:
        raise ValueError(f"the source has no {kind} stream")
    if index is None:
        index = max(candidates, key=lambda stream: stream.best).index
    indices = [stream.index for stream in candidates]
    if index not in indices:
        raise ValueError(f"stream_index {index!r} is not one of the {kind} streams, {indices}")
    return streams[index], f"{kind}:{indices.index(index)}"


def _header(stream: StreamInfo) -> StreamMetadata:
    return StreamMetadata(
        duration_seconds_from_header=stream.duration,
        begin_stream_seconds_from_header=stream.start,
        bit_rate=float(stream.bit_rate or 0),
        codec=stream.codec,
        time_base=Fraction(*stream.time_base) if all(stream.time_base) else None,
        stream_index=stream.index,
        media_type=_MEDIA_TYPES.get(stream.type, stream.type),
    )


def _audio_header(stream: StreamInfo) -> AudioStreamHeaderMetadata:
    return AudioStreamHeaderMetadata(
        **vars(_header(stream)),
        sample_rate=stream.sample_rate,
        num_channels=stream.channels,
        sample_format=stream.sample_format,
    )


def _video_header(video: Info) -> VideoStreamHeaderMetadata:
    aspect = video.pixel_aspect
    return VideoStreamHeaderMetadata(
        **vars(_header(video.streams[video.stream_index])),
        width=video.width,
        height=video.height,
        num_frames_from_header=video.num_frames,
        average_fps_from_header=video.fps,
        pixel_aspect_ratio=Fraction(aspect).limit_denominator() if aspect else None,
        rotation=float((video.rotation + 180) % 360 - 180) if video.rotation else None,
        color_primaries=video.color_primaries,
        color_space=video.color_space,
        color_transfer_characteristic=video.color_transfer,
        pixel_format=video.pixel_format,
    )
