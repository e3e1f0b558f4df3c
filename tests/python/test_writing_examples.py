"""The examples that need no model. tests/integration/clients has the detector's."""

import csv
import runpy
import sys

import numpy as np
import pytest

import surereel
from clips import CASES, ffmpeg
from manual import ROOT


@pytest.fixture
def run_example(monkeypatch):
    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        runpy.run_path(ROOT / "examples" / name, run_name="__main__")

    return run


def test_save_depth(run_example, tmp_path, capsys):
    depth = np.random.default_rng(0).integers(300, 9000, (20, 1, 24, 31), np.uint16)
    raw = "-f rawvideo -pix_fmt gray16le -s 31x24 -i -"
    ffmpeg(raw, tmp_path / "%d.png", stdin=depth.tobytes())
    run_example("save_depth.py", tmp_path, path := tmp_path / "a.mkv")
    assert capsys.readouterr().out == "20 frames, all the same\n"
    saved = surereel.Video(path, pixels="gray", dtype="uint16", output="numpy")
    np.testing.assert_array_equal(saved[:], depth)


def test_clips_for_a_generator(run_example, tmp_path, capsys):
    rows = [("vfr.mp4", 0), ("h264.ts", 0.1), ("h264_plain.mp4", 2), ("missing.mp4", 0)]
    with open(tmp_path / "t.csv", "w", newline="") as file:
        table = [(CASES / name, start, f'a, "{name}"') for name, start in rows]
        csv.writer(file).writerows([("source", "start", "caption"), *table])
    with pytest.warns(surereel.VideoWarning, match="1 of 4"):
        run_example("clips_for_a_generator.py", tmp_path / "t.csv", tmp_path / "out")
    assert capsys.readouterr().out.count("left out") == 2
    kept = list(csv.DictReader((tmp_path / "out/metadata.csv").read_text().splitlines()))
    assert [row["caption"] for row in kept] == ['a, "vfr.mp4"', 'a, "h264.ts"']
    for row in kept:
        clip = surereel.Video(tmp_path / "out" / row["file_name"])
        assert (len(clip), clip.picture_size, clip.info.fps) == (33, (256, 448), 16)
