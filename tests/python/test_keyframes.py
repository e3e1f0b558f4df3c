"""`keyframes` lists only frames that decode on their own, and opening an MP4 stays cheap."""

import pickle
import random
import struct

import pytest

import surereel
from clips import ffmpeg, number_of, numbers_of, packets_of
from routes import assert_routes_agree
from surgery import OPEN, TENS, encoded, patched, with_box, with_edits

pytestmark = pytest.mark.filterwarnings("ignore::surereel.VideoWarning")


def keys_in(src):
    """The numbers that the keyframes show, which reading and pickling must not change."""
    video = surereel.Video(src, output="numpy")
    keys = video.keyframes.tolist()
    numbers = numbers_of(video[keys])
    assert video.keyframes.tolist() == keys
    assert pickle.loads(pickle.dumps(video)).keyframes.tolist() == keys
    return numbers


@pytest.mark.parametrize("container", ["mp4", "mkv"])
@pytest.mark.parametrize("codec", OPEN)
def test_the_start_of_an_open_gop_is_a_keyframe(tmp_path, codec, container):
    assert keys_in(encoded(tmp_path / f"clip.{container}", OPEN[codec])) == [0, 10, 20]


@pytest.mark.parametrize("container", ["mp4", "ts"])
def test_a_point_of_intra_refresh_is_not(tmp_path, container):
    options = f"{TENS['h264']}:intra-refresh=1:bframes=0"
    assert keys_in(encoded(tmp_path / f"clip.{container}", options, frames=40)) == [0]


@pytest.mark.parametrize(
    "claimed",
    [[0, 10, 14, 20, 30], [0, 10, 20, 30, 37], [0, 5, 25], range(40), None],
    ids=["one more", "last", "others", "all", "no table"],
)
@pytest.mark.parametrize("codec", ["h264", "hevc", "vp9"])
def test_a_sync_table_is_not_taken_at_its_word(tmp_path, codec, claimed):
    data = encoded(tmp_path / "clip.mp4", TENS[codec], frames=40).read_bytes()
    if claimed is None:
        data = patched(data, data.rindex(b"stss"), b"free")
    else:
        table = struct.pack(f">II{len(claimed)}I", 0, len(claimed), *(n + 1 for n in claimed))
        data = with_box(data, [b"trak", b"mdia", b"minf", b"stbl", b"stss"], lambda _: table)
    true = {0, 10, 20, 30}
    assert true & set(claimed or true) <= set(keys_in(data)) <= true


@pytest.mark.parametrize("codec", ["h264", "hevc"])
def test_a_keyframe_that_an_edit_hides_is_not_listed(tmp_path, codec):
    data = encoded(tmp_path / "clip.mp4", TENS[codec]).read_bytes()
    assert keys_in(with_edits(data, [(4, 26)])) == [10, 20]
    assert keys_in(with_edits(data, [(0, 6), (13, 17)])) == [0, 20]


@pytest.mark.parametrize(("codec", "shown"), [("vp8", 0x10), ("vp9", 0x02)])
def test_a_keyframe_that_is_never_shown_is_not_listed(tmp_path, codec, shown):
    path = encoded(tmp_path / "clip.ivf", TENS[codec])
    data, header = path.read_bytes(), packets_of(path)[10]["pos"] + 12
    data = patched(data, header, bytes([data[header] & ~shown]))
    assert keys_in(data) == [0, 20]
    assert len(assert_routes_agree(data, random.Random(0), intact=True).frames) == 29


@pytest.mark.parametrize("options", ["-g 1", "-g 2 -movflags faststart", "-g 2 -bf 0"])
def test_an_ordinary_mp4_with_short_gops_opens_without_being_read(tmp_path, options):
    noisy = f"-c:v libx264 -crf 18 -vf noise=alls=20:allf=t {options}"
    part = encoded(tmp_path / "part.mp4", noisy)
    layout = "-movflags faststart" if "faststart" in options else ""
    ffmpeg("-stream_loop 49 -i", part, f"-c copy {layout}", path := tmp_path / "long.mp4")
    video = surereel.Video(path, output="numpy")
    assert len(video) == 1500
    assert number_of(video[1027]) == 7
    assert video.stats.packets_read < 100
    assert video.stats.bytes_read < path.stat().st_size / 10
