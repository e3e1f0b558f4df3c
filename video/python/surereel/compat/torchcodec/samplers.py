"""torchcodec.samplers. With the same seed of torch's, the random ones draw torchcodec's clips."""

from collections.abc import Callable
from typing import Any

from ..._output import Array, import_torch
from ._arguments import require_choice, require_positive
from ._results import FrameBatch
from ._video_decoder import VideoDecoder

__all__ = [
    "clips_at_random_indices",
    "clips_at_random_timestamps",
    "clips_at_regular_indices",
    "clips_at_regular_timestamps",
]

#: Gives the clips' starts, from the range [first, end) that they must lie in.
_Starts = Callable[[Any, Any], Array]


def clips_at_random_indices(
    decoder: VideoDecoder,
    *,
    num_clips: int = 1,
    num_frames_per_clip: int = 1,
    num_indices_between_frames: int = 1,
    sampling_range_start: int = 0,
    sampling_range_end: int | None = None,
    policy: str = "repeat_last",
) -> FrameBatch:
    """Get clips that start at random frames, as a 5-D batch."""
    require_positive(num_clips=num_clips)
    return _by_index(
        decoder,
        lambda first, end: import_torch().randint(first, end, [num_clips]),
        (num_frames_per_clip, num_indices_between_frames),
        (sampling_range_start, sampling_range_end),
        policy,
    )


def clips_at_regular_indices(
    decoder: VideoDecoder,
    *,
    num_clips: int = 1,
    num_frames_per_clip: int = 1,
    num_indices_between_frames: int = 1,
    sampling_range_start: int = 0,
    sampling_range_end: int | None = None,
    policy: str = "repeat_last",
) -> FrameBatch:
    """Get clips that start at evenly spaced frames, as a 5-D batch."""
    require_positive(num_clips=num_clips)
    torch = import_torch()
    return _by_index(
        decoder,
        lambda first, end: torch.linspace(first, end - 1, num_clips, dtype=torch.int64),
        (num_frames_per_clip, num_indices_between_frames),
        (sampling_range_start, sampling_range_end),
        policy,
    )


def clips_at_random_timestamps(
    decoder: VideoDecoder,
    *,
    num_clips: int = 1,
    num_frames_per_clip: int = 1,
    seconds_between_frames: float | None = None,
    sampling_range_start: float | None = None,
    sampling_range_end: float | None = None,
    policy: str = "repeat_last",
) -> FrameBatch:
    """Get clips that start at random times, as a 5-D batch."""
    require_positive(num_clips=num_clips)
    torch = import_torch()
    return _by_time(
        decoder,
        lambda first, end: first + torch.rand(num_clips, dtype=torch.float64) * (end - first),
        (num_frames_per_clip, seconds_between_frames),
        (sampling_range_start, sampling_range_end),
        policy,
    )


def clips_at_regular_timestamps(
    decoder: VideoDecoder,
    *,
    seconds_between_clip_starts: float,
    num_frames_per_clip: int = 1,
    seconds_between_frames: float | None = None,
    sampling_range_start: float | None = None,
    sampling_range_end: float | None = None,
    policy: str = "repeat_last",
) -> FrameBatch:
    """Get clips that start at evenly spaced times, as a 5-D batch."""
    require_positive(seconds_between_clip_starts=seconds_between_clip_starts)
    torch = import_torch()

    def starts(first: float, end: float) -> Array:
        times = torch.arange(first, end, seconds_between_clip_starts, dtype=torch.float64)
        return times[times < end]  # rounding may add one at the end

    return _by_time(
        decoder,
        starts,
        (num_frames_per_clip, seconds_between_frames),
        (sampling_range_start, sampling_range_end),
        policy,
    )


def _by_index(
    decoder: VideoDecoder,
    starts: _Starts,
    clip: tuple[int, int],
    limits: tuple[int, int | None],
    policy: str,
) -> FrameBatch:
    (length, step), (first, end), count = clip, limits, len(decoder)
    require_positive(num_frames_per_clip=length, num_indices_between_frames=step)
    if end is None:
        end = max(count - (length - 1) * step, 1)
    first, end = (index + count if index < 0 else index for index in (first, end))
    _check_range(first, end, 0, count)
    places = starts(first, min(end, count))[:, None] + import_torch().arange(length) * step
    return _as_clips(decoder.get_frames_at, places, count, policy)


def _by_time(
    decoder: VideoDecoder,
    starts: _Starts,
    clip: tuple[int, float | None],
    limits: tuple[float | None, float | None],
    policy: str,
) -> FrameBatch:
    (length, step), (first, end), metadata = clip, limits, decoder.metadata
    require_positive(num_frames_per_clip=length, seconds_between_frames=step)
    step = step or 1 / metadata.average_fps
    begin, last = metadata.begin_stream_seconds, metadata.end_stream_seconds
    first = begin if first is None else first
    end = last - (length - 1) * step if end is None else end
    _check_range(first, end, begin, last)
    offsets = import_torch().arange(length).double() * step
    places = starts(first, min(end, last))[:, None] + offsets
    return _as_clips(decoder.get_frames_played_at, places, last, policy)


def _check_range(first: float, end: float, lowest: float, limit: float) -> None:
    if not lowest <= first < limit:
        raise ValueError(f"sampling_range_start must be in [{lowest}, {limit}), not {first}")
    if not first < end:
        raise ValueError(f"sampling_range_start, {first}, must be below sampling_range_end, {end}")


def _as_clips(
    read: Callable[[Array], FrameBatch], places: Array, limit: float, policy: str
) -> FrameBatch:
    """Read a row of places for each clip. `policy` replaces those from `limit` on."""
    require_choice("policy", policy, "repeat_last", "wrap", "error")
    inside = (places < limit).sum(1, keepdim=True)
    if policy == "error" and (inside < places.shape[1]).any():
        raise ValueError("a clip runs past the last frame, and policy is 'error'")
    columns = import_torch().arange(places.shape[1])
    columns = columns % inside if policy == "wrap" else columns.minimum(inside - 1)
    frames = read(places.gather(1, columns).flatten())
    return FrameBatch(*(field.unflatten(0, places.shape) for field in vars(frames).values()))
