"""Copies of videos: for sampling, and of a part."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from . import _native
from ._errors import warn
from ._options import SourceOptions, parse_source_options, plain
from ._source import SourceLike, open_source
from ._writer import encoding_from

if TYPE_CHECKING:
    from typing_extensions import Unpack

PathLike: TypeAlias = "str | os.PathLike[str]"


class CopyOptions(SourceOptions, total=False):
    """Keyword arguments of `prepare` and `cut`. docs/preparing.md explains them."""

    crf: float | None
    gop: int | None
    fps: float | None
    tone_map: bool
    audio: bool
    sample_rate: int | None
    channels: int | None
    video_codec: str | None
    options: Mapping[str, Any] | None
    stream: str
    num_threads: int


class Copy(NamedTuple):
    """One video and its copy. `made` is False if that was up to date, or if it has an `error`."""

    source: str
    path: Path
    made: bool
    error: Exception | None


def prepare(
    src: SourceLike,
    dst: PathLike,
    *,
    size: int | None = 256,
    jobs: int = 0,
    **options: Unpack[CopyOptions],
) -> list[Copy]:
    """Make a copy that is quick to sample: frame i of it is frame i of the source, at its time.

    A copy that is up to date is left alone. The result has an entry for each video.

    Args:
        src: A video, or a folder. That is mirrored with .mp4 names, and a bad file in it gives a
            warning and an entry with an `error`, where a lone one raises.
        size: The most pixels on the shorter side, or None for any.
        jobs: A folder's files at a time; one for each core by default.
    """
    native = _parse("prepare", sys.maxsize if size is None else size, options)
    if not (isinstance(src, str | os.PathLike) and os.path.isdir(src)):
        source = open_source(src)
        made = _native.prepare(source, os.fsencode(dst), *native)
        return [Copy(source.name, Path(dst), made, None)]
    entries = _native.prepare_folder(os.fsencode(src), os.fsencode(dst), plain(jobs), *native)
    copies = _copies_from(entries)
    if errors := [copy.error for copy in copies if copy.error]:
        warn(f"{len(errors)} of {len(copies)} videos were not prepared; the first: {errors[0]}")
    return copies


def plan_copies(src: PathLike, dst: PathLike) -> list[Copy]:
    """List what `prepare` would make of a folder, for a scheduler of your own to share out."""
    return _copies_from(_native.plan_copies(os.fsencode(src), os.fsencode(dst)))


def cut(
    src: SourceLike,
    dst: PathLike,
    start: float | None = None,
    stop: float | None = None,
    *,
    size: int | None = None,
    **options: Unpack[CopyOptions],
) -> None:
    """Copy the frames of `Clip(src, start, stop)`, and their sound, to start from time 0."""
    native = _parse("cut", size, options)
    _native.cut(open_source(src), os.fsencode(dst), plain(start), plain(stop), *native)


def _parse(
    caller: str, size: int | None, given: Mapping[str, Any]
) -> tuple[_native.CopyOptions, _native.Options]:
    rest = dict(given)
    defaults: dict[str, Any] = dict.fromkeys(("crf", "gop", "fps", "sample_rate", "channels"))
    defaults |= {"tone_map": False, "audio": True}
    copy = {name: plain(rest.pop(name, default)) for name, default in defaults.items()}
    video = encoding_from("video", rest.pop("video_codec", None), rest.pop("options", None))
    reading = {name: rest.pop(name, None) for name in ("stream", "num_threads")}
    return (
        _native.CopyOptions({**copy, "size": plain(size), "video": video}),
        parse_source_options(caller, rest, **reading),
    )


def _copies_from(entries: list[tuple[Any, ...]]) -> list[Copy]:
    return [
        Copy(os.fsdecode(source), Path(os.fsdecode(path)), made, error)
        for source, path, made, error in entries
    ]
