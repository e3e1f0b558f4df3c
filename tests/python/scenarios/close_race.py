"""Closes a reader that another thread is using, a little later in each round."""

import io
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import surereel

path, rounds = Path(sys.argv[1]), int(sys.argv[2])
surereel.set_ffmpeg_log_level("quiet")  # a demuxer complains of the read that was cancelled


class Slow(io.BytesIO):
    def read(self, size):
        time.sleep(0.001)
        return super().read(size)


def read_for_ever(reader):
    while True:
        if isinstance(reader, surereel.Video):
            reader[[5, 25, 50]]
        elif next(reader, None) is None:
            reader.seek(0)


with ThreadPoolExecutor() as pool:
    for number in range(rounds):
        kind = (surereel.Video, surereel.VideoReader)[number % 2]
        source = (path, path.read_bytes(), Slow(path.read_bytes()))[number % 3]
        reader = kind(source, num_threads=3, output="numpy")
        reading = pool.submit(read_for_ever, reader)
        time.sleep(number % 20 / 2000)
        reader.close()
        assert isinstance(reading.exception(), surereel.CancelledError), reading.exception()
print("done")
