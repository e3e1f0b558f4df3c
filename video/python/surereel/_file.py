"""Reads from a Python file object."""

import io
import os
import threading
import weakref
from typing import Any

from . import _native


class _SharedFile:
    """A file object has one position, so all of its readers take turns at seeking and reading."""

    def __init__(self, file: Any) -> None:
        self._file = file
        self._turn = threading.RLock()

    def read_at(self, offset: int, size: int) -> memoryview:
        with self._turn:
            self._file.seek(offset, os.SEEK_SET)
            return _checked(self._file.read(size))

    def size(self) -> int:
        with self._turn:
            end = self._file.seek(0, os.SEEK_END)
            return int(self._file.tell() if end is None else end)


class _SharedFiles:
    """Gives all who ask for one file object the same _SharedFile, while any of them keeps it."""

    def __init__(self) -> None:
        self._files: weakref.WeakValueDictionary[int, _SharedFile] = weakref.WeakValueDictionary()
        self._lock = threading.RLock()  # its `setdefault` is not atomic, as a dict's is

    def share(self, file: Any) -> _SharedFile:
        with self._lock:
            return self._files.setdefault(id(file), _SharedFile(file))


# A fork may leave any of the locks held.
_by_process: dict[int, _SharedFiles] = {}


def source_of_file(file: Any) -> _native.Source:
    """Wrap a binary file object, which need not be able to seek."""
    if isinstance(file, io.TextIOBase):
        raise TypeError('a file object given as src must be binary; open it with "rb"')
    name = getattr(file, "name", None) or getattr(file, "path", None)
    label = os.fsencode(name if isinstance(name, str) else "<file object>")
    if not (file.seekable() if hasattr(file, "seekable") else hasattr(file, "seek")):
        # A buffered pipe's `read` waits for all that was asked, which a live stream sends slowly.
        read_some = file.read1 if isinstance(file, io.BufferedReader) else file.read
        return _native.Source.file(label, lambda size: _checked(read_some(size)), None, None)

    shared = _by_process.setdefault(os.getpid(), _SharedFiles()).share(file)
    position = 0

    def seek(offset: int) -> None:
        nonlocal position
        position = offset

    def read(size: int) -> memoryview:
        data = shared.read_at(position, size)
        seek(position + len(data))
        return data

    return _native.Source.file(label, read, seek, shared.size)


def _checked(data: object) -> memoryview:
    if not isinstance(data, bytes | bytearray | memoryview):
        raise TypeError(f"the `read` of src must return bytes, not {type(data).__name__}")
    return memoryview(bytes(data))
