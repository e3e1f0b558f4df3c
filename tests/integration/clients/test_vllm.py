"""The vLLM plugin, under the real package. It brings OpenCV and torchcodec, which the other tests
here must not have, so it runs in processes of its own."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import tomllib

from manual import ROOT


@pytest.fixture
def python(tmp_path):
    """Runs a Python in which the entry points of pyproject.toml are installed."""
    groups = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["entry-points"]
    (record := tmp_path / "surereel-0.dist-info").mkdir()
    (record / "METADATA").write_text("Name: surereel\nVersion: 0\n")
    with open(record / "entry_points.txt", "w") as file:
        for group, entries in groups.items():
            print(f"[{group}]", *map(" = ".join, entries.items()), sep="\n", file=file)
    folders = [os.environ[name] for name in ("PYTHONPATH", "VLLM_FOLDER", "TORCHCODEC_FOLDER")]
    environment = os.environ | {
        "PYTHONPATH": ":".join([*folders, str(tmp_path)]),
        "HF_HUB_OFFLINE": "1",
        "VLLM_NO_USAGE_STATS": "1",
    }
    return lambda *words: subprocess.run([sys.executable, *words], env=environment, check=True)


def test_beside_vllms_own_backends(python):
    python("-m", "pytest", Path(__file__).with_name("under_vllm.py"))


UNNAMED = """
import sys
from vllm.multimodal.media import ImageMediaIO, VideoMediaIO
from vllm.multimodal.video import VIDEO_LOADER_REGISTRY as registry
from vllm.plugins import load_general_plugins

loaders, processors = dict(registry.name2class), dict(registry.processor2backend)
load_general_plugins()
assert registry.name2class.items() > loaders.items() and registry.processor2backend == processors
clip = open("tests/data/cases/h264_plain.mp4", "rb").read()
assert VideoMediaIO(ImageMediaIO()).load_bytes(clip).media[1]["video_backend"] == "opencv"
assert "surereel" not in sys.modules
"""


def test_it_does_nothing_unless_it_is_named(python):
    python("-c", UNNAMED)


def test_it_does_not_stop_a_vllm_that_it_does_not_fit(python):
    absent = "import sys; sys.modules['vllm.multimodal.video_decoders'] = None"
    python("-c", f"{absent}; import vllm.plugins; vllm.plugins.load_general_plugins()")
