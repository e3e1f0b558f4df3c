"""Exact and fast video decoding into tensors."""

import importlib
import typing

from . import _native
from . import compat as compat
from ._audio import Audio, read_audio
from ._audit import AuditFinding, AuditReport, audit
from ._batch import Batch
from ._clip import Clip
from ._errors import (
    CancelledError,
    DamageError,
    Error,
    FormatError,
    LimitError,
    MisfitError,
    ReadError,
    TimeoutError,
    UnsafeBuildError,
    UnsupportedError,
    VideoWarning,
)
from ._frames import Frames
from ._images import Images
from ._info import Info, Stats, StreamInfo, info
from ._loader import ClipLoader, LoaderStats, SkippedSource
from ._motion import Motion
from ._prepare import Copy, cut, cut_all, plan_copies, prepare
from ._probe import Report, probe, set_ffmpeg_log_level
from ._read_video import read_video, read_video_timestamps
from ._reader import VideoReader
from ._sheet import contact_sheet
from ._source import ByteRange
from ._video import Video
from ._write_audio import write_audio
from ._write_video import write_video
from ._writer import VideoWriter

__version__ = _native.version

__all__ = [
    "Audio",
    "AuditFinding",
    "AuditReport",
    "Batch",
    "ByteRange",
    "CancelledError",
    "Clip",
    "ClipLoader",
    "Copy",
    "DamageError",
    "Error",
    "FormatError",
    "Frames",
    "Images",
    "Info",
    "LimitError",
    "LoaderStats",
    "MisfitError",
    "Motion",
    "ReadError",
    "Report",
    "SkippedSource",
    "Stats",
    "StreamInfo",
    "TimeoutError",
    "UnsafeBuildError",
    "UnsupportedError",
    "Video",
    "VideoReader",
    "VideoWarning",
    "VideoWriter",
    "audit",
    "contact_sheet",
    "cut",
    "cut_all",
    "info",
    "plan_copies",
    "prepare",
    "probe",
    "read_audio",
    "read_video",
    "read_video_timestamps",
    "set_ffmpeg_log_level",
    "write_audio",
    "write_video",
]

# Pickles and tracebacks then use the public names, which will not move.
for _name in __all__:
    globals()[_name].__module__ = __name__

# Hidden from type checkers, which would take it to mean that any name exists.
if not typing.TYPE_CHECKING:

    def __getattr__(name):
        if name == "ray":
            return importlib.import_module(".ray", __name__)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
