"""Finding what is wrong with a video."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, NamedTuple

from . import _native
from ._info import Info, info_from
from ._options import SourceOptions, parse_source_options, plain
from ._pickles import public
from ._source import SourceLike, open_source

if TYPE_CHECKING:
    from typing_extensions import Unpack


@public
class AuditFinding(NamedTuple):
    """One thing to know about a file. `frames` is empty if it is about the whole."""

    code: str
    message: str
    frames: list[int]


@public
class AuditReport(NamedTuple):
    """`ok` says that every frame is there and intact. `info` is None if it cannot be opened.

    `prepare_gain` estimates how many times as fast clips would load from a prepared copy.
    """

    path: str
    ok: bool
    info: Info | None
    findings: list[AuditFinding]
    prepare_gain: float | None


@public
def audit(
    src: SourceLike,
    *,
    quick: bool = False,
    stream: str = "video",
    num_threads: int = 0,
    **options: Unpack[SourceOptions],
) -> AuditReport:
    """Decode every picture and all of the sound. A bad file gives findings and raises nothing.

    Args:
        quick: Read only the index, which says little of damage.
    """
    native = parse_source_options("audit", options, stream=stream, num_threads=num_threads)
    path, ok, info, findings, gain = _native.audit(open_source(src), plain(quick), native)
    found = [AuditFinding(*fields) for fields in findings]
    return AuditReport(os.fsdecode(path), ok, info and info_from(info), found, gain)
