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
from ._plan import Piece, first_frames

Columns = dict[str, Any]


def read_piece(piece: Piece, job: Job) -> Iterator[Columns]:
    """Under `on_error="skip"` damage costs only its own rows, and other trouble all that remain."""
    lost: list[int] = []
    cause: Exception | None = None
    done = 0
    try:
        with pickle.loads(piece.video) as whole, _resized(whole, piece) as video:
            chunk = _rows_in_chunk(video, piece, job)
            singly_until = 0
            while done < len(piece.rows):
                span = slice(done, done + (1 if done < singly_until else chunk))
                rows = piece.rows[span]
                try:
                    yield _columns(video, piece, span, job)
                except DamageError as error:
                    if job.on_error == "raise":
                        raise
                    if len(rows) > 1:
                        singly_until = done + len(rows)
                        continue
                    lost.append(int(rows.flat[0]))
                    cause = cause or error
                done += len(rows)
    except FILE_ERRORS as error:
        lost += first_frames(piece.rows[done:]).tolist()
        cause = error
    if cause is not None:
        job.fail(piece.name, cause, lost)


def _resized(video: Video, piece: Piece) -> Video:
    return video if piece.size is None else video.with_options(size=piece.size)


def _rows_in_chunk(video: Video, piece: Piece, job: Job) -> int:
    planes = _planes(video.frames([]).data).values()
    # The axis of frames is empty, wherever the layout puts it.
    frame_bytes = sum(math.prod(filter(None, plane.shape)) * plane.itemsize for plane in planes)
    room = min(job.chunk_bytes, job.options.get("byte_limit") or job.chunk_bytes)
    return max(1, int(room // (frame_bytes * piece.rows[0].size)))


def _planes(data: Any) -> Columns:
    return dict(zip("yuv", data)) if isinstance(data, tuple) else {"data": data}


def _columns(video: Video, piece: Piece, span: slice, job: Job) -> Columns:
    rows = piece.rows[span]
    fields = video.frames(rows.reshape(-1))._asdict()
    fields.update(_planes(fields.pop("data")))
    channels_first = job.options.get("layout") == "CTHW" and "data" in fields
    if channels_first:
        fields["data"] = fields["data"].swapaxes(0, 1)
    columns = {key: values.reshape(rows.shape + values.shape[1:]) for key, values in fields.items()}
    if channels_first:
        columns["data"] = np.ascontiguousarray(np.moveaxis(columns["data"], rows.ndim, 1))
    more = {name: values[span] for name, values in piece.columns.items()}
    return {"path": np.full(len(rows), piece.name, object), **more, **columns}
