"""Ordinary files, on which surereel and its peers must agree."""

import pytest

from clips import H264
from sounds import film

FILMS = {
    "h264_aac.mp4": {},
    "ntsc.mp4": {"fps": 30000 / 1001, "rate": 44100},
    "hevc.mov": {
        "options": "-c:v libx265 -x265-params keyint=20:open-gop=0:log-level=none -c:a aac"
    },
    "vp9_opus.webm": {"options": "-c:v libvpx-vp9 -g 20 -cpu-used 8 -c:a libopus"},
    "h264_aac.mkv": {},
    "bt709.mp4": {"options": f"{H264} -vf scale=out_color_matrix=bt709 -colorspace bt709 -c:a aac"},
}


@pytest.fixture(scope="session", params=FILMS)
def path(request, tmp_path_factory):
    target = tmp_path_factory.getbasetemp() / request.param
    return str(target if target.exists() else film(target, frames=90, **FILMS[request.param]))
