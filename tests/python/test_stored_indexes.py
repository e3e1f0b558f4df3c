"""Indexes of each format still open. One with wrong frame numbers is replaced, with a warning.

Release 0.1.0 wrote those of tests/data/stored/indexes_1. Each pickle holds its video's bytes, and
the entries of `cache` are for the same videos, as files that were modified at MODIFIED.
indexes_2 and indexes_3 hold the same in formats 2 and 3.
"""

import os
import pickle
import random
import shutil

import pytest

import surereel
from clips import CASES, number_of
from routes import digests_of, fetch, one_by_one, video_warnings
from surgery import version_of

STORED = CASES.parent / "stored" / "indexes_1"
MODIFIED = 1_000_000_000
AVFORMAT = (59, 27, 100)

# The number that each frame shows.
RIGHT = {
    "sample_table.mp4": range(24),
    "scanned.mkv": range(24),
    "decoded.h264": range(24),
    # An untagged clip between two that are BT.709.
    "joined_tags.h264": range(36),
}
CORRECTED = {
    # The index lacks the picture that the decoder held at the change of size.
    "joined_sizes.m2v": range(24),
}

pytestmark = pytest.mark.filterwarnings("ignore::surereel.VideoWarning")


class Plain:
    """Stands in for the class of a pickle, to give what that holds."""


class PlainUnpickler(pickle.Unpickler):
    def find_class(self, module, name):
        return Plain


def bytes_of(name):
    with (STORED / f"{name}.pickle").open("rb") as file:
        return PlainUnpickler(file).load().src


def assert_is_as_if_new(video, name):
    numbers = list({**RIGHT, **CORRECTED}[name])
    new = surereel.Video(bytes_of(name), output="numpy")
    assert (video.pts.tolist(), video.end_time) == (new.pts.tolist(), new.end_time)
    assert video.keyframes.tolist() == new.keyframes.tolist()
    digests = digests_of(bytes_of(name))
    for index in random.Random(0).sample(range(len(video)), len(video)):
        assert fetch(video, [index]) == [(new.pts[index], digests[index], False)]
    assert [number_of(picture) for picture in video] == numbers


@pytest.mark.parametrize("name", [*RIGHT, *CORRECTED])
def test_a_pickle_warns_only_if_its_numbers_change(name):
    with video_warnings() as warned:
        video = pickle.loads((STORED / f"{name}.pickle").read_bytes())
    assert_is_as_if_new(video, name)
    assert len(warned) == (name in CORRECTED)
    with video_warnings() as warned:
        assert one_by_one(pickle.loads(pickle.dumps(video))) == one_by_one(video)
    assert not warned


@pytest.mark.parametrize("name", [name for name in (*RIGHT, *CORRECTED) if ".mp4" not in name])
def test_a_cache_entry_warns_only_if_its_numbers_change(name, tmp_path):
    cache, path = shutil.copytree(STORED / "cache", tmp_path / "cache"), tmp_path / name
    path.write_bytes(bytes_of(name))
    os.utime(path, (MODIFIED, MODIFIED))
    with video_warnings() as warned:
        video = surereel.Video(path, index_cache=cache, output="numpy")
    assert_is_as_if_new(video, name)
    # To another libavformat the entry is merely stale.
    if name in RIGHT or version_of("avformat") == AVFORMAT:
        assert len(warned) == (name in CORRECTED)

    with video_warnings() as warned:
        again = surereel.Video(path, index_cache=cache, output="numpy")
    assert not warned
    assert again.stats.packets_read < len(again) / 2
    assert_is_as_if_new(again, name)


@pytest.mark.parametrize("name", [*RIGHT, *CORRECTED])
@pytest.mark.parametrize("version", [2, 3])
def test_a_later_format_is_used_as_it_is(version, name, tmp_path):
    stored = STORED.with_name(f"indexes_{version}")
    cache, path = shutil.copytree(stored / "cache", tmp_path / "cache"), tmp_path / name
    path.write_bytes(bytes_of(name))
    os.utime(path, (MODIFIED, MODIFIED))
    with video_warnings() as warned:
        pickled = pickle.loads((stored / f"{name}.pickle").read_bytes())
        cached = surereel.Video(path, index_cache=cache, output="numpy")
    assert not warned
    for video in (pickled, cached):
        if version_of("avformat") == AVFORMAT:
            assert video.stats.packets_read < len(video) / 2
        assert_is_as_if_new(video, name)
