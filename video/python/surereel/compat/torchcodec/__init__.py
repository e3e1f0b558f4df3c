"""torchcodec's decoders, over surereel."""

from . import decoders, encoders, samplers, transforms
from ._results import AudioSamples, Frame, FrameBatch

# The release whose interface this follows.
__version__ = "0.10.0"

__all__ = ["AudioSamples", "Frame", "FrameBatch", "decoders", "encoders", "samplers", "transforms"]
