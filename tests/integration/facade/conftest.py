"""The files on which the facade is compared with torchcodec, and the figures that it measures."""

from collections import defaultdict
from pathlib import Path

import pytest

from clips import H264
from sounds import film

FILMS = {
    "h264_aac.mp4": {},
    "ntsc.mp4": {"fps": 30000 / 1001, "rate": 44100},
    "vp9_opus.webm": {"options": "-c:v libvpx-vp9 -g 20 -cpu-used 8 -c:a libopus"},
    "bt709.mkv": {"options": f"{H264} -vf scale=out_color_matrix=bt709 -colorspace bt709 -c:a aac"},
}
EXTENSIONS = {".avi", ".mkv", ".mov", ".mp4", ".ts", ".webm"}
_worst = defaultdict(float)


def pytest_addoption(parser):
    parser.addoption("--footage", type=Path, help="a folder of further videos to compare on")


def pytest_generate_tests(metafunc):
    if "path" in metafunc.fixturenames:
        folder = metafunc.config.getoption("footage")
        files = sorted(f for f in folder.iterdir() if f.suffix in EXTENSIONS) if folder else []
        names = [*FILMS, *(file.name for file in files)]
        metafunc.parametrize("path", [*FILMS, *files], ids=names, indirect=True, scope="session")


@pytest.fixture(scope="session")
def path(request, tmp_path_factory):
    target = tmp_path_factory.getbasetemp() / request.param
    return str(target if target.exists() else film(target, frames=90, **FILMS[request.param]))


@pytest.fixture
def measured():
    """Takes a label and a figure. The greatest of each label is printed at the end."""

    def note(label, figure):
        _worst[label] = max(_worst[label], float(figure))

    return note


def pytest_terminal_summary(terminalreporter):
    for label, figure in sorted(_worst.items()):
        terminalreporter.write_line(f"{label}: {figure:.3g}")
