"""Runs commands as a user would, with nothing of the development environment in reach."""

import os
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[3]
CASES = ROOT / "tests/data/cases"
CLIP = CASES / "h264_plain.mp4"
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | {
    "PATH": "/usr/bin:/bin",
    "CMAKE_CXX_COMPILER_LAUNCHER": "ccache",
    "CMAKE_GENERATOR": "Ninja",
}


def attempt(*command, **variables):
    return subprocess.run(
        command, env=ENVIRONMENT | variables, cwd="/", capture_output=True, text=True
    )


def run(*command, **variables):
    result = attempt(*command, **variables)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def new_venv(folder, *requirements, python="python3"):
    """The `bin` folder of a new virtual environment."""
    run(python, "-m", "venv", folder)
    if requirements:
        run(folder / "bin/pip", "install", "--no-compile", *requirements)
    return folder / "bin"


def check_installation(programs):
    """Every hard case passes, the main jobs are done, and the programs run."""
    scorer = ROOT / "bench/exactness/check_cases.py"
    assert "69 of 69" in run(programs / "python", scorer, "surereel")
    with tempfile.TemporaryDirectory() as folder:
        run("env", "--chdir", folder, programs / "python", Path(__file__).with_name("main_jobs.py"))
    assert CLIP.name in run(programs / "video-bench", CLIP)
    assert "1 clean" in run(programs / "surereel", "audit", CLIP)
    assert "FFmpeg" in run(programs / "python", "-m", "surereel", "doctor")
