"""Pack a depth camera's 16-bit PNGs into one video that keeps every millimetre.

    python save_depth.py FOLDER OUT.mkv

A model's depth is saved in the same way: round it to uint16, and write it with `lossless=True`.
"""

import sys
from typing import Any

import numpy as np

import surereel

AS_DEPTH: dict[str, Any] = {"pixels": "gray", "dtype": "uint16", "output": "numpy"}


def main(folder: str, path: str) -> None:
    pictures = surereel.Images(folder, fps=30)
    with surereel.VideoWriter(path, lossless=True) as writer:
        for batch in surereel.VideoReader(pictures, **AS_DEPTH).batches(16):
            writer.write(batch)

    saved = surereel.Video(path, **AS_DEPTH)
    same = all(map(np.array_equal, saved, surereel.Video(pictures, **AS_DEPTH)))
    print(f"{len(saved)} frames, {'all the same' if same else 'CHANGED'}")


if __name__ == "__main__":
    main(*sys.argv[1:])
