"""Score resizing in the converter against resizing the full RGB frame in torch.

    ./dev quality FOOTAGE [FOOTAGE ...]

Each file gets the PSNR of its sampled frames for each filter and size, that of its worst single
frame, and the least cosine similarity between the logits of a pretrained ResNet-18 from the Hugging
Face hub. The exit status is 0 when every file meets the goals.
"""

from __future__ import annotations

import argparse
import math
import sys
import warnings
from pathlib import Path

import timm
import torch
import torchvision

import surereel

PSNR_GOAL, COSINE_GOAL = 46.0, 0.999
FILTERS = ("bilinear", "bicubic")
MODEL, MODEL_SIZE = "timm/resnet18.a1_in1k", (224, 224)
MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def in_torch(rgb: torch.Tensor, size: tuple[int, int], interpolation: str) -> torch.Tensor:
    resized: torch.Tensor = torch.nn.functional.interpolate(
        rgb / 255, size, mode=interpolation, antialias=True
    )
    return resized.clamp(0, 1)


def psnr(mean_square: torch.Tensor) -> float:
    return float(-10 * mean_square.log10())


def sizes_for(height: int, width: int) -> dict[str, tuple[int, int]]:
    return {
        "224": MODEL_SIZE,
        "x0.6": (max(1, height * 3 // 5), max(1, width * 3 // 5)),
        "x1.5": (height * 3 // 2, width * 3 // 2),
    }


def score(path: Path, frames: int, model: torch.nn.Module) -> tuple[torch.Tensor, float]:
    """Mean square errors by setting and frame, and the least cosine similarity of logits."""
    video = surereel.Video(path)
    indices = [int((i + 0.5) * len(video) / frames) for i in range(frames)]
    rgb = video.frames(indices).data
    errors, cosine = [], 1.0
    for interpolation in FILTERS:
        view = video.with_options(interpolation=interpolation, dtype="float32")
        for size in sizes_for(*rgb.shape[2:]).values():
            ours = view.with_options(size=size).frames(indices).data
            errors.append((ours - in_torch(rgb, size, interpolation)).square().mean(dim=(1, 2, 3)))
        ours = view.with_options(size=MODEL_SIZE, mean=MEAN, std=STD).frames(indices).data
        normalise = torchvision.transforms.Normalize(MEAN, STD)
        theirs = normalise(in_torch(rgb, MODEL_SIZE, interpolation))
        cosine = min(cosine, float(torch.cosine_similarity(model(ours), model(theirs)).min()))
    return torch.stack(errors), cosine


def main() -> int:
    parser = argparse.ArgumentParser(description="Score resizing against torch's.")
    parser.add_argument("footage", type=Path, nargs="+")
    parser.add_argument("--frames", type=int, default=8, help="frames to sample from each file")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    torch.set_grad_enabled(False)
    model = timm.create_model(f"hf-hub:{MODEL}", pretrained=True).eval()

    headings = [f"{name} {size}" for name in FILTERS for size in sizes_for(1, 1)]
    print(*(f"{heading:>13}" for heading in headings), "  worst frame", "  cosine")
    least_psnr, least_cosine = math.inf, 1.0
    for path in options.footage:
        errors, cosine = score(path, options.frames, model)
        psnrs = [psnr(error) for error in errors.mean(dim=1)]
        least_psnr, least_cosine = min(least_psnr, *psnrs), min(least_cosine, cosine)
        cells = [f"{decibels:13.1f}" for decibels in (*psnrs, psnr(errors.max()))]
        print(*cells, f"{cosine:8.5f}", ascii(path.name), flush=True)
    print(f"worst PSNR {least_psnr:.1f} dB (goal {PSNR_GOAL:.0f})")
    print(f"worst cosine {least_cosine:.5f} (goal {COSINE_GOAL})")
    return int(least_psnr < PSNR_GOAL or least_cosine < COSINE_GOAL)


if __name__ == "__main__":
    sys.exit(main())
