"""Resizing keeps the displayed aspect, and `nearest` invents no value."""

import io

import numpy as np
import pytest
import torch
from PIL import Image

import surereel
from clips import CASES, encode, ffmpeg
from surgery import TENS, join, remux

HWC = {"layout": "HWC", "output": "numpy"}


def square_in(path, stored, aspect, options):
    """A white square, 48 high, on a black picture whose pixels have this aspect."""
    width, height = stored
    box = round(48 / aspect)
    scene = f"color=black:s={width}x{height},drawbox=(iw-{box})/2:(ih-48)/2:{box}:48:white:fill"
    ffmpeg(f"-f lavfi -i '{scene},setsar={aspect}' -frames:v 10 {options}", path)
    return path


def assert_square(picture):
    white = picture[..., 0] > 127
    assert white.any(axis=1).sum() > 10
    assert white.any(axis=0).sum() == pytest.approx(white.any(axis=1).sum(), abs=2)


@pytest.fixture(scope="module")
def wide(tmp_path_factory):
    """Stored as 96 x 96, and displayed as 96 x 144."""
    return square_in(tmp_path_factory.mktemp("wide") / "wide.mp4", (96, 96), 1.5, TENS["h264"])


@pytest.mark.parametrize(
    ("options", "shape"),
    [
        ({"size": 64}, (64, 96)),
        ({"max_size": 72}, (48, 72)),
        ({"max_pixels": 48 * 72}, (48, 72)),
        ({"size": (64, 64), "fit": "cover"}, (64, 64)),
        ({"size": (64, 64), "fit": "contain"}, (64, 64)),
        ({"crop": (16, 16, 64, 64), "size": 32}, (32, 48)),
    ],
)
def test_what_keeps_the_aspect_keeps_the_displayed_one(wide, options, shape):
    picture = surereel.Video(wide, **options, **HWC)[0]
    assert picture.shape[:2] == shape
    assert_square(picture)
    assert np.array_equal(next(surereel.VideoReader(wide, **options, **HWC))["data"], picture)
    (batch,) = surereel.ClipLoader([wide], frames=1, **options, **HWC)
    assert np.array_equal(batch.data[0, 0], picture)


def test_stored_pixels_are_kept_without_a_resize_or_without_rotate(wide):
    assert surereel.Video(wide, **HWC)[0].shape == (96, 96, 3)
    assert surereel.Video(wide, size=64, rotate=False, **HWC)[0].shape == (64, 64, 3)


def test_a_sheet_shows_the_displayed_aspect(wide):
    png = surereel.contact_sheet(surereel.Video(wide), count=1, tile_size=144)
    assert_square(np.asarray(Image.open(io.BytesIO(png)))[:100])


@pytest.mark.parametrize("codec", ["h264", "hevc", "mpeg4"])
def test_the_bitstreams_aspect_counts_unless_the_container_has_one(tmp_path, codec):
    path = square_in(tmp_path / "a.ts", (96, 96), 1.5, TENS[codec])
    assert_square(surereel.Video(path, size=64, **HWC)[0])
    bare = remux(path, tmp_path / "bare.mp4")
    data = bare.read_bytes().replace(b"pasp", b"free")
    at = data.rindex(b"tkhd") + 80  # its width, from which FFmpeg would also work out an aspect
    bare.write_bytes(data[:at] + (96 << 16).to_bytes(4, "big") + data[at + 4 :])
    assert_square(surereel.Video(bare, size=64, **HWC)[0])
    assert surereel.info(bare).pixel_aspect == 1.5
    stated = remux(path, tmp_path / "stated.mkv", "-aspect 2")
    assert surereel.Video(stated, size=64, **HWC)[0].shape[:2] == (64, 128)


def test_a_turn_takes_the_aspect_with_it(wide, tmp_path):
    data = wide.read_bytes()
    at = data.rindex(b"tkhd") + 44
    matrix = np.array([0, 1 << 16, 0, -1 << 16, 0], ">i4").tobytes()
    (turned := tmp_path / "turned.mp4").write_bytes(data[:at] + matrix + data[at + 20 :])
    picture = surereel.Video(turned, size=64, **HWC)[0]
    assert picture.shape[:2] == (96, 64)
    assert_square(picture)


def test_within_one_percent_of_square_is_square(tmp_path):
    path = encode(tmp_path / "a.mp4", "-vf setsar=101/100:max=1000", frames=1)
    assert surereel.Video(path, size=960, **HWC)[0].shape[:2] == (960, 1600)


@pytest.mark.parametrize(
    "options",
    [
        {"size": (80, 80), "fit": "contain"},
        {"size": (80, 80), "fit": "cover"},
        {"size": 80, "center_crop": 80},
    ],
)
def test_options_that_fit_any_shape_keep_each_pictures_own(tmp_path, options):
    shapes = [((96, 96), 1.5), ((96, 96), 1), ((64, 128), 1)]
    parts = [square_in(tmp_path / f"{n}.ts", *each, TENS["h264"]) for n, each in enumerate(shapes)]
    video = surereel.Video(join(parts, tmp_path / "all.ts"), **options, **HWC)
    for index, part in enumerate(parts):
        assert np.array_equal(video[10 * index], surereel.Video(part, **options, **HWC)[0])


@pytest.mark.parametrize("name", ["h264_plain.mp4", "rotated_90.mp4", "hevc_10bit.mp4"])
@pytest.mark.parametrize("flip", [False, True])
def test_nearest_is_torchs_nearest_exact(name, flip):
    for dtype in ("uint8", "float32"):
        full = surereel.Video(CASES / name, dtype=dtype, crop=(1, 3, 90, 84))
        for size in [(45, 42), (30, 21), (7, 59), (135, 126), (200, 35), (1, 1)]:
            wanted = torch.nn.functional.interpolate(full[:1].float(), size, mode="nearest-exact")
            small = full.with_options(size=size, interpolation="nearest", flip=flip)
            assert torch.equal(small[:1].float(), wanted.flip(-1) if flip else wanted), size


def test_nearest_keeps_every_bit_of_a_depth_map(tmp_path):
    depth = np.random.default_rng(0).integers(0, 65536, (12, 18), np.uint16)
    Image.fromarray(depth).save(path := tmp_path / "depth.png")
    options = {"pixels": "gray", "dtype": "uint16", "interpolation": "nearest"}
    small = surereel.Video(path, size=(4, 6), **options, **HWC)[0]
    assert np.array_equal(small[..., 0], depth[1::3, 1::3])
