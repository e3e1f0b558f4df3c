"""A Ray Data source of frames or clips. It needs `pip install "surereel[ray]"`."""

from __future__ import annotations

import os
import pickle
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Literal

try:
    import pyarrow  # noqa: F401
    import ray.data
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        'surereel.ray needs Ray Data: pip install "surereel[ray]"', name=error.name
    ) from error

from .._clip import Clip
from .._loader import ClipLoader
from .._options import Options, parse_options, plain, plain_options
from .._source import ByteRange
from ._files import EXTENSIONS, PathLike, find_files
from ._job import Job
from ._plan import plan_tasks
from ._read import Columns, read_piece
from ._skip_log import SkipLog, Skipped

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["SkipLog", "Skipped", "read_videos"]

#: Files are indexed in about this many tasks.
_INDEXING_TASKS = 200
_MOST_FILES_INDEXED_TOGETHER = 256
_LARGEST_CHUNK = 32 << 20


def read_videos(
    paths: PathLike | ByteRange | Iterable[PathLike | ByteRange] | Iterable[Clip],
    *,
    frames: int | None = None,
    stride: int = 1,
    fps: float | None = None,
    whole_video: bool = False,
    step: int | None = None,
    within: float | None = None,
    on_short: Literal["raise", "repeat_last", "skip"] = "raise",
    on_error: Literal["raise", "skip"] = "raise",
    skip_log: SkipLog | None = None,
    filesystem: Any = None,
    extensions: Collection[str] = EXTENSIONS,
    frames_per_task: int = 2000,
    stream: str = "video",
    num_threads: int = 1,
    map_args: Mapping[str, Any] | None = None,
    **options: Unpack[Options],
) -> ray.data.Dataset:
    """Make a dataset with the columns path, data, pts, duration, index and damaged.

    docs/ray.md is its manual. No file is opened until the dataset is run.

    Args:
        paths: Files or folders, local or as URIs that pyarrow knows. Or Clips, which add the
            columns row and label. With `storage_options`, surereel lists and reads s3:// itself.
        frames: In each row. With None a row is one frame, without that axis.
        stride, fps, whole_video: Choose every n-th frame, frames by time, or one clip a video.
        step: The chosen frames from one row's start to the next; `frames` by default.
        within: How far a `Clip`'s time may be from its frame, in seconds.
        on_short, on_error: What a short or a bad video leads to.
        skip_log: Records what is skipped, which is logged as a warning in any case.
        filesystem: A pyarrow or fsspec file system that holds the paths.
        extensions: Of the files that count as videos in a folder.
        frames_per_task: About how much video one task reads.
        num_threads: For each task, which reserves as many CPUs.
        map_args: For the `map_batches` that decodes, such as `memory` or `resources`.
    """
    given = plain_options({"stream": stream, "num_threads": num_threads, **options})
    if given.setdefault("output", "numpy") != "numpy":
        raise ValueError("Ray's blocks hold numpy arrays; iter_torch_batches gives tensors")
    listed = [paths] if isinstance(paths, str | os.PathLike | ByteRange | Clip) else list(paths)
    lengths = (isinstance(row, Clip) and (row.frames or row.times or row.indices) for row in listed)
    if whole_video and (step is not None or (frames is None and not all(lengths))):
        raise ValueError("whole_video needs frames, and takes no step")
    parse_options(given)  # the loader below would accept its own arguments, such as shuffle
    # A loader with no sources checks the arguments here, before any task has started.
    spacing: dict[str, Any] = plain(
        {"stride": stride, "fps": fps, "whole_video": whole_video, "within": within}
    )
    length = 1 if frames is None else frames
    ClipLoader([], frames=length, on_short=on_short, on_error=on_error, **spacing, **given)
    block_bytes = ray.data.DataContext.get_current().target_max_block_size or 4 * _LARGEST_CHUNK
    job = Job(
        frames=plain(frames),
        step=None if step is None else _count("step", step),
        on_short=on_short,
        on_error=on_error,
        skip_log=skip_log,
        frames_per_task=_count("frames_per_task", frames_per_task),
        chunk_bytes=min(block_bytes // 4, _LARGEST_CHUNK),
        options={"cache_bytes": 0, **given},
        **spacing,
    )
    cpus = _count("num_threads", num_threads)

    # Work travels pickled, since Arrow has no column for a file system.
    def index_videos(row: dict[str, bytes]) -> Iterator[dict[str, bytes]]:
        return ({"work": pickle.dumps(task)} for task in plan_tasks(pickle.loads(row["work"]), job))

    def decode_videos(batch: Columns) -> Iterator[Columns]:
        for task in batch["work"]:
            for piece in pickle.loads(task):
                yield from read_piece(piece, job)

    files = find_files(listed, filesystem, extensions, given.get("storage_options"))
    together = min(len(files) // _INDEXING_TASKS + 1, _MOST_FILES_INDEXED_TOGETHER)
    groups = [files[at : at + together] for at in range(0, len(files), together)]
    items = [{"work": pickle.dumps(group)} for group in groups]
    return (
        ray.data.from_items(items, override_num_blocks=len(items) or None)
        # Not map_batches, which Ray would fuse with both of the next, leaving a file to one task.
        .flat_map(index_videos)
        .repartition(target_num_rows_per_block=1)
        .map_batches(decode_videos, batch_size=None, **{"num_cpus": cpus, **(map_args or {})})
    )


def _count(name: str, value: Any) -> int:
    number = plain(value)
    if type(number) is not int:
        raise TypeError(f"{name} must be an integer, not {value!r}")
    if number < 1:
        raise ValueError(f"{name} must be at least 1, not {number}")
    return number
