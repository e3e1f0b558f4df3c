"""Runs the video-bench that is on the PATH."""

import json
import subprocess
from pathlib import Path

CASES = Path(__file__).parents[2] / "data/cases"
# 60 frames of 160 x 96, with no B-frames.
CLIP = CASES / "h264_plain.mp4"


def run(*arguments, **keywords):
    command = ["video-bench", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, **keywords)


def results(*arguments, **keywords):
    done = run("--json", "--rounds", 1, *arguments, **keywords)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def measured(*arguments, **keywords):
    (only,) = results(*arguments, **keywords)["runs"]
    return only
