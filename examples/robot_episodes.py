"""Load a robot's two cameras at the times of its actions, from a data set in LeRobot's v2 layout.

    python robot_episodes.py FOLDER

FOLDER has data/CHUNK/EPISODE.parquet, with the columns timestamp and action, and
videos/CHUNK/CAMERA/EPISODE.mp4.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import pyarrow.parquet
import torch

from surereel import Clip, ClipLoader

TOP, WRIST = "observation.images.top", "observation.images.wrist"
#: The top camera also gives the picture of this many steps before, so that motion shows.
HISTORY = 3


def steps_in(folder: Path) -> Iterator[dict[str, Clip]]:
    for episode in sorted(folder.glob("data/*/*.parquet")):
        videos, name = folder / "videos" / episode.parent.name, f"{episode.stem}.mp4"
        table = pyarrow.parquet.read_table(episode, columns=["timestamp", "action"]).to_pydict()
        clock = table["timestamp"]
        for step, (time, action) in enumerate(zip(clock, table["action"])):
            before = clock[max(step - HISTORY, 0)]
            yield {
                "top": Clip(videos / TOP / name, times=[before, time], label=action),
                "wrist": Clip(videos / WRIST / name, times=[time]),
            }


def make_loader(folder: Path) -> ClipLoader:
    # A camera that is out of step with the clock is an error, and never the frame next door.
    return ClipLoader(steps_in(folder), within=1e-4, batch_size=64, shuffle=True)


if __name__ == "__main__":
    for batch in make_loader(Path(sys.argv[1])):
        actions = torch.tensor(batch["top"].labels)
        print(*(tuple(part.shape) for part in (batch["top"].data, batch["wrist"].data, actions)))
