"""torchvision's video API as it behaved, with frames as stored and not turned upright."""

import functools
from typing import Any

from .. import _read_video, _reader
from .._read_video import read_video_timestamps
from .._source import SourceLike
from .._write_video import write_video

__all__ = ["VideoReader", "read_video", "read_video_timestamps", "write_video"]


class VideoReader(_reader.VideoReader):
    """`surereel.VideoReader` with `rotate=False`."""

    def __init__(
        self, src: SourceLike, stream: str = "video", num_threads: int = 0, **options: Any
    ) -> None:
        options.setdefault("rotate", False)
        super().__init__(src, stream, num_threads, **options)


@functools.wraps(_read_video.read_video, assigned=())
def read_video(*args: Any, **options: Any) -> Any:
    """`surereel.read_video` with `rotate=False`."""
    options.setdefault("rotate", False)
    return _read_video.read_video(*args, **options)
