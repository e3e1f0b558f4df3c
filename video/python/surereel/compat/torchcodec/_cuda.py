"""torchcodec's settings for CUDA. As there, they do not touch decoding on the CPU."""

import contextlib
from collections.abc import Iterator

from ._arguments import BadValue, require_choice

_settings = {"nvdec_cache_capacity": 20}


@contextlib.contextmanager
def set_cuda_backend(backend: str) -> Iterator[None]:
    require_choice("backend", backend.lower(), "nvdec", "ffmpeg", "beta")
    yield


def set_nvdec_cache_capacity(capacity: int) -> None:
    if capacity < 0:
        raise BadValue(f"capacity must not be negative, not {capacity}")
    _settings["nvdec_cache_capacity"] = capacity


def get_nvdec_cache_capacity() -> int:
    return _settings["nvdec_cache_capacity"]
