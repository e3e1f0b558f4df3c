"""What a newcomer gets wrong is met by a message that says what to do."""

import subprocess
import sys

import numpy as np
import pytest

import surereel
from clips import CASES
from surereel import ClipLoader, Video, VideoReader, VideoWriter

CLIP = CASES / "h264_plain.mp4"


@pytest.mark.parametrize("reader", [Video, VideoReader, surereel.read_audio, surereel.info])
def test_a_store_that_nothing_reads(reader):
    with pytest.raises(surereel.UnsupportedError, match="protocol.*fsspec"):
        reader("nosuchstore://bucket/clip.mp4")


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (lambda: ClipLoader([CLIP]), "frames must be given"),
        (lambda: ClipLoader([(CLIP, 1)], frames=2), r"Clip\(source, label="),
        (lambda: Video([CLIP, CLIP]), r"Images\(paths\)"),
        (lambda: ClipLoader([CLIP], frames=2, num_workers=2), "'num_workers'.*'num_threads'"),
        (lambda: ClipLoader([CLIP], frames=2, batchsize=2), "'batchsize'.*'batch_size'"),
        (lambda: ClipLoader([CLIP], num_frames=2), "'num_frames'.*'frames'"),
        (lambda: ClipLoader([CLIP], frames=2, device="cuda"), r"CPU.*\.to\(device\)"),
        (lambda: Video(CLIP, device="cuda"), r"CPU.*\.to\(device\)"),
    ],
)
def test_arguments_from_other_libraries(call, advice):
    with pytest.raises((TypeError, ValueError), match=advice):
        call()


def test_a_pattern_that_matched_no_file(tmp_path):
    loader = ClipLoader(tmp_path.glob("*.mp4"), frames=2)
    with pytest.warns(surereel.VideoWarning, match="no rows"):
        assert not list(loader)


@pytest.mark.parametrize(
    ("shape", "advice"), [((48, 64, 3), "writer's layout"), ((3, 47, 64), "multiple_of=2")]
)
def test_frames_that_the_writer_cannot_take(shape, advice, tmp_path):
    with pytest.raises(ValueError, match=advice), VideoWriter(tmp_path / "a.mp4", 30) as writer:
        writer.write(np.zeros(shape, np.uint8))


def test_a_copy_is_made_without_a_word_from_ffmpeg(tmp_path):
    program = "import surereel, sys; surereel.prepare(*sys.argv[1:])"
    command = [sys.executable, "-c", program, CLIP, tmp_path / "a.mp4"]
    assert subprocess.run(command, capture_output=True, check=True).stderr == b""
