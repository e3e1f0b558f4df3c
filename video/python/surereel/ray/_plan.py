"""The first stage: indexes each file once, and shares its rows out among tasks."""

from __future__ import annotations

import pickle
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import numpy.typing as npt

from .._errors import LimitError, UnsupportedError, about
from .._video import Video
from ._files import File
from ._job import FILE_ERRORS, Job

Indices = npt.NDArray[np.int64]

#: Each piece carries its file's whole index, so without a cap the cost would be quadratic.
MOST_PIECES = 64
#: The frames that one file's rows may name between them.
MOST_CHOSEN = 1 << 27
#: A time this close before a frame selects it, so one this close to the end is past the video.
TIME_SLACK = 1e-3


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
            rows = _choose_rows(video, file.name, job)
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


def _choose_rows(video: Video, name: str, job: Job) -> Indices:
    """The frames of each row. A video too short for a clip has no rows, or repeats its last."""
    length = job.frames or 1
    first, end = float(video.pts[0]), video.end_time
    if job.fps is not None:
        count = max(1.0, np.ceil((end - first - TIME_SLACK) * job.fps))
    else:
        count = len(range(0, len(video), job.stride))
    if not job.whole_video and count * max(1, length / job.step) > MOST_CHOSEN:
        raise about(LimitError, f"{name}: its rows would hold over {MOST_CHOSEN} frames", name)

    if job.fps is not None:
        chosen = _shown_at(video, first + np.arange(count) / job.fps)
    elif job.whole_video and len(video) >= length:
        chosen = _shown_at(video, first + (np.arange(length) + 0.5) * (end - first) / length)
    else:
        chosen = np.arange(0, len(video), job.stride)
    if len(chosen) < length and job.on_short == "repeat_last":
        chosen = np.pad(chosen, (0, length - len(chosen)), constant_values=len(video) - 1)
    starts = np.arange(0, len(chosen) - length + 1, job.step)
    rows: Indices = chosen[starts[:, None] + np.arange(length)]
    return rows


def _shown_at(video: Video, times: npt.NDArray[Any]) -> Indices:
    return video.indices_at(np.minimum(times, video.pts[-1]))
