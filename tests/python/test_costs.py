"""A call costs what it asks for, and not what the file holds. These count work, and time none."""

import itertools
import pickle
import re

import numpy as np
import pytest

import surereel
from clips import CASES, encode, ffmpeg, number_of, numbers_of
from routes import digest_of, straight
from surgery import TENS, encoded, remux

STEADY = "-q:v 3 -g 10 -sc_threshold 1000000000"
COUNTED = {
    "packed.avi": "-c:v libxvid -bf 2 -q:v 3 -g 10",
    "h264.avi": TENS["h264"],
    "bare.h264": TENS["h264"],
    "bare.hevc": TENS["hevc"],
    "program.mpg": f"-c:v mpeg2video -bf 2 {STEADY}",
    "wmv1.avi": f"-c:v wmv1 {STEADY}",
    "wmv2.wmv": f"-c:v wmv2 {STEADY}",
    "sorenson.flv": f"-c:v flv {STEADY}",
    "theora.ogv": "-c:v libtheora -q:v 8 -g 10",
    "animation.gif": "-pix_fmt rgb8",
}


def assert_same_frames(video, path):
    wanted = straight(path)
    assert video.pts.tolist() == [frame.pts for frame in wanted]
    assert [digest_of(video[i]) for i in (71, 3, -1)] == [wanted[i].digest for i in (71, 3, -1)]


@pytest.mark.parametrize("name", COUNTED)
def test_frames_are_counted_by_their_headers(tmp_path, name):
    path = encoded(tmp_path / name, COUNTED[name], frames=120)
    video = surereel.Video(path, num_threads=1, output="numpy")
    assert video.stats.frames_decoded <= 25
    assert_same_frames(video, path)


def test_only_the_gops_in_doubt_are_decoded_to_be_counted(tmp_path):
    whole = encoded(tmp_path / "whole.ts", TENS["h264"], frames=120)
    path = remux(whole, tmp_path / "hurt.ts", r"-bsf:v 'noise=drop=lt(n\,3)+eq(n\,51)'")
    with pytest.warns(surereel.VideoWarning):
        video = surereel.Video(path, num_threads=1, output="numpy", on_damage="warn")
        assert 0 < video.stats.frames_decoded < 55
        assert_same_frames(video, path)


def test_a_packed_b_frame_that_nothing_needs_is_not_decoded():
    video = surereel.Video(CASES / "mpeg4_packed.avi", num_threads=1)
    assert number_of(video[9]) == 9
    assert video.stats.frames_skipped > 0


@pytest.mark.parametrize("name", ["mp4", "mkv", "avi", "nut", "wmv", "fragments.mp4"])
def test_a_reader_seeks_without_reading_every_packet(tmp_path, name):
    options = COUNTED["wmv2.wmv"] if name == "wmv" else TENS["h264"]
    if name == "fragments.mp4":
        options += " -movflags frag_keyframe+empty_moov"
    path = encoded(tmp_path / f"clip.{name}", options, frames=300)
    wanted = straight(path)
    for number, to_keyframe in itertools.product((237, 40), (False, True)):
        reader = surereel.VideoReader(path, num_threads=1, output="numpy")
        frame = next(reader.seek(wanted[number].pts, to_keyframe))
        found = wanted[number // 10 * 10 if to_keyframe else number]
        assert (frame["pts"], digest_of(frame["data"])) == (found.pts, found.digest)
        assert reader.stats.packets_read < 150


def test_a_seek_steps_back_from_a_false_keyframe():
    path = CASES / "h264_intra_refresh.mp4"
    for frame in straight(path)[::-13]:
        assert digest_of(next(surereel.VideoReader(path).seek(frame.pts))["data"]) == frame.digest


@pytest.mark.parametrize("container", ["mp4", "mkv", "flv", "avi", "nut", "asf", "ts", "fragments"])
def test_a_range_of_sound_is_found_without_decoding_what_is_before(tmp_path, container):
    path, options = tmp_path / f"clip.{container}", "-c:a libmp3lame"
    if container == "fragments":
        path, options = tmp_path / "clip.mp4", "-c:a aac -movflags frag_keyframe+empty_moov"
    sound = "-f lavfi -i anoisesrc=d=40:r=22050:c=pink:seed=1"
    codec = "flv" if container == "flv" else "mpeg4"
    encode(path, f"-c:v {codec} -g 2 {options}", frames=40, fps=1, inputs=sound)
    whole = surereel.read_audio(path, output="numpy")
    part = surereel.read_audio(path, start=30, stop=30.5, output="numpy")
    first = round((part.pts - whole.pts) * whole.sample_rate)
    around = whole.data[0, first - 2000 : first + part.data.shape[1] + 2000]
    # A container may round its times to a millisecond.
    assert np.correlate(around, part.data[0]).argmax() == pytest.approx(2000, abs=23)
    reader = surereel.VideoReader(path, "audio")
    assert next(reader.seek(30))["pts"] == pytest.approx(30, abs=0.1)
    assert reader.stats.frames_decoded < 100
    assert reader.stats.packets_read < 150 or container == "ts"


def test_sound_is_counted_past_a_clock_that_starts_again(tmp_path):
    ffmpeg("-f lavfi -i anoisesrc=d=12:r=32000:c=pink:seed=1 -c:a mp2", tmp_path / "part.ts")
    data = 3 * (tmp_path / "part.ts").read_bytes()
    whole = surereel.read_audio(data, start=30, stop=31, exact=True, output="numpy")
    assert surereel.read_audio(data, start=30, stop=31, output="numpy").data == pytest.approx(
        whole.data, abs=1e-3
    )
    reader = surereel.VideoReader(data, "audio")
    next(reader.seek(30))
    assert reader.stats.frames_decoded < 100


def test_parameter_sets_that_come_once_are_looked_for_once(tmp_path):
    gop = encoded(tmp_path / "gop.h264", f"{TENS['h264']}:bframes=0", frames=10).read_bytes()
    units = [b"\0\0\0\1" + unit for unit in re.split(b"\0\0\0?\1", gop)[1:]]
    sets, slices = (b"".join(u for u in units if u[4] & 31 in kinds) for kinds in ((7, 8), (1, 5)))
    (tmp_path / "all.h264").write_bytes(sets + 100 * slices)
    path = remux(tmp_path / "all.h264", tmp_path / "clip.mp4")
    video = surereel.Video(path, num_threads=1)
    assert numbers_of(video[5::10]) == [5] * 100
    assert video.stats.bytes_read < 5 * path.stat().st_size
    again = pickle.loads(pickle.dumps(video))
    opening = again.stats.bytes_read
    assert number_of(again[-1]) == 9
    assert again.stats.bytes_read - opening < 3 * len(slices)


@pytest.mark.parametrize("clock", ["file", "start"])
def test_a_corrected_order_is_kept(tmp_path, clock):
    parts = [
        encoded(tmp_path / f"{b}.h264", f"{TENS['h264']}:bframes={b}", count, 30 * bool(b))
        for b, count in ((0, 30), (2, 90))
    ]
    (tmp_path / "all.h264").write_bytes(b"".join(part.read_bytes() for part in parts))
    path = remux(tmp_path / "all.h264", tmp_path / "clip.mp4", "-output_ts_offset 2")
    options = {"num_threads": 1, "index_cache": tmp_path / "cache", "clock": clock}
    first = surereel.Video(path, **options)
    assert number_of(first[71]) == 71 and first.stats.frames_decoded < 25
    cached, view = surereel.Video(path, **options), first.with_options(flip=False)
    for again in (pickle.loads(pickle.dumps(first)), cached, view):
        assert again.pts.tolist() == first.pts.tolist()
        assert number_of(again[102]) == 102 and again.stats.packets_read < 25


def test_keyframes_are_the_same_after_closing_or_raise():
    path = CASES / "h264_intra_refresh.mp4"
    with surereel.Video(path) as unchecked, surereel.Video(path) as checked:
        assert checked.keyframes.tolist() == [0]
    assert checked.keyframes.tolist() == [0]
    with pytest.raises(surereel.CancelledError):
        _ = unchecked.keyframes


LARGE_PICTURES = {
    "h264": "-c:v libx264 -preset ultrafast -bf 2 -slices 2 -qp 8",
    "hevc": "-c:v libx265 -preset ultrafast -x265-params log-level=none:qp=8",
    "vp8": "-c:v libvpx -deadline realtime -qmax 4 -b:v 50M",
    "vp9": "-c:v libvpx-vp9 -deadline realtime -cpu-used 8 -qmax 4 -b:v 50M",
    "ffv1": "-c:v ffv1 -g 1",
}


@pytest.mark.parametrize("codec", LARGE_PICTURES)
def test_a_scan_of_matroska_passes_over_large_payloads(tmp_path, codec):
    path = tmp_path / "grain.mkv"
    grain = "testsrc2=size=320x240:rate=25,noise=alls=60:allf=t"
    ffmpeg(f"-f lavfi -i {grain} -f lavfi -i sine -t 1.6 -g 10 {LARGE_PICTURES[codec]}", path)
    video = surereel.Video(path, num_threads=1, output="numpy")
    assert video.stats.bytes_read < path.stat().st_size / 4
    wanted = straight(path)
    assert video.pts.tolist() == [frame.pts for frame in wanted]
    assert [digest_of(video[i]) for i in (31, 3)] == [wanted[i].digest for i in (31, 3)]


def test_a_fragmented_mp4_is_indexed_by_its_fragments_headers(tmp_path):
    options = f"{TENS['h264']} -movflags frag_keyframe+empty_moov"
    path = encoded(tmp_path / "fragments.mp4", options, frames=120)
    video = surereel.Video(path, num_threads=1, output="numpy")
    assert video.stats.packets_read < 10
    assert_same_frames(video, path)
