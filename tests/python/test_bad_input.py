import builtins
import io
import os
import pickle

import numpy as np
import pytest
import torch

import surereel
from clips import ffmpeg

OPENERS = [surereel.VideoReader, surereel.Video, surereel.info]


@pytest.fixture(scope="module")
def folder(tmp_path_factory, clip):
    folder = tmp_path_factory.mktemp("bad")
    (folder / "empty.mp4").touch()
    (folder / "notes.txt").write_text("These are notes, and not a video.\n" * 100)
    (folder / "no_header.mp4").write_bytes(clip.read_bytes()[:2000])
    (folder / "folder.mp4").mkdir()
    os.symlink("loop.mp4", folder / "loop.mp4")
    ffmpeg("-f lavfi -i sine=d=0.2", folder / "sound.m4a")
    return folder


@pytest.mark.parametrize("opener", OPENERS)
@pytest.mark.parametrize(
    ("name", "error", "cause"),
    [
        ("missing.mp4", FileNotFoundError, "[Nn]o such file"),
        ("empty.mp4", surereel.FormatError, "empty"),
        ("notes.txt", surereel.FormatError, "not a video"),
        ("no_header.mp4", surereel.FormatError, "header"),
        ("folder.mp4", surereel.Error, "directory|folder"),
        ("loop.mp4", surereel.ReadError, "symbolic links"),
        ("sound.m4a", surereel.FormatError, "no video stream.*1 audio"),
    ],
)
def test_a_bad_file_gets_a_typed_error_that_pickles(folder, opener, name, error, cause):
    with pytest.raises(error, match=cause) as caught:
        opener(folder / name)
    assert name in str(caught.value)
    again = pickle.loads(pickle.dumps(caught.value))
    assert (type(again), str(again)) == (type(caught.value), str(caught.value))
    for field in ("errno", "source", "filename"):
        assert getattr(again, field, None) == getattr(caught.value, field, None)


def test_errors_are_caught_as_their_builtin_kin():
    assert issubclass(surereel.ReadError, OSError)
    assert issubclass(surereel.TimeoutError, builtins.TimeoutError)
    assert not issubclass(surereel.UnsafeBuildError, surereel.Error)


@pytest.mark.parametrize("opener", OPENERS[:2])
@pytest.mark.parametrize(
    ("name", "value", "error"),
    [
        ("sise", 224, TypeError),
        ("size", "224", TypeError),
        ("size", 22.4, TypeError),
        ("size", (1, 2, 3), ValueError),
        ("size", 0, ValueError),
        ("size", 10**20, ValueError),
        ("crop", (0, 0, 97, 10), ValueError),
        ("stream", "vidoe", ValueError),
        ("stream", 0, TypeError),
        ("num_threads", -1, ValueError),
        ("timeout", 0, ValueError),
        ("on_damage", "ignore", ValueError),
        ("layout", "NCHW", ValueError),
        ("flip", "no", TypeError),
        ("dtype", torch.int32, ValueError),
        ("dtype", 5, TypeError),
        ("mean", [0.5], ValueError),
        ("output", "jax", ValueError),
        ("ffmpeg_options", {"no_such_thing": 1}, ValueError),
    ],
)
def test_a_bad_option_is_named(clip, opener, name, value, error):
    with pytest.raises(error, match=name):
        opener(clip, **{name: value})


@pytest.mark.parametrize(
    "src", [None, 3, ["clip.mp4"], io.StringIO("text"), torch.zeros(3), torch.zeros(2, 2).byte()]
)
def test_what_is_no_source_is_refused(src):
    with pytest.raises(TypeError, match="src"):
        surereel.Video(src)


def test_options_may_come_from_torch_and_numpy(clip):
    mean = torch.tensor([0.4, 0.5, 0.6]).view(3, 1, 1)
    given = surereel.Video(clip, size=torch.Size([20, 30]), dtype=np.float32, mean=mean, std=2)
    plain = surereel.Video(clip, size=[20, 30], dtype="float32", mean=(0.4, 0.5, 0.6), std=[2] * 3)
    assert torch.equal(given[0], plain[0])


def test_a_name_cannot_steer_the_terminal(tmp_path):
    path = tmp_path / "\x1b[2J.mp4"
    path.touch()
    with pytest.raises(surereel.FormatError) as caught:
        surereel.Video(path)
    assert str(caught.value).isprintable()
    assert caught.value.source == str(path)
