"""One field is red and the other blue, so a row that takes the wrong chroma shows."""

import random

import numpy as np
import pytest

import surereel
from clips import CASES, ffmpeg
from routes import assert_routes_agree

HWC = {"layout": "HWC", "output": "numpy"}
CODECS = {
    "h264.mp4": "-c:v libx264 -qp 4 -g 4 -flags +ildct+ilme",
    "mpeg2.ts": "-c:v mpeg2video -q:v 1 -g 4 -flags +ildct+ilme",
    "mpeg4.avi": "-c:v mpeg4 -q:v 1 -g 4 -flags +ildct+ilme",
    "ffv1.mkv": "-c:v ffv1 -level 3 -g 1",
    "raw.y4m": "",
}
RED, BLUE = (81, 90, 240), (41, 240, 110)


def write_fields(path, options, height=32):
    planes = [
        np.resize([RED[p], BLUE[p]], height // step).repeat(64 // step)
        for p, step in enumerate((1, 2, 2))
    ]
    picture = np.concatenate(planes).astype(np.uint8).tobytes()
    raw = f"-f rawvideo -pix_fmt yuv420p -s 64x{height} -i -"
    ffmpeg(raw, "-vf setfield=tff -field_order tt", options, path, stdin=picture * 8)
    return path


@pytest.mark.parametrize("name", CODECS)
def test_each_field_takes_its_own_chroma(tmp_path, name):
    path = write_fields(tmp_path / name, CODECS[name])
    video = surereel.Video(path, **HWC)
    wanted = np.resize([(255, 0, 0), (0, 0, 255)], (32, 3))
    np.testing.assert_allclose(video[5][:, 8], wanted, atol=8)
    part = video.with_options(crop=(3, 1, 20, 30), flip=True)[5]
    assert np.array_equal(part, video[5][3:23, 1:31][:, ::-1])
    assert video.info.interlaced
    assert surereel.info(path).interlaced
    for quick in (False, True):
        report = surereel.audit(path, quick=quick)
        assert report.ok
        assert "interlaced" in [finding.code for finding in report.findings]


def test_every_route_agrees(tmp_path):
    path = write_fields(tmp_path / "a.mp4", CODECS["h264.mp4"])
    assert_routes_agree(path, random.Random(0), intact=True)


def test_a_field_may_lack_its_last_chroma_row(tmp_path):
    picture = surereel.Video(write_fields(tmp_path / "a.y4m", "", height=6), **HWC)[0]
    np.testing.assert_allclose(picture[:, 0], [(255, 0, 0), (0, 0, 255)] * 3, atol=2)


def test_progressive_video_is_not_called_interlaced():
    assert not surereel.Video(CASES / "h264_plain.mp4").info.interlaced
    assert not surereel.info(CASES / "mpeg2.mpg").interlaced


def test_an_interlaced_png_has_no_fields(tmp_path):
    ffmpeg("-f lavfi -i testsrc=s=16x16 -frames:v 1 -flags +ildct", path := tmp_path / "a.png")
    assert path.read_bytes()[28] == 1
    assert not surereel.audit(path).findings
