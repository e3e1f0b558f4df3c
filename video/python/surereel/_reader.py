"""Forward reading, in the shape of torchvision's VideoReader."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, TypedDict

from . import _native
from ._frames import Frames, frames_from
from ._info import Stats, StreamInfo, streams_from
from ._options import Options, fit_threads_to_worker, parse_options, plain
from ._output import Array
from ._pickles import public
from ._source import SourceLike, open_source

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

# The kinds of stream that torchvision describes, and its key for the rate of each.
_RATE_KEYS = {"video": "fps", "audio": "framerate", "subtitles": None, "cc": None}


class Frame(TypedDict):
    """A picture, or (samples, channels) of float32 audio, and its time in seconds."""

    data: Array
    pts: float
    damaged: bool


@public
class VideoReader:
    """Iterates over a stream from start to end. It needs no index and works on pipes.

    Args:
        src: A path, a URL, bytes, a 1-D uint8 tensor or a binary file object.
        stream: "video", "audio", "type:N" for the N-th of that type, or "type:best".
        num_threads: 0 draws on one budget for the process.
    """

    def __init__(
        self,
        src: SourceLike,
        stream: str = "video",
        num_threads: int = 0,
        **options: Unpack[Options],
    ) -> None:
        native, self._output = parse_options(
            {"stream": stream, "num_threads": num_threads, **options}
        )
        source = open_source(src)
        fit_threads_to_worker()
        self._name = source.name
        self._reader = _native.VideoReader(source, native)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Frame:
        frame = self._reader.next()
        if frame is None:
            raise StopIteration
        return {"data": self._output.pixels(frame[0]), "pts": frame[1], "damaged": frame[2]}

    def batches(self, size: int, *, stride: int = 1, fps: float | None = None) -> Iterator[Frames]:
        """Go on in `Frames` of up to `size`, decoding the next while the caller works.

        It takes every `stride`-th frame, or the frame on screen `fps` times a second. What is
        passed over is not converted, nor decoded if nothing needs it. `index` is -1 after a seek.
        """
        asked = plain([size, stride, fps])

        def next_batch() -> Frames | None:
            fields = self._reader.next_batch(*asked)
            return None if fields is None else frames_from(fields, self._output)

        # Not a generator, which could not go on after a DamageError or a timeout.
        return iter(next_batch, None)

    def seek(self, time_s: float, keyframes_only: bool = False) -> Self:
        """Go to the first frame at or after a time, or else to the keyframe at or before it."""
        self._reader.seek(float(time_s), bool(keyframes_only))
        return self

    def get_metadata(self) -> dict[str, dict[str, list[Any]]]:
        """List the duration and the rate of each stream, by type."""
        metadata: dict[str, dict[str, list[Any]]] = {}
        for stream in self.streams:
            if stream.type in _RATE_KEYS:
                lists = metadata.setdefault(stream.type, {})
                if key := _RATE_KEYS[stream.type]:
                    rate = stream.fps or stream.sample_rate
                    lists.setdefault(key, []).append(None if rate is None else float(rate))
                lists.setdefault("duration", []).append(stream.duration)
        return metadata

    def set_current_stream(self, stream: str) -> bool:
        """Start a stream from its beginning. It returns True, or raises."""
        self._reader.set_current_stream(stream)
        return True

    @property
    def streams(self) -> tuple[StreamInfo, ...]:
        """Every stream of the file."""
        return streams_from(self._reader.streams())

    @property
    def truncated(self) -> bool:
        """After the end: whether the file stopped early."""
        return self._reader.truncated()

    @property
    def stats(self) -> Stats:
        """The work done so far."""
        return Stats(**self._reader.stats())

    @property
    def container(self) -> Self:
        """For code that closes torchvision's reader with `reader.container.close()`."""
        return self

    def close(self) -> None:
        """Free the decoder and the source. A call in progress on another thread is cancelled."""
        self._reader.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError("a VideoReader cannot be pickled or copied; use Video, which can")

    def __repr__(self) -> str:
        stream = self.streams[self._reader.stream_index()]
        return f"<VideoReader {self._name}: stream {stream.index}, {stream.codec} {stream.type}>"
