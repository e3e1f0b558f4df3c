"""Finds videos on any pyarrow file system."""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import unquote

from pyarrow import fs

from .. import _native
from .._clip import Clip
from .._s3 import list_objects
from .._source import ByteRange, SourceLike, anchored, open_source

PathLike = str | os.PathLike[str]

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
    entries: Iterable[PathLike | ByteRange | Clip],
    filesystem: Any,
    extensions: Collection[str],
    storage_options: Mapping[str, Any] | None,
) -> list[File]:
    """Folders give their videos in order of name. The Clips of one source share a File."""
    finder = _Finder(filesystem, extensions, storage_options)
    files: list[File] = []
    shared: dict[object, File] = {}
    for number, entry in enumerate(entries):
        if not isinstance(entry, Clip):
            files += [finder.file(entry)] if isinstance(entry, ByteRange) else finder.videos(entry)
            continue
        source = entry.source
        if isinstance(source, os.PathLike):
            source = os.fspath(source)
        key = source if isinstance(source, str | ByteRange) else id(source)
        if key not in shared:
            files.append(shared.setdefault(key, finder.file(source)))
        shared[key].clips[number] = entry
    if shared and len(shared) < len(files):
        raise TypeError("give either paths or Clips, since their rows have different columns")
    return files


class _Finder:
    def __init__(
        self, store: Any, extensions: Collection[str], storage_options: Mapping[str, Any] | None
    ) -> None:
        if store is not None and not isinstance(store, fs.FileSystem):
            store = fs.PyFileSystem(fs.FSSpecHandler(store))
        self._store, self._storage_options = store, storage_options
        self._suffixes = tuple(f".{extension.lstrip('.').lower()}" for extension in extensions)
        self._connect = functools.cache(fs.FileSystem.from_uri)
        self._own_schemes = {"http://", "https://"}
        if storage_options is not None:
            self._own_schemes.add("s3://")

    def file(self, source: SourceLike) -> File:
        if isinstance(source, str) and not _is_data_uri(source):
            return _file(*self._locate(source))
        opened = open_source(source)
        return File(opened.name, anchored(source, opened))

    def videos(self, entry: PathLike) -> list[File]:
        if _is_data_uri(given := os.fspath(entry)):
            return [self.file(given)]
        store, scheme, path = self._locate(given)
        own_s3 = store is None and path.startswith("s3://")
        inside = None
        # A name like a video's is not looked up, which for each of a million would take hours.
        if not ((store or own_s3) and path.lower().endswith(self._suffixes)):
            inside = self._list_bucket(path) if own_s3 else _list_folder(store, path)
        found = [path] if inside is None else sorted(_videos(inside, self._suffixes))
        if not found:
            endings = ", ".join(sorted(self._suffixes))
            raise ValueError(f"{given} holds no file that ends in {endings}")
        return [_file(store, scheme, each) for each in found]

    def _list_bucket(self, path: str) -> list[str] | None:
        inside = list(list_objects(path, self._storage_options or {}))
        is_folder = inside or path.endswith("/") or path.count("/") == 2
        return inside if is_folder else None

    def _locate(self, given: str) -> tuple[Any, str, str]:
        """The file system (None if surereel needs none), the scheme to show, and the path."""
        match = re.match(r"[A-Za-z][A-Za-z0-9+.-]*://", given)
        store, scheme = self._store, match.group() if match else ""
        path = given.removeprefix(scheme)
        if store is None and scheme in self._own_schemes:
            return None, "", given
        if store is None and scheme:
            # Connecting can take a request, so the files of one folder share a file system.
            folder, _, name = path.rpartition("/")
            if folder and name and "?" not in path:
                store, folder = self._connect(scheme + folder)
                path = f"{folder}/{unquote(name)}"
            else:
                store, path = self._connect(given)
        if store is None or isinstance(store, fs.LocalFileSystem):
            return None, "", os.path.abspath(path)  # a worker's working directory may be another
        return store, scheme, path


def _is_data_uri(text: str) -> bool:
    return text.startswith("data:") and open_source(text).file_path is None


def _file(store: Any, scheme: str, path: str) -> File:
    # Arrow's strings must be UTF-8, and a local file's name need not be.
    return File(os.fsencode(scheme + path).decode(errors="backslashreplace"), path, store)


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
