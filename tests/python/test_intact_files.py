"""Since damage raises by default, no intact file may be called damaged, nor a cut one raise."""

import random

import numpy as np
import pytest

import surereel
from clips import CASES, encode, numbers_of, packets_of
from routes import assert_routes_agree, digests_of, straight
from surgery import TENS, encoded, patched

pytestmark = pytest.mark.filterwarnings("ignore::surereel.VideoWarning")

NOISE = "-vf noise=alls=20:allf=t"


@pytest.mark.parametrize("codec", ["h264", "hevc", "mpeg2"])
@pytest.mark.parametrize("options", ["", "-mpegts_m2ts_mode 1"], ids=["ts", "m2ts"])
def test_transport_streams_put_end_to_end(tmp_path, codec, options):
    part = encoded(tmp_path / "part.ts", f"{TENS[codec]} {options}", frames=23)
    outcome = assert_routes_agree(3 * part.read_bytes(), random.Random(0), intact=True)
    assert outcome.digests == 3 * digests_of(part)


@pytest.mark.parametrize("number", [10, 14, 19], ids=["keyframe", "inside", "last of a GOP"])
def test_a_lost_transport_packet_is_flagged_on_its_own_picture(tmp_path, number):
    path = encoded(tmp_path / "clip.ts", f"{TENS['hevc']}:bframes=0:qp=10 {NOISE}")
    data, at = path.read_bytes(), packets_of(path)[number]["pos"] + 3 * 188
    outcome = assert_routes_agree(data[:at] + data[at + 188 :], random.Random(0))
    harmed = [index for index, frame in enumerate(outcome.frames) if not frame or frame.damaged]
    assert harmed == list(range(number, 20))


@pytest.mark.parametrize(
    ("name", "options"),
    [("camera.mjpg", "-f mpjpeg -pix_fmt yuvj420p"), ("flash.swf", "-c:v flv -q:v 3")],
)
def test_containers_with_no_index_and_no_flags(tmp_path, name, options):
    path = encode(tmp_path / name, options, frames=40)
    assert_routes_agree(path, random.Random(0), intact=True)
    assert numbers_of(map(surereel.Video(path).__getitem__, (39, 35, 1))) == [39, 35, 1]


@pytest.mark.parametrize(
    ("codec", "container"), [("h264", "ts"), ("h264", "h264"), ("mpeg2", "ts"), ("mpeg2", "m2v")]
)
@pytest.mark.parametrize("number", [20, 21, 23], ids=["I", "P", "B"])
def test_a_stream_cut_inside_a_picture_gives_its_whole_frames(tmp_path, codec, container, number):
    path = encoded(tmp_path / f"clip.{container}", f"{TENS[codec]} {NOISE} -qmax 4")
    whole = {frame.digest for frame in straight(path)}
    packet = packets_of(path)[number]
    data = path.read_bytes()[: (packet["pos"] + packet["size"] // 2) // 188 * 188]
    with pytest.warns(surereel.VideoWarning, match="truncated"):
        video = surereel.Video(data, output="numpy")
    with pytest.warns(surereel.VideoWarning, match="truncated"):
        read = [frame["data"] for frame in surereel.VideoReader(data, output="numpy")]
    assert video.truncated and len(video) == number
    assert np.array_equal(video[:], read) and set(digests_of(data)) <= whole


@pytest.mark.parametrize(
    ("name", "options"),
    [("clip.avi", "-c:v mjpeg -pix_fmt yuvj420p"), ("clip.mkv", "-c:v ffv1 -level 3 -g 1")],
)
def test_damage_that_the_decoder_keeps_to_itself(tmp_path, name, options):
    path = encoded(tmp_path / name, f"{options} {NOISE}", frames=10)
    assert len(surereel.Video(path)[:]) == 10
    packet = packets_of(path)[4]
    # To a JPEG decoder these end the picture, and they spoil the CRC of a slice of FFV1.
    data = patched(path.read_bytes(), packet["pos"] + packet["size"] // 2, b"\xff\xd9")
    flags = surereel.Video(data, on_damage="warn").frames(range(10)).damaged
    assert flags.nonzero().flatten().tolist() == [4]


@pytest.mark.parametrize("codec", ["vp9", "h264"])
def test_a_live_matroska_file_cut_inside_a_block_is_truncated(tmp_path, codec):
    path = encoded(tmp_path / "live.mkv", f"{TENS[codec]} -live 1")
    packet = packets_of(path)[25]
    assert not surereel.Video(path).truncated
    video = surereel.Video(path.read_bytes()[: packet["pos"] + packet["size"] // 2])
    assert video.truncated and len(video) == 25


@pytest.mark.filterwarnings("ignore:.*it is truncated")
def test_an_mp4_cut_inside_a_fragments_header_is_truncated():
    whole = (CASES / "fragmented.mp4").read_bytes()
    last = whole.rindex(b"moof") - 4
    for end in (last, *range(last + 16, whole.rindex(b"mdat") + 4, 7)):
        video, reader = surereel.Video(whole[:end]), surereel.VideoReader(whole[:end])
        assert len(video) == sum(1 for _ in reader) == 40
        assert video.truncated == reader.truncated == (end > last)
