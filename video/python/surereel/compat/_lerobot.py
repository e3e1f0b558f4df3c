"""Decodes lerobot's depth videos, which it sends past torchcodec to PyAV for their 12 bits."""

import functools
import inspect
import os
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

from .._output import Array
from .._video import Video
from ._originals import PICTURES


class DepthHook:
    """Wraps `decode_video_frames` as its module is imported, before others take it by name."""

    @staticmethod
    def find_spec(
        fullname: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if fullname != "lerobot.datasets.video_utils":
            return None
        spec: Any = PathFinder.find_spec(fullname, path)
        if spec is not None:
            execute = spec.loader.exec_module

            def execute_and_wrap(module: Any) -> None:
                execute(module)
                module.decode_video_frames = _with_depth(module.decode_video_frames)

            spec.loader.exec_module = execute_and_wrap
        return spec  # type: ignore[no-any-return]


def _with_depth(theirs: Any) -> Any:
    signature = inspect.signature(theirs)

    @functools.wraps(theirs)
    def decode_video_frames(*args: Any, **kwargs: Any) -> Array:
        asked = signature.bind(*args, **kwargs).arguments
        codes = None
        if asked.get("is_depth") and asked.get("backend") != "pyav":
            codes = _depth_codes(asked["video_path"], asked["timestamps"], asked["tolerance_s"])
        return theirs(*args, **kwargs) if codes is None else codes

    return decode_video_frames


def _depth_codes(path: Any, times: Sequence[float], tolerance: float) -> Array | None:
    """Give uint16 (N, 1, H, W), or None to leave a URL, a conversion or an error to lerobot."""
    if not (isinstance(path, str | os.PathLike) and os.path.isfile(path)):
        return None
    status = os.stat(path)
    video = _open_depth(os.path.abspath(path), status.st_ino, status.st_size, status.st_mtime_ns)
    if video is None:
        return None
    try:
        (codes,) = video.at(times, match="nearest", within=tolerance).data
    except IndexError:
        return None
    return codes.unsqueeze(1)


@functools.lru_cache(maxsize=100)  # as many as lerobot keeps of its other videos
def _open_depth(path: str, *version: int) -> Video | None:
    """`version` changes with the file, so that one which was written again is opened again."""
    video = Video(path, pixels="yuv", dtype="uint16", rotate=False, **PICTURES)
    return video if video.info.pixel_format == "gray12le" else None
