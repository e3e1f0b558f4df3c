"""A ClipLoader's bad videos, bad arguments and threads."""

import contextlib
import errno
import io
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch

import surereel
from clips import CASES, numbers_of
from surereel import ClipLoader

VIDEO = CASES / "h264_plain.mp4"  # 60 frames of 160 x 96
pytestmark = pytest.mark.filterwarnings("ignore:.*is skipped")


def test_a_bad_video_raises_with_its_name_when_its_batch_is_due():
    batches = iter(ClipLoader([VIDEO, VIDEO, Path(__file__), VIDEO], frames=1, prefetch=4))
    assert [next(batches).source.item() for _ in range(2)] == [0, 1]
    with pytest.raises(surereel.FormatError, match="test_loader_trouble.py"):
        next(batches)


def test_a_skipped_video_keeps_its_slot_and_is_recorded(tmp_path):
    sources = ["missing.mp4", b"not a video", CASES / "width_340.mp4", tmp_path, VIDEO]
    loader = ClipLoader(sources, frames=2, batch_size=5, on_error="skip", crop=(0, 0, 8, 200))
    (batch,) = loader
    assert batch.valid.tolist() == [False, False, True, False, False]
    assert batch.source.tolist() == [0, 1, 2, 3, 4]
    assert not batch.data[~batch.valid].any()
    assert (batch.index[~batch.valid] == -1).all() and batch.pts[~batch.valid].isnan().all()
    assert [(entry.source, type(entry.error)) for entry in loader.skipped] == [
        (0, FileNotFoundError),
        (1, surereel.FormatError),
        (3, surereel.ReadError),
        (4, surereel.UnsupportedError),
    ]
    assert loader.skipped[2].error.errno == errno.EISDIR


@pytest.mark.parametrize(("bad", "good"), [(1, 1), (99, 1), (3000, 1000)])
def test_a_batch_with_no_valid_clip_has_the_shape_of_the_others(bad, good):
    rows = ["missing.mp4"] * bad + [VIDEO] * good
    batches = list(ClipLoader(rows, sampler=[0, bad], frames=2, size=48, on_error="skip"))
    assert [batch.data.shape for batch in batches] == [(1, 2, 3, 48, 80)] * 2


@pytest.mark.parametrize("spacing", [{"stride": 30}, {"fps": 0.5}])
def test_a_short_video_follows_on_short_and_not_on_error(spacing):
    with pytest.raises(surereel.UnsupportedError, match="h264_plain.mp4: it is too short"):
        list(ClipLoader([VIDEO], frames=3, on_error="skip", **spacing))
    skipping = ClipLoader([VIDEO], frames=3, on_short="skip", **spacing)
    assert not next(iter(skipping)).valid.any()
    assert "too short" in str(skipping.skipped[0].error)
    (batch,) = ClipLoader([VIDEO], frames=3, on_short="repeat_last", **spacing)
    assert (
        numbers_of(batch.data[0]) == batch.index[0].tolist() == [0, spacing.get("stride", 50), 59]
    )


def test_videos_of_two_sizes_need_a_size():
    with pytest.raises(ValueError, match="h264_plain.mp4.*width_340.mp4.*set size"):
        list(ClipLoader([VIDEO, CASES / "width_340.mp4"], frames=1, batch_size=2, on_error="skip"))


def test_a_warning_reaches_the_loop():
    with pytest.warns(surereel.VideoWarning, match="truncated.mkv") as caught:
        list(ClipLoader([CASES / "truncated.mkv"], frames=1, start="center"))
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("arguments", "error", "complaint"),
    [
        ({"frames": 0}, ValueError, "frames"),
        ({"frames": 2.0}, TypeError, "frames"),
        ({"batch_size": 10**30}, ValueError, "batch_size"),
        ({"stride": 2, "fps": 3}, ValueError, "only one"),
        ({"fps": float("nan")}, ValueError, "fps"),
        ({"start": "middle"}, ValueError, "start"),
        ({"start": "center", "clips": 2}, ValueError, "spread"),
        ({"crops": 3}, ValueError, "center_crop"),
        ({"random_resized_crop": True}, ValueError, "needs size"),
        ({"random_resized_crop": 224, "size": 8}, TypeError, "least, most"),
        ({"random_flip": 2}, ValueError, "random_flip"),
        ({"rank": 1}, ValueError, "both"),
        ({"rank": 2, "world_size": 2}, ValueError, "rank"),
        ({"num_workers": 2}, TypeError, "num_workers"),
        ({"size": (99, 99), "byte_limit": 1000}, surereel.LimitError, "byte_limit"),
        ({"pin_memory": True, "output": "numpy"}, ValueError, "pin_memory"),
        ({"sources": str(VIDEO)}, TypeError, "list"),
        ({"sources": {VIDEO}}, TypeError, "sort"),
        ({"sources": [(VIDEO, "label")]}, TypeError, "tuple"),
    ],
)
def test_a_bad_argument_is_refused_at_once(arguments, error, complaint):
    with pytest.raises(error, match=complaint):
        ClipLoader(**{"sources": [VIDEO], "frames": 1, **arguments})


def loader_threads():
    count = 0
    for name in Path("/proc/self/task").glob("*/comm"):
        with contextlib.suppress(OSError):
            count += name.read_text() == "surereel-clips\n"
    return count


def threads_come_to(count):
    deadline = time.monotonic() + 30
    while loader_threads() != count and time.monotonic() < deadline:
        time.sleep(0.001)
    return loader_threads() == count


def test_leaving_the_loop_stops_the_threads():
    loader = ClipLoader([io.BytesIO(VIDEO.read_bytes())] * 100, frames=1, num_threads=3)
    for _ in loader:
        assert threads_come_to(3)
        break
    assert threads_come_to(0)
    with pytest.raises(KeyError):
        for _ in loader:
            raise KeyError
    assert threads_come_to(0)


def test_a_forked_child_starts_its_own_pass():
    loader = ClipLoader([VIDEO] * 9, frames=1)
    batches = iter(loader)
    first = next(batches)
    child = os.fork()
    if child == 0:
        status = 1
        try:
            with pytest.raises(surereel.UnsupportedError):
                next(batches)
            del batches
            loader.set_epoch(0)
            status = int(next(iter(loader)).data.numpy().tobytes() != first.data.numpy().tobytes())
        finally:
            os._exit(status)
    assert os.waitpid(child, 0)[1] == 0
    assert len(list(batches)) == 8


def test_python_exits_while_threads_read_file_objects():
    program = f"""
import io, time, surereel
class Slow(io.FileIO):
    def read(self, size):
        time.sleep(0.05)
        return super().read(size)
files = [Slow({str(VIDEO)!r}) for _ in range(50)]
batches = iter(surereel.ClipLoader(files, frames=1, prefetch=50, output="numpy"))
next(batches)
"""
    subprocess.run([sys.executable, "-c", program], check=True, timeout=60)


def test_pinned_batches_are_views_of_the_blocks_that_torch_gave(monkeypatch):
    """torch's side is mocked, so that it runs without a GPU."""
    arguments = {"frames": 2, "batch_size": 2, "size": 16, "dtype": "float32"}
    plain = list(ClipLoader([VIDEO] * 5, **arguments))
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.warns(UserWarning, match="no CUDA"):
        ClipLoader([VIDEO], pin_memory=True, **arguments)

    blocks, devices, empty = [], set(), torch.empty

    def pinned_empty(*shape, pin_memory, **rest):
        assert pin_memory
        blocks.append(block := empty(*shape, **rest))
        return block

    monkeypatch.setattr(torch, "empty", pinned_empty)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "current_device", lambda: 3)
    monkeypatch.setattr(torch.cuda, "device", lambda n: contextlib.nullcontext(devices.add(n)))
    pinned = list(ClipLoader([VIDEO] * 5, pin_memory=True, **arguments))
    assert devices == {3} and len(blocks) == len(pinned) == 3
    for batch, wanted in zip(pinned, plain):
        assert batch.data.equal(wanted.data)
        assert any(batch.data.view(torch.uint8).view(-1).is_set_to(block) for block in blocks)
