"""A vLLM loader holds a model's rule for choosing frames, and hands the decoding to a backend.

surereel is one more backend, so every loader keeps its own rule and makes its own metadata.
"""

import sys
from typing import Any

from vllm.multimodal.video import VIDEO_LOADER_REGISTRY, Molmo2VideoBackend, VideoBackend
from vllm.multimodal.video_decoders import (
    _BACKEND_OPTION_DEFAULTS,
    VideoTargetMetadata,
    resolve_video_backend_kwargs,
)

from . import _backend

NAME = "surereel"


class UniformLoader(VideoBackend):  # type: ignore[misc]
    """vLLM's default rule, for VLLM_VIDEO_LOADER_BACKEND, which names a loader."""

    @classmethod
    def load_bytes(cls, *args: Any, backend: str = NAME, **kwargs: Any) -> Any:
        return super().load_bytes(*args, backend=backend, **kwargs)


class Molmo2Loader(Molmo2VideoBackend):  # type: ignore[misc]
    """Molmo 2's own loader calls OpenCV, whichever backend is named."""

    @classmethod
    def load_bytes_opencv(
        cls,
        data: bytes,
        frame_sample_mode: str | None,
        num_frames: int,
        max_fps: int,
        sampling_fps: int,
        **kwargs: Any,
    ) -> tuple[Any, dict[str, Any]]:
        target = VideoTargetMetadata(num_frames, sampling_fps, max_duration=-1)
        rule = {"frame_sample_mode": frame_sample_mode, "max_fps": max_fps}
        _, options = resolve_video_backend_kwargs(NAME, kwargs)
        frames, source, _, indices = _backend.decode_surereel(cls, data, target, rule, **options)
        return frames, cls.create_hf_metadata(source, indices, NAME)


def add_to_vllm() -> None:
    # It has no registry of backends: it knows one by this table, and imports it by its name.
    _BACKEND_OPTION_DEFAULTS[NAME] = {
        "keyframe_sampling": None,
        "num_ffmpeg_threads": 0,
        "on_damage": "raise",
    }
    sys.modules[f"vllm.multimodal.video_decoders.{NAME}"] = _backend
    VIDEO_LOADER_REGISTRY.register(NAME)(UniformLoader)
    VIDEO_LOADER_REGISTRY.register(f"{NAME}_molmo2")(Molmo2Loader)
