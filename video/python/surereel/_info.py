"""Facts about a file, and about the work done on it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from . import _native
from ._options import Options, parse_options
from ._pickles import public
from ._source import SourceLike, open_source

if TYPE_CHECKING:
    from typing_extensions import Unpack


@public
class StreamInfo(NamedTuple):
    """One stream of a file. What the headers do not say is None."""

    index: int  # type: ignore[assignment]
    type: str
    codec: str
    time_base: tuple[int, int]
    start: float | None
    duration: float | None
    fps: float | None
    sample_rate: int | None
    channels: int | None
    bit_rate: int | None
    best: bool
    sample_format: str | None = None


@public
class Info(NamedTuple):
    """A video stream. Names are FFmpeg's, and what is not known is None.

    `height` and `width` are upright, before cropping and resizing. `rotation` is the degrees
    counter-clockwise that turn the stored picture upright, and `mirrored` a flip after that.
    """

    height: int | None
    width: int | None
    fps: float | None
    duration: float | None
    num_frames: int | None
    codec: str
    pixel_format: str | None
    bit_depth: int | None
    color_space: str | None
    color_range: str | None
    color_primaries: str | None
    color_transfer: str | None
    rotation: int
    mirrored: bool
    pixel_aspect: float | None
    pts_repaired: bool | None
    stream_index: int
    streams: tuple[StreamInfo, ...]
    interlaced: bool = False


@public
class Stats(NamedTuple):
    """The work that a reader has done since it was opened, indexing included."""

    packets_read: int
    frames_decoded: int
    frames_skipped: int
    frames_delivered: int
    seeks: int
    bytes_read: int
    convert_seconds: float


def streams_from(entries: list[dict[str, Any]]) -> tuple[StreamInfo, ...]:
    return tuple(StreamInfo(**entry) for entry in entries)


def info_from(fields: dict[str, Any]) -> Info:
    streams = streams_from(fields.pop("streams"))
    return Info(**fields, streams=streams)


@public
def info(src: SourceLike, stream: str = "video", **options: Unpack[Options]) -> Info:
    """Describe a video from its headers alone, which may be wrong. `Video.info` is checked."""
    native, _ = parse_options({"stream": stream, **options})
    return info_from(_native.info(open_source(src), native))
