"""The first stage: indexes each file once, and shares its rows out among tasks."""

from __future__ import annotations

import pickle
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import numpy.typing as npt

from .._errors import UnsupportedError, about
from .._video import Video
from ._files import File
from ._job import FILE_ERRORS, Job

Indices = npt.NDArray[np.int64]

#: Each piece carries its file's whole index, so without a cap the cost would be quadratic.
MOST_PIECES = 64


@dataclass(frozen=True)
class Piece:
    name: str
    #: A pickled Video. It opens the file as it is loaded, which may fail.
    video: bytes
    #: (rows, frames in a row)
    rows: Indices


def plan_tasks(files: list[File], job: Job) -> Iterator[list[Piece]]:
    """Long files are split and short ones joined, into about `frames_per_task` each."""
    task: list[Piece] = []
    work = 0
    for file in files:
        for piece in _pieces_of(file, job):
            frames = int(piece.rows[-1, -1] - piece.rows[0, 0]) + 1
            if task and work + frames > job.frames_per_task:
                yield task
                task, work = [], 0
            task.append(piece)
            work += frames
    if task:
        yield task


def _pieces_of(file: File, job: Job) -> list[Piece]:
    try:
        with Video(file.source(), **job.options) as video:
            rows = _choose_rows(video, job)
            starts = split_at_keyframes(video.keyframes, len(video), job.frames_per_task)
            pickled = pickle.dumps(video)
    except FILE_ERRORS as error:
        job.fail(file.name, error)
        return []
    if not len(rows):
        cause = f'it is too short, with {len(video)} frames; on_short="repeat_last" fills a clip'
        short = about(UnsupportedError, f"{file.name}: {cause}", file.name)
        if job.on_short == "raise":
            raise short
        job.skip(file.name, short)
    parts = np.split(rows, np.searchsorted(rows[:, 0], starts))
    return [Piece(file.name, pickled, part) for part in parts if len(part)]


def split_at_keyframes(keyframes: Indices, total: int, frames_per_task: int) -> Indices:
    """Where the pieces after the first start: the first keyframe in each equal span."""
    pieces = min(-(-total // frames_per_task), MOST_PIECES)
    places = np.unique(np.searchsorted(keyframes, np.arange(1, pieces) * total // pieces))
    return keyframes[places[places < len(keyframes)]]


def _choose_rows(video: Video, job: Job) -> Indices:
    """The frames of each row. A video too short for a clip has no rows, or repeats its last."""
    length = job.frames or 1
    repeat_last = job.on_short == "repeat_last"
    step = min(job.step, 2**31 - 1)
    indices = video._video.clip_indices(
        length, job.stride, job.fps, job.whole_video, step, repeat_last
    )
    return indices.reshape(-1, length)
