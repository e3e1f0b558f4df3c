"""The second stage: decodes pieces into rows, a bounded number at a time."""

from __future__ import annotations

import math
import pickle
from collections.abc import Iterator
from typing import Any

import numpy as np

from .._clip import Clip
from .._errors import DamageError
from .._frames import Frames
from .._loader import ClipLoader
from .._video import Video
from ._files import File
from ._job import FILE_ERRORS, Job
from ._plan import Piece, first_frames

Columns = dict[str, Any]


def read_piece(piece: Piece, job: Job) -> Iterator[Columns]:
    """Under `on_error="skip"` damage costs only its own rows, and other trouble all that remain."""
    if piece.crops:
        yield from _read_cropped(piece, *piece.crops, job)
        return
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
                    yield _columns(video.frames(rows.reshape(-1)), piece, span, job)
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


def _read_cropped(piece: Piece, file: File, crops: list[Any], job: Job) -> Iterator[Columns]:
    """A loader reads these, since it decodes a GOP once whatever the crops of its frames."""
    try:
        source = file.source()
    except FILE_ERRORS as error:
        job.fail(piece.name, error, first_frames(piece.rows).tolist())
        return
    rows = piece.rows.reshape(len(crops), -1)
    clips = [
        Clip(source, indices=row.tolist(), crop=crop, size=piece.size)
        for row, crop in zip(rows, crops)
    ]
    loader = ClipLoader(clips, sampler=iter(range(len(clips))), rank=0, world_size=1, **job.options)
    batches = iter(loader)
    for place, row in enumerate(rows):
        try:
            batch = next(batches)
        except FILE_ERRORS as error:
            job.fail(piece.name, error, [int(row[0])])
            batches = iter(loader)  # which goes on after the bad row
            continue
        data = tuple(p[0] for p in batch.data) if isinstance(batch.data, tuple) else batch.data[0]
        frames = Frames(data, batch.pts[0], batch.duration[0], batch.index[0], batch.damaged[0])
        yield _columns(frames, piece, slice(place, place + 1), job)


def _resized(video: Video, piece: Piece) -> Video:
    """As in a loader, a Clip's size takes the place of every option that would choose one."""
    if piece.size is None:
        return video
    others = ["max_pixels", "min_pixels", "multiple_of"] + ["max_size"] * (
        type(piece.size) is tuple
    )
    return video.with_options(size=piece.size, **dict.fromkeys(others))


def _rows_in_chunk(video: Video, piece: Piece, job: Job) -> int:
    planes = _planes(video.frames([]).data).values()
    # The axis of frames is empty, wherever the layout puts it.
    frame_bytes = sum(math.prod(filter(None, plane.shape)) * plane.itemsize for plane in planes)
    room = min(job.chunk_bytes, job.options.get("byte_limit") or job.chunk_bytes)
    return max(1, int(room // (frame_bytes * piece.rows[0].size)))


def _planes(data: Any) -> Columns:
    return dict(zip("yuv", data)) if isinstance(data, tuple) else {"data": data}


def _columns(frames: Frames, piece: Piece, span: slice, job: Job) -> Columns:
    rows = piece.rows[span]
    fields = frames._asdict()
    fields.update(_planes(fields.pop("data")))
    channels_first = job.options.get("layout") == "CTHW" and "data" in fields
    if channels_first:
        fields["data"] = fields["data"].swapaxes(0, 1)
    columns = {key: values.reshape(rows.shape + values.shape[1:]) for key, values in fields.items()}
    if channels_first:
        columns["data"] = np.ascontiguousarray(np.moveaxis(columns["data"], rows.ndim, 1))
    more = {name: values[span] for name, values in piece.columns.items()}
    return {"path": np.full(len(rows), piece.name, object), **more, **columns}
