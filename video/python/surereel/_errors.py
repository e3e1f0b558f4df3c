"""Errors and warnings."""

import builtins
import os
import sys
import warnings
from typing import Any

from ._pickles import public


@public
class Error(RuntimeError):
    """Trouble with one file. `source` is its name."""

    source: str = ""


@public
class FormatError(Error):
    """It is not a video, or it lacks the stream asked for."""


@public
class UnsupportedError(Error):
    """The loaded FFmpeg has no such codec, or the source cannot do what was asked."""


@public
class MisfitError(UnsupportedError, ValueError):
    """The picture options are valid, but not for this video: a crop larger than it, say."""


@public
class DamageError(Error):
    """A picture is lost, or is damaged under `on_damage="raise"`."""


@public
class LimitError(Error):
    """A picture, a result or an index would be over its limit."""


@public
class ReadError(Error, OSError):
    """The bytes could not be read or written. It is worth a retry."""

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self.args, {**vars(self), "errno": self.errno}


@public
class TimeoutError(Error, builtins.TimeoutError):
    """The call took longer than `timeout`. It is worth a retry."""


@public
class CancelledError(Error, ValueError):
    """The reader was closed. Like the use of a closed file, it is a ValueError."""


@public
class UnsafeBuildError(RuntimeError):
    """The loaded FFmpeg is known to crash.

    It is not an `Error`, so that a loop which skips bad files does not swallow it.
    """


@public
class VideoWarning(UserWarning):
    """Something to know about a file that could still be read or written."""


_BY_CODE: dict[int, type[Error]] = {
    1: FormatError,
    2: UnsupportedError,
    3: DamageError,
    4: LimitError,
    5: ReadError,
    6: TimeoutError,
    7: CancelledError,
}
_NOT_FOUND = 8


def about(kind: type[Error], message: str, source: str | bytes) -> Error:
    """Make an error that knows its file."""
    error = kind(message)
    error.source = os.fsdecode(source)
    return error


def from_native(code: int, message: str, source: bytes, error_number: int) -> Exception:
    """Make the exception for one of the C++ library's error codes."""
    name = os.fsdecode(source)
    if code == _NOT_FOUND:
        return FileNotFoundError(error_number, message.removeprefix(f"{name}: "), name)
    error = about(_BY_CODE[code], message, name)
    if isinstance(error, ReadError):
        error.errno = error_number
    return error


def warn(message: str) -> None:
    """Give a warning that points at the first caller outside this package."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("surereel."):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, VideoWarning, stacklevel=level)
