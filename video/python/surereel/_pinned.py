"""Page-locked memory for batches, from torch's allocator."""

import weakref

from ._output import Array, import_torch


class PinnedMemory:
    """Lends torch's pinned blocks to native threads, and knows them again in the results."""

    def __init__(self) -> None:
        self._torch = import_torch()
        self._blocks: weakref.WeakValueDictionary[int, Array] = weakref.WeakValueDictionary()
        #: A new thread starts on device 0, where pinning would make a context for every rank.
        self.device = -1

    def allocate(self, size: int) -> tuple[Array, int]:
        with self._torch.cuda.device(self.device):
            block = self._torch.empty(size, dtype=self._torch.uint8, device="cpu", pin_memory=True)
        self._blocks[block.data_ptr()] = block
        return block, block.data_ptr()

    def adopt(self, pixels: Array) -> Array:
        """View the block itself, so that torch keeps it until a non-blocking copy has ended."""
        if isinstance(pixels, tuple):
            return tuple(map(self.adopt, pixels))
        if pixels.numel() == 0:
            return pixels
        return self._blocks[pixels.data_ptr()].view(pixels.dtype).view(pixels.shape)
