"""The manual's recipes, under the real trainers."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from test_torchrun import LOOPBACK_ONLY

from clips import CASES, ffmpeg
from surereel import ClipLoader

RECIPES = ["lightning", "transformers", "accelerate"]
ROWS = 13


def make_videos(folder):
    """Red says the row, green the frame and blue the place."""
    for row in range(ROWS):
        frames = np.full((8, 32, 32, 3), 16 * row, np.uint8)
        frames[..., 1] = 30 * np.arange(8)[:, None, None]
        frames[..., 2] = 4 * np.add.outer(np.arange(32), np.arange(32))
        raw = "-f rawvideo -pix_fmt rgb24 -s 32x32 -i - -c:v ffv1"
        ffmpeg(raw, folder / f"{row:02}.mkv", stdin=frames.tobytes())


@pytest.mark.parametrize("ranks", [1, 2])
@pytest.mark.parametrize("recipe", RECIPES)
def test_epochs_differ_and_a_resume_is_exact(recipe, ranks, tmp_path):
    make_videos(tmp_path)
    steps = {1: 7, 2: 4}[ranks]
    stops = [1, steps, steps + 1, steps + 2, 3 * steps - 1]
    launch = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
    script = [Path(__file__).with_name("run_recipe.py"), RECIPES.index(recipe), tmp_path, *stops]
    environment = {
        "PYTHONPATH": os.pathsep.join(sys.path),
        "GLOO_SOCKET_IFNAME": "lo",
        "ACCELERATE_USE_CPU": "true",
        "HF_HUB_OFFLINE": "1",
    }
    result = subprocess.run(
        [*LOOPBACK_ONLY, sys.executable, *launch * (ranks - 1), *map(str, script)],
        env={**os.environ, **environment},
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert result.returncode == 0, result.stderr
    reports = [json.loads((tmp_path / f"{rank}.json").read_text()) for rank in range(ranks)]

    assert [len(report["whole"]) for report in reports] == [3 * steps] * ranks
    epochs = [
        [clip for report in reports for batch in report["whole"][at : at + steps] for clip in batch]
        for at in range(0, 3 * steps, steps)
    ]
    orders = [tuple(row for row, _ in clips) for clips in epochs]
    assert len(set(orders)) == 3
    # Two ranks take one row of padding.
    assert all(set(rows) == set(range(ROWS)) and len(rows) == ROWS + ranks - 1 for rows in orders)
    assert len({checksum for clips in epochs for _, checksum in clips}) == 3 * ROWS
    for report in reports:
        for stop in stops:
            assert report[str(stop)] == [report["whole"][:stop], report["whole"][stop:]], stop


def test_accelerate_skips_the_first_batches():
    from accelerate import skip_first_batches

    loader = ClipLoader([CASES / "h264_plain.mp4"] * 8, frames=1, batch_size=2, shuffle=True)
    loader.set_epoch(2)
    whole = [batch.data for batch in loader]
    loader.set_epoch(2)
    rest = skip_first_batches(loader, 1)
    assert len(rest) == 3
    assert torch.cat([batch.data for batch in rest]).equal(torch.cat(whole[1:]))
