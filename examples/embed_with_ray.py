"""Embed a folder of videos with Ray Data and a pretrained image model.

    pip install "surereel[ray]" timm
    python embed_with_ray.py VIDEOS OUTPUT

VIDEOS may be a URI such as s3://bucket/folder. OUTPUT receives Parquet files with one row for
each clip: its path, its start in seconds and a unit vector. It joins the cluster that RAY_ADDRESS
names, or starts one on this machine.
"""

import argparse
from typing import Any

import ray
import timm
import torch

from surereel.ray import SkipLog, read_videos


class Embedder:
    def __init__(self, model: Any) -> None:
        self.model = ray.get(model)

    @torch.inference_mode()
    def __call__(self, batch: dict[str, Any]) -> dict[str, Any]:
        clips = torch.tensor(batch["data"])  # (B, T, C, H, W), resized and normalised already
        features = self.model(clips.flatten(0, 1)).unflatten(0, clips.shape[:2]).mean(1)
        embedding = torch.nn.functional.normalize(features).numpy()
        return {"path": batch["path"], "start": batch["pts"][:, 0], "embedding": embedding}


def main() -> None:
    parser = argparse.ArgumentParser(description="Embed a folder of videos with Ray Data.")
    parser.add_argument("videos")
    parser.add_argument("output")
    parser.add_argument("--model", default="resnet18.a1_in1k", help="any of timm's")
    arguments = parser.parse_args()

    # Fetched from the hub once, here, and handed to the workers.
    model = timm.create_model(arguments.model, pretrained=True, num_classes=0).eval()
    wants = timm.data.resolve_model_data_config(model)
    side = wants["input_size"][-1]
    skipped = SkipLog()
    clips = read_videos(
        arguments.videos,
        frames=4,
        fps=2,
        on_short="repeat_last",
        on_error="skip",
        skip_log=skipped,
        size=int(side / wants["crop_pct"]),
        center_crop=side,
        interpolation="bicubic",
        dtype="float32",
        mean=wants["mean"],
        std=wants["std"],
    )
    clips.map_batches(
        Embedder,
        fn_constructor_args=[ray.put(model)],
        batch_size=8,
        compute=ray.data.ActorPoolStrategy(min_size=1),
    ).write_parquet(arguments.output)
    for entry in skipped.entries():
        print(f"skipped {entry.path}: {entry.error}")


if __name__ == "__main__":
    main()
