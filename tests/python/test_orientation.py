"""A picture is shown as players show it, and with `rotate=False` as it is stored."""

import random
import re
import struct

import numpy as np
import pytest

import surereel
from clips import ffmpeg
from routes import assert_routes_agree, digest_of, digests_of
from splices import BT709
from surgery import TENS, encoded, patched, remux, with_box, with_sei

CROP = (8, 24, 64, 128)  # top, left, height and width, in 160 x 96


def stored_pictures(path):
    return surereel.Video(path, layout="HWC", output="numpy")[:]


def assert_shown(src, stored, shown):
    """`shown` makes an HWC picture of `stored` into what a player shows."""
    options = {"layout": "HWC", "output": "numpy"}
    wanted = [digest_of(shown(picture)) for picture in stored]
    assert digests_of(src, layout="HWC") == wanted
    video = surereel.Video(src, **options)
    assert [digest_of(video[index]) for index in range(len(video))[::-1]] == wanted[::-1]
    assert video.picture_size == wanted[0][:2]
    for info in (video.info, surereel.info(src)):
        assert (info.height, info.width) == wanted[0][:2]
    assert np.array_equal(surereel.Video(src, rotate=False, **options)[:], stored)
    assert digests_of(src, rotate=False, layout="HWC") == list(map(digest_of, stored))
    region = surereel.Video(src, crop=(2, 4, 20, 30), **options)[-1]
    assert np.array_equal(region, shown(stored[-1])[2:22, 4:34])


def assert_info_turns(src, picture, shown):
    for info in (surereel.Video(src).info, surereel.info(src)):
        turned = np.rot90(picture, info.rotation // 90)
        assert np.array_equal(np.fliplr(turned) if info.mirrored else turned, shown(picture))


def cropped(picture):
    top, left, height, width = CROP
    return picture[top : top + height, left : left + width]


@pytest.mark.parametrize("rotation", [0, 90])
def test_the_clean_aperture_of_a_mov_is_cut_out_before_turning(tmp_path, rotation):
    path = encoded(tmp_path / "stored.mov", TENS["h264"], frames=14)
    turned = remux(path, tmp_path / "turned.mov", f"-metadata:s:v rotate={rotation}")
    top, left, height, width = CROP
    # Its size, and how far its centre is from the picture's, each as a fraction.
    aperture = (width, 1, height, 1, left + width // 2 - 80, 1, top + height // 2 - 48, 1)
    box = struct.pack(">I4s8i", 40, b"clap", *aperture)
    names = [b"trak", b"mdia", b"minf", b"stbl", b"stsd", b"avc1"]
    data = with_box(turned.read_bytes(), names, lambda body: body[:78] + box + body[78:])
    assert_shown(data, stored_pictures(path), lambda each: np.rot90(cropped(each), rotation // 90))


def test_the_pixel_crop_of_matroska_is_cut_out(tmp_path):
    path = encoded(
        tmp_path / "stored.mkv", f"{TENS['h264']} {BT709} -write_crc32 0 -bitexact", frames=14
    )
    top, left, height, width = CROP
    sides = {0xAA: 96 - top - height, 0xBB: top, 0xCC: left, 0xDD: 160 - left - width}
    crop = b"".join(bytes([0x54, name, 0x81, amount]) for name, amount in sides.items())
    # It takes the place of the Colour element, and a Void element takes what is left.
    data = path.read_bytes()
    start = data.index(b"\x55\xb0")
    end = start + 3 + data[start + 2] - 0x80
    spare = end - start - len(crop) - 2
    data = data[:start] + crop + bytes([0xEC, 0x80 + spare]) + bytes(spare) + data[end:]
    assert_shown(data, stored_pictures(path), cropped)
    assert surereel.info(data).pixel_aspect in (1, None)


@pytest.mark.parametrize(
    ("codec", "container", "degrees", "across", "down"),
    [
        ("h264", "mp4", 90, 0, 0),
        ("h264", "h264", 0, 1, 0),
        ("h264", "mkv", 90, 1, 0),
        ("hevc", "hevc", 270, 0, 0),
        ("hevc", "ts", 90, 0, 1),
    ],
)
def test_an_sei_flips_and_then_turns(tmp_path, codec, container, degrees, across, down):
    plain = encoded(tmp_path / f"plain.{codec}", f"{TENS[codec]}:bframes=0", frames=24)
    # Each keyframe has the message, and it persists.
    bits = f"0{across}{down}{degrees * 65536 // 360:016b}" + ("010 0" if codec == "h264" else "1")
    path = tmp_path / f"bare.{codec}"
    path.write_bytes(with_sei(plain.read_bytes(), codec, 47, bits))
    if container != codec:
        path = remux(path, tmp_path / f"clip.{container}")

    def shown(picture):
        return np.rot90(picture[:: -1 if down else 1, :: -1 if across else 1], degrees // 90)

    stored = stored_pictures(plain)
    assert_shown(path, stored, shown)
    assert_routes_agree(path, random.Random(0), intact=True)
    assert_info_turns(path, stored[0], shown)


@pytest.mark.parametrize("container", ["ts", "mp4"])
@pytest.mark.parametrize("codec", ["h264", "hevc"])
def test_each_message_turns_its_own_pictures(tmp_path, codec, container):
    plain = encoded(tmp_path / f"plain.{codec}", f"{TENS[codec]}:bframes=0", frames=30)
    data, turns = plain.read_bytes(), [2] * 10 + [0] * 10 + [1] * 4 + [2] * 6
    for start in (0, 20, 24):
        bits = f"000{turns[start] << 14:016b}" + ("010 0" if codec == "h264" else "1")
        data = with_sei(data, codec, 47, bits, lambda number, _, start=start: number == start)
    (bare := tmp_path / f"bare.{codec}").write_bytes(data)
    path = remux(remux(bare, tmp_path / "timed.mp4"), tmp_path / f"clip.{container}")
    # A square of the picture's own scale shows each turn with no stretching.
    options = {"size": 96, "center_crop": 96, "layout": "HWC"}
    squares = stored_pictures(plain)[:, :, 32:128]
    wanted = [digest_of(np.rot90(*each)) for each in zip(squares, turns, strict=True)]
    assert digests_of(path, **options) == wanted
    video = surereel.Video(path, output="numpy", **options)
    assert [digest_of(video[index]) for index in range(30)[::-1]] == wanted[::-1]
    assert surereel.Video(path)[:].shape == (30, 3, 96, 160)


def test_a_slanted_picture_is_refused_unless_it_is_wanted_as_stored(tmp_path):
    plain = encoded(tmp_path / "plain.h264", f"{TENS['h264']}:bframes=0", frames=24)
    by_message = with_sei(plain.read_bytes(), "h264", 47, f"000{65536 // 12:016b}010 0")
    data = remux(plain, tmp_path / "plain.mp4").read_bytes()
    matrix = struct.pack(">5i", 56756, 32768, 0, -32768, 56756)
    for slanted in by_message, patched(data, data.rindex(b"tkhd") + 44, matrix):
        with pytest.raises(surereel.UnsupportedError, match="rotate=False"):
            surereel.Video(slanted)[0]
        assert not surereel.audit(slanted).ok
        assert np.array_equal(surereel.Video(slanted, rotate=False)[0], surereel.Video(plain)[0])


EXIF = {
    1: lambda picture: picture,
    2: np.fliplr,
    3: lambda picture: np.rot90(picture, 2),
    4: np.flipud,
    5: lambda picture: picture.swapaxes(0, 1),
    6: lambda picture: np.rot90(picture, -1),
    7: lambda picture: np.rot90(picture, 2).swapaxes(0, 1),
    8: np.rot90,
}


@pytest.fixture(scope="module")
def jpegs(tmp_path_factory):
    path = tmp_path_factory.mktemp("jpegs") / "plain.mjpeg"
    return encoded(path, "-c:v mjpeg -pix_fmt yuvj420p", frames=6)


@pytest.mark.parametrize("orientation", EXIF)
def test_exif_turns_motion_jpeg(jpegs, tmp_path, orientation):
    order, mark = (">", b"MM") if orientation % 2 else ("<", b"II")
    tiff = mark + struct.pack(f"{order}HIHHHIHHI", 42, 8, 1, 0x112, 3, 1, orientation, 0, 0)
    segment = b"\xff\xe1" + struct.pack(">H", len(tiff) + 8) + b"Exif\0\0" + tiff
    data = re.sub(b"\xff\xd8(?=\xff)", lambda start: start[0] + segment, jpegs.read_bytes())
    path = tmp_path / {6: "clip.mov", 8: "clip.avi"}.get(orientation, "clip.mjpeg")
    if path.suffix == ".mjpeg":
        path.write_bytes(data)
    else:
        ffmpeg("-f mjpeg -i - -c copy", path, stdin=data)
    stored = stored_pictures(jpegs)
    assert_shown(path, stored, EXIF[orientation])
    assert_info_turns(path, stored[0], EXIF[orientation])
