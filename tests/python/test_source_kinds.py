"""Byte ranges and data: URIs."""

import base64
import pickle
import tarfile
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pytest

import surereel
from clips import CASES, numbers_of
from long_clips import assert_reads, long_clip
from surereel import ByteRange

NAMES = ["h264_plain.mp4", "vfr.mkv", "h264.ts", "fragmented.mp4"]
CLIP = (CASES / NAMES[0]).read_bytes()
URI = f"data:video/mp4;base64,{base64.b64encode(CLIP).decode()}"


@pytest.fixture
def members(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with tarfile.open("shard.tar", "w") as tar:
        for name in NAMES:
            tar.add(CASES / name, name)
    with tarfile.open("shard.tar") as tar:
        return [(member.offset_data, member.size) for member in tar]


@pytest.mark.parametrize("remote", [False, True])
def test_members_of_a_tar_file_read_as_the_files_do(store, members, remote):
    src = store.put("shard.tar", Path("shard.tar").read_bytes()) if remote else Path("shard.tar")
    parts = pickle.loads(pickle.dumps([ByteRange(src, *member) for member in members]))
    for part, name in zip(parts, NAMES):
        assert surereel.info(part) == surereel.info(CASES / name)
        assert surereel.Video(part)[:].equal(surereel.Video(CASES / name)[:])


@pytest.mark.parametrize("remote", [False, True])
@pytest.mark.parametrize("as_row", [lambda src: src, surereel.Clip], ids=["bare", "Clip"])
def test_a_loaders_rows_share_a_file_only_if_they_are_the_same_range(
    store, tmp_path, remote, as_row
):
    clips = [CLIP, (CASES / "vfr.mkv").read_bytes(), long_clip()]
    size = max(map(len, clips[:2]))
    shard = b"".join(clip.ljust(size, b"\0") for clip in clips)
    (tmp_path / "shard").write_bytes(shard)
    src = store.put("shard", shard) if remote else tmp_path / "shard"
    # Two of one size, two at one offset, and the whole file beside a part.
    ranges = [(0, size), (size, size), (2 * size, len(clips[2])), (0, len(CLIP) + size)]
    rows = [src, *(ByteRange(src, *each) for each in ranges)] * 2
    alone = [shard, *(shard[offset : offset + size] for offset, size in ranges)] * 2
    options = {"frames": 4, "batch_size": 10, "size": (32, 32), "seed": 1}
    loader = surereel.ClipLoader([as_row(row) for row in rows], **options)
    [ours], [theirs] = loader, surereel.ClipLoader(alone, **options)
    assert ours.pts.equal(theirs.pts) and ours.data.equal(theirs.data)
    assert loader.stats.files_opened == 5


def test_only_the_range_is_asked_for(store):
    url = store.put("shard", bytes(300_000) + long_clip() + bytes(300_000))
    assert_reads(ByteRange(url, np.int64(300_000), len(long_clip())))
    assert min(each.start for each in store.ranges) == 300_000
    assert max(each.stop for each in store.ranges) == 300_000 + len(long_clip())


def test_a_video_of_a_range_unpickles_in_another_folder(members, monkeypatch):
    offset, size = members[0]
    pickled = pickle.dumps(surereel.Video(ByteRange(ByteRange("shard.tar", offset, 9999), 0, size)))
    monkeypatch.chdir("/")
    assert numbers_of(pickle.loads(pickled)[[3]]) == [3]


def test_bad_ranges(store):
    url = store.put("clip.mp4", CLIP) + "?signature=secret"
    assert repr(ByteRange(url, 1, 2)) == f"ByteRange('{store.url}/clip.mp4', 1, 2)"
    for src in (url, CASES / NAMES[0]):
        for offset in (1, 10**9):
            with pytest.raises(surereel.ReadError, match=rf"mp4\[{offset}:.*past the end"):
                surereel.Video(ByteRange(src, offset, len(CLIP)))
        with pytest.raises(surereel.FormatError, match="empty"):
            surereel.Video(ByteRange(src, 0, 0))
    with pytest.raises(ValueError, match="offset"):
        ByteRange(url, -1, 2)
    with pytest.raises(TypeError):
        ByteRange(url, 0, 2.5)


@pytest.mark.parametrize(
    "uri",
    [
        URI,
        URI.rstrip("="),
        f"data:;base64,{base64.encodebytes(CLIP).decode()}",
        f"data:video/mp4,{quote(CLIP)}",
    ],
    ids=["plain", "unpadded", "in lines", "escaped"],
)
def test_a_data_uri(uri):
    video = pickle.loads(pickle.dumps(surereel.Video(uri)))
    assert numbers_of(video[[9]]) == [9]
    assert len(repr(video)) < 100
    assert next(iter(surereel.ClipLoader([uri], frames=2))).valid.all()


@pytest.mark.parametrize(
    "uri", [f"{URI[:99]}!{URI[99:]}", URI.replace(",", ""), URI[:22] + "A" * 999], ids=len
)
def test_a_message_quotes_only_the_start_of_a_data_uri(uri):
    with pytest.raises(surereel.FormatError, match="data:video/mp4") as caught:
        surereel.Video(uri)
    assert len(str(caught.value)) < 200


def test_a_files_name_may_start_with_data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data:1,2.mp4").write_bytes(CLIP)
    assert len(surereel.Video("data:1,2.mp4")) == 60
