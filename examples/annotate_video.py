"""Draw a detector's boxes on a video. The result keeps its times, however uneven, and its sound.

    python annotate_video.py VIDEO OUT.mp4

It needs transformers, timm and torchvision, and downloads DETR (170 MB) the first time.
"""

import sys

import torch
from torchvision.utils import draw_bounding_boxes
from transformers import AutoImageProcessor, AutoModelForObjectDetection

import surereel

MODEL = "facebook/detr-resnet-50"


@torch.inference_mode()
def main(source: str, path: str) -> None:
    size = {"shortest_edge": 400, "longest_edge": 666}
    processor = AutoImageProcessor.from_pretrained(MODEL, size=size)
    model = AutoModelForObjectDetection.from_pretrained(MODEL)

    with surereel.VideoWriter(path, like=source) as writer:
        for batch in surereel.VideoReader(source, multiple_of=2).batches(4):
            outputs = model(**processor(images=list(batch.data), return_tensors="pt"))
            sizes = [frame.shape[1:] for frame in batch.data]
            found = processor.post_process_object_detection(outputs, 0.9, sizes)
            for frame, seconds, objects in zip(batch.data, batch.pts, found):
                names = [model.config.id2label[int(label)] for label in objects["labels"]]
                if names:
                    frame[:] = draw_bounding_boxes(frame, objects["boxes"], names, "lime", width=4)
                print(f"{seconds:.2f} s: {', '.join(names) or 'nothing'}")
            writer.write(batch)


if __name__ == "__main__":
    main(*sys.argv[1:])
