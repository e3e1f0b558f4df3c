"""Threads that start together share a Video, a reader, a loader, a writer and a file object."""

import gc
import io
import pickle
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

import surereel

path, rounds = Path(sys.argv[1]), int(sys.argv[2])
sys.setswitchinterval(1e-6)  # the nearest that a Python with a GIL comes to one without
THREADS = 4
NUMPY = {"output": "numpy"}


def together(work):
    """All that the threads give, in one list."""
    start = threading.Barrier(THREADS)

    def run(number):
        start.wait()
        return list(work(number) or ())

    with ThreadPoolExecutor(THREADS) as pool:
        return [item for items in pool.map(run, range(THREADS)) for item in items]


# Each name's module is imported when it is first used.
together(lambda number: (getattr(surereel, name) for name in surereel.__all__[number::THREADS]))
surereel.set_ffmpeg_log_level("error")
EXPECTED, TIMES = surereel.Video(path, **NUMPY)[:], list(surereel.Video(path, **NUMPY).pts)
COUNT = len(EXPECTED)


def share_a_video():
    video = surereel.Video(path, **NUMPY)

    def work(number):
        for view in (video, video.with_options(num_threads=2), pickle.loads(pickle.dumps(video))):
            wanted = [number, 50 - number, 25]
            assert np.array_equal(view[wanted], EXPECTED[wanted])
            assert list(view.pts) == TIMES
            assert view.info.num_frames == COUNT
            try:
                view[COUNT + number]
            except IndexError as error:
                yield str(COUNT + number) in str(error)
        gc.collect(0)

    assert together(work) == [True] * 3 * THREADS


def share_a_reader():
    reader = surereel.VideoReader(io.BytesIO(path.read_bytes()), **NUMPY)
    frames = sorted(together(lambda _: reader), key=lambda frame: frame["pts"])
    assert np.array_equal([frame["data"] for frame in frames], EXPECTED)


def share_a_loader():
    file = io.BytesIO(path.read_bytes())
    rows = [{f"name {n}": surereel.Clip((path, file)[n % 2], indices=[n])} for n in range(24)]
    loader = surereel.ClipLoader(rows, shuffle=True, num_threads=2, **NUMPY)
    one_pass = iter(loader)

    def work(_):
        for named in one_pass:
            assert loader.state_dict()["step"] > 0
            yield from named.values()

    batches = sorted(together(work), key=lambda batch: batch.source[0])
    assert np.array_equal([batch.data[0, 0] for batch in batches], EXPECTED[:24])


def share_a_writer():
    with tempfile.TemporaryDirectory() as folder:
        with surereel.VideoWriter(f"{folder}/a.mkv", 25, lossless=True) as writer:
            together(lambda number: writer.write(EXPECTED[number:12:THREADS]))
        written = surereel.Video(f"{folder}/a.mkv", **NUMPY)[:]
    assert sorted(map(bytes, written)) == sorted(map(bytes, EXPECTED[:12]))


class Watched(io.BytesIO):
    """It knows if a seek comes between another thread's seek and read."""

    seeker = None

    def seek(self, *where):
        self.seeker = threading.get_ident()
        time.sleep(0.0002)
        return super().seek(*where)

    def read(self, size):
        assert self.seeker == threading.get_ident(), "two readers at once"
        return super().read(size)


def share_a_file_object():
    file = Watched(path.read_bytes())
    frames = together(lambda number: [surereel.Video(file, **NUMPY)[number]])
    assert np.array_equal(frames, EXPECTED[:THREADS])


for _ in range(rounds):
    share_a_video()
    share_a_reader()
    share_a_loader()
    share_a_writer()
    for _ in range(5):
        share_a_file_object()
print("done")
