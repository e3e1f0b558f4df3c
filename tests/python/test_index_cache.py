import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

import surereel
from clips import CASES, number_of


@pytest.fixture
def path(tmp_path):
    return shutil.copy(CASES / "mpeg4_packed.avi", tmp_path)


def scans(path, cache):
    """Whether opening read the whole stream."""
    video = surereel.Video(path, index_cache=cache)
    scanned = video.stats.packets_read >= 60
    assert number_of(video[47]) == 47
    return scanned


def test_an_entry_saves_the_scan_even_after_a_rename(path, tmp_path):
    cache = tmp_path / "new" / "cache"
    assert scans(path, cache)
    assert not scans(path, cache)
    assert not scans(shutil.move(path, tmp_path / "renamed.avi"), cache)


def test_a_sample_table_needs_no_entry(clip, tmp_path):
    surereel.Video(clip, index_cache=tmp_path)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: b"",
        lambda data: data[:-9],
        lambda data: data[:200] + bytes([data[200] ^ 1]) + data[201:],
        lambda data: data[:8] + b"\x63" + data[9:],
    ],
    ids=["empty", "cut", "flipped", "version"],
)
def test_a_bad_entry_is_rebuilt(path, tmp_path, spoil):
    scans(path, tmp_path / "cache")
    (entry,) = (tmp_path / "cache").iterdir()
    good = entry.read_bytes()
    entry.write_bytes(spoil(good))
    assert scans(path, tmp_path / "cache")
    assert entry.read_bytes() == good


def test_a_stale_entry_is_rebuilt(path, tmp_path):
    scans(path, tmp_path / "cache")
    os.utime(path, (0, 1))
    assert scans(path, tmp_path / "cache")


def test_a_folder_that_cannot_be_written_is_only_a_warning(path):
    with pytest.warns(surereel.VideoWarning, match="index_cache"):
        assert scans(path, "/proc/self")


def test_many_writers_leave_one_whole_entry(path, tmp_path):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: scans(path, tmp_path / "cache"), range(16)))
    assert len(list((tmp_path / "cache").iterdir())) == 1
    assert not scans(path, tmp_path / "cache")
