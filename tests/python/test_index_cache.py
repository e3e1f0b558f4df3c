import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import surereel
from clips import CASES, number_of
from routes import one_by_one
from surgery import TENS, encoded, slices_in, with_edits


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


def test_two_copies_of_a_file_keep_an_entry_each(path, tmp_path):
    copy = shutil.copy(path, tmp_path / "copy.avi")
    os.utime(copy, (0, 1))
    for each in (path, copy):
        scans(each, tmp_path / "cache")
    assert [scans(each, tmp_path / "cache") for each in (path, copy, path)] == [False] * 3


def two_edits(folder):
    data = encoded(folder / "clip.mp4", TENS["h264"]).read_bytes()
    return with_edits(data, [(0, 6), (13, 17)]), {"ignore_editlist": "1"}


def bare_jpegs(folder):
    path = encoded(folder / "clip.mjpeg", "-c:v mjpeg -pix_fmt yuvj420p", frames=10)
    return path, {"framerate": "10"}


def bare_h264(folder):
    data = encoded(folder / "clip.h264", TENS["h264"]).read_bytes()
    second_gop = data.index(b"\0\0\0\1\x67", slices_in(data, "h264")[0][0])
    return data, {"skip_initial_bytes": str(second_gop)}


@pytest.mark.parametrize("make", [two_edits, bare_jpegs, bare_h264])
def test_an_entry_is_for_the_ffmpeg_options_that_made_it(tmp_path, make):
    src, options = make(tmp_path)

    def frames(options, cache=None):
        video = surereel.Video(src, ffmpeg_options=options, index_cache=cache, output="numpy")
        return one_by_one(video)

    assert frames(options) != frames(None)
    for name, order in {"plain first": [None, options], "plain last": [options, None]}.items():
        for each in 2 * order:
            assert frames(each, tmp_path / name) == frames(each)


@pytest.mark.parametrize(
    "pattern", ["0123456789abcdef-1000-0.index.{:016x}.tmp", ".surereel-{:016x}"]
)
def test_storing_an_entry_clears_what_a_dead_writer_left(path, tmp_path, pattern):
    cache = tmp_path / "cache"
    cache.mkdir()
    # How many minutes ago each was written. A young one's writer may be alive.
    dead = {pattern.format(0xDEAD): 65}
    kept = {pattern.format(1): 0, pattern.format(2): 50, "notes.tmp": 9999, ".surereel-rc": 9999}
    kept["fedcba9876543210-1000-0.index"] = 9999
    for name, minutes in {**dead, **kept}.items():
        (cache / name).write_bytes(b"SUREREEL")
        os.utime(cache / name, (time.time() - 60 * minutes,) * 2)
    assert scans(path, cache)
    assert {each.name for each in cache.iterdir()} & {*dead, *kept} == set(kept)
