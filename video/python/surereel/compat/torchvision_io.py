"""torchvision's video API as it behaved, with frames as stored and not turned upright."""

import functools
from typing import Any

from .. import _read_video, _reader
from .._read_video import read_video_timestamps
from .._source import SourceLike
from .._write_video import write_video
from ._originals import PICTURES

__all__ = ["VideoReader", "read_video", "read_video_timestamps", "write_video"]

_AS_TORCHVISION: dict[str, Any] = PICTURES | {"rotate": False}


class VideoReader(_reader.VideoReader):
    """`surereel.VideoReader` with torchvision's defaults."""

    def __init__(
        self, src: SourceLike, stream: str = "video", num_threads: int = 0, **options: Any
    ) -> None:
        super().__init__(src, stream, num_threads, **_AS_TORCHVISION | options)


@functools.wraps(_read_video.read_video, assigned=())
def read_video(*args: Any, **options: Any) -> Any:
    """`surereel.read_video` with torchvision's defaults."""
    options.setdefault("align_audio", False)
    return _read_video.read_video(*args, **_AS_TORCHVISION | options)
