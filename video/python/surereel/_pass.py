"""One run of a ClipLoader through an epoch."""

from __future__ import annotations

import weakref
from typing import Any

from . import _native
from ._batch import Batch, ClipBatch
from ._feed import Feed
from ._output import Array, Output
from ._pinned import PinnedMemory


class Pass:
    """Gives a `Batch`, a `ClipBatch`, or a dict of those, as the rows are."""

    def __init__(
        self, native: _native.Pass, feed: Feed, output: Output, pinned: PinnedMemory | None
    ) -> None:
        self._pass, self._feed, self._output, self._pinned = native, feed, output, pinned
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
        try:
            parts = self._pass.next(self._feed)
        except Exception as error:
            self._feed.advance()
            if isinstance(error, StopIteration):  # it would pass for the end of the epoch
                raise RuntimeError("a row of the loader raised StopIteration") from error
            raise
        if not parts:
            raise StopIteration
        self._feed.advance()
        if "" in parts:
            return self._batch(*parts[""])
        return {name: self._batch(*parts[name]) for name in self._feed.names if name in parts}

    def close(self) -> None:
        """Stop the threads, from any thread."""
        self._pass.close()

    def _batch(self, *fields: Any) -> Batch | ClipBatch:
        pixels, *numbers, labels, audio, audio_length = fields
        plain = Batch(self._share(pixels), *map(self._output.numbers, numbers))
        if audio is not None:
            return ClipBatch(*plain, labels, self._share(audio), self._output.numbers(audio_length))
        return ClipBatch(*plain, labels, None, None) if self._feed.names else plain

    def _share(self, tensors: Any) -> Array:
        shared = self._output.pixels(tensors)
        return self._pinned.adopt(shared) if self._pinned else shared


def _close_if_alive(reference: weakref.ref[Pass]) -> None:
    if (alive := reference()) is not None:
        alive.close()
