"""The first stage: indexes each file once, and shares its rows out among tasks."""

from __future__ import annotations

import pickle
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import numpy.typing as npt

from .. import _native
from .._clip import Clip, choices_of
from .._errors import UnsupportedError, about
from .._video import Video
from ._files import File
from ._job import FILE_ERRORS, Job, shown

Indices = npt.NDArray[np.int64]

#: Each piece carries its file's whole index, so without a cap the cost would be quadratic.
MOST_PIECES = 64
_SPACING = ("stride", "fps", "whole_video", "within", "on_short")


@dataclass(frozen=True)
class Piece:
    name: str
    #: A pickled Video. It opens the file as it is loaded, which may fail.
    video: bytes
    #: (rows, frames in a row), or (rows,) for rows of one frame without that axis
    rows: Indices
    #: More columns, with an entry for each row.
    columns: dict[str, Any]
    #: In place of the job's.
    size: Any
    #: If its Clips have crops: the file, and each row's.
    crops: tuple[File, list[Any]] | None = None


def plan_tasks(files: list[File], job: Job) -> Iterator[list[Piece]]:
    """Long files are split and short ones joined, into about `frames_per_task` each."""
    task: list[Piece] = []
    work = 0
    for file in files:
        for piece in _pieces_of(file, job):
            frames = int(np.ptp(piece.rows)) + 1
            if task and work + frames > job.frames_per_task:
                yield task
                task, work = [], 0
            task.append(piece)
            work += frames
    if task:
        yield task


def _pieces_of(file: File, job: Job) -> Iterator[Piece]:
    try:
        with Video(file.source(), **job.options) as video:
            starts = split_at_keyframes(video.keyframes, len(video), job.frames_per_task)
            pickled = pickle.dumps(video)
    except FILE_ERRORS as error:
        job.fail(file.name, error)
        return
    # Rows of one shape are read together and in order, so that they share their GOPs.
    by_shape: dict[tuple[Any, ...], dict[int | None, Indices]] = defaultdict(dict)
    for number, clip in file.clips.items() or [(None, Clip(file.name))]:
        if len(rows := _rows_of(video, file.name, number, clip, job)):
            by_shape[rows.shape[1:], clip.size, bool(clip.crop)][number] = rows
    for (_, size, cropped), chosen in by_shape.items():
        rows = np.concatenate(list(chosen.values()))
        columns = {}
        if file.clips:
            counts = [len(each) for each in chosen.values()]
            labels = np.fromiter((file.clips[n].label for n in chosen if n is not None), object)
            columns = {
                "row": np.repeat(np.array(list(chosen)), counts),
                "label": labels.repeat(counts),
            }
        firsts = first_frames(rows)
        order = np.argsort(firsts, kind="stable")
        for part in np.split(order, np.searchsorted(firsts[order], starts)):
            if len(part):
                theirs = {name: values[part] for name, values in columns.items()}
                crops = [file.clips[n].crop for n in theirs["row"]] if cropped else None
                own = (replace(file, clips={}), crops) if crops else None
                yield Piece(file.name, pickled, rows[part], theirs, size, own)


def first_frames(rows: Indices) -> Indices:
    return rows if rows.ndim == 1 else rows[:, 0]


def split_at_keyframes(keyframes: Indices, total: int, frames_per_task: int) -> Indices:
    """Where the pieces after the first start: the first keyframe in each equal span."""
    pieces = min(-(-total // frames_per_task), MOST_PIECES)
    places = np.unique(np.searchsorted(keyframes, np.arange(1, pieces) * total // pieces))
    return keyframes[places[places < len(keyframes)]]


def _rows_of(video: Video, name: str, number: int | None, clip: Clip, job: Job) -> Indices:
    """Applies `on_error` and `on_short`, which may leave none."""

    def error_of(cause: str) -> Exception:
        place = "" if number is None else f"in row {number}, "
        return about(UnsupportedError, f"{shown(name)}: {place}{cause}", name)

    try:
        rows = _choose_rows(video, clip, job)
    except IndexError as error:
        job.fail(name, error_of(str(error).rpartition(f"{video._name}: ")[2]))
        return np.empty(0, np.int64)
    if not len(rows):
        whole = clip.start is None and clip.stop is None
        what = f"it is too short, with {len(video)} frames" if whole else "the segment is too short"
        short = error_of(f'{what}; on_short="repeat_last" fills a clip')
        if job.on_short == "raise":
            raise short
        job.skip(name, short)
    return rows


def _choose_rows(video: Video, clip: Clip, job: Job) -> Indices:
    """The frames of each row. A segment too short for a clip has no rows, or repeats its last."""
    frames = len(clip.times or clip.indices or ()) or clip.frames or job.frames
    choices = {name: getattr(job, name) for name in _SPACING} | {"frames": frames or 1}
    step = min(job.step or frames or 1, 2**31 - 1)
    indices: Indices = _native.tile_clip(video._video, choices_of(clip), choices, step)
    return indices if frames is None else indices.reshape(-1, frames)
