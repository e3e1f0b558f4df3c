import subprocess
import sys
from fractions import Fraction

import pytest
import torch

import surereel
from clips import CASES, encode, numbers_of
from sounds import film, lag, record
from surereel import read_video, read_video_timestamps


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return film(tmp_path_factory.mktemp("read_video") / "clip.mp4")


def test_the_whole_file(clip):
    video, audio, info = read_video(clip)
    assert (video.shape, video.dtype) == ((75, 96, 160, 3), torch.uint8)
    assert numbers_of(video) == list(range(75))
    assert torch.equal(audio, surereel.read_audio(clip).data)
    assert info == {"video_fps": 25.0, "audio_fps": 48000} and type(info["audio_fps"]) is int
    assert torch.equal(read_video(clip, output_format="tchw")[0], video.permute(0, 3, 1, 2))


@pytest.mark.parametrize(
    ("start", "end", "unit", "first", "last"),
    [
        (1, 2, "sec", 25, 50),
        (1.01, 1.99, "sec", 25, 49),
        (0.99, 0.99, "sec", 24, 24),
        (0, 0, "sec", 0, 0),
        (-5, 0.05, "sec", 0, 1),
        (2.9, None, "sec", 72, 74),
        (2.9, float("inf"), "sec", 72, 74),
        (10**30, None, "sec", 74, 74),
        (512, 1024, "pts", 1, 2),
        (torch.tensor(513), torch.tensor(1023), "pts", 1, 1),
    ],
)
def test_a_range_is_inclusive_and_covers_its_start(clip, start, end, unit, first, last):
    assert numbers_of(read_video(clip, start, end, unit)[0]) == list(range(first, last + 1))


@pytest.mark.parametrize("unit", ["pts", "sec"])
@pytest.mark.parametrize("name", ["h264_b_pyramid.mp4", "vfr.mkv", "h264.ts", "mpeg4_packed.avi"])
def test_a_frames_own_time_selects_just_that_frame(name, unit):
    times, _ = read_video_timestamps(CASES / name, unit)
    frames = surereel.Video(CASES / name, layout="HWC")[:]
    assert len(times) == len(frames) and type(times[1]) is (int if unit == "pts" else Fraction)
    for index in range(0, len(times), 7):
        video = read_video(CASES / name, times[index], times[index], unit)[0]
        assert torch.equal(video, frames[index : index + 1])


@pytest.mark.parametrize("range_", [(1, 2, "sec"), (12800, 25600, "pts")])
def test_the_audio_covers_the_same_time_in_either_unit(clip, range_):
    audio = read_video(clip, *range_)[1]
    assert audio.shape == (2, 48001) and lag(audio[0], 1, 48000) == 0


def test_what_is_missing_has_torchvisions_empty_shape(clip, tmp_path):
    _, audio, info = read_video(CASES / "h264_plain.mp4")
    assert (audio.shape, audio.dtype, info) == ((1, 0), torch.float32, {"video_fps": 25.0})
    sound = record(tmp_path / "a.wav", "pcm_s16le", 1)
    video, audio, info = read_video(sound)
    assert (video.shape, audio.shape, info) == ((0, 1, 1, 3), (2, 48000), {"audio_fps": 48000})
    assert read_video_timestamps(sound) == ([], None)
    assert read_video(clip, -2, -1, "sec", "TCHW")[0].shape == (0, 3, 1, 1)


def test_it_takes_the_readers_options(clip):
    video, audio, _ = read_video(clip.read_bytes(), size=(48, 80), dtype="float32", output="numpy")
    assert (video.shape, video.dtype, audio.dtype) == ((75, 48, 80, 3), "float32", "float32")
    assert read_video(CASES / "rotated_90.mp4")[0].shape[1:] == (96, 160, 3)
    assert read_video(CASES / "rotated_90.mp4", rotate=False)[0].shape[1:] == (160, 96, 3)


def test_byte_limit_counts_the_audio_too_and_points_to_video(clip):
    video, audio, _ = read_video(clip, output="numpy")
    assert read_video(clip, byte_limit=video.nbytes + audio.nbytes)
    for limit in [video.nbytes - 1, video.nbytes + audio.nbytes - 1]:
        with pytest.raises(surereel.LimitError, match="byte_limit.*Video"):
            read_video(clip, byte_limit=limit)


PEAK = """
import sys, surereel
def peak():
    return int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) << 10
options = dict(size=(720, 1280), output="numpy")
surereel.read_video(sys.argv[1], 0, 0, **options)
before = peak()
try:
    surereel.read_video(sys.argv[1], byte_limit=100 << 20, **options)
except surereel.LimitError:
    print(peak() - before)
result = surereel.read_video(sys.argv[1], **options)[0].nbytes
print(peak() - before - result)
"""


def test_memory_goes_to_the_result_alone_and_not_to_a_refused_one(tmp_path):
    command = [sys.executable, "-c", PEAK, encode(tmp_path / "a.mp4")]
    refused, beyond_result = map(int, subprocess.check_output(command).split())
    assert refused < 16 << 20 and beyond_result < 32 << 20


@pytest.mark.parametrize(
    ("options", "error", "named"),
    [
        ({"start_pts": 2, "end_pts": 1}, ValueError, "end_pts"),
        ({"start_pts": float("nan")}, ValueError, "start_pts"),
        ({"start_pts": "1"}, TypeError, "start_pts"),
        ({"pts_unit": "ms"}, ValueError, "pts_unit"),
        ({"output_format": "CTHW"}, ValueError, "output_format"),
        ({"layout": "CHW"}, TypeError, "output_format"),
        ({"stream": "video:1"}, surereel.FormatError, "video:1"),
        ({"stream": "audio"}, ValueError, "read_audio"),
    ],
)
def test_bad_arguments_name_their_fault(clip, options, error, named):
    with pytest.raises(error, match=named):
        read_video(clip, **options)


@pytest.mark.parametrize("function", [read_video, read_video_timestamps])
def test_an_unreadable_file_raises(function, tmp_path):
    with pytest.raises(FileNotFoundError):
        function(tmp_path / "missing.mp4")
    with pytest.raises(surereel.FormatError):
        function(b"not a video" * 100)
    with pytest.warns(surereel.VideoWarning, match="truncated") as caught:
        assert len(function(CASES / "truncated.mkv")[0])
    assert len(caught) == 1
