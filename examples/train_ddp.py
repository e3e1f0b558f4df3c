"""Train a small model on several processes to tell which way a square moves.

    torchrun --standalone --nproc-per-node 2 train_ddp.py FOLDER

It generates its videos in FOLDER and leaves a checkpoint there, from which another run goes on.
One video is broken on purpose, and their number does not divide among the ranks.
"""

import argparse
from pathlib import Path
from typing import Any

import torch
import torch.distributed as dist
from torch import nn

import surereel

DIRECTIONS = ((0, 1), (0, -1), (1, 0), (-1, 0))
VIDEOS, LENGTH, SIDE = 97, 20, 64


def make_videos(paths: list[Path], labels: torch.Tensor) -> None:
    """No single frame gives the label away, so the model needs its frames in order."""
    for path, label in zip(paths[1:], labels[1:]):
        picture = torch.randint(64, (SIDE, SIDE, 3), dtype=torch.uint8)
        picture[:16, :16] = 255
        top, left = torch.randint(SIDE, (2,)).tolist()
        down, across = DIRECTIONS[label]
        places = [(top + 2 * down * time, left + 2 * across * time) for time in range(LENGTH)]
        frames = torch.stack([picture.roll(place, (0, 1)) for place in places])
        surereel.write_video(path, frames, fps=10, video_codec="mpeg4")
    paths[0].write_text("not a video")


def make_model() -> nn.Module:
    return nn.Sequential(
        nn.Conv3d(3, 16, (2, 5, 5), stride=(1, 2, 2)),
        nn.ReLU(),
        nn.AdaptiveMaxPool3d(1),
        nn.Flatten(),
        nn.Linear(16, len(DIRECTIONS)),
    )


def train(folder: Path, epochs: int) -> None:
    leader = dist.get_rank() == 0
    torch.manual_seed(0)
    paths = [folder / f"{number:03}.mp4" for number in range(VIDEOS)]
    labels = torch.arange(VIDEOS) % len(DIRECTIONS)
    model = nn.parallel.DistributedDataParallel(make_model())
    optimizer = torch.optim.Adam(model.parameters(), lr=0.02)
    if leader and not paths[0].exists():
        folder.mkdir(parents=True, exist_ok=True)
        make_videos(paths, labels)
    dist.barrier()

    # It takes its rank and the number of ranks from torch.distributed.
    loader = surereel.ClipLoader(
        paths,
        frames=4,
        stride=2,
        batch_size=8,
        shuffle=True,
        on_error="skip",
        random_resized_crop=(0.7, 1.0),
        size=32,
        dtype="float32",
    )
    parts: dict[str, Any] = {"model": model, "optimizer": optimizer, "loader": loader}
    checkpoint = folder / "checkpoint.pt"
    if checkpoint.exists():
        for name, state in torch.load(checkpoint).items():
            parts[name].load_state_dict(state)

    for epoch in range(loader.epoch, epochs):
        loader.set_epoch(epoch)
        totals = torch.zeros(3)
        for batch in loader:
            scores = model(batch.data.transpose(1, 2))[batch.valid]
            wanted = labels[batch.source[batch.valid]]
            # A rank with no valid clip still runs the step, since the others wait for it.
            loss = nn.functional.cross_entropy(scores, wanted, reduction="sum")
            optimizer.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            optimizer.step()
            totals += torch.tensor([loss.item(), (scores.argmax(1) == wanted).sum(), len(wanted)])
        for skipped in loader.skipped:
            print(f"epoch {epoch}: skipped {skipped.error}\n", end="", flush=True)
        dist.all_reduce(totals)
        loader.set_epoch(epoch + 1)
        if leader:
            mean_loss, accuracy, _ = totals / totals[2]
            report = f"loss {mean_loss:.4f}, accuracy {accuracy:.2f}, clips {totals[2]:.0f}"
            print(f"epoch {epoch}: {report}\n", end="", flush=True)
            torch.save({name: part.state_dict() for name, part in parts.items()}, checkpoint)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Train on generated videos, under torchrun.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--epochs", type=int, default=12)
    arguments = parser.parse_args()
    dist.init_process_group("gloo")
    train(arguments.folder, arguments.epochs)
    dist.destroy_process_group()
