"""torchcodec's image decoders. transformers loads every image with them once it sees torchcodec.

They use Pillow, whose libjpeg gives the pixels that torchcodec's does; FFmpeg's are not the same.
"""

import enum
import io
from typing import Any

import numpy as np

from ..._output import Array, import_torch
from ..._source import memory_of
from .._unsupported import refuse
from ._arguments import BadValue, require_cpu


class ImageReadMode(enum.Enum):
    UNCHANGED = 0
    GRAY = 1
    GRAY_ALPHA = 2
    RGB = 3
    RGB_ALPHA = 4
    RGBA = RGB_ALPHA


_PILLOW_MODES = {"GRAY": "L", "GRAY_ALPHA": "LA", "RGB": "RGB", "RGB_ALPHA": "RGBA"}


def decode_image(source: Any, *, mode: Any = "RGB", output_dtype: Any = "torch.uint8") -> Array:
    """Decode a path or bytes to upright uint8 (C, H, W), or (N, C, H, W) if it is animated."""
    from PIL import Image, ImageSequence

    if str(output_dtype) != "torch.uint8":
        refuse(f"images with output_dtype={output_dtype}", "use surereel.Images and its dtype")
    if not isinstance(mode, str | enum.Enum):
        raise TypeError(f"mode must be a str or an ImageReadMode, not {type(mode).__name__}")
    name = mode.upper() if isinstance(mode, str) else mode.name
    if name not in ImageReadMode.__members__:
        raise ValueError(f"mode must be one of {list(ImageReadMode.__members__)}, not {mode!r}")
    memory = memory_of(source)
    try:
        with Image.open(source if memory is None else io.BytesIO(memory)) as image:
            # A JPEG's further pictures are previews or depth maps.
            animated = image.format in ("GIF", "WEBP", "AVIF")
            frames = ImageSequence.Iterator(image) if animated else [image]
            pixels = np.stack([_pixels_of(frame, ImageReadMode[name].name) for frame in frames])
    except OSError as error:
        if error.errno is not None:
            raise
        raise BadValue(f"the image cannot be decoded: {error}") from error
    return import_torch().from_numpy(pixels).permute(0, 3, 1, 2).squeeze(0)


def decode_jpeg(
    source: Any, *, mode: Any = "RGB", output_dtype: Any = "torch.uint8", device: Any = "cpu"
) -> Array:
    """`decode_image`, of one source or of a list."""
    require_cpu(device, "decode_jpeg")
    if isinstance(source, list | tuple):
        return [decode_image(each, mode=mode, output_dtype=output_dtype) for each in source]
    return decode_image(source, mode=mode, output_dtype=output_dtype)


def decode_avif(
    source: Any, *, mode: Any = "RGB", output_dtype: Any = "torch.uint8", num_threads: int = 1
) -> Array:
    """`decode_image`. Pillow chooses the threads."""
    return decode_image(source, mode=mode, output_dtype=output_dtype)


def _pixels_of(image: Any, mode: str) -> Array:
    from PIL import Image, ImageOps

    image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I"):  # 16-bit gray, which Pillow would clip
        image = Image.fromarray(np.round(np.asarray(image) / 257).astype(np.uint8))
    if mode != "UNCHANGED":
        image = image.convert(_PILLOW_MODES[mode])
    elif image.mode in ("P", "1"):
        image = image.convert(
            "RGBA" if "transparency" in image.info else "RGB" if image.mode == "P" else "L"
        )
    return np.atleast_3d(np.asarray(image))
