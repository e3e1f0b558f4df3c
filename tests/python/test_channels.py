"""Every channel is heard in a mix, and kept in a copy. Channel k is a tone at 500 + 100 k Hz."""

import os
import subprocess
import sys

import numpy as np
import pytest

import surereel
from clips import H264, encode, ffmpeg
from surereel.compat import torchvision_io
from surgery import version_of

pytestmark = pytest.mark.filterwarnings("ignore:.*libx264 is missing")

RATE = 16000
COUNTS = {"2.1": 3, "quad": 4, "5.1": 6, "5.1(side)": 6, "7.1": 8, "hexadecagonal": 16}


def tones(count, seconds=0.5):
    times = np.arange(int(seconds * RATE)) / RATE
    return np.float32(0.1 * np.sin(2 * np.pi * np.outer(500 + 100 * np.arange(count), times)))


def gains(path, count, **options):
    """Of each tone in each channel."""
    samples, rate = surereel.read_audio(path, start=0.1, stop=0.3, output="numpy", **options)
    times = np.arange(samples.shape[1]) / rate
    waves = np.exp(2j * np.pi * np.outer(times, 500 + 100 * np.arange(count)))
    return np.abs(samples @ waves) * 2 / len(times) / 0.1


def recorded(folder, layout):
    """A layout's name, or a number of channels with no speakers."""
    count = COUNTS.get(layout, layout)
    tones(count).T.tofile(folder / "raw")
    named = f"-channel_layout {layout}" if layout in COUNTS else ""
    sound = f"-f f32le -ar {RATE} -ac {count} {named} -i {folder / 'raw'}"
    # Matroska does not say where PCM's speakers are.
    path = folder / ("a.avi" if named else "a.mkv")
    encode(path, f"{H264} -bf 0 -c:a pcm_s16le", frames=12, size=(80, 48), inputs=sound)
    return path, count


def test_stereo_becomes_the_mean_unless_ffmpegs_gains_are_asked_for(tmp_path):
    path, _ = recorded(tmp_path, 2)
    np.testing.assert_allclose(gains(path, 2, channels=1), [[0.5, 0.5]], atol=0.005)
    np.testing.assert_allclose(gains(path, 2, channels=1, mixing="ffmpeg"), 0.707, atol=0.005)
    surereel.cut(path, tmp_path / "b.mp4", channels=1)
    np.testing.assert_allclose(gains(tmp_path / "b.mp4", 2), [[0.5, 0.5]], atol=0.03)


@pytest.mark.parametrize("layout", [*COUNTS, 3, 6, 9])
def test_a_mix_is_never_louder_and_leaves_out_only_a_named_subwoofer(tmp_path, layout):
    path, count = recorded(tmp_path, layout)
    subwoofer = {"2.1": [2], "5.1": [3], "5.1(side)": [3], "7.1": [3]}.get(layout, [])
    for channels in (1, 2):
        mix = gains(path, count, channels=channels)
        assert mix.sum(1).max() < 1.01
        assert np.flatnonzero(mix.sum(0) < 0.01).tolist() == subwoofer
    if layout in COUNTS:
        assert mix[0, 1] < 0.01 and mix[1, 0] < 0.01
    else:
        np.testing.assert_allclose(gains(path, count, channels=1), 1 / count, atol=0.005)


def test_ambisonics_is_mixed_as_its_first_two_channels_say(tmp_path):
    if version_of("avformat") < (59,):
        pytest.skip("FFmpeg 4 does not report ambisonics")
    path, _ = recorded(tmp_path, 4)
    ffmpeg("-i", path, "-vn -c:a libopus -mapping_family 255", path := tmp_path / "a.mka")
    data = bytearray(path.read_bytes())
    data[data.index(b"OpusHead") + 18] = 2
    np.testing.assert_allclose(gains(data, 4, channels=1), [[1, 0, 0, 0]], atol=0.05)
    np.testing.assert_allclose(gains(data, 4, channels=2), [[0.5, 0.5, 0, 0]] * 2, atol=0.05)


@pytest.mark.parametrize("container", ["mp4", "mkv", "mov"])
@pytest.mark.parametrize("layout", ["2.1", "quad", "5.1", 3, 5, 6, 9])
def test_a_copy_keeps_every_channel(tmp_path, layout, container):
    path, count = recorded(tmp_path, layout)
    try:
        surereel.cut(path, copy := tmp_path / f"b.{container}")
    except surereel.UnsupportedError:
        assert count > 8 and "--enable-libopus" not in surereel.probe().configuration
    else:
        np.testing.assert_allclose(gains(copy, count), np.eye(count), atol=0.2)


def test_surround_that_was_lossy_stays_aac(tmp_path):
    path, _ = recorded(tmp_path, "5.1")
    ffmpeg("-i", path, "-c:v copy -c:a aac", source := tmp_path / "a.mp4")
    surereel.cut(source, tmp_path / "b.mp4")
    assert surereel.info(tmp_path / "b.mp4").streams[1].codec == "aac"
    np.testing.assert_allclose(gains(tmp_path / "b.mp4", 6), gains(source, 6), atol=0.2)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi"])
def test_a_writer_keeps_six_microphones(tmp_path, name):
    frames = np.zeros((5, 32, 32, 3), np.uint8)
    surereel.write_video(tmp_path / name, frames, 10, audio_array=tones(6), audio_fps=RATE)
    np.testing.assert_allclose(gains(tmp_path / name, 6), np.eye(6), atol=0.05)


def test_samples_that_were_never_scaled_are_refused(tmp_path):
    with pytest.raises(ValueError, match="from -1 to 1"):
        surereel.write_audio(tmp_path / "a.wav", tones(1) * 32768, RATE)
    surereel.write_audio(tmp_path / "a.wav", tones(1) * 32768, RATE, codec="pcm_f32le")


@pytest.mark.parametrize("late", [0.5, -0.2])
def test_read_videos_first_sample_plays_with_its_first_frame(tmp_path, late):
    path, _ = recorded(tmp_path, 1)
    offsets = [f"-itsoffset {max(offset, 0)} -i" for offset in (-late, late)]
    ffmpeg(
        offsets[0], path, offsets[1], path, "-map 0:v -map 1:a -c copy", moved := tmp_path / "b.mkv"
    )
    shift = round(late * RATE)
    wanted = np.pad(tones(1), [(0, 0), (max(shift, 0), 0)])[:, max(-shift, 0) :]
    np.testing.assert_allclose(surereel.read_video(moved)[1], wanted, atol=1e-4)
    np.testing.assert_allclose(torchvision_io.read_video(moved)[1], tones(1), atol=1e-4)
    # The frame before the start is included, and so is its sound.
    part = surereel.read_video(moved, 0.3, 0.4, "sec")[1]
    first = round((0.28 + min(late, 0)) * RATE)
    np.testing.assert_allclose(part[:, :1900], wanted[:, first : first + 1900], atol=1e-4)


@pytest.mark.parametrize("stated", [True, False])
def test_sound_past_byte_limit_is_refused_before_it_is_kept(tmp_path, stated):
    """Two hours of silence, which would be 1.4 GB."""
    ffmpeg("-f lavfi -i anullsrc=r=48000:cl=mono -t 60 -frame_size 32768", tmp_path / "a.flac")
    repeat = "-stream_loop 119 -i", tmp_path / "a.flac", f"-c copy -live {int(not stated)}"
    ffmpeg(*repeat, path := tmp_path / "a.mka")
    script = (
        "import sys, surereel\n"
        "try: surereel.read_audio(sys.argv[1], byte_limit=1 << 30, output='numpy')\n"
        "except surereel.LimitError: print(open('/proc/self/status').read().split('VmHWM:')[1])"
    )
    peak = subprocess.check_output([sys.executable, "-c", script, os.fspath(path)]).split()[0]
    assert int(peak) < 300_000
    assert surereel.read_audio(path, stop=2, byte_limit=1 << 20).data.shape == (1, 96000)
