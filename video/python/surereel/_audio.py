"""Reading audio."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

from . import _native
from ._options import SourceOptions, parse_options, plain
from ._output import Array
from ._pickles import check_pickle_format, public
from ._source import SourceLike, open_source

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

PICKLE_FORMAT = 1


@public
class Audio(tuple[Array, int]):
    """The pair of float32 (channels, samples) and their rate. `pts` is the first sample's time."""

    pts: float

    def __new__(cls, pair: tuple[Array, int], pts: float = 0.0) -> Self:
        audio = super().__new__(cls, pair)
        audio.pts = pts
        return audio

    @property
    def data(self) -> Array:
        return self[0]

    @property
    def sample_rate(self) -> int:
        return self[1]

    def __getstate__(self) -> dict[str, Any]:
        return {"format": PICKLE_FORMAT, "pts": self.pts}

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_pickle_format(state["format"], PICKLE_FORMAT)
        self.pts = state["pts"]


@public
def read_audio(
    src: SourceLike,
    *,
    start: float | None = None,
    stop: float | None = None,
    sample_rate: int | None = None,
    channels: int | None = None,
    stream: str = "audio",
    exact: bool = False,
    mixing: Literal["level", "ffmpeg"] = "level",
    **options: Unpack[SourceOptions],
) -> Audio:
    """Read [start, stop) of an audio stream, as `samples, rate = read_audio(src)`.

    Args:
        src: A path, a URL, bytes, a 1-D uint8 tensor or a binary file object.
        start, stop: Seconds on the file's clock, which is the video's too. Each rounds to the
            nearest sample, and the range is clamped to the stream.
        sample_rate, channels: What to resample and remix to; the stream's own by default.
        stream: "audio", "audio:N" for the N-th, or "audio:best" for FFmpeg's choice.
        exact: A range that begins more than 10 s in is found by seeking. True gives that slice of a
            full decode, bit for bit, by decoding all that comes before it.
        mixing: "level" is never louder than the source. "ffmpeg" has the gains of `ffmpeg -ac`.
    """
    if unknown := options.keys() - SourceOptions.__optional_keys__ - {"num_threads"}:
        raise TypeError(f"read_audio has no option {min(unknown)!r}")
    if stream == "video":
        raise ValueError("stream must be an audio stream")
    if mixing not in ("level", "ffmpeg"):
        raise ValueError(f"mixing must be 'level' or 'ffmpeg', not {mixing!r}")
    native, output = parse_options({"stream": stream, **options})
    request = plain([start, stop, sample_rate, channels, exact, mixing == "ffmpeg"])
    samples, rate, pts = _native.read_audio(open_source(src), native, *request)
    return Audio((output.pixels(samples), rate), pts)
