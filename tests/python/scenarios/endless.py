"""Makes one call that never returns: on a silent pipe, or skipping through an endless stream."""

import os
import signal
import sys
import threading
from pathlib import Path

import surereel

path, work = Path(sys.argv[1]), sys.argv[2]
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits SIG_IGN
reading, writing = os.pipe()


def feed():
    while True:
        os.write(writing, path.read_bytes())


try:
    if work == "decode":
        threading.Thread(target=feed, daemon=True).start()
        reader = surereel.VideoReader(f"/dev/fd/{reading}", output="numpy").seek(1e9)
    threading.Timer(0.1, os.write, [1, b"inside\n"]).start()
    if work == "decode":
        next(reader)
    else:
        surereel.VideoReader(f"/dev/fd/{reading}")
except KeyboardInterrupt:
    print("interrupted")
