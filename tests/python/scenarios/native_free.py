"""Calls DLPack's deleter on bare threads, and once more after Python has gone."""

import ctypes
import sys
from pathlib import Path

import surereel

path, output, rounds = Path(sys.argv[1]), sys.argv[2], int(sys.argv[3])
libc, api = ctypes.CDLL(None), ctypes.pythonapi
api.PyCapsule_GetPointer.restype = ctypes.c_void_p
USED = ctypes.c_char_p(b"used_dltensor")
DELETER_OFFSET = 56  # in DLManagedTensor


def take(array):
    """Become the owner of an array's memory, as a C++ consumer does."""
    exporter = array.base.obj if output == "numpy" else array
    capsule = ctypes.py_object(exporter.__dlpack__())
    managed = api.PyCapsule_GetPointer(capsule, b"dltensor")
    api.PyCapsule_SetName(capsule, USED)
    return ctypes.c_void_p.from_address(managed + DELETER_OFFSET), ctypes.c_void_p(managed)


def orphans():
    """Memory whose readers and sources are gone."""
    plane = surereel.Video(path.read_bytes(), output=output, pixels="yuv", borrow=True)[7][0]
    with path.open("rb") as file:
        frame = next(surereel.VideoReader(file, output=output))["data"]
    return [take(a) for a in (plane, frame, surereel.Video(path, output=output)[10:40])]


for _ in range(rounds):
    threads = []
    for deleter, managed in orphans():
        threads.append(ctypes.c_ulong())
        assert libc.pthread_create(ctypes.byref(threads[-1]), None, deleter, managed) == 0
    for thread in threads:
        # With the GIL held, so that a deleter of ours that wanted it would hang. torch's does.
        join = (api if output == "numpy" else libc).pthread_join
        assert join(thread, None) == 0

if output == "numpy":
    for deleter, managed in orphans():
        assert libc["__cxa_atexit"](deleter, managed, None) == 0
print("done")
