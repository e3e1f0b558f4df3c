"""Runs one recipe of docs/trainers.md: whole, and then stopped and resumed at several steps.

    run_recipe.py NUMBER FOLDER STOP...

FOLDER holds the videos, and gets a report from each rank of the clips that each run has seen.
"""

import contextlib
import functools
import json
import os
import sys
import zlib
from pathlib import Path

import torch

from manual import examples_in
from surereel import Clip

RANK, RANKS = (int(os.environ.get(*each)) for each in [("RANK", 0), ("WORLD_SIZE", 1)])
number, videos, stops = int(sys.argv[1]), Path(sys.argv[2]), map(int, sys.argv[3:])
start, *recipes = examples_in("docs/trainers.md", "py")

# Neither spreads over CPU processes unless it is told to.
if "import lightning" in recipes[number]:
    import lightning

    lightning.Trainer = functools.partial(lightning.Trainer, accelerator="cpu", devices=RANKS)
if "import transformers" in recipes[number]:
    import transformers

    transformers.TrainingArguments.__init__ = functools.partialmethod(
        transformers.TrainingArguments.__init__, use_cpu=True
    )


class Stopped(Exception):
    pass


class Witness(torch.nn.Linear):
    """Notes each clip's row, which its red says, and a checksum of its pixels."""

    def __init__(self, stop):
        super().__init__(1, 2)
        self.stop, self.seen = stop, []

    def forward(self, clips):
        if len(self.seen) == self.stop:
            raise Stopped
        rows = (clips[:, 0, 0, 0, 0] * 255 / 16).round().int().tolist()
        self.seen.append([(row, zlib.crc32(clip.numpy())) for row, clip in zip(rows, clips)])
        return super().forward(clips.mean((1, 2, 3, 4))[:, None])


def run(name, stop=None):
    rows = [Clip(path, label=n % 2) for n, path in enumerate(sorted(videos.glob("*.mkv")))]
    (folder := videos / name).mkdir(exist_ok=True)
    network = Witness(stop)
    with contextlib.suppress(Stopped):
        names = {"rows": rows, "network": network, "folder": folder, "every": 1}
        exec(start + recipes[number], {"__name__": "recipe", **names})
    if RANKS > 1:
        torch.distributed.barrier()
    return network.seen


report = {"whole": run("whole"), **{str(n): [run(str(n), n), run(str(n))] for n in stops}}
(videos / f"{RANK}.json").write_text(json.dumps(report))
