"""A picture file comes out upright, whole and with its values, or is refused."""

import contextlib

import numpy as np
import pytest
from PIL import Image, ImageOps

import surereel
from clips import ffmpeg
from surgery import ODD, version_of

HWC = {"layout": "HWC", "output": "numpy"}
PIXELS = np.random.default_rng(0).integers(0, 256, (16, 24, 3), np.uint8)
PICTURE = Image.fromarray(PIXELS)
LATER = [ImageOps.invert(PICTURE), ImageOps.flip(PICTURE)]
both_ways = pytest.mark.parametrize("source", [str, lambda path: surereel.Images([path])])


@both_ways
@pytest.mark.parametrize("kind", ["png", "webp", "tif"])
def test_exif_turns_it(tmp_path, source, kind):
    for orientation, wanted in [
        (3, np.rot90(PIXELS, 2)),
        (5, PIXELS.swapaxes(0, 1)),
        (8, np.rot90(PIXELS)),
    ]:
        exif = Image.Exif()
        exif[0x112] = orientation
        PICTURE.save(path := tmp_path / f"{orientation}.{kind}", exif=exif, lossless=True)
        assert np.array_equal(surereel.Video(source(path), **HWC)[0], wanted)
        assert np.array_equal(surereel.Video(source(path), rotate=False, **HWC)[0], PIXELS)


def tiled(path):
    """Only the tag matters."""
    PICTURE.save(path, tiffinfo={321: 16})
    path.write_bytes(path.read_bytes().replace(b"\x41\x01\x03\x00", b"\x42\x01\x03\x00", 1))


@both_ways
@pytest.mark.parametrize(
    ("why", "write"),
    [
        ("several pages", lambda path: PICTURE.save(path, save_all=True, append_images=LATER)),
        ("several pages", lambda path: PICTURE.save(path, description="ImageJ=1.5\nimages=3\n")),
        ("JPEG inside", lambda path: PICTURE.save(path, compression="jpeg")),
        ("floats", lambda path: PICTURE.convert("F").save(path)),
        ("signed", lambda path: PICTURE.convert("I").save(path)),
        ("tiled", tiled),
        ("BigTIFF", lambda path: path.write_bytes(b"II+\0\x08" + bytes(99))),
        ("tiles", lambda path: path.write_bytes((ODD / "tiled.heic").read_bytes())),
    ],
)
def test_what_ffmpeg_would_read_in_part_is_refused(tmp_path, source, why, write):
    write(path := tmp_path / "picture.tif")
    with pytest.raises(surereel.UnsupportedError, match=f"picture.tif: .*{why}"):
        surereel.Video(source(path))[0]


@both_ways
def test_a_thumbnail_is_not_a_page(tmp_path, source):
    path = tmp_path / "a.tif"
    PICTURE.save(path, save_all=True, append_images=LATER[:1], tiffinfo={254: 0})
    entry = b"\xfe\0\4\0\1\0\0\0"
    path.write_bytes((entry + b"\1").join(path.read_bytes().rsplit(entry + b"\0", 1)))
    assert np.array_equal(surereel.Video(source(path), **HWC)[0], PIXELS)


@pytest.mark.parametrize("kind", ["webp", "png"])
def test_an_animation_is_whole_or_refused_and_in_images_is_its_first_picture(tmp_path, kind):
    path = tmp_path / f"a.{kind}"
    PICTURE.save(path, save_all=True, append_images=LATER, lossless=True, duration=100)
    assert np.array_equal(surereel.Video(surereel.Images([path]), **HWC)[:], [PIXELS])
    with contextlib.suppress(surereel.UnsupportedError):
        assert np.array_equal(surereel.Video(path, **HWC)[:], np.stack([PIXELS, *LATER]))


@both_ways
@pytest.mark.parametrize("order", "<>")
@pytest.mark.skipif(version_of("avcodec") < (59,), reason="FFmpeg 4 has no decoder for grey PFM")
def test_float_grey_keeps_its_values(tmp_path, source, order):
    values = np.tile(np.float32([-3.5, 0.2, 1, 4321.125, np.inf, np.nan]), (4, 1))
    values[0, :4] *= 2  # the top row, which is stored last
    header = b"Pf\n6 4\n" + (b"-1.0\n" if order == "<" else b"1.0\n")
    (path := tmp_path / "a.pfm").write_bytes(header + values[::-1].astype(f"{order}f4").tobytes())
    video = surereel.Video(source(path), pixels="gray", dtype="float32", **HWC)
    np.testing.assert_array_equal(video[0][..., 0], values)
    halves = video.with_options(dtype="float16", flip=True)[0][..., 0]
    np.testing.assert_array_equal(halves, values.astype(np.float16)[:, ::-1])
    assert video.with_options(dtype="uint8")[0][1, :, 0].tolist() == [0, 51, 255, 255, 255, 0]


@pytest.mark.parametrize(
    "options",
    [
        {"size": (5, 9), "interpolation": "bilinear", "pixels": "bgr", "layout": "HWC"},
        {"size": (20, 20), "fit": "contain", "pixels": "rgba", "mean": 0.5, "std": 0.25},
        {"size": 7, "interpolation": "nearest", "pixels": "gray", "flip": True},
    ],
)
def test_floats_go_through_the_options_as_integers_do(tmp_path, options):
    planes = (PIXELS.transpose(2, 0, 1)[[1, 2, 0]] / 255).astype("<f4").tobytes()
    ffmpeg("-f rawvideo -pix_fmt gbrpf32le -s 24x16 -i -", tmp_path / "a.exr", stdin=planes)
    PICTURE.save(tmp_path / "a.png")
    floats, integers = (
        surereel.Video(tmp_path / name, dtype="float32", output="numpy", **options)[0]
        for name in ("a.exr", "a.png")
    )
    np.testing.assert_allclose(floats, integers, atol=0.005)


def test_an_exr_with_layers_alone_is_refused(tmp_path):
    ffmpeg("-f lavfi -i color=s=8x8 -frames:v 1 -pix_fmt grayf32le", path := tmp_path / "a.exr")
    assert surereel.Video(path)[0].shape == (3, 8, 8)
    path.write_bytes(path.read_bytes().replace(b"\0Y\0", b"\0Z\0", 1))
    with pytest.raises(surereel.UnsupportedError, match="no channel R or Y"):
        surereel.Video(path)[0]
