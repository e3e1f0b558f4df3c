"""What a user of FFmpeg 4.3.1 sees. ./dev matrix runs this on that build alone."""

import faulthandler
import json
import subprocess
import sys
from pathlib import Path

import pytest

import surereel

CLIP = Path(__file__).parents[2] / "data/cases" / "width_340.mp4"


@pytest.mark.parametrize("reader", [surereel.VideoReader, surereel.Video])
def test_python_is_refused_and_lives_on(reader):
    import torch  # noqa: F401 - the trial must work in a large, threaded process

    assert faulthandler.is_enabled()
    with pytest.raises(surereel.UnsafeBuildError, match="libswscale") as refusal:
        reader(CLIP)
    assert "4.3.2" in str(refusal.value)
    assert not surereel.probe().ok


def test_video_bench_is_refused():
    result = subprocess.run(["video-bench", CLIP], capture_output=True, text=True)
    assert result.returncode == 3
    assert "libswscale" in result.stderr


@pytest.mark.parametrize("program", [["video-bench"], [sys.executable, "-m", "surereel"]])
def test_doctor_still_works(program):
    result = subprocess.run([*program, "doctor", "--json"], capture_output=True, text=True)
    assert result.returncode == 3
    assert json.loads(result.stdout)["ok"] is False
