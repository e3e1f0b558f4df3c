"""VideoReader.batches gives the straight read's frames, whatever it passes over."""

import subprocess
import time

import numpy as np
import pytest

import surereel
from clips import CASES, H264, encode, numbers_of, packets_of
from routes import digest_of, straight
from surgery import patched

KINDS = [
    "h264_b_pyramid.mp4",
    "hevc_open_gop.mp4",
    "mpeg4_packed.avi",
    "h264_b_frames.avi",
    "clock_restart.ts",
    "cut_mid_gop.ts",
    "trimmed_h264.mp4",
    "vfr.mkv",
    "vp9_alt_ref.webm",
]


def reader_of(src, **options):
    return surereel.VideoReader(src, output="numpy", **options)


def column(batches, name):
    return [value for batch in batches for value in getattr(batch, name)]


@pytest.mark.parametrize("name", KINDS)
@pytest.mark.parametrize(("stride", "threads"), [(1, 2), (3, 1), (7, 3)])
def test_a_stride_takes_every_nth_frame(name, stride, threads):
    wanted = straight(CASES / name)
    batches = list(reader_of(CASES / name, num_threads=threads).batches(4, stride=stride))
    assert {len(batch.index) for batch in batches[:-1]} == {4}
    assert column(batches, "index") == list(range(0, len(wanted), stride))
    assert column(batches, "pts") == [frame.pts for frame in wanted[::stride]]
    assert list(map(digest_of, column(batches, "data"))) == [f.digest for f in wanted[::stride]]


@pytest.mark.parametrize("name", KINDS)
@pytest.mark.parametrize("fps", [2, 7.5, 60])
def test_a_rate_takes_the_frame_on_screen_at_each_tick(name, fps):
    video = surereel.Video(CASES / name, output="numpy")
    wanted = video.at(np.arange(video.pts[0], video.end_time - 0.0011, 1 / fps))
    batches = list(reader_of(CASES / name).batches(5, fps=fps))
    assert column(batches, "index") == wanted.index.tolist()
    assert np.array_equal(column(batches, "data"), wanted.data)


@pytest.mark.parametrize("how", [{"stride": 10}, {"fps": 2.5}])
def test_what_nothing_needs_is_not_decoded(clip, how):
    reader = reader_of(clip, num_threads=1)
    assert numbers_of(column(reader.batches(4, **how), "data")) == list(range(0, 100, 10))
    stats = reader.stats
    assert (stats.frames_delivered, stats.frames_decoded + stats.frames_skipped) == (10, 100)
    assert stats.frames_skipped > 20


def test_the_next_batch_is_decoded_meanwhile_and_no_more(clip):
    reader = reader_of(clip, num_threads=1)
    next(reader.batches(20))
    deadline = time.monotonic() + 30
    while reader.stats.frames_decoded < 40 and time.monotonic() < deadline:
        time.sleep(0.01)
    assert numbers_of(frame["data"] for frame in [next(reader)]) == [20]
    assert 40 <= reader.stats.frames_decoded < 50


def test_a_pipe_loses_nothing_to_reading_ahead(tmp_path):
    path = encode(tmp_path / "clip.ts", H264)
    with subprocess.Popen(["cat", path], stdout=subprocess.PIPE) as cat:
        reader = reader_of(f"/dev/fd/{cat.stdout.fileno()}")
        first = next(reader.batches(16))
        reader.seek(first.pts[0] + 18 / 25)
        assert numbers_of(frame["data"] for frame in reader) == list(range(18, 60))


@pytest.mark.parametrize("container", ["mp4", "mkv"])
def test_a_stride_counts_from_a_seek(tmp_path, container):
    reader = reader_of(encode(tmp_path / f"clip.{container}", H264))
    next(reader.batches(4, stride=3))
    batches = list(reader.seek(1.0).batches(4, stride=3))
    assert numbers_of(column(batches, "data")) == list(range(25, 60, 3))
    assert set(column(batches, "index")) == {-1}


def test_the_frames_before_damage_are_given_and_reading_can_go_on(tmp_path):
    path = encode(tmp_path / "clip.mp4", f"{H264} -bf 0", size=(320, 192))
    packet = packets_of(path)[38]
    data = patched(path.read_bytes(), packet["pos"] + 4, bytes(packet["size"] - 4))
    batches, numbers, errors = reader_of(data).batches(16), [], 0
    while True:
        try:
            numbers += next(batches).index.tolist()
        except surereel.DamageError:
            errors += 1
        except StopIteration:
            break
    assert (numbers, errors) == ([*range(38), *range(40, 60)], 2)


def test_a_batch_over_the_limit_is_refused(clip):
    reader = reader_of(clip, byte_limit=10 * 160 * 96 * 3)
    with pytest.raises(surereel.LimitError):
        next(reader.batches(10**12))
    assert reader.stats.frames_decoded < 30
    assert column(reader.batches(10), "index") == list(range(100))


@pytest.mark.parametrize("how", [{"stride": 0}, {"fps": -1}, {"stride": 2, "fps": 5}])
def test_a_choice_that_makes_no_sense(clip, how):
    with pytest.raises(ValueError, match="stride"):
        next(reader_of(clip).batches(4, **how))
