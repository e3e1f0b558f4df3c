"""Frames with times of their own, the video that they were made from, and recordings cut short."""

import os
import signal
import subprocess
import sys

import numpy as np
import pytest

import barcode
import surereel
from clips import CASES, H264, ffmpeg, numbers_of
from sounds import film, lag, need_encoder, tone_at
from surereel import Video, VideoReader, VideoWriter
from surgery import version_of

pytestmark = pytest.mark.filterwarnings("ignore:.*libx264 is missing")

FRAMES = np.stack([barcode.draw(number, 160, 96) for number in range(8)]).transpose(0, 3, 1, 2)
UNEVEN = "-vf select='lt(mod(n\\,50)\\,10)+not(mod(n\\,10))' -fps_mode passthrough"


@pytest.fixture(scope="module")
def uneven(tmp_path_factory):
    """Twelve seconds, with the tone."""
    path = tmp_path_factory.mktemp("uneven") / "a.mp4"
    return film(path, f"{H264} {UNEVEN} -c:a aac", frames=301)


def lag_at(path, seconds, tone_time=None):
    samples = surereel.read_audio(path, start=seconds, stop=seconds + 0.7).data[0]
    return abs(lag(samples, seconds if tone_time is None else tone_time, 48000))


@pytest.mark.parametrize("container", ["mp4", "mkv", "mov"])
def test_frames_keep_their_times(tmp_path, container):
    times = [2, 2.04, 2.05, 3.5, 3.5, 9, 9.5, 9.75]
    with VideoWriter(path := tmp_path / f"a.{container}") as writer:
        writer.write(FRAMES[0], pts=2)
        writer.write(FRAMES[1:], pts=np.array(times[1:]))
    assert numbers_of(Video(path)) == list(range(8))
    np.testing.assert_allclose(Video(path).pts, times, atol=0.0011)
    # Neither Matroska's muxer nor FFmpeg 4's for MP4 always stores the last frame's length.
    if container != "mkv" and version_of("avformat") >= (59,):
        assert Video(path).end_time == 10


@pytest.mark.parametrize("layout", ["CHW", "HWC", "CTHW"])
def test_what_a_reader_gives_brings_its_times_in_any_layout(clip, tmp_path, layout):
    with VideoWriter(path := tmp_path / "a.mp4") as writer:
        writer.write(next(VideoReader(clip, layout=layout)))
        writer.write(Video(clip, layout=layout).frames([3, 50]))
    assert numbers_of(Video(path)) == [0, 3, 50]
    np.testing.assert_allclose([*Video(path).pts, Video(path).end_time], [0, 0.12, 2, 2.04])


def test_bad_times_are_refused_and_cost_nothing(tmp_path):
    with VideoWriter(tmp_path / "a.mp4") as writer:
        with pytest.raises(ValueError, match="need pts"):
            writer.write(FRAMES[0])
        writer.write(FRAMES[0], pts=1)
        for pts, named in [([2], "each of 2"), ([2, 0.5], "fall"), ([2, np.nan], "seconds")]:
            with pytest.raises(ValueError, match=named):
                writer.write(FRAMES[1:3], pts=pts)
        writer.write(FRAMES[1], pts=1.5)
    assert Video(tmp_path / "a.mp4").pts.tolist() == [1, 1.5]


def test_a_file_of_constant_rate_takes_only_the_times_that_it_has(tmp_path):
    with VideoWriter(tmp_path / "a.avi", 25) as writer:
        writer.write(FRAMES[:2], pts=[0, 0.12])
        with pytest.raises(ValueError, match="constant rate of 25"):
            writer.write(FRAMES[2], pts=0.5)
    np.testing.assert_allclose(Video(tmp_path / "a.avi").pts, [0, 0.12])


@pytest.mark.parametrize("timed", [True, False])
def test_like_gives_its_times_and_its_very_sound(uneven, tmp_path, timed):
    with VideoWriter(path := tmp_path / "a.mp4", like=uneven) as writer:
        for frame in VideoReader(uneven):
            writer.write(frame["data"], pts=frame["pts"] if timed else None)
    assert numbers_of(Video(path)) == numbers_of(Video(uneven))
    np.testing.assert_allclose(Video(path).pts, Video(uneven).pts, atol=1e-5)
    before, after = (surereel.read_audio(each, stop=12) for each in (uneven, path))
    np.testing.assert_array_equal(after.data, before.data)


@pytest.mark.parametrize(
    ("source", "codec", "name", "kept"),
    [
        ("a.mp4", "aac", "b.mkv", "aac"),
        ("a.mkv", "aac", "b.mp4", "aac"),
        ("a.ts", "aac", "b.mp4", "aac"),
        ("a.ts", "aac", "b.mkv", "aac"),
        ("a.mkv", "libopus", "b.mp4", "opus"),
        ("a.mkv", "flac", "b.mov", "aac"),
        ("a.mov", "pcm_s16le", "b.mp4", "aac"),
        ("a.mov", "pcm_s16le", "b.mkv", "pcm_s16le"),
    ],
)
def test_sound_is_carried_for_the_span_that_is_written(uneven, tmp_path, source, codec, name, kept):
    need_encoder(codec)
    sound = "copy" if codec == "aac" else codec
    ffmpeg("-i", uneven, f"-c:v copy -c:a {sound}", source := tmp_path / source)
    video = Video(source, clock="start")
    frames = video.frames(np.flatnonzero((video.pts > 10.3) & (video.pts < 11.3)))
    with VideoWriter(path := tmp_path / name, like=source, clock="start") as writer:
        writer.write(frames)
    samples, rate = sound = surereel.read_audio(path)
    assert surereel.info(path).streams[1].codec == kept
    assert sound.pts == pytest.approx(10.3, abs=0.025)
    assert sound.pts + samples.shape[1] / rate == pytest.approx(11.6, abs=0.1)
    offset = lag(
        surereel.read_audio(source, start=10.6, stop=11.3, clock="start").data[0], 10.6, rate
    )
    assert lag_at(path, 10.6, 10.6 + offset) <= 0.001


def test_frames_without_times_start_with_the_sound_of_the_first(tmp_path):
    source = film(tmp_path / "a.ts", frames=25)
    with VideoWriter(path := tmp_path / "b.mp4", like=source) as writer:
        writer.write(Video(source)[:])
    np.testing.assert_allclose(Video(path).pts, np.arange(25) / 25)
    assert lag_at(path, 0.1) <= 0.001


def test_carried_sound_does_not_move_an_avis_frames(tmp_path):
    source = film(tmp_path / "a.mp4", frames=25)
    with VideoWriter(path := tmp_path / "b.avi", like=source) as writer:
        writer.write(Video(source).frames(range(25)))
    np.testing.assert_allclose(Video(path).pts, np.arange(25) / 25)
    assert lag_at(path, 0.1) == 0


def test_likes_sound_gives_way(uneven, tmp_path):
    def streams(name, **options):
        with VideoWriter(tmp_path / name, like=uneven, **options) as writer:
            writer.write(FRAMES[:2], pts=[1, 1.5])
            if "audio_fps" in options:
                writer.write_audio(tone_at(np.arange(48000) / 48000)[None])
        return [stream.codec for stream in surereel.info(tmp_path / name).streams[1:]]

    assert streams("a.mp4", audio=False) == streams("a.gif") == []
    assert streams("a.mkv", audio_codec="flac") == ["flac"] and lag_at(tmp_path / "a.mkv", 1.2) == 0
    assert streams("b.mp4", audio_fps=48000, audio_channels=1) == ["aac"]
    assert lag_at(tmp_path / "b.mp4", 1.2, 0.2) <= 0.001


def test_like_gives_its_pixel_aspect_at_its_own_size(tmp_path):
    source = Video(CASES / "wide_pixels.mp4")
    for size, aspect in [(None, source.info.pixel_aspect), ((32, 32), 1)]:
        with VideoWriter(tmp_path / "a.mp4", like=CASES / "wide_pixels.mp4") as writer:
            writer.write(Video(CASES / "wide_pixels.mp4", size=size)[:2])
        assert (surereel.info(tmp_path / "a.mp4").pixel_aspect or 1) == pytest.approx(aspect)


def test_like_must_be_able_to_seek(tmp_path):
    reading, writing = os.pipe()
    os.close(writing)
    with open(reading, "rb") as pipe, pytest.raises(surereel.UnsupportedError, match="cannot seek"):
        VideoWriter(tmp_path / "a.mp4", like=pipe)


@pytest.mark.parametrize("ending", ["exception", "lost"])
def test_keep_partial_finishes_the_file(tmp_path, ending):
    writer = VideoWriter(tmp_path / "a.mp4", 25, keep_partial=True)
    writer.write(FRAMES)
    if ending == "exception":
        with pytest.raises(KeyError), writer:
            raise KeyError
    del writer
    with pytest.raises(KeyError), VideoWriter(tmp_path / "empty.mp4", 25, keep_partial=True):
        raise KeyError
    assert numbers_of(Video(tmp_path / "a.mp4")) == list(range(8))
    assert os.listdir(tmp_path) == ["a.mp4"]


@pytest.mark.parametrize("keep", [True, False])
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_signal_inside_a_write_leaves_a_whole_file_or_none(tmp_path, keep, ending):
    script = f"""
import sys, numpy, surereel
noise = numpy.random.randint(0, 255, (3, 256, 256), "uint8")
endless = numpy.broadcast_to(noise, (50_000, 3, 256, 256))
with surereel.VideoWriter(sys.argv[1], 25, video_codec="mjpeg", keep_partial={keep}) as writer:
    writer.write(endless[:5])
    print(flush=True)
    writer.write(endless)
"""
    command = [sys.executable, "-c", script, path := tmp_path / "a.mp4"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        while process.poll() is None and not any(
            f.stat().st_size > 100 for f in tmp_path.iterdir()
        ):
            pass
        process.send_signal(ending)
        assert process.wait(60) == -ending
    assert path.exists() == (keep and ending == signal.SIGINT)
    assert not path.exists() or (surereel.audit(path).ok and len(Video(path)) > 5)
