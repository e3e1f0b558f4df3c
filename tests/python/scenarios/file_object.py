"""Reads a file object from the decoding threads, and has its `read` raise there."""

import io
import sys
import threading
import time
from pathlib import Path

import numpy as np

import surereel

path, rounds = Path(sys.argv[1]), int(sys.argv[2])
WANTED = [5, 25, 50]
EXPECTED = surereel.Video(path, output="numpy")[WANTED]


class Trouble(BaseException):
    pass


class Watched(io.BytesIO):
    trouble = None
    inside = raised = False

    def read(self, size):
        assert not self.inside, "two reads at once"
        self.inside = True
        time.sleep(0.001)
        self.inside = False
        if self.trouble and threading.get_ident() != threading.main_thread().ident:
            self.raised = True
            raise self.trouble
        return super().read(size)


# The caller decodes too, and may be the one that reads all that is needed.
arrivals = 0
for _ in range(50 * rounds):
    file = Watched(path.read_bytes())
    video = surereel.Video(file, num_threads=3, output="numpy")
    file.trouble = Trouble()
    try:
        video[WANTED]
    except Trouble as error:
        assert error is file.trouble
        arrivals += 1
    else:
        assert not file.raised, "its exception was lost"
    file.trouble = None
    assert np.array_equal(video[WANTED], EXPECTED)
    if arrivals == rounds:
        break
assert arrivals, "no decoding thread read the file"
print("done")
