"""Copies of videos: for sampling, and of a part."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from . import _native
from ._clip import Clip, choices_of
from ._options import SourceOptions, parse_source_options, plain
from ._pickles import public
from ._source import SourceLike, open_source
from ._writer import encoding_from

if TYPE_CHECKING:
    from typing_extensions import Unpack

PathLike: TypeAlias = "str | os.PathLike[str]"


class CopyOptions(SourceOptions, total=False):
    """Keyword arguments of `prepare`, `cut` and `cut_all`. docs/preparing.md explains them."""

    crf: float | None
    gop: int | None
    fps: float | None
    constant_rate: bool
    crop: Sequence[int] | None
    fit: Literal["stretch", "cover", "contain"]
    tone_map: bool | None
    audio: bool
    sample_rate: int | None
    channels: int | None
    video_codec: str | None
    options: Mapping[str, Any] | None
    stream: str
    num_threads: int
    index_cache: PathLike | None


@public
class Copy(NamedTuple):
    """One video and its copy. `made` is False if that was up to date, or if it has an `error`."""

    source: str
    path: Path
    made: bool
    error: Exception | None
    frames: int = 0


@public
def prepare(
    src: SourceLike,
    dst: PathLike,
    *,
    size: int | Sequence[int] | None = 256,
    jobs: int = 0,
    **options: Unpack[CopyOptions],
) -> list[Copy]:
    """Make a copy that is quick to sample: frame i of it is frame i of the source, at its time.

    A copy that is up to date is left alone. The result has an entry for each video.

    Args:
        src: A video, or a folder. That is mirrored with .mp4 names, and a bad file in it gives a
            warning and an entry with an `error`, where a lone one raises.
        size: The most pixels on the shorter side, or None for any; or (height, width).
        jobs: A folder's files at a time; one for each core by default.
    """
    native = _parse("prepare", sys.maxsize if size is None else size, options)
    if not (isinstance(src, str | os.PathLike) and os.path.isdir(src)):
        return _copies_from(_native.prepare(open_source(src), os.fsencode(dst), *native))
    entries = _native.prepare_folder(os.fsencode(src), os.fsencode(dst), plain(jobs), *native)
    return _copies_from(entries)


@public
def plan_copies(src: PathLike, dst: PathLike) -> list[Copy]:
    """List what `prepare` would make of a folder, for a scheduler of your own to share out."""
    return _copies_from(_native.plan_copies(os.fsencode(src), os.fsencode(dst)))


@public
def cut(
    src: SourceLike,
    dst: PathLike,
    start: float | None = None,
    stop: float | None = None,
    *,
    size: int | Sequence[int] | None = None,
    **options: Unpack[CopyOptions],
) -> Copy:
    """Copy the frames of `Clip(src, start, stop)`, and their sound, to start from time 0.

    Args:
        size: The most pixels on the shorter side; or (height, width), which `fit` says how to meet.
    """
    native = _parse("cut", size, options)
    entries = _native.cut(open_source(src), os.fsencode(dst), plain(start), plain(stop), *native)
    return _copies_from(entries)[0]


@public
def cut_all(
    clips: Iterable[Clip | SourceLike],
    paths: Iterable[PathLike],
    *,
    size: int | Sequence[int] | None = None,
    jobs: int = 0,
    **options: Unpack[CopyOptions],
) -> list[Copy]:
    """Cut each clip to its path, as `cut` does. Each source is opened once, and folders are made.

    A bad clip gives a warning and an entry with an `error`, and never stops the rest. A cut that is
    up to date is left alone, so a run that was stopped can be run again.

    Args:
        jobs: Clips at a time; one for each core by default.
    """
    if isinstance(clips, str | bytes) or isinstance(paths, str | bytes | os.PathLike):
        raise TypeError("cut_all takes a list of clips, and a list with a path for each")
    native = _parse("cut_all", size, options)
    rows = [clip if isinstance(clip, Clip) else Clip(clip) for clip in clips]
    # One for each file object, so that its clips are seen to share it.
    sources = {id(row.source): open_source(row.source) for row in rows}
    pairs = [(sources[id(row.source)], choices_of(row)) for row in rows]
    return _copies_from(_native.cut_all(pairs, [*map(os.fsencode, paths)], plain(jobs), *native))


def _parse(
    caller: str, size: int | Sequence[int] | None, given: Mapping[str, Any]
) -> tuple[_native.CopyOptions, _native.Options]:
    rest = dict(given)
    defaults: dict[str, Any] = {"audio": True, "fit": "stretch", "constant_rate": False}
    defaults |= dict.fromkeys(("crf", "gop", "fps", "crop", "tone_map", "sample_rate", "channels"))
    copy = {name: plain(rest.pop(name, default)) for name, default in defaults.items()}
    video = encoding_from("video", rest.pop("video_codec", None), rest.pop("options", None))
    reading = {name: rest.pop(name, None) for name in ("stream", "num_threads", "index_cache")}
    return (
        _native.CopyOptions({**copy, "size": plain(size), "video": video}),
        parse_source_options(caller, rest, **reading),
    )


def _copies_from(entries: list[tuple[Any, ...]]) -> list[Copy]:
    return [
        Copy(os.fsdecode(source), Path(os.fsdecode(path)), *outcome)
        for source, path, *outcome in entries
    ]
