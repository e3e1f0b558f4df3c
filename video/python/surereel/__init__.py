"""Exact and fast video decoding into tensors."""

import importlib
from typing import TYPE_CHECKING

from . import _native

__version__ = _native.version

# Each module is imported when one of its names is first used, so the command needs no numpy.
_NAMES = {
    "_audio": "Audio read_audio",
    "_audit": "AuditFinding AuditReport audit",
    "_batch": "Batch",
    "_clip": "Clip",
    "_errors": "CancelledError DamageError Error FormatError LimitError MisfitError "
    "ReadError TimeoutError UnsafeBuildError UnsupportedError VideoWarning",
    "_frames": "Frames",
    "_images": "Images",
    "_info": "Info Stats StreamInfo info",
    "_loader": "ClipLoader LoaderStats SkippedSource",
    "_motion": "Motion",
    "_prepare": "Copy cut cut_all plan_copies prepare",
    "_probe": "Report probe set_ffmpeg_log_level",
    "_read_video": "read_video read_video_timestamps",
    "_reader": "VideoReader",
    "_sheet": "contact_sheet",
    "_source": "ByteRange",
    "_video": "Video",
    "_write_audio": "write_audio",
    "_write_video": "write_video",
    "_writer": "VideoWriter",
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names.split()}
_PACKAGES = ("compat", "ray")

# Type checkers would take a __getattr__ to mean that any name exists.
if TYPE_CHECKING:
    from . import compat as compat
    from ._audio import Audio as Audio, read_audio as read_audio
    from ._audit import AuditFinding as AuditFinding, AuditReport as AuditReport, audit as audit
    from ._batch import Batch as Batch
    from ._clip import Clip as Clip
    from ._errors import (
        CancelledError as CancelledError,
        DamageError as DamageError,
        Error as Error,
        FormatError as FormatError,
        LimitError as LimitError,
        MisfitError as MisfitError,
        ReadError as ReadError,
        TimeoutError as TimeoutError,
        UnsafeBuildError as UnsafeBuildError,
        UnsupportedError as UnsupportedError,
        VideoWarning as VideoWarning,
    )
    from ._frames import Frames as Frames
    from ._images import Images as Images
    from ._info import Info as Info, Stats as Stats, StreamInfo as StreamInfo, info as info
    from ._loader import (
        ClipLoader as ClipLoader,
        LoaderStats as LoaderStats,
        SkippedSource as SkippedSource,
    )
    from ._motion import Motion as Motion
    from ._prepare import (
        Copy as Copy,
        cut as cut,
        cut_all as cut_all,
        plan_copies as plan_copies,
        prepare as prepare,
    )
    from ._probe import (
        Report as Report,
        probe as probe,
        set_ffmpeg_log_level as set_ffmpeg_log_level,
    )
    from ._read_video import (
        read_video as read_video,
        read_video_timestamps as read_video_timestamps,
    )
    from ._reader import VideoReader as VideoReader
    from ._sheet import contact_sheet as contact_sheet
    from ._source import ByteRange as ByteRange
    from ._video import Video as Video
    from ._write_audio import write_audio as write_audio
    from ._write_video import write_video as write_video
    from ._writer import VideoWriter as VideoWriter
else:
    __all__ = sorted(_HOMES)

    def __getattr__(name):
        if name in _PACKAGES:
            return importlib.import_module(f".{name}", __name__)
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(importlib.import_module(f".{_HOMES[name]}", __name__), name)
        return globals()[name]

    def __dir__():
        return sorted({*globals(), *_HOMES})
