import io

import pytest

import surereel
from clips import numbers_of


class NeedsWhence:
    def __init__(self, data):
        self._file = io.BytesIO(data)
        self.read, self.tell = self._file.read, self._file.tell

    def seek(self, offset, whence, /):
        return self._file.seek(offset, whence)


class SeeksQuietly(NeedsWhence):
    def seek(self, offset, whence, /):
        super().seek(offset, whence)


@pytest.mark.parametrize("kind", [NeedsWhence, SeeksQuietly])
def test_seek_is_always_given_whence(clip, kind):
    file = kind(clip.read_bytes())
    assert numbers_of(surereel.Video(file, output="numpy")[[90, 3]]) == [90, 3]
    reader = surereel.VideoReader(file, output="numpy")
    assert numbers_of([next(reader.seek(2))["data"]]) == [50]
