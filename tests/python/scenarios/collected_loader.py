"""Ends a loader's iterator on a thread for which the loader's own threads are waiting."""

import gc
import io
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import surereel

path, how = Path(sys.argv[1]), sys.argv[2]
holder = []
ready, ended = threading.Event(), threading.Event()
# As fsspec's files do, one kind hands its reads to a thread of its own.
service = ThreadPoolExecutor(1)
service.submit(int).result()  # started here, since a thread takes its name from its parent
ENDINGS = {
    "collected": gc.collect,
    "collected_by_a_service": lambda: service.submit(gc.collect).result(),
    "dropped": holder.clear,
    "closed": lambda: holder[0].close(),
}


class Ending(io.BytesIO):
    def read(self, size):
        ready.wait()
        ENDINGS[how]()
        ended.set()
        return super().read(size)


def loader_threads():
    names = []
    for task in Path("/proc/self/task").iterdir():
        try:
            names.append((task / "comm").read_text())
        except OSError:
            continue
    return names.count("surereel-clips\n")


gc.disable()
# One file for all, so that the other threads wait for the one that is reading.
files = [path] + [Ending(path.read_bytes())] * 50
holder.append(iter(surereel.ClipLoader(files, frames=2, num_threads=3, output="numpy")))
next(holder[0])
if how.startswith("collected"):
    cycle = [holder.pop()]
    cycle.append(cycle)
    del cycle
ready.set()
ended.wait()
while loader_threads():
    time.sleep(0.001)
print("done")
