"""What a lossless codec, a deep pixel format and a GIF keep."""

import numpy as np
import pytest

import surereel
from clips import CASES, ffmpeg
from surereel import Video, VideoWriter, cut, write_video

pytestmark = pytest.mark.filterwarnings("ignore:.*libx264 is missing")

KINDS = [(3, "uint8"), (1, "uint8"), (1, "uint16"), (3, "uint16")]


def noise(channels=3, dtype="uint8", shape=(3, 33, 47)):
    most = np.iinfo(dtype).max
    return np.random.default_rng(0).integers(0, most, (*shape, channels), dtype, endpoint=True)


def read(path, like=None, **options):
    if like is not None:
        pixels = {1: "gray", 3: "rgb", 4: "rgba"}[like.shape[-1]]
        options = {"pixels": pixels, "dtype": like.dtype}
    return Video(path, layout="HWC", output="numpy", **options)[:]


@pytest.mark.parametrize("container", ["mkv", "mp4", "mov", "avi"])
@pytest.mark.parametrize(("channels", "dtype"), KINDS)
def test_lossless_reads_back_bit_for_bit(tmp_path, container, channels, dtype):
    frames = noise(channels, dtype)
    write_video(path := tmp_path / f"a.{container}", frames, 30, lossless=True)
    np.testing.assert_array_equal(read(path, frames), frames)


@pytest.mark.parametrize(
    "name",
    [
        "ffv1.mkv",
        "png.mov",
        "huffyuv.avi",
        "utvideo.mkv",
        "qtrle.mov",
        "rawvideo.avi",
        "rawvideo.mov",
    ],
)
@pytest.mark.parametrize("channels", [1, 3])
def test_a_lossless_codec_gets_a_format_that_loses_nothing(tmp_path, name, channels):
    frames = noise(channels, shape=(2, 32, 48))
    write_video(tmp_path / name, frames, 30, name.partition(".")[0])
    np.testing.assert_array_equal(read(tmp_path / name, frames), frames)


@pytest.mark.parametrize(
    ("name", "options", "named"),
    [
        ("a.gif", {}, "without loss"),
        ("a.mp4", {"video_codec": "mpeg4"}, "without loss"),
        ("a.mkv", {"options": {"pix_fmt": "gray"}}, "would lose"),
        ("a.mkv", {"video_codec": "utvideo"}, "16-bit"),
    ],
)
def test_what_cannot_be_lossless_is_refused(tmp_path, name, options, named):
    with pytest.raises(ValueError, match=named):
        write_video(tmp_path / name, noise(1, "uint16"), 30, lossless=True, **options)


def test_lossless_sound(tmp_path):
    sound = np.random.default_rng(0).uniform(-1, 1, (2, 800)).astype(np.float32)
    write_video(tmp_path / "a.mkv", noise(), 30, audio_array=sound, audio_fps=8000, lossless=True)
    np.testing.assert_array_equal(surereel.read_audio(tmp_path / "a.mkv").data, sound)
    surereel.write_audio(tmp_path / "a.flac", sound, 8000)
    np.testing.assert_allclose(surereel.read_audio(tmp_path / "a.flac").data, sound, atol=2e-7)


def test_write_video_takes_uint16_for_16_bits_only_when_they_are_kept(tmp_path):
    small = noise().astype(np.uint16)
    write_video(path := tmp_path / "a.mkv", small, 30, "ffv1")
    np.testing.assert_array_equal(read(path), small)
    write_video(path, small, 30, "ffv1", {"pix_fmt": "gbrp16le"})
    np.testing.assert_array_equal(read(path, small), small)


@pytest.mark.parametrize("pix_fmt", ["yuv420p", "yuv444p10le", "gray10le"])
@pytest.mark.parametrize(("channels", "dtype"), KINDS)
def test_levels_of_grey_survive_any_format(tmp_path, pix_fmt, channels, dtype):
    levels = np.array([0, 0.2, 0.6, 1])
    frames = np.tile((levels * np.iinfo(dtype).max).astype(dtype), (16, 16, channels, 1))
    options = {"video_codec": "ffv1", "options": {"pix_fmt": pix_fmt}}
    with VideoWriter(tmp_path / "a.mkv", 30, layout="HWC", **options) as writer:
        writer.write(frames.transpose(3, 0, 1, 2))
    found = read(tmp_path / "a.mkv", dtype="float32").mean((1, 2, 3))
    np.testing.assert_allclose(found, levels, atol=0.004)


@pytest.mark.parametrize(
    ("tags", "red", "blue"),
    [({}, 0.299, 0.114), ({"colorspace": "bt709", "color_range": "pc"}, 0.2126, 0.0722)],
)
def test_420_is_the_standards_matrix_in_any_layout(tmp_path, tags, red, blue):
    frames = noise(shape=(1, 18, 150))
    frames[:, :2] = np.array([(0, 0, 255), (255, 255, 0), (255, 255, 255)]).repeat(50, 0)
    luma = frames[0] @ [red, 1 - red - blue, blue]
    cb, cr = ((frames[0, ..., c] - luma) / (2 - 2 * k) for c, k in [(2, blue), (0, red)])
    wanted = [luma if tags else 16 + luma * 219 / 255]
    wanted += [
        128 + c.reshape(9, 2, 75, 2).mean((1, 3)) * (1 if tags else 224 / 255) for c in (cb, cr)
    ]
    planar = np.ascontiguousarray(frames.transpose(0, 3, 1, 2)).transpose(0, 2, 3, 1)
    for given in (frames, planar, np.asfortranarray(frames)):
        write_video(tmp_path / "a.mkv", given, 30, "ffv1", {"pix_fmt": "yuv420p", **tags})
        for plane, exact in zip(Video(tmp_path / "a.mkv", pixels="yuv", output="numpy")[0], wanted):
            np.testing.assert_allclose(plane, exact, atol=0.53)


@pytest.mark.parametrize(
    ("pix_fmt", "reading"),
    [
        ("gray16le", {"pixels": "gray", "dtype": "uint16"}),
        ("gray12le", {"pixels": "gray", "dtype": "uint16"}),
        ("gbrp10le", {"dtype": "uint16"}),
        ("bgra", {"pixels": "rgba"}),
        ("yuv422p10le", {"dtype": "uint16"}),
        ("yuv420p", {}),
    ],
)
def test_a_cut_by_a_lossless_codec_keeps_every_bit_and_an_odd_size(tmp_path, pix_fmt, reading):
    raw = "-f rawvideo -pix_fmt rgba64le -s 47x33 -i -"
    source = tmp_path / "a.mkv"
    ffmpeg(raw, f"-c:v ffv1 -pix_fmt {pix_fmt}", source, stdin=noise(4, "uint16").tobytes())
    cut(source, copy := tmp_path / "b.mkv", video_codec="ffv1")
    assert surereel.info(copy).pixel_format == pix_fmt
    np.testing.assert_array_equal(read(copy, **reading), read(source, **reading))


def test_a_copy_keeps_the_bits_that_its_format_has(tmp_path):
    ramp = np.tile(np.arange(30000, 30000 + 64 * 64, 64, np.uint16), (1, 16, 3, 1)).swapaxes(2, 3)
    write_video(tmp_path / "a.mkv", ramp, 30, lossless=True)
    options = {"video_codec": "ffv1", "options": {"pix_fmt": "yuv444p12le"}}
    cut(tmp_path / "a.mkv", tmp_path / "b.mkv", **options)
    np.testing.assert_allclose(read(tmp_path / "b.mkv", ramp), ramp, atol=40)


@pytest.mark.filterwarnings("error")
def test_a_gif_has_the_colours_of_each_of_its_pictures(tmp_path):
    colours = np.random.default_rng(0).integers(0, 64, (2, 200, 3), np.uint8) * 4
    scenes = colours[:, np.arange(40 * 50).reshape(40, 50) % 200]
    moved = np.roll(scenes[0], 1, 0)
    frames = np.stack([scenes[0], moved, scenes[1], scenes[0], scenes[0]])
    write_video(tmp_path / "a.gif", frames, 10)
    np.testing.assert_array_equal(read(tmp_path / "a.gif"), frames)
    many = read(CASES / "h264_plain.mp4")[:3] // 2 + noise(shape=(3, 96, 160)) // 16
    write_video(tmp_path / "a.gif", many, 10)
    assert np.abs(read(tmp_path / "a.gif").astype(int) - many).mean() < 2.5


def test_a_gif_plays_at_its_speed_or_is_refused(tmp_path):
    frames = noise(shape=(25, 8, 8))
    write_video(path := tmp_path / "a.gif", frames, 49)
    assert np.diff(Video(path).pts).min() > 0.0199
    assert Video(path).end_time == pytest.approx(25 / 49, abs=0.011)
    with pytest.raises(ValueError, match="50 fps"):
        write_video(path, frames, 60)
    with pytest.raises(ValueError, match="50 fps"), VideoWriter(path, layout="HWC") as writer:
        writer.write(frames[:3], pts=[0, 0.5, 0.51])
