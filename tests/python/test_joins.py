"""A clip joined to others gives the pixels that it gives alone."""

import random
import struct

import pytest

import surereel
from clips import ffmpeg, numbers_of
from encoders import HAS_AV1
from routes import assert_routes_agree, digest_of, digests_of, shown_by, straight
from splices import BT709, BT2020
from surgery import ODD, OPEN, TENS, encoded, join, with_edits


def sound_digests(src):
    return assert_routes_agree(src, random.Random(0), intact=True).digests


def assert_parts_are_kept(folder, encodings, inner, outer):
    # Equal settings give the same clip, and others give other pictures.
    parts = [
        encoded(folder / f"{place}.{inner}", options, 24, 100 * encodings.index(options))
        for place, options in enumerate(encodings)
    ]
    alone = [digest for part in parts for digest in digests_of(part)]
    assert sound_digests(join(parts, folder / f"joined.{outer}")) == alone


@pytest.mark.parametrize(
    ("codec", "inner", "outer", "tags"),
    [
        ("h264", "mp4", "mp4", ["", BT709, ""]),
        ("h264", "ts", "mkv", ["", "-color_range pc", ""]),
        ("h264", "ts", "ts", [BT2020, "", BT709]),
        ("hevc", "ts", "mp4", ["", BT709, ""]),
        ("mpeg2", "ts", "ts", [BT709, "", BT709]),
        ("vp9", "webm", "webm", ["", BT709, "-color_range pc"]),
        *[("av1", "mkv", "mp4", ["", BT709, ""]), ("av1", "ivf", "ivf", [BT709, "", BT2020])]
        * HAS_AV1,
    ],
)
def test_colour_tags_end_with_their_clip(tmp_path, codec, inner, outer, tags):
    assert_parts_are_kept(tmp_path, [f"{TENS[codec]} {each}" for each in tags], inner, outer)


@pytest.mark.parametrize(("outer", "change"), [("mp4", "-crf 30"), ("mkv", "-coder cavlc")])
def test_parameter_sets_that_come_once_hold_for_later_open_gops(tmp_path, outer, change):
    encodings = [OPEN["h264"], f"{OPEN['h264']} {change}", f"{OPEN['h264']} -crf 15"]
    assert_parts_are_kept(tmp_path, encodings, "mp4", outer)


@pytest.mark.parametrize(
    ("codec", "outer", "change"),
    [("mpeg2", "mkv", "-s 128x80"), ("mpeg2", "m2v", "-s 160x112"), ("mpeg4", "ts", "-s 128x80")],
)
def test_the_picture_held_at_a_change_of_size_is_a_frame(tmp_path, codec, outer, change):
    parts = [
        encoded(tmp_path / f"{place}.ts", f"{TENS[codec]} {options}", 24, 24 * place)
        for place, options in enumerate(["", change])
    ]
    path = join([*parts, parts[0]], tmp_path / f"joined.{outer}")
    assert numbers_of(surereel.Video(path, output="numpy")) == [*range(48), *range(24)]
    digests = sound_digests(path)
    assert digests[:24] == digests[48:] == digests_of(parts[0])


def test_the_picture_held_at_a_change_of_chroma_is_a_frame(tmp_path):
    encodings = [TENS["mpeg2"], f"{TENS['mpeg2']} -pix_fmt yuv422p", TENS["mpeg2"]]
    assert_parts_are_kept(tmp_path, encodings, "ts", "ts")


@pytest.mark.parametrize(
    ("codec", "edits"),
    [("hevc", [(0, 14), (16, 20)]), ("h264", [(3, 10), (25, 12)]), ("h264", [(22, 12), (4, 12)])],
    ids=["close", "apart", "backwards"],
)
def test_two_edits_show_what_each_names(tmp_path, codec, edits):
    path = encoded(tmp_path / "clip.mp4", TENS[codec], 40)
    whole = digests_of(path)
    shown = [digest for first, count in edits for digest in whole[first : first + count]]
    assert sound_digests(with_edits(path.read_bytes(), edits)) == shown


def test_a_second_edit_in_the_open_gop_of_the_first_loses_nothing():
    path = ODD / "two_edits_hevc.mp4"
    whole = digests_of(path, ffmpeg_options={"ignore_editlist": "1"})
    assert sound_digests(path) == whole[:15] + whole[18:43]


def test_a_clip_looped_by_stream_copy_repeats_exactly(tmp_path):
    part = encoded(tmp_path / "part.mp4", OPEN["hevc"])
    ffmpeg("-stream_loop 2 -i", part, "-c copy", tmp_path / "looped.mp4")
    assert sound_digests(tmp_path / "looped.mp4") == 3 * digests_of(part)


@pytest.mark.parametrize("size", [(96, 160), (144, 176), (48, 320)])
def test_a_sorenson_picture_states_its_size_whatever_the_container_does(tmp_path, size):
    path = tmp_path / "clip.avi"
    ffmpeg(f"-f lavfi -i testsrc=s={size[1]}x{size[0]}:d=0.2 -c:v flv", path)
    right, wrong = (struct.pack("<3I", 40, *pair[::-1]) for pair in (size, (80, 128)))
    assert right in path.read_bytes()
    video = surereel.Video(path.read_bytes().replace(right, wrong), output="numpy")
    assert video[0].shape == (3, *size)


@pytest.mark.parametrize("outer", ["mkv", "avi"])
def test_a_reader_seeks_exactly_into_interlaced_mpeg4_after_progressive(tmp_path, outer):
    encodings = ["-g 2 -bf 0", "-g 12 -bf 2 -flags +ildct+ilme"]
    parts = [
        encoded(tmp_path / f"{place}.avi", f"-c:v mpeg4 -q:v 3 {options}", 36, 36 * place)
        for place, options in enumerate(encodings)
    ]
    path = join(parts, tmp_path / f"joined.{outer}")
    for frame in straight(path)[36:]:
        assert digest_of(next(surereel.VideoReader(path).seek(frame.pts))["data"]) == frame.digest


@pytest.mark.filterwarnings("ignore::surereel.VideoWarning")
@pytest.mark.parametrize("stride", [2, 3, 5])
def test_a_stride_over_lost_leading_pictures_keeps_the_times(tmp_path, stride):
    first = encoded(tmp_path / "first.ts", f"{TENS['h264']} -s 128x80", 24)
    second = encoded(tmp_path / "second.ts", OPEN["h264"], 40)
    ffmpeg("-ss 0.4 -i", second, "-c copy", tmp_path / "cut.ts")
    data = first.read_bytes() + (tmp_path / "cut.ts").read_bytes()
    times = [frame.pts for frame in straight(data)]
    video = surereel.Video(data, on_damage="warn")
    assert len(times) < len(video)
    reader = surereel.VideoReader(data, on_damage="warn")
    taken = next(reader.batches(100, stride=stride))
    assert taken.pts.tolist() == video.pts[taken.index].tolist()


def test_interlaced_mpeg4_that_starts_at_an_open_gop_keeps_its_b_frames(tmp_path):
    whole = encoded(tmp_path / "whole.mkv", "-c:v mpeg4 -q:v 3 -g 9 -bf 2 -flags +ildct+ilme", 54)
    ffmpeg("-ss 0.8 -i", whole, "-c copy", tmp_path / "cut.mkv")
    assert sound_digests(tmp_path / "cut.mkv") in [digests_of(whole)[key:] for key in (9, 18)]


@pytest.mark.parametrize("gop", [1, 250])
@pytest.mark.parametrize("count", [17, 18])
def test_a_reader_seeks_to_all_the_frames_that_an_overlap_gives_one_time(tmp_path, count, gop):
    x265 = "-c:v libx265 -preset ultrafast -x265-params log-level=none:pools=none:b-adapt=0"
    for name, options in ("long", "keyint=250:bframes=4"), ("next", f"keyint={gop}:bframes=0"):
        encoded(tmp_path / f"{name}.ts", f"{x265}:{options}", count)
    path = tmp_path / "joined.ts"
    path.write_bytes((tmp_path / "long.ts").read_bytes() + (tmp_path / "next.ts").read_bytes())
    ffmpeg("-i", path, "-c copy", path := path.with_suffix(".mkv"))
    frames = straight(path)
    times = {frame.pts for frame in frames}
    assert len(times) < len(frames)
    for time in times:
        given = shown_by(surereel.VideoReader(path).seek(time))
        assert given == [frame for frame in frames if frame.pts >= time]
        given = shown_by(surereel.VideoReader(path).seek(time, keyframes_only=True))
        assert given[0].pts <= time
        assert given == frames[-len(given) :]
