import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[3]


def test_a_detector_agrees_eagerly_traced_and_in_onnx_runtime():
    command = [
        sys.executable,
        ROOT / "examples/detection.py",
        ROOT / "tests/data/cases/h264_plain.mp4",
    ]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    lines = result.stdout.splitlines()
    assert len(lines) == 6
    assert 0 < sum("boxes (0, 4)" in line for line in lines) < len(lines)
