"""torchcodec.decoders."""

from typing import Any

from .._unsupported import unsupported
from ._audio_decoder import AudioDecoder, WavDecoder
from ._cuda import get_nvdec_cache_capacity, set_cuda_backend, set_nvdec_cache_capacity
from ._headers import get_container_metadata
from ._images import ImageReadMode, decode_avif, decode_image, decode_jpeg
from ._metadata import (
    AudioStreamHeaderMetadata,
    AudioStreamMetadata,
    ContainerMetadata,
    DemuxerMetadata,
    StreamMetadata,
    VideoStreamHeaderMetadata,
    VideoStreamMetadata,
)
from ._video_decoder import CpuFallbackStatus, VideoDecoder

__all__ = [
    "AudioDecoder",
    "AudioStreamHeaderMetadata",
    "AudioStreamMetadata",
    "ContainerMetadata",
    "CpuFallbackStatus",
    "DemuxerMetadata",
    "ImageReadMode",
    "SimpleVideoDecoder",
    "StreamMetadata",
    "VideoDecoder",
    "VideoStreamHeaderMetadata",
    "VideoStreamMetadata",
    "WavDecoder",
    "decode_avif",
    "decode_gif",
    "decode_image",
    "decode_jpeg",
    "decode_png",
    "decode_webp",
    "get_container_metadata",
    "get_nvdec_cache_capacity",
    "set_cuda_backend",
    "set_nvdec_cache_capacity",
]

SimpleVideoDecoder = VideoDecoder
decode_gif = decode_png = decode_webp = decode_image

_PACKET_LEVEL = (
    "AudioCodecParameters",
    "AudioConverter",
    "AudioPacketDecoder",
    "AudioStream",
    "ColorConverter",
    "Demuxer",
    "FrameIndex",
    "Packet",
    "RawAudioSamples",
    "RawFrame",
    "VideoCodecParameters",
    "VideoPacketDecoder",
    "VideoStream",
)
_INSTEAD = {
    **dict.fromkeys(_PACKET_LEVEL, 'use surereel.VideoReader, with pixels="yuv" for raw planes'),
    **dict.fromkeys(("ImageMetadata", "decode_heic", "get_image_metadata"), "use Pillow"),
}


def __getattr__(name: str) -> Any:
    if name in _INSTEAD:
        return unsupported(f"torchcodec.decoders.{name}", _INSTEAD[name])
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
