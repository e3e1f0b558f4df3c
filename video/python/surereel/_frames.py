"""A batch of frames."""

from typing import Any, NamedTuple

from ._output import Array, Output
from ._pickles import check_pickle_format, public
from ._sheet import as_html

PICKLE_FORMAT = 1


@public
class Frames(NamedTuple):
    """Pictures in one tensor, with one entry of each other field for each picture.

    It is a named tuple, which a DataLoader collates and pins. `len(frames.index)` counts them.

    Attributes:
        data: (N, C, H, W) or (N, H, W, C); with `pixels="yuv"`, a tuple of (N, H, W) planes.
        pts: When each is shown, in seconds on the file's clock, as float64.
        duration: How long each is shown.
        index: Each one's place in the video, as int64.
        damaged: Whether FFmpeg reported damage in it, or in one that it may be predicted from.
    """

    data: Array
    pts: Array
    duration: Array
    index: Array
    damaged: Array

    def to(self, *args: Any, **kwargs: Any) -> "Frames":
        """As `Tensor.to`. Every tensor goes to the device, but only `data` is cast."""
        return Frames(*moved(self, *args, **kwargs))

    def __repr__(self) -> str:
        parts = [describe_pixels(self.data)]
        times = self.pts.reshape(-1)
        if len(times):
            parts.append(f"{float(times.min()):.3f} to {float(times.max()):.3f} s")
        if damaged := int(self.damaged.sum()):
            parts.append(f"{damaged} damaged")
        return f"<Frames {', '.join(parts)}>"

    def _repr_html_(self) -> str | None:
        return as_html(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return unpickle_frames, (PICKLE_FORMAT, *self)


def unpickle_frames(version: int, *fields: Array) -> Frames:
    """Stored pickles name this function, so it must stay where it is."""
    check_pickle_format(version, PICKLE_FORMAT)
    return Frames(*fields)


def frames_from(fields: tuple[Any, ...], output: Output, out: Array = None) -> Frames:
    pixels, *numbers = fields
    return Frames(output.pixels(pixels) if out is None else out, *map(output.numbers, numbers))


def moved(fields: tuple[Any, ...], *args: Any, **kwargs: Any) -> tuple[Any, ...]:
    """Apply `Tensor.to` to the pixels. The rest only follow them, since a cast would spoil them."""
    data, *rest = fields
    several = isinstance(data, tuple | list)
    planes = data if several else [data]
    if not hasattr(planes[0], "to"):
        return fields
    planes = tuple(plane.to(*args, **kwargs) for plane in planes)
    how = {name: kwargs[name] for name in ("non_blocking", "copy") if name in kwargs}
    rest = [each.to(planes[0].device, **how) if hasattr(each, "to") else each for each in rest]
    return planes if several else planes[0], *rest


def describe_pixels(data: Array) -> str:
    planes = data if isinstance(data, tuple | list) else [data]
    shapes = " + ".join(str(tuple(plane.shape)) for plane in planes)
    return f"{shapes} {str(planes[0].dtype).removeprefix('torch.')}"
