"""torchcodec.decoders."""

from .._unsupported import unsupported
from ._audio_decoder import AudioDecoder
from ._metadata import AudioStreamMetadata, VideoStreamMetadata
from ._video_decoder import VideoDecoder

SimpleVideoDecoder = VideoDecoder
set_cuda_backend = unsupported("torchcodec.decoders.set_cuda_backend", "it decodes on the CPU")

__all__ = ["AudioDecoder", "AudioStreamMetadata", "VideoDecoder", "VideoStreamMetadata"]
