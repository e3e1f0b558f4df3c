"""decord loads its own FFmpeg for the whole process, so it runs in another."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from agreement import assert_same_pixels

from clips import CASES, numbers_of

SCRIPT = """
import importlib, pickle, random, sys
decord = importlib.import_module(sys.argv[1])
reader, chance = decord.VideoReader(sys.argv[2], decord.cpu(0)), random.Random(6)
indices = [chance.randrange(-len(reader), len(reader)) for _ in range(12)]
frames = [reader.next(), reader[indices[0]], reader.get_batch(indices), reader[5:30:7]]
reader.seek_accurate(33)
reader.skip_frames(2)
frames += [reader.next(), reader.next()]
result = {
    "facts": (len(reader), reader.get_key_indices(), frames[2].shape, frames[2].dtype),
    "fps": reader.get_avg_fps(),
    "times": reader.get_frame_timestamp(indices),
    "frames": [frame.asnumpy() for frame in frames],
    "resized": decord.VideoReader(sys.argv[2], width=120, height=72)[7].asnumpy(),
}
pickle.dump(result, sys.stdout.buffer)
"""


def both(path):
    return [
        pickle.loads(subprocess.check_output([sys.executable, "-c", SCRIPT, module, path]))
        for module in ("surereel.compat.decord", "decord")
    ]


def assert_same(ours, theirs):
    assert ours["facts"] == theirs["facts"] and ours["fps"] == pytest.approx(theirs["fps"])
    assert ours["times"].dtype == theirs["times"].dtype
    np.testing.assert_allclose(ours["times"], theirs["times"], atol=1e-5)
    for mine, other in zip(ours["frames"], theirs["frames"], strict=True):
        assert_same_pixels(mine, other)
    assert numbers_of([ours["resized"], theirs["resized"]]) == [7, 7]
    assert np.abs(ours["resized"].astype(int) - theirs["resized"]).mean() < 4  # another filter


def test_ordinary_files(path):
    assert_same(*both(path))


@pytest.mark.parametrize("name", ["late_start.mp4", "rotated_90.mp4"])
def test_times_start_at_zero_and_pictures_are_upright(name):
    assert_same(*both(CASES / name))
