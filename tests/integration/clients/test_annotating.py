"""A real detector's boxes, on a video of uneven rate."""

import runpy
import sys
from pathlib import Path

import numpy as np
from matplotlib.cbook import get_sample_data

import surereel
from clips import ffmpeg
from manual import ROOT
from sounds import tone_input


def test_boxes_are_drawn_and_the_times_and_the_sound_are_kept(tmp_path, monkeypatch, capsys):
    portrait = Path(get_sample_data("grace_hopper.jpg", asfileobj=False))
    uneven = "-vf select='lt(n\\,3)+eq(n\\,20)+eq(n\\,49)',pad=800:600:150 -fps_mode passthrough"
    source, path = tmp_path / "a.mp4", tmp_path / "b.mp4"
    ffmpeg("-loop 1 -t 2 -i", portrait, tone_input(2), f"{uneven} -pix_fmt yuv420p", source)
    monkeypatch.setattr(sys, "argv", ["annotate_video.py", str(source), str(path)])
    runpy.run_path(str(ROOT / "examples/annotate_video.py"), run_name="__main__")

    lines = capsys.readouterr().out.splitlines()
    assert len(lines) == 5 and all("person" in line for line in lines)
    before, after = (surereel.Video(each, layout="HWC", output="numpy") for each in (source, path))
    np.testing.assert_allclose(after.pts, [0, 0.04, 0.08, 0.8, 1.96], atol=1e-5)
    lime = [(np.abs(video[:] - [0, 255, 0]).max(-1) < 60).sum((1, 2)) for video in (before, after)]
    assert lime[0].max() == 0 and lime[1].min() > 2000
    np.testing.assert_array_equal(*(surereel.read_audio(x, stop=1.9).data for x in (source, path)))
