"""Every matrix of ITU-T H.273 is converted or refused. The codes are worked out from its text."""

import struct

import numpy as np
import pytest

import surereel
from clips import ffmpeg
from surgery import TENS, encoded, join, remux, with_box

HWC = {"layout": "HWC", "output": "numpy"}
RGB = np.random.default_rng(0).uniform(0.2, 0.8, (16, 16, 3))
BT709, BT2020 = np.array([0.2126, 0.7152, 0.0722]), np.array([0.2627, 0.6780, 0.0593])


def pq(light):
    power = light ** (2610 / 16384)
    return ((3424 / 4096 + 2413 / 128 * power) / (1 + 2392 / 128 * power)) ** (2523 / 32)


def hlg(light):
    upper = 0.17883277 * np.log(np.maximum(12 * light - 0.28466892, 1e-9)) + 0.55991073
    return np.where(light <= 1 / 12, np.sqrt(3 * light), upper)


def camera(light):
    return np.where(light < 0.018, 4.5 * light, 1.0993 * light**0.45 - 0.0993)


def light_of(curve):
    lights = np.linspace(0, 1, 20000) ** 4
    return np.interp(RGB, curve(lights), lights)


def ictcp(curve, ct, cp):
    cones = np.array([[1688, 2146, 262], [683, 2951, 462], [99, 309, 3688]]) / 4096
    return curve(light_of(curve) @ cones.T) @ (np.array([[2048, 2048, 0], ct, cp]).T / 4096)


def constant_luminance(shares):
    luma = camera(light_of(camera) @ shares)

    def chroma(c):
        difference = RGB[..., c] - luma
        return difference / np.where(difference > 0, 1 - camera(shares[c]), camera(1 - shares[c]))

    return np.dstack([luma, chroma(2) / 2, chroma(0) / 2])


def ordinary(shares):
    luma = RGB @ shares
    return np.dstack([luma, *((RGB[..., c] - luma) / (2 - 2 * shares[c]) for c in (2, 0))])


def tagged(path, signal, matrix, primaries=9, transfer=14):
    """Lossless H.264 of full-range codes. The tags are numbers, since FFmpeg may lack a name."""
    codes = np.rint(signal * 1023 + (0, 512, 512)).transpose(2, 0, 1).astype("<u2")
    tags = f"matrix_coefficients={matrix}:colour_primaries={primaries}"
    ffmpeg(
        "-f rawvideo -pix_fmt yuv444p10le -s 16x16 -i - -c:v libx264 -qp 0 -bsf:v",
        f"h264_metadata=video_full_range_flag=1:{tags}:transfer_characteristics={transfer}",
        path,
        stdin=codes.tobytes(),
    )
    return path


@pytest.mark.parametrize(
    ("signal", "tags"),
    [
        (constant_luminance(BT2020), (10,)),
        (ordinary(BT709), (12, 1)),
        (ordinary(BT2020), (12, 9)),
        (constant_luminance(BT709), (13, 1, 1)),
        (ictcp(pq, [6610, -13613, 7003], [17933, -17390, -543]), (14, 9, 16)),
        (ictcp(hlg, [3625, -7465, 3840], [9500, -9212, -288]), (14, 9, 18)),
    ],
)
def test_it_is_converted(tmp_path, signal, tags):
    path = tagged(tmp_path / "a.h264", signal, *tags)
    picture = surereel.Video(path, dtype="uint16", **HWC)[0] / 65535
    # Ten bits of PQ are coarse in a channel that is far darker than the others.
    error = np.abs(picture - RGB) * 255
    assert np.median(error) < 0.25
    assert error[np.ptp(RGB, axis=2) < 0.25].max() < 1.5


@pytest.mark.parametrize("tags", [(11,), (12, 2), (13, 9, 9), (14, 9, 1), (15,), (16,), (17,)])
def test_it_is_refused_but_gives_its_codes(tmp_path, tags):
    path = tagged(tmp_path / "a.h264", ordinary(BT709), *tags)
    for pixels in ("rgb", "gray"):
        with pytest.raises(surereel.UnsupportedError, match=f"matrix {tags[0]} "):
            surereel.Video(path, pixels=pixels)[0]
    (finding,) = surereel.audit(path).findings[:1]
    assert finding.code == "unreadable"
    assert finding.message.startswith("its colours have matrix")
    luma = surereel.Video(path, pixels="yuv", output="numpy")[0][0]
    assert np.array_equal(luma, np.rint(RGB @ BT709 * 1023))


def test_the_identity_is_rgb_unless_chroma_is_subsampled(tmp_path):
    rgb = (RGB * 255).astype(np.uint8)
    planes = rgb.transpose(2, 0, 1)[[1, 2, 0]].tobytes()
    how = "-vf setparams=colorspace=gbr:range=pc -c:v ffv1 -colorspace rgb -color_range pc"
    ffmpeg("-f rawvideo -pix_fmt yuv444p -s 16x16 -i -", how, tmp_path / "a.mkv", stdin=planes)
    assert np.array_equal(surereel.Video(tmp_path / "a.mkv", **HWC)[0], rgb)
    plain = encoded(tmp_path / "plain.mp4", TENS["h264"])
    zeroed = remux(plain, tmp_path / "zeroed.mp4", "-bsf:v h264_metadata=matrix_coefficients=0")
    assert np.array_equal(surereel.Video(zeroed)[0], surereel.Video(plain)[0])


@pytest.mark.parametrize(("profile", "base_layer"), [(5, 0), (8, 4)])
def test_dolby_vision_needs_a_standard_base_layer(tmp_path, profile, base_layer):
    plain = encoded(tmp_path / "plain.mp4", TENS["hevc"])
    box = struct.pack(">I4sBBHB19x", 32, b"dvcC", 1, 0, profile << 9 | 0b1101, base_layer << 4)
    inside = [b"trak", b"mdia", b"minf", b"stbl", b"stsd", b"hev1"]
    path = tmp_path / "dolby.mp4"
    path.write_bytes(with_box(plain.read_bytes(), inside, lambda body: body + box))
    assert surereel.Video(path, pixels="yuv")[0][0].shape == (96, 160)
    if base_layer:
        assert np.array_equal(surereel.Video(path)[0], surereel.Video(plain)[0])
        return
    for read in (
        lambda: surereel.Video(path)[0],
        lambda: surereel.prepare(path, tmp_path / "c.mp4"),
    ):
        with pytest.raises(surereel.UnsupportedError, match="Dolby Vision"):
            read()


def test_a_colr_box_wins_only_for_its_own_parameter_sets(tmp_path):
    def with_colr(source, name):
        tags = "-colorspace bt709 -color_primaries bt709 -color_trc bt709"
        return remux(source, tmp_path / name, f"{tags} -movflags +write_colr")

    first, second = (
        encoded(tmp_path / f"{matrix}.ts", f"{TENS['h264']} -colorspace {matrix}", frames=10)
        for matrix in ("smpte170m", "bt2020nc")
    )
    joined = surereel.Video(with_colr(join([first, second, first], tmp_path / "all.ts"), "all.mp4"))
    mended = surereel.Video(with_colr(first, "mended.mp4"))[3]
    assert not np.array_equal(mended, surereel.Video(first)[3])
    for index, wanted in [(23, mended), (13, surereel.Video(second)[3]), (3, mended)]:
        assert np.array_equal(joined[index], wanted)


def test_each_sample_description_has_its_own_colr_box(tmp_path):
    """FFmpeg reports the last one, which no sample here uses."""
    tags = "-color_primaries bt709 -color_trc bt709 -movflags +write_colr -colorspace"
    used, other = (
        encoded(tmp_path / f"{matrix}.mp4", f"{TENS['h264']} {tags} {matrix}", frames=10)
        for matrix in ("bt709", "smpte170m")
    )
    data = other.read_bytes()
    at = data.rindex(b"stsd") + 12
    description = data[at : at + int.from_bytes(data[at : at + 4], "big")]
    inside = [b"trak", b"mdia", b"minf", b"stbl", b"stsd"]
    both = with_box(
        used.read_bytes(), inside, lambda body: body[:7] + b"\2" + body[8:] + description
    )
    assert np.array_equal(surereel.Video(both)[3], surereel.Video(used)[3])
