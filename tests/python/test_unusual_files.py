"""Files that were joined, remuxed, mislabelled or cut, as files found in the wild have been."""

import random
import struct

import pytest

import surereel
from clips import H264, encode, ffmpeg, numbers_of
from exactness import assert_exact
from surgery import join

pytestmark = pytest.mark.filterwarnings("ignore::surereel.VideoWarning")

HEVC = "-c:v libx265 -preset ultrafast -g 20 -x265-params log-level=none:pools=none"
ALL = list(range(60))


def numbers_in(path):
    return numbers_of(assert_exact(path, random.Random(0)))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("theora.ogv", "-c:v libtheora -q:v 7 -g 20"),
        ("ffv1.mkv", "-c:v ffv1 -g 20"),
        ("qtrle.mov", "-c:v qtrle -pix_fmt rgb24 -g 20"),
        ("msmpeg4.avi", "-c:v msmpeg4 -q:v 3 -g 20"),
        ("rv20.rm", "-c:v rv20 -q:v 3 -g 20"),
        ("frames.y4m", ""),
        ("moving.apng", "-pix_fmt rgb24"),
        ("mpeg2.mxf", "-c:v mpeg2video -q:v 3 -g 12 -bf 2"),
        ("intra.mp4", "-c:v libx264 -g 1"),
        ("lossless.mp4", "-c:v libx264rgb -pix_fmt rgb24 -qp 0 -g 20"),
        ("no_edit.mp4", f"{H264} -use_editlist 0"),
        ("indexed.mp4", f"{H264} -movflags dash+global_sidx"),
        ("no_cues.mkv", f"{H264} -live 1"),
        ("bluray.m2ts", H264),
        ("alpha.webm", "-c:v libvpx-vp9 -cpu-used 8 -pix_fmt yuva420p -g 20"),
    ],
)
def test_other_formats(tmp_path, name, options):
    assert numbers_in(encode(tmp_path / name, options)) == ALL


@pytest.mark.parametrize("container", ["mp4", "mkv", "ts"])
@pytest.mark.parametrize(
    ("first", "second"),
    [
        (H264, "-c:v libx264 -profile:v baseline -g 15 -crf 30"),
        ("-c:v libx264 -profile:v baseline -g 15", H264),
        (HEVC, f"{HEVC}:ctu=16:bframes=1"),
    ],
    ids=["high-baseline", "baseline-high", "hevc"],
)
def test_parts_with_different_headers_joined_without_encoding(tmp_path, container, first, second):
    parts = [
        encode(tmp_path / f"{i}.ts", each, frames=40) for i, each in enumerate([first, second])
    ]
    (tmp_path / "list").write_text("".join(f"file {part.name}\n" for part in parts))
    ffmpeg("-f concat -i", tmp_path / "list", "-c copy", tmp_path / f"joined.{container}")
    assert numbers_in(tmp_path / f"joined.{container}") == 2 * list(range(40))


@pytest.mark.parametrize(("codec", "options"), [("h264", H264), ("hevc", HEVC)])
def test_a_bare_stream_muxed_with_its_times_in_decoding_order(tmp_path, codec, options):
    ffmpeg("-i", encode(tmp_path / f"bare.{codec}", options), "-c copy", tmp_path / "muxed.mp4")
    numbers = numbers_in(tmp_path / "muxed.mp4")
    assert numbers == sorted(set(numbers))
    assert len(numbers) >= 57  # the muxer's edit list may hide the first packets


@pytest.mark.parametrize("options", [H264, HEVC, "-c:v libvpx-vp9 -cpu-used 8 -g 20"])
@pytest.mark.parametrize("lie", ["false keys", "no table"])
def test_an_mp4_that_lies_about_its_keyframes(tmp_path, options, lie):
    path = encode(tmp_path / "clip.mp4", options)
    data = bytearray(path.read_bytes())
    table = data.rindex(b"stss")
    if lie == "no table":
        data[table : table + 4] = b"free"
    else:
        struct.pack_into(">II", data, table + 16, 12, 33)
    path.write_bytes(data)
    assert numbers_in(path) == ALL


@pytest.mark.parametrize("count", [5, 6])
def test_reordering_that_begins_late_is_seen_from_a_false_keyframe(tmp_path, count):
    x264 = "-c:v libx264 -x264-params b-adapt=0:scenecut=0:keyint=10:bframes="
    first = encode(tmp_path / "first.mkv", f"{x264}0", frames=30)
    second = encode(tmp_path / "second.mkv", f"{x264}1", frames=count)
    # AVI has no pts, so the MP4's times are in decoding order.
    joined = join([first, second], tmp_path / "joined.avi")
    ffmpeg("-i", joined, "-c copy", tmp_path / "muxed.mp4")
    data = bytearray((tmp_path / "muxed.mp4").read_bytes())
    third_key = data.rindex(b"stss") + 20
    assert struct.unpack_from(">II", data, third_key) == (21, 31)
    struct.pack_into(">II", data, third_key, 31, 30 + count)
    videos = (surereel.Video(bytes(data), output="numpy") for _ in range(count))
    assert numbers_of([video[30 + i] for i, video in enumerate(videos)]) == list(range(count))


@pytest.mark.parametrize("container", ["mp4", "mkv", "ts", "flv", "avi", "nut", "h264"])
def test_a_file_cut_short_gives_the_same_frames_by_every_route(tmp_path, container):
    options = "-c:v libx264 -g 20 -bf 0 -crf 10"
    path = encode(tmp_path / f"clip.{container}", f"{options} -movflags faststart")
    whole = surereel.Video(path.read_bytes(), output="numpy")
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    read = list(surereel.VideoReader(path, output="numpy"))
    video = surereel.Video(path, output="numpy")
    assert 10 < len(video) == len(read) < 60
    for index, frame in reversed(list(enumerate(read))):
        fetched = video.frames([index])
        assert fetched.damaged[0] == frame["damaged"]
        if not frame["damaged"]:
            assert (fetched.data[0] == whole[index]).all()
            assert (frame["data"] == whole[index]).all()


@pytest.mark.parametrize(
    "options", [H264, f"{H264} -x264-params open-gop=1", HEVC, "-c:v mpeg2video -q:v 3 -g 15 -bf 2"]
)
def test_a_broadcast_joined_late(tmp_path, options):
    path = encode(tmp_path / "clip.ts", options, frames=90)
    path.write_bytes(path.read_bytes()[path.stat().st_size // 188 // 3 * 188 :])
    # Some decoders give the pictures before the first keyframe, predicted from grey.
    video = surereel.Video(path, output="numpy")
    frames = video.frames(range(len(video)))
    numbers = numbers_of(frames.data[~frames.damaged])
    assert numbers == list(range(numbers[0], 90))
    read = [frame["damaged"] for frame in surereel.VideoReader(path)]
    assert read == frames.damaged.tolist()
    assert numbers_of(map(video.__getitem__, range(-1, -46, -1))) == list(range(89, 44, -1))
