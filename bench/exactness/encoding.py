"""Encodes numbered pictures, and says what a decoder must then return.

RGB is turned into YUV here, from the standards' coefficients, so the expected colours owe nothing
to FFmpeg's converter.
"""

from __future__ import annotations

import shlex
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from pathlib import Path

import numpy as np

import barcode

Size = tuple[int, int]

FRAMES = 60
GOP = 20
SIZE: Size = (160, 96)
# Red and blue luma weights, by FFmpeg's name for the matrix.
MATRICES = {"smpte170m": (0.299, 0.114), "bt709": (0.2126, 0.0722), "bt2020nc": (0.2627, 0.0593)}


@dataclass(frozen=True)
class Truth:
    """What a decoder must return; one entry of cases.json."""

    numbers: list[int]  # source numbers in display order
    times: list[float] | None  # seconds after the first shown frame; None if the file has none
    width: int  # as displayed: after rotation, before any pixel aspect stretch
    height: int
    patches: Sequence[barcode.Rgb] = barcode.PATCHES
    tolerance: int = 5  # per channel, on the mean of a patch
    start: float | None = None  # the file's own time of the first shown frame, where it is set
    other_sizes: list[Size] = field(default_factory=list)  # also acceptable, as (width, height)
    stream: int = 0  # index of the video stream among all the file's streams

    def only(self, first: int, stop: int | None = None) -> Truth:
        """The truth once all but frames first..stop are gone."""
        times = self.times and [round(t - self.times[first], 6) for t in self.times[first:stop]]
        return replace(self, numbers=self.numbers[first:stop], times=times)


@dataclass(frozen=True)
class Source:
    """The pictures handed to an encoder."""

    numbers: range = range(FRAMES)
    size: Size = SIZE
    rate: tuple[int, int] = (25, 1)
    pixels: str = "yuv420p"
    matrix: str | None = None  # None: BT.601, and the file does not say so
    full_range: bool = False
    times_ms: Sequence[int] | None = None  # uneven timing, in place of `rate`
    stored_as: Callable[[barcode.Image], barcode.Image] = np.asarray

    def truth(self) -> Truth:
        if self.times_ms:
            times = [ms / 1000 for ms in self.times_ms]
        else:
            times = [round(i * self.rate[1] / self.rate[0], 6) for i in range(len(self.numbers))]
        return Truth(list(self.numbers), times, *self.size)


def ffmpeg(options: str, *, stdin: bytes = b"") -> bytes:
    """Run ffmpeg. The last word of `options` is the output, which is made repeatable."""
    *words, output = shlex.split(options)
    command = ["ffmpeg", "-v", "error", "-y", *words, "-fflags", "+bitexact", output]
    done = subprocess.run(command, input=stdin, capture_output=True, timeout=120, check=False)
    if done.returncode:
        raise RuntimeError(f"{shlex.join(command)}\n{done.stderr.decode(errors='replace')}")
    return done.stdout


def url(path: Path) -> str:
    return shlex.quote(f"file:{path}")


def raw_frame(image: barcode.Image, source: Source) -> bytes:
    """Convert one RGB picture to the source's pixel format."""
    if source.pixels == "rgb24":
        return image.tobytes()
    kr, kb = MATRICES[source.matrix or "smpte170m"]
    red, green, blue = np.moveaxis(image / 255, 2, 0)
    luma = kr * red + (1 - kr - kb) * green + kb * blue
    depth = 10 if source.pixels.endswith("10le") else 8
    step, peak = 1 << (depth - 8), (1 << depth) - 1
    black, luma_span, chroma_span = (
        (0, peak, peak) if source.full_range else (16 * step, 219 * step, 224 * step)
    )
    planes = [black + luma_span * luma]
    if source.pixels != "gray":
        dy, dx = 2 if "420" in source.pixels else 1, 1 if "444" in source.pixels else 2
        for chroma in ((blue - luma) / (2 - 2 * kb), (red - luma) / (2 - 2 * kr)):
            planes.append(128 * step + chroma_span * chroma[::dy, ::dx])
    dtype = "<u2" if depth > 8 else "u1"
    return b"".join(plane.round().clip(0, peak).astype(dtype).tobytes() for plane in planes)


def encode(
    path: Path,
    options: str,
    source: Source = Source(),
    *,
    filters: str = "null",
    inputs: str = "",
    piped: bool = False,
) -> Truth:
    """Encode `source`. With `piped`, the muxer cannot go back to finish its header."""
    images = [source.stored_as(barcode.draw(n, *source.size)) for n in source.numbers]
    height, width, _ = images[0].shape
    tags = ""
    if source.matrix or source.full_range:
        tags = f"-color_range {'pc' if source.full_range else 'tv'}"
        tags += f" -colorspace {source.matrix}" if source.matrix else ""
    if source.times_ms:
        table = "+".join(f"{ms}*eq(N,{i})" for i, ms in enumerate(source.times_ms))
        filters += f",settb=1/1000,setpts='{table}'"
        options += " -enc_time_base:v 1/1000"
    output = ffmpeg(
        f"-f rawvideo -pix_fmt {source.pixels} -s {width}x{height} {tags}"
        f" -framerate {source.rate[0]}/{source.rate[1]} -i - {inputs}"
        f" -vf {shlex.quote(filters)} -fps_mode passthrough -threads 1"
        f" {tags} {options} {'-' if piped else url(path)}",
        stdin=b"".join(raw_frame(image, source) for image in images),
    )
    if piped:
        path.write_bytes(output)
    return source.truth()


def x264(extra: str = "", *, gop: int = GOP, bframes: int = 3) -> str:
    params = f"keyint={gop}:min-keyint={gop}:scenecut=0:bframes={bframes}:b-adapt=0:{extra}"
    return f"-c:v libx264 -preset fast -crf 16 -x264-params {params.rstrip(':')}"


def x265() -> str:
    params = f"keyint={GOP}:min-keyint={GOP}:scenecut=0:bframes=3:b-adapt=0:open-gop=1"
    quiet = "repeat-headers=1:info=0:pools=none:frame-threads=1:log-level=error"
    return f"-c:v libx265 -preset fast -crf 16 -x265-params {params}:{quiet}"


def classic(codec: str, bframes: int = 0) -> str:
    return f"-c:v {codec} -q:v 2 -g 15 -bf {bframes} -sc_threshold 1000000000"


VP8 = f"-c:v libvpx -b:v 400k -crf 6 -qmax 12 -g {GOP}"
VP9 = f"-c:v libvpx-vp9 -b:v 0 -crf 16 -cpu-used 4 -g {GOP}"
SVT_AV1 = "-c:v libsvtav1 -preset 6 -crf 12 -svtav1-params lp=1:enable-tf=0"


def silence(seconds: float) -> str:
    return f"-f lavfi -t {seconds} -i anullsrc=r=44100:cl=mono"


def uneven(*gaps_ms: int) -> Source:
    """A source whose frames are spaced by `gaps_ms`, repeated."""
    gaps = (gaps_ms[i % len(gaps_ms)] for i in range(FRAMES - 1))
    return Source(times_ms=list(accumulate(gaps, initial=0)))
