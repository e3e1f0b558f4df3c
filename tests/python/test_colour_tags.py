"""The bitstream's colour tags come first, and the container's where it has none."""

import random

import numpy as np
import pytest

import surereel
from clips import encode, ffmpeg
from encoders import HAS_AV1
from routes import assert_routes_agree, digest_of, digests_of
from splices import BT709, BT2020
from surgery import TENS, remux

# The weights of red and of blue.
WEIGHTS = {"bt709": (0.2126, 0.0722), "bt2020nc": (0.2627, 0.0593)}

pytestmark = pytest.mark.filterwarnings("error::surereel.VideoWarning")


@pytest.fixture(scope="module", params=["h264", "hevc", "vp9"] + ["av1"] * HAS_AV1)
def codec(request):
    return request.param


@pytest.fixture(scope="module")
def untagged(codec, tmp_path_factory):
    return encode(tmp_path_factory.mktemp("tags") / "untagged.mp4", TENS[codec], frames=14)


def rgb_from(planes, matrix, color_range):
    y, cb, cr = (plane.astype(float) for plane in planes)
    cb, cr = (plane.repeat(2, 0).repeat(2, 1) - 128 for plane in (cb, cr))
    if color_range == "tv":
        y, cb, cr = (y - 16) * 255 / 219, cb * 255 / 224, cr * 255 / 224
    kr, kb = WEIGHTS[matrix]
    red, blue = y + 2 * (1 - kr) * cr, y + 2 * (1 - kb) * cb
    return np.clip([red, (y - kr * red - kb * blue) / (1 - kr - kb), blue], 0, 255)


def assert_read_as(path, matrix, color_range):
    video = surereel.Video(path, output="numpy")
    planes = surereel.Video(path, pixels="yuv", output="numpy")
    for index in (12, 0, 5):
        assert np.abs(video[index] - rgb_from(planes[index], matrix, color_range)).max() < 1
    for info in (video.info, surereel.info(path)):
        assert (info.color_space, info.color_range) == (matrix, color_range)
    assert digests_of(path, threads=3) == list(map(digest_of, video))


def test_the_container_gives_the_tags_that_the_bitstream_lacks(untagged, tmp_path):
    path = remux(untagged, tmp_path / "tagged.mp4", BT709)
    assert_read_as(path, "bt709", "tv")
    assert_routes_agree(path, random.Random(0), intact=True)
    info = surereel.Video(path).info
    assert (info.color_primaries, info.color_transfer) == ("bt709", "bt709")


def test_the_containers_range_counts_only_if_none_is_stated(codec, untagged, tmp_path):
    path = remux(untagged, tmp_path / "tagged.mkv", f"{BT2020} -color_range pc")
    # VP9 and AV1 always have a bit for the range, and x265 always writes its own.
    assert_read_as(path, "bt2020nc", "pc" if codec == "h264" else "tv")


def test_a_stated_range_and_the_containers_matrix_go_together(codec, tmp_path):
    full = encode(tmp_path / "full.mp4", f"{TENS[codec]} -color_range pc", frames=14)
    assert_read_as(remux(full, tmp_path / "tagged.mkv", BT709), "bt709", "pc")


def test_the_bitstreams_tags_win_over_all_but_a_colr_box(codec, tmp_path):
    stated = encode(tmp_path / "stated.mp4", f"{TENS[codec]} {BT709}", frames=14)
    other = f"{BT2020} -color_range pc"
    assert_read_as(remux(stated, tmp_path / "other.mkv", other), "bt709", "tv")
    mended = remux(stated, tmp_path / "other.mp4", f"{other} -movflags +write_colr")
    # VP9 has no parameter sets in its sample description, so the box does not contradict that.
    assert_read_as(mended, *(("bt709", "tv") if codec == "vp9" else ("bt2020nc", "pc")))


def test_a_transfer_in_the_container_alone_is_tone_mapped(untagged, tmp_path):
    hlg = remux(untagged, tmp_path / "hlg.mkv", f"{BT2020} -color_trc arib-std-b67")
    mapped, plain = (surereel.Video(hlg, tone_map=on, output="numpy") for on in (True, False))
    assert mapped.info.color_transfer == "arib-std-b67"
    assert np.abs(mapped[12].astype(int) - plain[12]).max() > 10


@pytest.mark.parametrize(
    ("color_range", "black", "span", "bits"),
    [("tv", 16, 219, 8), ("tv", 64, 876, 10), ("pc", 0, 255, 8)],
)
def test_ycgco_has_one_span_in_all_three_planes(tmp_path, color_range, black, span, bits):
    # ITU-T H.273 scales R, G and B to the range first, and only then mixes them.
    red, green, blue = rgb = np.random.default_rng(0).random((3, 32, 32))
    y, cg, co = green / 2 + (red + blue) / 4, green / 2 - (red + blue) / 4, (red - blue) / 2
    middle = 1 << bits - 1
    codes = np.rint([black + span * y, middle + span * cg, middle + span * co])
    kind, pixels = ("u1", "yuv444p") if bits == 8 else ("<u2", "yuv444p10le")
    ffmpeg(
        f"-f rawvideo -pix_fmt {pixels} -s 32x32 -i - -c:v ffv1",
        f"-colorspace ycgco -color_range {color_range}",
        path := tmp_path / "ycgco.mkv",
        stdin=codes.clip(0, 2 * middle - 1).astype(kind).tobytes(),
    )
    video = surereel.Video(path, dtype="float32", output="numpy")
    # Each of three codes was rounded by half a step at most.
    assert np.abs(video[0] - rgb).max() < 1.51 / span
