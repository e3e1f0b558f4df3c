"""A batch of clips."""

from typing import Any, NamedTuple

from ._frames import describe_pixels
from ._output import Array
from ._pickles import check_pickle_format
from ._sheet import as_html

PICKLE_FORMAT = 1


class Batch(NamedTuple):
    """B clips of T frames: the fields of `Frames` with one more axis, and more for each clip.

    A clip that is not valid has zeros for pixels, -1 for indices and NaN for times.

    Attributes:
        data: (B, T, C, H, W), or as `layout` says; with `pixels="yuv"`, a tuple of planes.
        pts: (B, T) times in seconds, on each file's clock.
        duration: (B, T) seconds on screen.
        index: (B, T) places in the videos.
        damaged: (B, T) flags.
        source: (B,) numbers of the rows, or -1 for padding.
        valid: (B,) flags, false for padding and for a clip that was skipped.
        view: (B,) numbers among a source's views: clip * crops + crop.
        crop: (B, 4) regions that were resized, as (top, left, height, width).
        flipped: (B,) flags.
    """

    data: Array
    pts: Array
    duration: Array
    index: Array
    damaged: Array
    source: Array
    valid: Array
    view: Array
    crop: Array
    flipped: Array

    def __repr__(self) -> str:
        return f"<Batch {describe_pixels(self.data)}, {int(self.valid.sum())} valid>"

    def _repr_html_(self) -> str | None:
        return as_html(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return unpickle_batch, (PICKLE_FORMAT, *self)


class ClipBatch(NamedTuple):
    """The fields of a `Batch`, and three more.

    Attributes:
        labels: A list of each `Clip`'s label, with None for padding.
        audio: (B, channels, samples) float32, padded with zeros; None without `audio`.
        audio_length: (B,) counts of each clip's samples, 0 where its file has no sound.
    """

    data: Array
    pts: Array
    duration: Array
    index: Array
    damaged: Array
    source: Array
    valid: Array
    view: Array
    crop: Array
    flipped: Array
    labels: list[Any]
    audio: Array
    audio_length: Array

    def __repr__(self) -> str:
        return f"<ClipBatch {describe_pixels(self.data)}, {int(self.valid.sum())} valid>"

    def _repr_html_(self) -> str | None:
        return as_html(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return unpickle_clip_batch, (PICKLE_FORMAT, *self)


def unpickle_clip_batch(version: int, *fields: Any) -> ClipBatch:
    """Stored pickles name this function, so it must stay where it is."""
    check_pickle_format(version, PICKLE_FORMAT)
    return ClipBatch(*fields)


def unpickle_batch(version: int, *fields: Array) -> Batch:
    """Stored pickles name this function, so it must stay where it is."""
    check_pickle_format(version, PICKLE_FORMAT)
    return Batch(*fields)
