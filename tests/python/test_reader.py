import io
import subprocess
import warnings

import numpy as np
import pytest
import torch

import surereel
from clips import CASES, H264, encode, number_of


def numbers(reader):
    return [number_of(frame["data"]) for frame in reader]


def test_frames_have_torchvisions_shape(clip):
    with surereel.VideoReader(clip) as reader:
        next(reader)
        frame = next(reader)
    assert frame.keys() == {"data", "pts", "damaged"}
    assert (frame["data"].shape, frame["data"].dtype) == ((3, 96, 160), torch.uint8)
    assert (frame["pts"], frame["damaged"]) == (0.04, False)
    with pytest.raises(ValueError, match="closed"):
        next(reader)


@pytest.mark.parametrize(
    "wrap",
    [
        bytes,
        bytearray,
        memoryview,
        io.BytesIO,
        lambda data: np.frombuffer(data, np.uint8),
        lambda data: torch.frombuffer(bytearray(data), dtype=torch.uint8),
    ],
)
def test_sources_in_memory(clip, wrap):
    assert numbers(surereel.VideoReader(wrap(clip.read_bytes()))) == list(range(100))
    assert number_of(surereel.Video(wrap(clip.read_bytes()))[55]) == 55


@pytest.mark.parametrize("name", ["http:clip.mp4", "a b%20#?.txt", "-", "\udcff\n.mp4", "%03d.png"])
def test_any_name_is_a_files_name(clip, tmp_path, monkeypatch, name):
    (tmp_path / name).write_bytes(clip.read_bytes())
    monkeypatch.chdir(tmp_path)
    with open(name, "rb") as file:
        for src in (name, tmp_path / name, file):
            assert number_of(surereel.Video(src)[3]) == 3
            assert repr(surereel.VideoReader(src)).isprintable()


@pytest.mark.parametrize("by_path", [False, True])
def test_a_pipe_reads_and_skips_forward_only(by_path):
    with subprocess.Popen(["cat", CASES / "h264.ts"], stdout=subprocess.PIPE) as cat:
        src = f"/dev/fd/{cat.stdout.fileno()}" if by_path else cat.stdout
        with pytest.raises(surereel.UnsupportedError, match="VideoReader"):
            surereel.Video(src)
        reader = surereel.VideoReader(src)
        start = next(reader)["pts"]
        assert number_of(next(reader.seek(start + 1))["data"]) == 25
        with pytest.raises(surereel.UnsupportedError, match="cannot seek"):
            reader.seek(start)
        assert numbers(reader) == list(range(26, 60))


@pytest.mark.parametrize(
    ("seconds", "keyframes_only", "first"),
    [
        (1, False, 25),
        (1.01, False, 26),
        (-5, False, 0),
        (1, True, 20),
        (1.6, True, 40),
        (9, False, 100),
    ],
)
def test_seek(clip, seconds, keyframes_only, first):
    reader = surereel.VideoReader(clip)
    for _ in range(2):
        assert numbers(reader.seek(seconds, keyframes_only)) == list(range(first, 100))


def test_streams_are_chosen_by_type_and_number():
    reader = surereel.VideoReader(CASES / "two_videos.mp4")
    first = numbers(reader)
    assert len(reader.get_metadata()["video"]["fps"]) == 2
    assert reader.set_current_stream("video:1") is True
    second = numbers(reader)
    assert first != second == numbers(surereel.VideoReader(CASES / "two_videos.mp4", "video:1"))
    with pytest.raises(surereel.FormatError, match="no stream video:2.*2 video"):
        reader.set_current_stream("video:2")


def test_metadata_lists_each_stream(tmp_path):
    path = encode(tmp_path / "clip.mp4", H264, frames=50, inputs="-f lavfi -i sine=d=2:r=16000")
    metadata = surereel.VideoReader(path).get_metadata()
    assert metadata == {
        "video": {"fps": [25], "duration": [2]},
        "audio": {"framerate": [16000], "duration": [pytest.approx(2, abs=0.1)]},
    }


@pytest.mark.parametrize("name", ["truncated.mp4", "truncated.mkv", "h264_plain.mp4"])
def test_truncation_gives_one_warning_and_a_flag(name):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        reader = surereel.VideoReader(CASES / name)
        found = numbers(reader) + numbers(reader)
    assert found == list(range(len(found)))
    assert reader.truncated == (len(found) < 60) == len(caught)
