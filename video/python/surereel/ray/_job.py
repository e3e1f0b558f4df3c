"""What every task of one `read_videos` knows."""

from __future__ import annotations

import errno
import logging
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from .._errors import Error
from .._source import open_source
from ._skip_log import SkipLog, Skipped

#: Trouble with one file. pyarrow's file systems report theirs as OSError.
FILE_ERRORS = (Error, OSError)
#: These say that the process has run short of something, and nothing about the file.
SHORTAGES = (errno.EMFILE, errno.ENFILE, errno.ENOMEM)


def shown(name: str) -> str:
    """For a message, which must leave out a URL's password and query."""
    return open_source(name).name if name.startswith(("http://", "https://")) else name


@dataclass(frozen=True)
class Job:
    frames: int | None
    stride: int
    fps: float | None
    whole_video: bool
    step: int | None
    within: float | None
    on_short: str
    on_error: str
    skip_log: SkipLog | None
    frames_per_task: int
    #: The most pixels that a task decodes at once, unless one row is larger.
    chunk_bytes: int
    #: For each Video.
    options: dict[str, Any]

    def skip(self, name: str, error: Exception, index: Iterable[int] = ()) -> None:
        entry = Skipped(name, tuple(index), f"{type(error).__name__}: {error}")
        rows = f"{len(entry.index)} rows of " if entry.index else ""
        logging.getLogger(__package__).warning("skipped %s%r: %s", rows, shown(name), entry.error)
        if self.skip_log is not None:
            self.skip_log.add(entry)

    def fail(self, name: str, error: Exception, index: Iterable[int] = ()) -> None:
        """Apply `on_error`."""
        if getattr(error, "errno", None) in SHORTAGES:
            raise error
        if self.on_error == "skip":
            self.skip(name, error, index)
        elif isinstance(error, Error | FileNotFoundError):
            raise error
        else:
            raise OSError(f"{name}: {error}") from error
