"""Exits with readers and arrays alive, and with daemon threads in every kind of call."""

import io
import os
import sys
import threading
import time
from pathlib import Path

import surereel

path, delay = Path(sys.argv[1]), float(sys.argv[2])
surereel.set_ffmpeg_log_level("quiet")  # a demuxer complains of a read that is cancelled
OPTIONS = {"num_threads": 3, "output": "numpy"}


class Slow(io.BytesIO):
    def read(self, size):
        time.sleep(0.001)
        return super().read(size)


class LateReader:
    """Reads while the interpreter is being torn down, which also gives the threads time to wake."""

    def __init__(self):
        self.video = surereel.Video(path, **OPTIONS)

    def __del__(self, sleep=time.sleep, write=os.write):
        sleep(0.02)
        self.video.close()
        write(1, b"done\n")


def repeat(work, started):
    while True:
        started.set()
        try:
            work()
        except surereel.CancelledError:
            return


video = surereel.Video(path.read_bytes(), **OPTIONS)
idle = surereel.VideoReader(Slow(path.read_bytes()), **OPTIONS)
arrays = [next(idle), video[:8], surereel.Video(path, pixels="yuv", borrow=True, **OPTIONS)[3]]
silent_pipe = os.pipe()
# Not a global, which the threads' frames would keep alive.
sys.late_reader = LateReader()

for work in (
    lambda: video[[5, 25, 50]],
    lambda: list(surereel.VideoReader(path, **OPTIONS)),
    lambda: list(surereel.VideoReader(Slow(path.read_bytes()), **OPTIONS)),
    lambda: surereel.Video(Slow(path.read_bytes()), **OPTIONS)[[5, 25, 50]],
    lambda: surereel.VideoReader(f"/dev/fd/{silent_pipe[0]}", **OPTIONS),
):
    started = threading.Event()
    threading.Thread(target=repeat, args=[work, started], daemon=True).start()
    started.wait()
time.sleep(delay)
