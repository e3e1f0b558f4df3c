"""The second stage: decodes pieces into rows, a bounded number at a time."""

from __future__ import annotations

import math
import pickle
from collections.abc import Iterator
from typing import Any

import numpy as np

from .._errors import DamageError
from .._video import Video
from ._job import FILE_ERRORS, Job
from ._plan import Indices, Piece

Columns = dict[str, Any]


def read_piece(piece: Piece, job: Job) -> Iterator[Columns]:
    """Under `on_error="skip"` damage costs only its own rows, and other trouble all that remain."""
    lost: list[int] = []
    cause: Exception | None = None
    done = 0
    try:
        with pickle.loads(piece.video) as video:
            chunk = _rows_in_chunk(video, piece, job)
            singly_until = 0
            while done < len(piece.rows):
                rows = piece.rows[done : done + (1 if done < singly_until else chunk)]
                try:
                    yield _columns(video, piece.name, rows, job)
                except DamageError as error:
                    if job.on_error == "raise":
                        raise
                    if len(rows) > 1:
                        singly_until = done + len(rows)
                        continue
                    lost.append(int(rows[0, 0]))
                    cause = cause or error
                done += len(rows)
    except FILE_ERRORS as error:
        lost += piece.rows[done:, 0].tolist()
        cause = error
    if cause is not None:
        job.fail(piece.name, cause, lost)


def _rows_in_chunk(video: Video, piece: Piece, job: Job) -> int:
    planes = _planes(video.frames([]).data).values()
    frame_bytes = sum(math.prod(plane.shape[1:]) * plane.itemsize for plane in planes)
    room = min(job.chunk_bytes, job.options.get("byte_limit") or job.chunk_bytes)
    return max(1, int(room // (frame_bytes * piece.rows.shape[1])))


def _planes(data: Any) -> Columns:
    return dict(zip("yuv", data)) if isinstance(data, tuple) else {"data": data}


def _columns(video: Video, name: str, rows: Indices, job: Job) -> Columns:
    fields = video.frames(rows.reshape(-1))._asdict()
    fields.update(_planes(fields.pop("data")))
    shape = rows.shape if job.frames is not None else rows.shape[:1]
    columns = {key: values.reshape(shape + values.shape[1:]) for key, values in fields.items()}
    return {"path": np.full(len(rows), name, object), **columns}
