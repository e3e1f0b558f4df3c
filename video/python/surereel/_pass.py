"""One run of a ClipLoader through an epoch."""

from __future__ import annotations

import weakref
from typing import TYPE_CHECKING, Any

from . import _native
from ._batch import Batch
from ._errors import warn
from ._feed import Feed
from ._output import Array

if TYPE_CHECKING:
    from ._loader import ClipLoader


class Pass:
    """Gives a `Batch`, a dict of those by name, or what `transform` makes of either."""

    def __init__(self, loader: ClipLoader, native: _native.Pass, feed: Feed) -> None:
        self._loader, self._pass, self._feed = loader, native, feed
        self._begun = False
        # At exit, while a thread that is reading a file object can still return from it.
        self._finalizer = weakref.finalize(self, _close_if_alive, weakref.ref(self))

    def __del__(self) -> None:
        # Only the cycle collector runs the finalizer first. It may have interrupted a thread that
        # ours are waiting for, so it leaves them to the native pass, which does not wait.
        if self._finalizer.alive:
            self.close()

    def __iter__(self) -> Pass:
        return self

    def __next__(self) -> Any:
        loader, first, self._begun = self._loader, not self._begun, True
        if first:
            loader._begin_pass()
        try:
            if parts := self._pass.next():
                names = ("",) if "" in parts else self._feed.names.copy()
                named = {name: self._batch(*parts[name]) for name in names if name in parts}
                if (
                    first
                    and not self._feed.listed
                    and (unknown := loader._per_name.keys() - named.keys())
                ):
                    warn(f"per_name has {min(unknown)!r}, and the first rows have no such clip")
                batch = named.get("", named)
                return batch if loader._transform is None else loader._transform(batch)
        except StopIteration as error:  # it would pass for the end of the epoch
            raise RuntimeError("a row or the transform raised StopIteration") from error
        raise StopIteration

    def close(self) -> None:
        """Stop the threads, from any thread."""
        self._pass.close()

    def _batch(self, pixels: Any, *fields: Any) -> Batch:
        *numbers, labels, audio, length = fields
        array = self._loader._output.numbers
        sound = (None, None) if audio is None else (self._share(audio), array(length))
        return Batch._make((self._share(pixels), *map(array, numbers), labels, *sound))

    def _share(self, tensors: Any) -> Array:
        shared, pinned = self._loader._output.pixels(tensors), self._loader._pinned
        return pinned.adopt(shared) if pinned else shared


def _close_if_alive(reference: weakref.ref[Pass]) -> None:
    if (alive := reference()) is not None:
        alive.close()
