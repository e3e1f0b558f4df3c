"""torchcodec's interface, over surereel. docs/migration.md lists the differences."""

from . import decoders, encoders, samplers, transforms
from ._core import core_library_path, ffmpeg_major_version
from ._results import AudioSamples, Frame, FrameBatch

# The release whose interface this follows.
__version__ = "1.0.0"

__all__ = [
    "AudioSamples",
    "Frame",
    "FrameBatch",
    "core_library_path",
    "decoders",
    "encoders",
    "ffmpeg_major_version",
    "samplers",
    "transforms",
]
