"""torchcodec.transforms, which become picture options."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..._output import Array, import_torch
from ._arguments import BadValue

__all__ = ["CenterCrop", "DecoderTransform", "RandomCrop", "Resize"]

_Size = tuple[int, int]


class DecoderTransform:
    """What a VideoDecoder does to each frame, to give it this (height, width)."""

    def __init__(self, size: Sequence[int]) -> None:
        if len(size) != 2 or min(size) < 1:
            raise BadValue(f"{type(self).__name__} needs a positive (height, width), not {size}")
        self.size = size

    def _for_size(self, given: _Size) -> "DecoderTransform":
        """Fix what depends on the size of the frames."""
        return self

    def _apply(self, frames: Array) -> Array:
        """For a transform that the fused pass has no place for. Frames are (..., C, H, W)."""
        raise NotImplementedError


class Resize(DecoderTransform):
    """Bilinear and antialiased."""

    def _apply(self, frames: Array) -> Array:
        resized = import_torch().nn.functional.interpolate(
            frames.reshape(-1, *frames.shape[-3:]).float(),
            self.size,
            mode="bilinear",
            antialias=True,
        )
        resized = resized if frames.is_floating_point() else resized.round()
        return resized.to(frames.dtype).reshape(*frames.shape[:-2], *self.size)


@dataclass
class _Window(DecoderTransform):
    size: Sequence[int]
    top: int
    left: int

    def _apply(self, frames: Array) -> Array:
        return frames.narrow(-2, self.top, self.size[0]).narrow(-1, self.left, self.size[1])


class _Crop(DecoderTransform):
    def _for_size(self, given: _Size) -> _Window:
        spare = list(map(operator.sub, given, self.size))
        if min(spare) < 0:
            raise BadValue(f"a crop of {tuple(self.size)} is larger than the frames, {given}")
        return _Window(self.size, *map(self._offset, spare))

    def _offset(self, spare: int) -> int:
        raise NotImplementedError


class CenterCrop(_Crop):
    """It rounds as torchvision's does."""

    def _offset(self, spare: int) -> int:
        return round(spare / 2)


class RandomCrop(_Crop):
    """Each decoder draws one place for all of its frames, from torch's generator."""

    def _offset(self, spare: int) -> int:
        return int(import_torch().randint(spare + 1, ()))


def _own_form(transform: Any) -> DecoderTransform:
    if isinstance(transform, DecoderTransform):
        return transform
    name = type(transform).__name__
    if type(transform).__module__.startswith("torchvision.transforms.v2"):
        if name == "CenterCrop":
            return CenterCrop(transform.size)
        if name == "RandomCrop" and not (transform.padding or transform.pad_if_needed):
            return RandomCrop(transform.size)
        if (
            name == "Resize"
            and transform.antialias
            and transform.size
            and getattr(transform.interpolation, "value", transform.interpolation) == "bilinear"
        ):
            return Resize(transform.size)
    raise ValueError(
        f"{transform!r} is not a transform for a decoder: those are CenterCrop, RandomCrop without "
        "padding, and Resize with bilinear antialiasing, of torchcodec or torchvision's v2"
    )


def _fuse(transforms: Sequence[Any], size: _Size) -> tuple[dict[str, Any], list[DecoderTransform]]:
    """Turn leading crops, a resize and a centre crop into picture options, and list the rest."""
    options: dict[str, Any] = {}
    rest: list[DecoderTransform] = []
    for transform in map(_own_form, transforms):
        step = transform._for_size(size)
        size = step.size[0], step.size[1]
        fusible = not rest and "center_crop" not in options
        if fusible and "size" not in options and isinstance(step, _Window):
            top, left = options.get("crop", (0, 0))[:2]
            options["crop"] = (top + step.top, left + step.left, *size)
        elif fusible and "size" not in options and isinstance(step, Resize):
            options["size"] = size
        elif fusible and isinstance(transform, CenterCrop):
            options["center_crop"] = size
        else:
            rest.append(step)
    return options, rest
