"""No tool replaces what it reads, and a copy is up to date only while it is."""

import io
import mmap
import os
import shutil
from pathlib import Path

import numpy as np
import pytest

import surereel
from clips import CASES, ffmpeg
from surereel import Clip, Video, VideoWriter, cut, cut_all, prepare

pytestmark = pytest.mark.filterwarnings("ignore::surereel.VideoWarning")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def grey(path, level, frames=5):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    surereel.write_video(path, np.full((frames, 32, 32, 3), level, np.uint8), 10)
    return Path(path)


def level_of(path):
    return pytest.approx(Video(path, output="numpy")[0].mean(), abs=3)


def playlist(path, *parts):
    Path(path).write_text("ffconcat version 1.0\n" + "".join(f"file {part}\n" for part in parts))
    return path


@pytest.mark.parametrize(
    "route", ["range", "descriptor", "mapped", "in memory", "playlist", "nested", "hard link"]
)
def test_no_tool_replaces_its_source(route):
    before = grey("a.mp4", 100).read_bytes()
    grey("b.mp4", 100)
    os.link("a.mp4", "link.mp4")
    with os.fdopen(os.open("a.mp4", os.O_RDONLY), "rb") as file:
        source = {
            "range": surereel.ByteRange("a.mp4", 0, len(before)),
            "descriptor": file,
            "mapped": mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ),
            "in memory": io.BytesIO(before),
            "playlist": playlist("list.ffconcat", "b.mp4", "a.mp4"),
            "nested": playlist("outer.ffconcat", "list.ffconcat"),
            "hard link": "link.mp4",
        }[route]
        for tool in (
            lambda: cut(source, "a.mp4", 0, 0.2, follow_links=True),
            lambda: prepare(source, "a.mp4", follow_links=True),
            lambda: cut_all([source, "b.mp4"], ["c.mp4", "a.mp4"], follow_links=True),
            lambda: VideoWriter("a.mp4", like=source, follow_links=True),
        ):
            with pytest.raises(ValueError, match="would replace"):
                tool()
    assert Path("a.mp4").read_bytes() == before and not os.path.exists("c.mp4")


def test_a_file_that_a_playlist_does_not_name_may_be_replaced():
    grey("a.mp4", 100)
    with Video(grey("b.mp4", 200)):
        cut(playlist("list.ffconcat", "a.mp4"), "b.mp4", follow_links=True)
    assert level_of("b.mp4") == 100


@pytest.mark.parametrize("what", ["video", "sound", "text", "edited", "cut short", "a cut", "flip"])
def test_in_a_folder_only_an_untouched_copy_is_replaced(what):
    grey("raw/a.mp4", 100)
    (copy,) = prepare("raw", "out")
    grey("raw/a.mp4", 200)
    assert prepare("raw", "out")[0].made and level_of(copy.path) == 200
    ours = copy.path.read_bytes()
    {
        "video": lambda: grey(copy.path, 7),
        "sound": lambda: ffmpeg("-f lavfi -i sine=d=0.1", copy.path),
        "text": lambda: copy.path.write_text("notes"),
        "edited": lambda: ffmpeg("-i", Path(shutil.copy(copy.path, ".")), "-c copy", copy.path),
        "cut short": lambda: copy.path.write_bytes(ours[:-1]),
        "a cut": lambda: cut_all(["raw/a.mp4"], [copy.path]),
        "flip": lambda: copy.path.write_bytes(ours[:-1] + bytes([ours[-1] ^ 1])),
    }[what]()
    theirs = copy.path.read_bytes()
    (refused,) = prepare("raw", "out")
    assert "delete that" in str(refused.error) and copy.path.read_bytes() == theirs


def test_a_released_copy_is_kept_while_it_matches_and_never_replaced():
    for folder in ("raw", "out"):
        os.mkdir(folder)
    os.utime(shutil.copy(CASES / "one_frame.mp4", "raw/a.mp4"), (1e9, 1e9))
    stored = CASES.parent / "stored/prepared_1.mp4"
    shutil.copy(stored, "out/a.mp4")
    assert prepare("raw", "out")[0][2:] == (False, None, 1)
    assert "earlier version" in str(prepare("raw", "out", crf=30)[0].error)
    assert Path("out/a.mp4").read_bytes() == stored.read_bytes()


@pytest.mark.parametrize("exists", [True, False])
def test_two_copies_that_a_link_makes_one_are_refused(exists):
    grey("raw/x/0.mp4", 40)
    grey("raw/y/0.mp4", 200)
    os.makedirs("out/x" if exists else "out")
    os.symlink("x", "out/y")
    with pytest.raises(ValueError, match="would both become"):
        prepare("raw", "out")


def test_a_path_means_what_it_meant_when_it_was_given(tmp_path):
    theirs = grey(tmp_path / "elsewhere/out.mp4", 200)
    with VideoWriter("out.mp4", 30) as writer:
        os.chdir("elsewhere")
        writer.write(np.zeros((3, 32, 32), np.uint8))
    assert level_of(theirs) == 200 and level_of(tmp_path / "out.mp4") == 0


def test_a_copy_is_stale_when_any_of_its_files_has_changed():
    def picture(number, level):
        Path(f"{number}.pgm").write_bytes(b"P5 256 256 255\n" + bytes([level]) * 256 * 256)

    for number in range(8):
        picture(number, 20)
    grey("part.mp4", 100)
    playlist("list.ffconcat", "part.mp4")

    def made():
        sources = {"a.mp4": surereel.Images("."), "b.mkv": "list.ffconcat", "c.mov": data}
        return [prepare(src, dst, follow_links=True)[0].made for dst, src in sources.items()]

    surereel.write_video("raw.avi", np.zeros((8, 128, 128, 3), np.uint8), 10, "rawvideo")
    data = bytearray(Path("raw.avi").read_bytes())
    assert [made(), made()] == [[True] * 3, [False] * 3]
    picture(2, 230)
    grey("part.mp4", 101)
    data[len(data) // 3] = 255
    assert [made(), made()] == [[True] * 3, [False] * 3]


def test_a_copy_of_damage_is_stale_for_a_run_that_refuses_damage():
    ffmpeg("-f lavfi -i testsrc2=s=64x48:d=1 -c:v mpeg4 -q:v 2", Path("a.mp4"))
    with open("a.mp4", "r+b") as file:
        file.seek(500)
        file.write(bytes(300))
    assert [prepare("a.mp4", "b.mp4", on_damage="warn")[0].made for _ in range(2)] == [True, False]
    with pytest.raises(surereel.DamageError):
        prepare("a.mp4", "b.mp4")


def test_sound_that_stops_early_draws_a_warning_if_it_is_missed():
    sources = "-f lavfi -i testsrc2=s=64x48:d=1 -f lavfi -i sine=d=4"
    ffmpeg(sources, "-movflags faststart", Path("a.mp4"))
    os.truncate("a.mp4", os.path.getsize("a.mp4") - 12_000)
    with pytest.warns(surereel.VideoWarning, match="sound stops early"):
        prepare("a.mp4", "b.mp4")


def test_paths_that_clash_are_refused_before_any_work():
    grey("a.mp4", 100)
    clips = [Clip("a.mp4", 0, 0.2), Clip("later.mp4", 0, 0.2)]
    for paths, named in [
        (["x.mp4", "./x.mp4"], "clip 0 and clip 1 would both become"),
        (["x.mp4", "a.mp4"], "clip 1 would replace a.mp4, the source of clip 0"),
        (["later.mp4", "x.mp4"], "clip 0 would replace later.mp4"),
        (["x.mp4"], "2 clips and 1 paths"),
    ]:
        with pytest.raises(ValueError, match=named):
            cut_all(clips, paths)
    assert os.listdir() == ["a.mp4"]
