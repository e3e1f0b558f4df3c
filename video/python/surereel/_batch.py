"""A batch of clips."""

from __future__ import annotations

from typing import Any, NamedTuple

from ._frames import describe_pixels, moved
from ._output import Array
from ._pickles import check_pickle_format, public
from ._sheet import as_html

PICKLE_FORMAT = 2


@public
class Batch(NamedTuple):
    """B clips of T frames: the fields of `Frames` with one more axis, and more for each clip.

    A clip that was skipped has zeros for pixels, -1 for indices and NaN for times.

    Attributes:
        data: (B, T, C, H, W), or as `layout` says; with `pixels="yuv"`, a tuple of planes.
        pts: (B, T) times in seconds, on each file's clock.
        duration: (B, T) seconds on screen.
        index: (B, T) places in the videos.
        damaged: (B, T) flags.
        source: (B,) numbers of the rows.
        valid: (B,) flags, false for a clip that was skipped, and for padding, which repeats a row.
        view: (B,) numbers among a source's views: clip * crops + crop.
        crop: (B, 4) regions of the upright pictures that are shown, as (top, left, height, width).
        flipped: (B,) flags.
        labels: A list of each `Clip`'s label, with None for a row that has none.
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
    audio: Array = None
    audio_length: Array = None

    def to(self, *args: Any, **kwargs: Any) -> Batch:
        """As `Tensor.to`. Every tensor goes to the device, but only `data` is cast."""
        return Batch(*moved(self, *args, **kwargs))

    def __repr__(self) -> str:
        return f"<Batch {describe_pixels(self.data)}, {int(self.valid.sum())} valid>"

    def _repr_html_(self) -> str | None:
        return as_html(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return unpickle_batch, (PICKLE_FORMAT, *self)


def unpickle_batch(version: int, *fields: Any) -> Batch:
    """Stored pickles name this function, by both of its names, so it must stay where it is."""
    check_pickle_format(version, PICKLE_FORMAT)
    if len(fields) == Batch._fields.index("labels"):
        fields += ([None] * len(fields[1]),)
    return Batch(*fields)


unpickle_clip_batch = unpickle_batch
