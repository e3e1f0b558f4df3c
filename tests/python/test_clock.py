"""The slack on times, the end of a stream, and times that count from the start."""

import pickle

import numpy as np
import pytest

import surereel
from clips import CASES, H264, encode, ffmpeg, number_of, numbers_of

SOUND = "-f lavfi -i sine=d=2.4 -c:a aac"


def test_the_slack_is_at_most_a_quarter_of_a_frame(tmp_path):
    video = surereel.Video(encode(tmp_path / "fast.mp4", H264, fps=1000))
    assert video.indices_at(np.arange(60) / 1000).tolist() == list(range(60))
    assert video.indices_at([0.0097, 0.0098]).tolist() == [9, 10]
    (batch,) = surereel.ClipLoader([surereel.Clip(tmp_path / "fast.mp4", 0.01, 0.02)], frames=10)
    assert batch.index.tolist() == [list(range(10, 20))]


def test_a_rate_counts_with_the_slack(tmp_path):
    video = surereel.Video(encode(tmp_path / "clip.mkv", H264, frames=48, fps=24))
    assert video.end_time == pytest.approx(1.999)
    assert video.sample(fps=1).index.tolist() == [12, 36]


@pytest.mark.parametrize(
    ("cap", "fps", "count"), [(64, 0.1, 4), (64, 1.75, 6), (64, 5, 20), (9, 25, 8), (3, 25, 4)]
)
def test_a_count_for_a_language_model(clip, cap, fps, count):
    frames = surereel.Video(clip).sample(cap, fps=fps, min_count=4, count_multiple=2)
    assert frames.index.tolist() == surereel.Video(clip).sample(count).index.tolist()


@pytest.mark.parametrize(
    ("name", "codec"), [("still.ogv", "libtheora -g 100"), ("still.avi", "libxvid -g 100")]
)
def test_the_end_counts_pictures_that_repeat_the_last(tmp_path, name, codec):
    path = tmp_path / name
    ffmpeg(f"-f lavfi -i color=gray:s=64x48:r=10:d=2.1 -c:v {codec}", path)
    if name == "still.avi":
        data = bytearray(path.read_bytes())
        at = data.rindex(b"\0\0\1\xb6") + 4
        # After P, one new second, a marker, four bits of time and a marker comes vop_coded.
        data[at + 1] &= 0xDF
        path.write_bytes(data)
    video = surereel.Video(path)
    # Since version 6.1, FFmpeg gives MPEG-4's last repeat as a frame.
    assert len(video) == sum(1 for _ in surereel.VideoReader(path)) <= (21 if "avi" in name else 20)
    assert video.end_time == pytest.approx(2.1)
    assert video.at([2.05]).index.tolist() == [len(video) - 1]


@pytest.fixture(scope="module", params=["ts", "mkv"])
def late(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("late") / f"clip.{request.param}"
    return encode(path, f"{H264} -output_ts_offset 100", inputs=SOUND)


def test_a_video_counts_from_its_first_frame(late):
    on_file = surereel.Video(late, output="numpy")
    opened = surereel.Video(late, clock="start", output="numpy")
    assert on_file.pts[0] >= 100
    for video in (opened, pickle.loads(pickle.dumps(opened)), on_file.with_options(clock="start")):
        assert video.pts.tolist() == (on_file.pts - on_file.pts[0]).tolist()
        assert video.end_time == pytest.approx(2.4, abs=0.002)
        assert numbers_of(video.at([0, 1]).data) == [0, 25]
        assert video.sample(2, start=1, stop=2).pts == pytest.approx([1.24, 1.72])
        assert video.info.streams[0].start == pytest.approx(0)
    assert opened.with_options(clock=None).pts.tolist() == on_file.pts.tolist()


def test_a_reader_and_its_sound_count_from_the_first_frame(late):
    assert next(surereel.VideoReader(late, clock="start"))["pts"] == 0
    frame = next(surereel.VideoReader(late, clock="start").seek(1))
    assert (number_of(frame["data"]), frame["pts"]) == (25, pytest.approx(1))
    origin = surereel.Video(late).pts[0]
    wanted = surereel.read_audio(late, start=origin + 1, stop=origin + 2)
    found = surereel.read_audio(late, start=1, stop=2, clock="start")
    assert found.pts == pytest.approx(1, abs=1e-4) and found.data.equal(wanted.data)
    assert surereel.info(late, clock="start").streams[0].start == pytest.approx(0)


def test_the_start_is_the_first_frame_that_decodes():
    path = CASES / "cut_mid_gop.ts"
    assert surereel.Video(path, clock="start").pts[0] == 0
    assert surereel.info(path, clock="start").streams[0].start < 0
