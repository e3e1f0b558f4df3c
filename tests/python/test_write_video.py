import json
import os
import resource
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
import torch

import barcode
import surereel
from clips import ffmpeg, numbers_of
from sounds import lag, need_encoder, tone_at
from surereel import write_video

pytestmark = pytest.mark.filterwarnings("ignore:.*libx264 is missing")

FRAMES = np.stack([barcode.draw(number, 160, 96) for number in range(25)])
SOUND = np.stack([tone_at(np.arange(48000) / 48000), np.zeros(48000)])


def probed(path):
    entries = (
        "-count_frames -show_streams -show_entries frame=media_type,best_effort_timestamp_time"
    )
    command = ["ffprobe", "-v", "error", *entries.split(), "-of", "json", f"file:{path}"]
    report = json.loads(subprocess.check_output(command))
    pictures = [frame for frame in report["frames"] if frame["media_type"] == "video"]
    return report["streams"], [float(frame["best_effort_timestamp_time"]) for frame in pictures]


def played(path, shape=FRAMES.shape):
    raw = ffmpeg(
        "-i", path, "-an -sws_flags accurate_rnd+full_chroma_int -pix_fmt rgb24 -f rawvideo -"
    )
    return np.frombuffer(raw, np.uint8).reshape(-1, *shape[1:])


def colour_error(picture):
    return np.abs(np.subtract(barcode.read(picture).patches, barcode.PATCHES)).max()


@pytest.mark.parametrize("fps", [25, 29.97, Fraction(30000, 1001), 0.5])
def test_ffprobe_finds_every_frame_at_its_time(tmp_path, fps):
    write_video(tmp_path / "a.mp4", FRAMES, fps)
    (stream,), times = probed(tmp_path / "a.mp4")
    assert Fraction(stream["avg_frame_rate"]) == Fraction(fps).limit_denominator(2000)
    np.testing.assert_allclose(times, np.arange(25) / float(fps), atol=1e-6)
    assert float(stream["duration"]) == pytest.approx(25 / fps, abs=0.001)


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("a.mp4", "libx264", {"crf": 17}),
        ("a.mp4", "libx264", {"colorspace": "bt709", "color_range": "pc"}),
        ("a.mkv", "libx264", {"pix_fmt": "yuv444p"}),
        ("a.mkv", "libx264rgb", {}),
        ("a.mkv", "ffv1", {}),
        ("a.mov", "mpeg4", {}),
        ("a.avi", "mjpeg", {}),
        ("a.webm", "libvpx-vp9", {"cpu-used": 8}),
    ],
)
def test_the_colours_come_back_by_the_files_tags(tmp_path, name, codec, options):
    if "vpx" in codec and "--enable-libvpx" not in surereel.probe().configuration:
        pytest.skip("this FFmpeg has no libvpx")
    write_video(tmp_path / name, FRAMES[:5], 25, codec, options)
    assert surereel.info(tmp_path / name).color_space is not None
    for pictures in [played(tmp_path / name), surereel.Video(tmp_path / name, layout="HWC")[:]]:
        assert numbers_of(pictures) == list(range(5))
        assert colour_error(np.asarray(pictures[2])) <= 3


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("a.mp4", None),
        ("a.mov", "pcm_s16le"),
        ("a.mkv", None),
        ("a.mkv", "aac"),
        ("a.mkv", "flac"),
        ("a.avi", None),
    ],
)
def test_audio_keeps_its_length_and_its_place(tmp_path, name, codec):
    write_video(tmp_path / name, FRAMES, 25, audio_array=SOUND, audio_fps=48000, audio_codec=codec)
    video = surereel.Video(tmp_path / name)
    np.testing.assert_allclose(video.pts, np.arange(25) / 25, atol=1e-9)
    whole, _ = surereel.read_audio(tmp_path / name, start=0)
    assert 48000 - 48 <= whole.shape[1] <= 48000 + 2048 and whole[1].abs().max() < 0.01
    middle, _ = surereel.read_audio(tmp_path / name, start=0.2, stop=0.8)
    assert abs(lag(middle[0], 0.2, 48000)) <= 0.001


def test_integer_audio_is_scaled_and_any_length_is_kept(tmp_path):
    sound = np.random.default_rng(0).integers(-32768, 32768, (6, 30001), np.int16)
    write_video(tmp_path / "a.mkv", FRAMES, 25, "ffv1", None, sound, 8000.0, "pcm_s16le")
    np.testing.assert_array_equal(surereel.read_audio(tmp_path / "a.mkv").data * 32768, sound)


def test_any_array_of_the_right_shape_will_do(tmp_path):
    planar = torch.from_numpy(FRAMES).permute(0, 3, 1, 2).contiguous()
    backwards = np.ascontiguousarray(FRAMES[::-1, ::-1, :, ::-1])[::-1, ::-1, :, ::-1]
    floats = torch.from_numpy(FRAMES).float().requires_grad_()
    for array in [planar.permute(0, 2, 3, 1), backwards, floats, list(FRAMES)]:
        write_video(tmp_path / "a.mkv", array, np.float32(25), "png")
        np.testing.assert_array_equal(surereel.read_video(tmp_path / "a.mkv")[0], FRAMES)


def test_an_odd_size_is_explained_and_the_advice_works(tmp_path):
    need_encoder("libx264")
    with pytest.raises(ValueError, match="even width and height.*159 x 95.*yuv444p"):
        write_video(tmp_path / "a.mp4", FRAMES[:, :95, :159], 25)
    write_video(tmp_path / "a.mp4", FRAMES[:, :95, :159], 25, options={"pix_fmt": "yuv444p"})
    assert surereel.Video(tmp_path / "a.mp4")[:].shape == (25, 3, 95, 159)


@pytest.mark.filterwarnings("default")
def test_the_default_encoder_gives_way_but_a_named_one_does_not(tmp_path):
    write_video(tmp_path / "a.gif", FRAMES, 25)
    assert numbers_of(surereel.Video(tmp_path / "a.gif")) == list(range(25))
    with pytest.raises(surereel.UnsupportedError, match='"libx999".*are: .*mpeg4'):
        write_video(tmp_path / "a.mp4", FRAMES, 25, "libx999")
    with pytest.warns(surereel.VideoWarning, match='no option "quality_"'):
        write_video(tmp_path / "a.mp4", FRAMES, 25, "mpeg4", {"quality_": 1})


@pytest.mark.parametrize(
    ("changes", "error", "named"),
    [
        ({"video_array": FRAMES[:0]}, ValueError, "at least one"),
        ({"video_array": FRAMES[0]}, ValueError, r"\(T, H, W, 3\)"),
        ({"video_array": FRAMES.transpose(0, 3, 1, 2)}, ValueError, r"\(25, 3, 96, 160\)"),
        ({"video_array": FRAMES / 255}, ValueError, "uint8"),
        ({"video_array": FRAMES - 128.0}, ValueError, "uint8"),
        ({"video_array": None}, TypeError, "video_array"),
        ({"fps": 0}, ValueError, "fps"),
        ({"fps": "25"}, TypeError, "fps"),
        ({"video_codec": "aac"}, surereel.UnsupportedError, "aac"),
        ({"video_codec": "mpeg4", "options": {"g": "many"}}, ValueError, "g=many"),
        ({"options": {"pix_fmt": "none_such"}}, ValueError, "none_such"),
        ({"audio_array": SOUND}, ValueError, "audio_fps"),
        ({"audio_array": SOUND, "audio_fps": 12345}, ValueError, "44100"),
        ({"audio_array": SOUND.T, "audio_fps": 48000}, ValueError, r"\(channels, samples\)"),
        ({"audio_array": SOUND + np.nan, "audio_fps": 48000}, ValueError, "NaN"),
        ({"timeout": 1e-9}, surereel.TimeoutError, "timeout"),
    ],
)
def test_a_failure_names_its_cause_and_leaves_the_old_file_alone(tmp_path, changes, error, named):
    path = tmp_path / "a.mp4"
    path.write_bytes(b"old")
    with pytest.raises(error, match=named):
        write_video(path, **{"video_array": FRAMES, "fps": 25, **changes})
    assert path.read_bytes() == b"old" and os.listdir(tmp_path) == ["a.mp4"]


def test_a_write_that_the_system_refuses_leaves_the_old_file_alone(tmp_path):
    path = tmp_path / "a.mkv"
    path.write_bytes(b"old")
    script = (
        "import sys, numpy, surereel;"
        "surereel.write_video(sys.argv[1], numpy.random.randint(0, 255, (9, 64, 64, 3)), 9, 'ffv1')"
    )
    result = subprocess.run(
        [sys.executable, "-B", "-c", script, path],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
        capture_output=True,
        text=True,
    )
    assert "ReadError" in result.stderr and "File too large" in result.stderr
    assert path.read_bytes() == b"old" and os.listdir(tmp_path) == ["a.mkv"]


def test_names_links_and_permissions_are_respected(tmp_path):
    target, link = tmp_path / "take:1 视频%d.MP4", tmp_path / "link.mp4"
    write_video(target, FRAMES[:1], 25)
    target.chmod(0o600)
    link.symlink_to(target)
    write_video(str(link), FRAMES[:2], 25)
    assert link.is_symlink() and target.stat().st_mode & 0o777 == 0o600
    assert len(surereel.Video(target)) == 2
    with pytest.raises(FileNotFoundError):
        write_video(tmp_path / "missing" / "a.mp4", FRAMES, 25)
    with pytest.raises(ValueError, match="extension"):
        write_video(tmp_path / "a.txt", FRAMES, 25)


def test_it_prints_nothing(tmp_path, capfd):
    write_video(tmp_path / "a.mp4", FRAMES, 25, audio_array=SOUND, audio_fps=48000)
    assert capfd.readouterr() == ("", "")
