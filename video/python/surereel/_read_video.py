"""torchvision's functions for reading a whole range at once."""

from __future__ import annotations

import sys
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _native
from ._options import Options, SourceOptions, fit_threads_to_worker, parse_options, plain
from ._output import Array
from ._pickles import public
from ._source import SourceLike, open_source

if TYPE_CHECKING:
    from typing_extensions import Unpack

_NO_FRAMES = {"THWC": (0, 1, 1, 3), "TCHW": (0, 3, 1, 1)}


@public
def read_video(
    filename: SourceLike,
    start_pts: float | Fraction = 0,
    end_pts: float | Fraction | None = None,
    pts_unit: str = "pts",
    output_format: str = "THWC",
    *,
    stream: str = "video",
    num_threads: int = 0,
    align_audio: bool = True,
    **options: Unpack[Options],
) -> tuple[Array, Array, dict[str, Any]]:
    """Read a range of a video, and of its first usable audio stream.

    Both ends are inclusive. If no frame falls exactly on a start above 0, the one before it is
    included.

    Args:
        filename: A path, a URL, bytes, a 1-D uint8 tensor or a binary file object that can seek.
        pts_unit: "pts" for ticks of the video stream's clock, or "sec".
        output_format: "THWC" or "TCHW".
        align_audio: The first sample plays with the first frame, so sound that starts over a frame
            later is padded with silence. False gives the samples of the range itself.

    Returns:
        The frames, float32 audio as (channels, samples), and a dict with `video_fps` and
        `audio_fps` for the streams that there are.
    """
    order = str(output_format).upper()
    if order not in _NO_FRAMES:
        raise ValueError(f"output_format must be 'THWC' or 'TCHW', not {output_format!r}")
    if "layout" in options:
        raise TypeError("read_video takes output_format in place of layout")
    native, output = parse_options(
        {**options, "stream": stream, "num_threads": num_threads, "layout": order[1:]}
    )
    fit_threads_to_worker()
    span = _moment(start_pts), _moment(end_pts), _in_ticks(pts_unit)
    pixels, fps, samples, rate = _native.read_video(
        open_source(filename), native, *span, plain(align_audio)
    )
    rates = {"video_fps": fps, "audio_fps": rate}
    return (
        output.pixels(pixels) if pixels else output.numbers(np.empty(_NO_FRAMES[order], np.uint8)),
        output.pixels(samples) if samples else output.numbers(np.empty((1, 0), np.float32)),
        {key: value for key, value in rates.items() if value},
    )


@public
def read_video_timestamps(
    filename: SourceLike,
    pts_unit: str = "pts",
    *,
    stream: str = "video",
    **options: Unpack[SourceOptions],
) -> tuple[list[Any], float | None]:
    """List each frame's time, as ints for "pts" or Fractions for "sec", with the frame rate."""
    in_ticks = _in_ticks(pts_unit)
    native, _ = parse_options({"stream": stream, **options})
    fit_threads_to_worker()
    ticks, numerator, denominator, fps = _native.read_video_timestamps(
        open_source(filename), native
    )
    return ticks if in_ticks else [Fraction(tick * numerator, denominator) for tick in ticks], fps


def _in_ticks(pts_unit: str) -> bool:
    if pts_unit not in ("pts", "sec"):
        raise ValueError(f"pts_unit must be 'pts' or 'sec', not {pts_unit!r}")
    return pts_unit == "pts"


def _moment(value: Any) -> Any:
    """Keep a rational time exact, so that a frame's own time selects just that frame."""
    if not isinstance(value, Fraction):
        value = plain(value)
    if not isinstance(value, int | Fraction):
        return value
    ratio = (value.numerator, value.denominator)
    return ratio if max(map(abs, ratio)) <= sys.maxsize else float(value)
