"""decord's VideoReader."""

import operator
from collections.abc import Iterator
from typing import Any, SupportsIndex

import numpy as np
import numpy.typing as npt

from ..._options import plain
from ..._video import Video
from .._originals import PICTURES
from .._unsupported import refuse
from .bridge import bridged
from .ndarray import DECORDContext


class VideoReader:
    """A sequence of (H, W, 3) frames, with a position that `next` reads from."""

    def __init__(
        self,
        uri: Any,
        ctx: DECORDContext | None = None,
        width: int = -1,
        height: int = -1,
        num_threads: int = 0,
        fault_tol: float = -1,
    ) -> None:
        if not isinstance(ctx, DECORDContext | None):
            refuse(f"VideoReader's ctx={ctx!r}", "pass this module's cpu()")
        if fault_tol != -1:
            refuse("VideoReader's fault_tol", "a lost frame raises, and no neighbour stands in")
        # decord reads a file object at once, so callers close theirs straight away.
        source = uri.read() if hasattr(uri, "read") else uri
        self._video = Video(
            source, num_threads=num_threads, layout="HWC", output="numpy", **PICTURES
        )
        if width > 0 or height > 0:
            own_height, own_width = self._video.picture_size
            size = (height if height > 0 else own_height, width if width > 0 else own_width)
            self._video = self._video.with_options(size=size, interpolation="bicubic")
        self._position = 0

    def __len__(self) -> int:
        return len(self._video)

    def __getitem__(self, idx: SupportsIndex | slice) -> Any:
        if isinstance(idx, slice):
            return self.get_batch(range(len(self))[idx])
        index = operator.index(idx)
        pixels = self._video[index]
        self._position = index % len(self) + 1
        return bridged(pixels)

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))

    def next(self) -> Any:
        if self._position >= len(self):
            raise StopIteration
        return self[self._position]

    __next__ = next

    def get_batch(self, indices: Any) -> Any:
        frames = self._video.frames(_whole(self._video._listed(indices)))
        if len(frames.index):
            self._position = int(frames.index[-1]) + 1
        return bridged(frames.data)

    def get_frame_timestamp(self, idx: Any) -> npt.NDArray[np.float32]:
        """Give each frame's start and end, in seconds from the first frame."""
        pts = self._video.pts
        index = _whole(range(len(self))[idx] if isinstance(idx, slice) else idx)
        starts, following = pts[index], index % len(pts) + 1
        ends = np.where(
            following < len(pts), pts.take(following, mode="clip"), self._video.end_time
        )
        return np.asarray(np.stack([starts, ends], axis=-1) - pts[0], np.float32)

    def get_key_indices(self) -> list[int]:
        return [int(index) for index in self._video.keyframes]

    def get_avg_fps(self) -> float:
        return self._video.info.fps or 0.0

    def seek(self, pos: SupportsIndex) -> None:
        """Make this frame the next."""
        if not 0 <= operator.index(pos) < len(self):
            raise IndexError(f"position {pos} is out of range: there are {len(self)} frames")
        self._position = operator.index(pos)

    seek_accurate = seek

    def skip_frames(self, num: int = 1) -> None:
        if num < 1:
            raise ValueError(f"num must be positive, not {num}")
        self._position += num


def _whole(indices: Any) -> npt.NDArray[np.int64]:
    """decord truncates floats, and callers pass the results of `linspace`."""
    return np.array(plain(indices), np.int64)
