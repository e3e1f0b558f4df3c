"""Exact random access."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sized
from itertools import islice
from typing import TYPE_CHECKING, Any, Literal, SupportsIndex, TypeGuard

from . import _native
from ._frames import Frames, frames_from
from ._http_keys import move_http_keys
from ._info import Info, Stats, info_from
from ._motion import Motion
from ._options import Options, fit_threads_to_worker, parse_options, plain, plain_options
from ._output import Array, view_to_fill
from ._pickles import check_pickle_format, public
from ._sheet import as_html
from ._source import SourceLike, anchored, memory_of, open_source

if TYPE_CHECKING:
    import numpy as np
    import numpy.typing as npt
    from typing_extensions import Self, Unpack

PICKLE_FORMAT = 1


@public
class Video:
    """A sequence of frames, in which frame i is the i-th picture of a start-to-end decode.

    It can be pickled, used after a fork, and shared between threads.

    Args:
        src: A path, a URL, bytes, a 1-D uint8 tensor or a binary file object that can seek.
        stream: "video", "video:N" for the N-th, or "video:best" for FFmpeg's choice.
        num_threads: 0 draws on one budget for the process.
        index_cache: A folder that keeps the indexes which took a full scan to make.
        cache_bytes: Bounds the decoded pictures kept for going backwards; 256 MB by default.
    """

    def __init__(
        self,
        src: SourceLike,
        stream: str = "video",
        num_threads: int = 0,
        index_cache: str | os.PathLike[str] | None = None,
        cache_bytes: int | None = None,
        **options: Unpack[Options],
    ) -> None:
        own = {"stream": stream, "num_threads": num_threads, "index_cache": index_cache}
        self._open(src, {**own, "cache_bytes": cache_bytes, **options}, saved_index=b"")

    def _open(self, src: SourceLike, options: dict[str, Any], saved_index: bytes) -> None:
        self._options = plain_options(options)
        native, self._output = parse_options(self._options)
        source = open_source(src)
        fit_threads_to_worker()
        self._video = _native.Video(source, native, saved_index)
        self._name = source.name
        self._src = anchored(src, source)
        self._pts: npt.NDArray[np.float64] | None = None

    def __len__(self) -> int:
        return self._video.size()

    def __getitem__(self, key: SupportsIndex | slice | Iterable[SupportsIndex]) -> Array:
        """Get the pixels of one frame, or of several in one tensor."""
        if isinstance(key, tuple):
            raise TypeError("a Video has one axis; use video[[i, j]] for several frames")
        if isinstance(key, slice):
            return self.frames(range(len(self))[key]).data
        if _is_several(key):
            return self.frames(key).data
        fit_threads_to_worker()
        return self._output.pixels(self._video.frame(plain(key)))

    def __iter__(self) -> Iterator[Array]:
        return map(self.__getitem__, range(len(self)))

    def __reversed__(self) -> Iterator[Array]:
        return map(self.__getitem__, reversed(range(len(self))))

    def frames(self, indices: Iterable[SupportsIndex], out: Array = None) -> Frames:
        """Get frames in the order asked, repeats included. `out` is a tensor to fill."""
        fit_threads_to_worker()
        target = None if out is None else view_to_fill(out)
        listed = self._listed(indices, limited=out is None)
        return frames_from(self._video.frames(listed, target), self._output, out)

    def at(
        self,
        seconds: float | Iterable[float],
        *,
        match: Literal["shown", "nearest"] = "shown",
        within: float | None = None,
    ) -> Frames:
        """Get the frame on screen at each time, or the nearest.

        A time just before a frame selects that frame: by up to 1 ms, and up to a quarter of the
        gap between the frames. A frame that is further off than `within` seconds is an IndexError.
        """
        return self.frames(self.indices_at(self._listed(seconds), match=match, within=within))

    def indices_at(
        self,
        seconds: float | Iterable[float],
        *,
        match: Literal["shown", "nearest"] = "shown",
        within: float | None = None,
    ) -> npt.NDArray[np.int64]:
        """Find the frames that `at` would give, without decoding them."""
        return self._video.indices_at(self._listed(seconds, limited=False), match, plain(within))

    def sample(
        self,
        count: int | None = None,
        *,
        fps: float | None = None,
        start: float | None = None,
        stop: float | None = None,
        tolerance: float = 0,
        min_count: int = 1,
        count_multiple: int = 1,
    ) -> Frames:
        """Get frames at the centres of equal spans of [start, stop), clamped to the stream.

        `fps` gives max(min_count, floor(span * fps)) frames, capped by `count`. That is rounded
        down to a multiple of `count_multiple`, or up if it would fall under `min_count`. With
        `tolerance`, each may move by so many seconds, within its span, to where it is cheapest.
        """
        fit_threads_to_worker()
        asked = plain([count, fps, start, stop, tolerance, min_count, count_multiple])
        return frames_from(self._video.sample(*asked), self._output)

    def motion(self, indices: Iterable[SupportsIndex]) -> Motion:
        """Get the motion vectors of frames, in the order asked. No pixels are converted.

        Interlaced frames are an UnsupportedError, as is a codec whose vectors FFmpeg does not
        export. It exports those of H.264, of MPEG-1, 2 and 4 and of their older kin.
        """
        fit_threads_to_worker()
        kind, vectors = self._video.motion(self._listed(indices, limited=False))
        return Motion(kind, list(map(self._output.pixels, vectors)))

    def _listed(self, values: Any, limited: bool = True) -> list[Any]:
        """List one number or several. Too many are refused before they are listed.

        They are not `limited` by `byte_limit` if no result is to be allocated for them.
        """
        if not _is_several(values):
            return [plain(values)]
        if isinstance(values, Sized):
            self._video.check_count(len(values), limited)
            return plain(values if hasattr(values, "tolist") else list(values))  # type: ignore[no-any-return]
        listed: list[Any] = []
        rest = iter(values)
        while some := plain(list(islice(rest, 4096))):
            listed += some
            self._video.check_count(len(listed), limited)
        return listed

    @property
    def pts(self) -> npt.NDArray[np.float64]:
        """Each frame's time in seconds, as in the file, or rebuilt where that is unusable."""
        if self._pts is None:
            self._pts = self._video.pts()
            self._pts.flags.writeable = False
        return self._pts

    @property
    def end_time(self) -> float:
        """When the last frame leaves the screen."""
        return self._video.end_time()

    @property
    def picture_size(self) -> tuple[int, int]:
        """(height, width) before cropping and resizing; upright unless `rotate` is off."""
        return self._video.picture_size()

    @property
    def keyframes(self) -> npt.NDArray[np.int64]:
        """The indices of the frames that decode on their own."""
        return self._video.keyframes()

    @property
    def truncated(self) -> bool:
        """Whether the file stops early, as an unfinished download or recording does."""
        return self._video.truncated()

    @property
    def info(self) -> Info:
        """The stream's parameters, with the count and the times of the frames really there."""
        return info_from(self._video.info())

    @property
    def stats(self) -> Stats:
        """The work done so far, indexing included."""
        return Stats(**self._video.stats())

    def with_options(self, **options: Any) -> Self:
        """Make another view that shares the index. None puts an option back to its default."""
        view = object.__new__(type(self))
        vars(view).update(vars(self))
        view._pts = None  # the clock may differ
        view._options = {**self._options, **plain_options(options)}
        native, view._output = parse_options(view._options)
        view._video = self._video.with_options(native)
        return view

    def close(self) -> None:
        """Free the decoders and the source. Calls in progress on other threads are cancelled."""
        self._video.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __getstate__(self) -> dict[str, Any]:
        own = {"_options", "_output", "_video", "_name", "_src", "_pts"}
        memory = memory_of(self._src)
        return {
            "format": PICKLE_FORMAT,
            "src": self._src if memory is None else bytes(memory),
            "options": self._options,
            "index": self._video.saved_index(),
            "attributes": {key: value for key, value in vars(self).items() if key not in own},
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_pickle_format(state["format"], PICKLE_FORMAT)
        vars(self).update(state["attributes"])
        (src,), options = move_http_keys((state["src"],), state["options"])
        self._open(src, options, state["index"])

    def __repr__(self) -> str:
        height, width = self.picture_size
        seconds = self.end_time - self.pts[0]
        return f"<Video {self._name}: {len(self)} frames of {width}x{height}, {seconds:.2f} s>"

    def _repr_html_(self) -> str | None:
        return as_html(self)


def _is_several(values: Any) -> TypeGuard[Iterable[Any]]:
    """An array with no axes is one number, though it claims to be iterable."""
    return (
        type(values) is not int and isinstance(values, Iterable) and getattr(values, "ndim", 1) > 0
    )
