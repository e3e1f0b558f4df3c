"""Finds videos on any pyarrow file system."""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import unquote

from pyarrow import fs

from .. import _native
from .._clip import Clip
from .._source import SourceLike, open_source

PathLike = str | os.PathLike[str]
Connect = Callable[[str], tuple[Any, str]]

EXTENSIONS = frozenset(_native.VIDEO_EXTENSIONS)


@dataclass(frozen=True)
class File:
    #: What rows and errors call it.
    name: str
    path: SourceLike
    #: None for what surereel reads by itself, without the GIL.
    filesystem: fs.FileSystem | None = None
    #: The rows of a table that want it, by number. With none, it is read whole.
    clips: dict[int, Clip] = field(default_factory=dict)

    def source(self) -> Any:
        return self.path if self.filesystem is None else _Stream(self)


class _Stream:
    """A file object that pickles, so that a Video of it can go to a task with its index."""

    def __init__(self, file: File) -> None:
        assert file.filesystem is not None
        self.file, self.name = replace(file, clips={}), file.name
        stream = file.filesystem.open_input_file(file.path)
        self.read, self.seek = stream.read, stream.seek

    def __reduce__(self) -> tuple[Any, ...]:
        return _Stream, (self.file,)


def find_files(
    entries: Iterable[PathLike | Clip], filesystem: Any, extensions: Collection[str]
) -> list[File]:
    """Folders give their videos in order of name. The Clips of one source share a File."""
    if filesystem is not None and not isinstance(filesystem, fs.FileSystem):
        filesystem = fs.PyFileSystem(fs.FSSpecHandler(filesystem))
    suffixes = tuple(f".{extension.lstrip('.').lower()}" for extension in extensions)
    connect = functools.cache(fs.FileSystem.from_uri)
    files: list[File] = []
    shared: dict[str | int, File] = {}
    for number, entry in enumerate(entries):
        if not isinstance(entry, Clip):
            files += _videos_at(os.fspath(entry), filesystem, connect, suffixes)
            continue
        source = entry.source
        key = os.fspath(source) if isinstance(source, str | os.PathLike) else id(source)
        if key not in shared:
            if isinstance(key, str):
                shared[key] = _file(*_locate(key, filesystem, connect))
            else:
                shared[key] = File(open_source(source).name, source)
            files.append(shared[key])
        shared[key].clips[number] = entry
    if shared and len(shared) < len(files):
        raise TypeError("give either paths or Clips, since their rows have different columns")
    return files


def _videos_at(given: str, store: Any, connect: Connect, suffixes: tuple[str, ...]) -> list[File]:
    store, scheme, path = _locate(given, store, connect)
    # A name like a video's is not looked up, which for each of a million would take hours.
    inside = None if store and path.lower().endswith(suffixes) else _list_folder(store, path)
    found = [path] if inside is None else sorted(_videos(inside, suffixes))
    if not found:
        raise ValueError(f"{given} holds no file that ends in {', '.join(sorted(suffixes))}")
    return [_file(store, scheme, each) for each in found]


def _file(store: Any, scheme: str, path: str) -> File:
    # Arrow's strings must be UTF-8, and a local file's name need not be.
    return File(os.fsencode(scheme + path).decode(errors="backslashreplace"), path, store)


def _locate(given: str, store: Any, connect: Connect) -> tuple[Any, str, str]:
    """The file system (None if surereel needs none), the scheme to show, and the path."""
    scheme = match.group() if (match := re.match(r"[A-Za-z][A-Za-z0-9+.-]*://", given)) else ""
    path = given.removeprefix(scheme)
    if store is None and scheme in ("http://", "https://"):
        return None, "", given
    if store is None and scheme:
        # Connecting can take a request, so the files of one folder share a file system.
        folder, _, name = path.rpartition("/")
        if folder and name and "?" not in path:
            store, folder = connect(scheme + folder)
            path = f"{folder}/{unquote(name)}"
        else:
            store, path = connect(given)
    if store is None or isinstance(store, fs.LocalFileSystem):
        return None, "", os.path.abspath(path)  # a worker's working directory may be another
    return store, scheme, path


def _list_folder(store: fs.FileSystem | None, path: str) -> list[str] | None:
    """Every file under a folder, or None if it is not one."""
    if store is None:
        if not os.path.isdir(path):
            return None
        walk = os.walk(path, onerror=_reraise)
        return [os.path.join(folder, name) for folder, _, names in walk for name in names]
    if store.get_file_info(path).type != fs.FileType.Directory:
        return None
    entries = store.get_file_info(fs.FileSelector(path, recursive=True))
    return [entry.path for entry in entries if entry.is_file]


def _videos(paths: list[str], suffixes: tuple[str, ...]) -> Iterator[str]:
    return (path for path in paths if path.lower().endswith(suffixes))


def _reraise(error: OSError) -> None:
    raise error
