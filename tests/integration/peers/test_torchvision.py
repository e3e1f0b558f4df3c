import inspect
import random

import numpy as np
import pytest
import torch
from agreement import assert_same_pixels
from torchvision import io

import surereel
from clips import CASES, numbers_of
from sounds import film, lag

pytestmark = pytest.mark.filterwarnings("ignore:.*(deprecated|pts_unit|Accurate seek)")
PACKET = 1024


def tick_of(path):
    """A container that rounds its times makes the audio's differ by that much."""
    return 0.0011 if path.endswith(("mkv", "webm")) else 1e-9


@pytest.mark.parametrize(
    "name", ["VideoReader", "read_video", "read_video_timestamps", "write_video"]
)
def test_the_signatures_begin_alike(name):
    ours, theirs = (inspect.signature(getattr(module, name)) for module in (surereel, io))
    defaults = [(each.name, each.default) for each in ours.parameters.values()]
    assert defaults[: len(theirs.parameters)] == [
        (each.name, each.default) for each in theirs.parameters.values()
    ]


@pytest.mark.parametrize("output_format", ["THWC", "TCHW"])
def test_read_video_whole(path, output_format):
    ours = surereel.read_video(path, output_format=output_format)
    theirs = io.read_video(path, output_format=output_format)
    assert_same_pixels(ours[0], theirs[0])
    assert ours[2] == theirs[2]
    assert (ours[1].shape, ours[1].dtype) == (theirs[1].shape, theirs[1].dtype)
    # torchvision's read_video seeks past an MP4's priming packet. Its reader does not.
    unbroken = torch.cat([frame["data"] for frame in io.VideoReader(path, "audio")]).T
    torch.testing.assert_close(ours[1], unbroken, atol=1e-6, rtol=0)


@pytest.mark.parametrize("unit", ["pts", "sec"])
def test_timestamps(path, unit):
    ours, theirs = surereel.read_video_timestamps(path, unit), io.read_video_timestamps(path, unit)
    assert ours == theirs and type(ours[0][1]) is type(theirs[0][1])


def random_ranges(path):
    chance = random.Random(1)
    seconds, ticks = (io.read_video_timestamps(path, unit)[0] for unit in ("sec", "pts"))
    for _ in range(6):
        yield *sorted(chance.uniform(0, 3.8) for _ in range(2)), "sec"
        yield *sorted(chance.choices(seconds, k=2)), "sec"
        yield *sorted(float(time) for time in chance.choices(seconds, k=2)), "sec"
        yield *sorted(chance.choices(ticks, k=2)), "pts"
        yield *sorted(chance.randrange(ticks[-1]) for _ in range(2)), "pts"


def test_read_video_ranges(path):
    for start, end, unit in random_ranges(path):
        ours, theirs = (module.read_video(path, start, end, unit) for module in (surereel, io))
        assert_same_pixels(ours[0], theirs[0])
        assert ours[2] == theirs[2] and ours[1].dtype == theirs[1].dtype
        if unit == "sec" and end - start > 0.6 and start < 2.5:
            # torchvision cuts audio by whole packets and a guess. The tone shows who is right.
            assert ours[1].shape[0] == theirs[1].shape[0]
            assert abs(ours[1].shape[1] - theirs[1].shape[1]) <= PACKET * 1.2
            assert (
                abs(lag(ours[1][0], float(start), ours[2]["audio_fps"])) <= 2 * tick_of(path) + 3e-5
            )


def test_reader_video(path):
    ours, theirs = list(surereel.VideoReader(path)), list(io.VideoReader(path))
    assert [frame["pts"] for frame in ours] == [frame["pts"] for frame in theirs]
    assert_same_pixels(*(torch.stack([f["data"] for f in frames]) for frames in (ours, theirs)))


def test_reader_audio(path):
    reader = surereel.VideoReader(path)
    next(reader)
    assert reader.set_current_stream("audio:0")
    for ours, theirs in zip(reader, io.VideoReader(path, "audio"), strict=True):
        assert ours["pts"] == pytest.approx(theirs["pts"], abs=tick_of(path))
        torch.testing.assert_close(ours["data"], theirs["data"], atol=1e-6, rtol=0)


def test_reader_seeks(path):
    ours, theirs, chance = surereel.VideoReader(path), io.VideoReader(path), random.Random(2)
    for time in [-1, 0, *(chance.uniform(0, 2.9) for _ in range(12))]:
        after_key = list(theirs.seek(time, keyframes_only=True))
        for keyframes_only, expected in [
            (True, after_key),
            (False, [frame for frame in after_key if frame["pts"] >= time]),
        ]:
            frames = list(ours.seek(time, keyframes_only))
            assert [frame["pts"] for frame in frames] == [frame["pts"] for frame in expected]
            assert_same_pixels(frames[0]["data"], expected[0]["data"])


def test_metadata(path):
    ours = surereel.VideoReader(path).get_metadata()
    if path.endswith(("mkv", "webm")):
        with pytest.raises(TypeError):
            io.VideoReader(path).get_metadata()
        assert ours["video"] == {"fps": [25], "duration": [pytest.approx(3.6, abs=0.03)]}
    else:
        assert ours == io.VideoReader(path).get_metadata()


@pytest.mark.parametrize(
    "name", ["clock_wrap.ts", "h264_b_frames.avi", "raw.h264", "repeated_times.mkv"]
)
def test_where_torchvision_gives_other_frames_the_barcode_agrees_with_us(name):
    def numbers(module):
        return numbers_of(module.read_video(str(CASES / name), pts_unit="sec")[0])

    assert numbers(surereel) == list(range(60)) != numbers(io)


def test_torchvision_misplaces_audio_in_ticks(tmp_path):
    path = str(film(tmp_path / "a.mp4"))
    ours, theirs = (module.read_video(path, 12800, 25600)[1] for module in (surereel, io))
    assert ours.shape[1] == 48001 and lag(ours[0], 1, 48000) == 0
    assert theirs.shape[1] < 15000


def test_both_write_the_same_pictures(tmp_path):
    frames = surereel.read_video(CASES / "h264_plain.mp4")[0]
    results = []
    for module in (surereel, io):
        module.write_video(str(tmp_path / "a.mp4"), frames, 25, options={"crf": "0"})
        results.append(surereel.read_video(tmp_path / "a.mp4")[0])
    assert numbers_of(results[0]) == numbers_of(results[1]) == list(range(60))
    ours, theirs = (
        np.abs(result.numpy() - frames.numpy().astype(int)).mean() for result in results
    )
    assert ours <= theirs
