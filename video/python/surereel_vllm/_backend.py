"""Decodes a request's video as vLLM's OpenCV backend is asked to."""

from typing import Any, Literal

import numpy as np
from vllm import envs
from vllm.multimodal.video_decoders import (
    VideoSourceMetadata,
    VideoTargetMetadata,
    charge_sampled_frames,
)


def decode_surereel(
    loader: Any,
    data: bytes,
    target: VideoTargetMetadata,
    sampling_kwargs: dict[str, Any],
    *,
    keyframe_sampling: Literal["nearest"] | None,
    num_ffmpeg_threads: int,
    on_damage: Literal["raise", "warn"],
) -> tuple[Any, VideoSourceMetadata, list[int], list[int]]:
    """Give NHWC frames, the video's facts, and the indices that were wanted and given."""
    import surereel

    if keyframe_sampling not in (None, "nearest"):
        raise ValueError(f"keyframe_sampling must be None or 'nearest', not {keyframe_sampling!r}")
    limits: dict[str, Any] = {}
    if envs.VLLM_MAX_IMAGE_PIXELS > 0:
        limits["pixel_limit"] = envs.VLLM_MAX_IMAGE_PIXELS
    try:
        with surereel.Video(
            data,
            num_threads=num_ffmpeg_threads,
            on_damage=on_damage,
            layout="HWC",
            output="numpy",
            **limits,
        ) as video:
            fps = video.info.fps
            assert fps is not None
            source = loader._prepare_source(VideoSourceMetadata(len(video), fps, len(video) / fps))
            chosen = loader.compute_frames_index_to_sample(
                source=source, target=target, **sampling_kwargs
            )
            # OpenCV's gives a frame once, however often it was chosen.
            indices = sorted(set(chosen))
            if keyframe_sampling:
                indices = _at_keyframes(indices, video.keyframes)
            height, width = video.picture_size
            charge_sampled_frames(len(indices), width, height)
            return video.frames(indices).data, source, indices, indices
    except surereel.Error as error:
        # vLLM then blames the request, with a 400, and not the server.
        raise ValueError(str(error)) from error


def _at_keyframes(indices: list[int], keyframes: Any) -> list[int]:
    """Move each to its nearest keyframe, unless two would share one."""
    if len(keyframes) < len(indices):
        return indices
    nearest = keyframes[np.searchsorted((keyframes[:-1] + keyframes[1:]) / 2, indices)].tolist()
    return nearest if len(set(nearest)) == len(indices) else indices
