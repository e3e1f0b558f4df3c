"""Forks while threads decode. Each child reads the Video that they share, and opens its own."""

import faulthandler
import os
import sys
import threading
import time
import warnings

import numpy as np

import surereel

path, rounds = sys.argv[1], int(sys.argv[2])
warnings.simplefilter("ignore", DeprecationWarning)  # Python's own, about forking with threads
WANTED = [5, 25, 50]
video = surereel.Video(path, num_threads=2, output="numpy")
expected = video[WANTED]
reader = surereel.VideoReader(path, num_threads=2, output="numpy")
stopping = threading.Event()


def repeat(work):
    while not stopping.is_set():
        work()


def run_child():
    global reader
    faulthandler.dump_traceback_later(60, exit=True)
    assert np.array_equal(video[WANTED], expected)
    fresh = surereel.VideoReader(path, num_threads=2, output="numpy")
    assert np.array_equal([frame["data"] for frame in fresh][25], expected[1])
    try:
        next(reader)
    except surereel.UnsupportedError:
        reader = None
        video.close()
        os._exit(0)
    os._exit(1)


threads = [
    threading.Thread(target=repeat, args=[work], daemon=True)
    for work in (
        lambda: video[WANTED],
        lambda: next(reader, None) or reader.seek(0),
        lambda: surereel.Video(path, output="numpy")[0],
    )
]
for thread in threads:
    thread.start()
for number in range(rounds):
    time.sleep(number % 5 / 1000)
    if (child := os.fork()) == 0:
        run_child()
    assert os.waitpid(child, 0)[1] == 0
stopping.set()
for thread in threads:
    thread.join()
print("done")
