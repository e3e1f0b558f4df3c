"""Feed decoded frames to a torchvision detector: eagerly, traced, and in ONNX Runtime.

    python detection.py VIDEO

The weights are random, so the boxes mean nothing. The point is that the three ways agree, since
surereel's tensors are ordinary ones. It needs a torch that still has `torch.jit.trace`, such as
the 2.10 of `./dev peers`: `torch.export` cannot trace torchvision's detectors.
"""

import sys
import tempfile
from collections.abc import Callable

import torch
from torchvision.models.detection import fasterrcnn_mobilenet_v3_large_320_fpn

import surereel

# Boxes, labels and scores.
Detections = tuple[torch.Tensor, ...]
Detect = Callable[[torch.Tensor], Detections]


class Detector(torch.nn.Module):
    """Takes one image and gives a tuple, as tracing needs."""

    def __init__(self, frames: torch.Tensor) -> None:
        super().__init__()
        torch.manual_seed(0)
        self.model = fasterrcnn_mobilenet_v3_large_320_fpn(
            weights_backbone=None,
            num_classes=2,
            min_size=128,
            max_size=256,
            box_detections_per_img=3,
        )
        self.requires_grad_(False)
        # In place of training: fit the batch norms, without which every image scores the same,
        # and set the threshold so that some frames have no detections.
        for module in self.modules():
            if isinstance(module, torch.nn.BatchNorm2d):
                module.momentum = 1.0
        self.model.backbone(self.model.transform.eval()(list(frames))[0].tensors)
        self.eval()
        best = torch.stack([self(frame)[2][0] for frame in frames])
        self.model.roi_heads.score_thresh = best.mean().item()

    def forward(self, image: torch.Tensor) -> Detections:
        found = self.model([image])[0]
        return found["boxes"], found["labels"], found["scores"]


def in_onnx_runtime(detector: Detector, example: torch.Tensor) -> Detect:
    # After torch, which under conda needs a newer C++ runtime than this would load.
    import onnxruntime

    with tempfile.NamedTemporaryFile(suffix=".onnx") as file:
        torch.onnx.export(detector, (example,), file.name, input_names=["image"], dynamo=False)
        session = onnxruntime.InferenceSession(file.name)
    return lambda image: tuple(map(torch.from_numpy, session.run(None, {"image": image.numpy()})))


def main(path: str) -> None:
    clip = surereel.Video(path, size=128, dtype="float32").sample(6)
    detector = Detector(clip.data)
    example = next(frame for frame in clip.data if len(detector(frame)[0]))
    traced = torch.jit.trace(detector, example)  # type: ignore[attr-defined]
    exported = in_onnx_runtime(detector, example)

    for frame, seconds in zip(clip.data, clip.pts):
        eager = detector(frame)
        torch.testing.assert_close(traced(frame), eager)
        torch.testing.assert_close(exported(frame), eager, rtol=1e-3, atol=1e-2)
        print(f"{seconds:.2f} s: boxes {tuple(eager[0].shape)}, equal all three ways")


if __name__ == "__main__":
    main(sys.argv[1])
