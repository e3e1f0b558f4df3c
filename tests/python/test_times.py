"""Times, durations and rates, in files whose own are missing or misleading."""

import random
import struct

import numpy as np
import pytest

import surereel
from clips import CASES, encode
from routes import assert_routes_agree, straight, video_warnings
from surgery import ODD, OPEN, TENS, encoded, join, patched, remux, with_edits

pytestmark = pytest.mark.filterwarnings("ignore::surereel.VideoWarning")


def assert_times_agree(src):
    times = surereel.Video(src, num_threads=1).pts.tolist()
    assert times == sorted(times)
    for threads in (1, 3, 8):
        assert surereel.Video(src, num_threads=threads).pts.tolist() == times
        assert [frame.pts for frame in straight(src, threads)] == times, threads
    reader = surereel.VideoReader(src)
    for time in times[::-7]:
        assert next(reader.seek(time))["pts"] == time
    return times


@pytest.mark.parametrize(
    "name", ["clock_restart.ts", "raw.hevc", "h264_b_frames.avi", "mpeg4_packed.avi", "mpeg2.mpg"]
)
def test_readers_repair_the_times_of_the_cases_alike(name):
    assert len(assert_times_agree(CASES / name)) == len(surereel.Video(CASES / name))


@pytest.mark.parametrize(("codec", "container"), [("h264", "avi"), ("hevc", "mp4")])
def test_readers_repair_times_in_decoding_order_alike(tmp_path, codec, container):
    bare = encoded(tmp_path / f"bare.{codec}", OPEN[codec])
    options = "-use_editlist 0" if container == "mp4" else f"-vtag {codec.upper()}"
    assert len(assert_times_agree(remux(bare, tmp_path / f"clip.{container}", options))) == 30


@pytest.mark.parametrize("codec", ["h264", "mpeg2"])
def test_readers_repair_a_clock_that_restarts_at_another_rate_alike(tmp_path, codec):
    slow, fast = (
        encode(tmp_path / f"{fps}.ts", TENS[codec], frames=16, fps=fps).read_bytes()
        for fps in (25, 50)
    )
    assert len(assert_times_agree(slow + fast + slow)) == 48
    assert surereel.Video(slow + fast + slow).info.pts_repaired


def test_readers_repair_times_that_a_muxer_squeezed_alike(tmp_path):
    # Where the second clip starts to reorder, times run backwards and are put one tick apart.
    parts = [encoded(tmp_path / f"{n}.ts", f"{TENS['h264']}:bframes={n}") for n in (0, 3)]
    path = remux(join(parts, tmp_path / "joined.nut"), tmp_path / "joined.mp4")
    assert len(assert_times_agree(path)) == 60


@pytest.mark.parametrize("time", [0, 3, 500], ids=["zero", "early", "late"])
def test_readers_repair_one_wild_time_alike(tmp_path, time):
    data = encoded(tmp_path / "clip.ivf", TENS["vp9"]).read_bytes()
    offset = 32
    for _ in range(14):
        offset += 12 + struct.unpack_from("<I", data, offset)[0]
    assert len(assert_times_agree(patched(data, offset + 4, struct.pack("<q", time)))) == 30


@pytest.mark.parametrize("rate", [0.25, 1, 1.5, 2])
def test_an_edit_at_another_rate_is_refused(clip, rate):
    data = with_edits(clip.read_bytes(), [(0, 100)], rate)
    for read in (
        lambda **options: surereel.Video(data, **options).pts,
        lambda **options: [frame["pts"] for frame in surereel.VideoReader(data, **options)],
    ):
        if rate != 1:
            with pytest.raises(surereel.UnsupportedError, match="ffmpeg_options.*ignore_editlist"):
                read()
        assert np.diff(read(ffmpeg_options={"ignore_editlist": 1})) == pytest.approx([0.04] * 99)
        with video_warnings() as warned:
            assert read(on_damage="warn") == pytest.approx(np.arange(100) / 25)
        assert len(warned) == (rate != 1)


def assert_25_a_second(src, count):
    video = surereel.Video(src, output="numpy")
    assert video.frames(range(len(video))).duration == pytest.approx([0.04] * count, abs=1e-3)
    assert video.end_time - video.pts[0] == pytest.approx(count / 25, abs=1e-3)
    assert (video.info.fps, video.info.duration) == pytest.approx((25, count / 25), rel=2e-3)
    assert surereel.read_video(src)[2]["video_fps"] == pytest.approx(25, rel=2e-3)
    assert surereel.read_video_timestamps(src)[1] == pytest.approx(25, rel=2e-3)


@pytest.mark.parametrize("container", ["mp4", "mkv", "ts"])
def test_a_pair_of_fields_lasts_as_long_as_both(tmp_path, container):
    # Each field of this file is a packet of its own.
    path = ODD / "paff.mp4"
    if container != "mp4":
        path = remux(path, tmp_path / f"paff.{container}")
    assert_25_a_second(path, 30)
    assert_routes_agree(path, random.Random(0), intact=True)


@pytest.mark.parametrize("codec", ["vp8", "h264"])
def test_a_track_that_claims_1000_frames_a_second(tmp_path, codec):
    data = encoded(tmp_path / "clip.mkv", f"{TENS[codec]} -write_crc32 0").read_bytes()
    default_duration = data.index(b"\x23\xe3\x83\x84") + 4
    assert_25_a_second(patched(data, default_duration, struct.pack(">I", 1_000_000)), 30)


@pytest.mark.parametrize("container", ["ts", "flv"])
def test_a_bitstream_that_claims_1000_frames_a_second(tmp_path, container):
    options = f"{TENS['h264']} -bsf:v h264_metadata=tick_rate=2000"
    assert_25_a_second(encoded(tmp_path / f"clip.{container}", options), 30)


def test_a_true_rate_of_1000_is_kept(tmp_path):
    video = surereel.Video(encode(tmp_path / "clip.mkv", TENS["h264"], frames=30, fps=1000))
    assert (video.info.fps, video.end_time) == pytest.approx((1000, 0.03))
