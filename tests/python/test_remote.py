"""How much of a remote file is read, and in how many requests."""

import itertools
import os
import pickle
import struct
import subprocess
import sys

import fsspec
import pytest
from fsspec.spec import AbstractBufferedFile

import surereel
from clips import CASES, number_of, numbers_of
from long_clips import LOOP, SCATTERED, assert_reads, long_clip
from store import Answer

FRAGMENTED = "mp4 -movflags frag_keyframe+empty_moov"


class StoredObject(AbstractBufferedFile):
    """Built as the files of s3fs and gcsfs are."""

    def __init__(self, data, **options):
        self.data, self.asked = data, []
        super().__init__(fsspec.filesystem("memory"), "bucket/long.mp4", size=len(data), **options)

    def _fetch_range(self, start, end):
        self.asked.append(len(self.data[start:end]))
        return self.data[start:end]


def assert_nothing_came_twice(store):
    ranges = sorted(store.ranges, key=lambda each: each.start)
    assert all(left.stop <= right.start for left, right in itertools.pairwise(ranges))


@pytest.mark.parametrize("index", [0, 7749, -1])
def test_one_frame_of_a_url_takes_under_a_twentieth_of_the_file(store, index):
    video = surereel.Video(store.put("long.mp4", long_clip()), output="numpy")
    assert len(video) == 60 * LOOP
    assert number_of(video[index]) == index % LOOP
    assert video.stats.bytes_read == store.sent < 0.05 * len(long_clip())
    assert len(store.requests) <= 3


def test_one_frame_of_an_fsspec_file_takes_under_a_twentieth():
    file = StoredObject(long_clip(), cache_type="none")
    assert number_of(surereel.Video(file, output="numpy")[7749]) == 249
    assert sum(file.asked) < 0.05 * len(long_clip())
    assert len(file.asked) <= 3


def test_an_fsspec_file_is_read_through_its_own_cache_and_named_in_errors():
    video = surereel.Video(StoredObject(long_clip()), num_threads=3, output="numpy")
    assert numbers_of(video[[14003, 2, 7001]]) == [3, 2, 1]
    with pytest.raises(surereel.FormatError, match="bucket/long.mp4"):
        surereel.Video(StoredObject(bytes(1000)))


def test_a_plans_ranges_come_together_over_connections_that_all_files_share(store):
    store.latency = 0.1
    for name in ("a.mp4", "b.mp4"):
        assert_reads(store.put(name, long_clip()), list(range(3, 60 * LOOP, LOOP)), num_threads=1)
    assert store.most_at_once == store.connections == 16


def test_ranges_that_nearly_touch_are_one_request(store):
    video = surereel.Video(store.put("long.mp4", long_clip()), output="numpy")
    store.requests.clear()
    assert numbers_of(video[[5245, 5495, 5745]]) == [245] * 3
    assert len(store.requests) == 1


@pytest.mark.parametrize("keyframe_every", [1, LOOP])
def test_frames_asked_for_one_by_one_come_in_few_requests(store, keyframe_every):
    url = store.put("long.mp4", long_clip(keyframe_every=keyframe_every))
    video = surereel.Video(url, output="numpy")
    for index in range(5000, 5600):
        video[index]
    assert len(store.requests) <= 10


@pytest.mark.parametrize(
    ("muxer", "sound"),
    [(FRAGMENTED, True), ("flv", False), ("flv", True), ("matroska", True), ("mpegts", False)],
)
def test_a_known_index_spares_the_download(store, tmp_path, muxer, sound):
    data = long_clip(muxer, sound)
    url = store.put("long", data)
    pickled = pickle.dumps(surereel.Video(url, index_cache=tmp_path, output="numpy"))
    for reopen in (
        lambda: surereel.Video(url, index_cache=tmp_path, output="numpy"),
        lambda: pickle.loads(pickled),
    ):
        store.ranges.clear()
        assert number_of(reopen()[7777]) == 27
        assert store.sent < len(data) / 20
        assert len(store.ranges) <= 10


def test_a_cached_index_is_not_used_for_another_version_of_the_object(store, tmp_path):
    data = bytearray((CASES / "vfr.mkv").read_bytes())
    url = store.put("clip", data)
    surereel.Video(url, index_cache=tmp_path)
    store.objects["/clip"] = data, '"newer"'
    surereel.Video(url, index_cache=tmp_path)
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize(
    "muxer", ["mp4", FRAGMENTED, f"{FRAGMENTED}+separate_moof", "flv", "matroska", "mpegts"]
)
def test_info_reads_only_headers(store, muxer):
    data = long_clip(muxer, True)
    remote, local = surereel.info(store.put("long", data)), surereel.info(data)
    assert store.sent < len(data) / 10
    assert remote._replace(streams=(), fps=0) == local._replace(streams=(), fps=0)
    assert remote.fps == pytest.approx(local.fps, rel=0.01)
    for ours, theirs in zip(remote.streams, local.streams, strict=True):
        assert (ours.start, ours.duration) == (theirs.start, theirs.duration)
    rates = [each.streams[0].bit_rate or 0 for each in (remote, local)]
    assert rates[0] == pytest.approx(rates[1], rel=0.2)


def test_a_large_moov_is_fetched_once(store):
    data = long_clip()
    moov = data.rindex(b"moov") - 4
    padding = struct.pack(">I4s", 20_000_000, b"free").ljust(20_000_000, b"\0")
    grown = struct.pack(">I", len(data) - moov + len(padding)) + data[moov + 4 :] + padding
    video = surereel.Video(store.put("long.mp4", data[:moov] + grown), output="numpy")
    assert numbers_of(video[SCATTERED[:3]]) == [index % LOOP for index in SCATTERED[:3]]
    assert video.info.num_frames == 60 * LOOP
    assert_nothing_came_twice(store)


def test_a_reader_fetches_each_byte_once(store):
    url = store.put("long", long_clip("matroska", True))
    frames = itertools.islice(surereel.VideoReader(url, output="numpy"), 2000)
    assert [number_of(frame["data"]) for frame in frames][-1] == 1999 % LOOP
    assert len(store.requests) <= 10
    assert_nothing_came_twice(store)


def test_a_url_video_pickles_and_a_forked_child_makes_its_own_connections(store):
    video = surereel.Video(store.put("long.mp4", long_clip()), output="numpy")
    assert number_of(pickle.loads(pickle.dumps(video))[5003]) == 3
    before = store.connections
    if (child := os.fork()) == 0:
        try:
            os._exit(number_of(video[9007]))
        finally:
            os._exit(0)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7
    assert number_of(video[12009]) == 9
    assert store.connections == before + 1


def test_a_program_ends_cleanly_with_requests_under_way(store):
    url = store.put("long.mp4", long_clip())
    store.fault = lambda request: Answer(stall=len(store.requests) > 2)
    program = f"""
import surereel, threading, time
video = surereel.Video({url!r}, output="numpy")
threading.Thread(target=video.sample, args=[8], daemon=True).start()
time.sleep(0.2)
"""
    assert subprocess.run([sys.executable, "-c", program], timeout=60).returncode == 0
