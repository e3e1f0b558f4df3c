"""Stream WebDataset shards to a video generator, with sound, in buckets of size and length.

    python webdataset_buckets.py SHARD...

Each sample has an mp4, and a json with its caption, width, height and seconds.
"""

import json
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import webdataset

from surereel import Clip, ClipLoader

BATCH, FPS = 2, 8
SIZES = ((144, 256), (192, 192), (256, 144))
LENGTHS = (9, 17, 33)


def in_buckets(samples: Iterable[dict[str, Any]]) -> Iterator[Clip]:
    """Yield BATCH clips of one shape at a time. Buckets that never fill are left out."""
    buckets: dict[tuple[int, tuple[int, int]], list[Clip]] = defaultdict(list)
    for sample in samples:
        facts = json.loads(sample["json"])
        aspect = facts["height"] / facts["width"]
        size = min(SIZES, key=lambda size: abs(size[0] / size[1] - aspect))
        frames = max((n for n in LENGTHS if n <= facts["seconds"] * FPS), default=LENGTHS[0])
        bucket = buckets[frames, size]
        bucket.append(Clip(sample["mp4"], frames=frames, size=size, label=facts["caption"]))
        if len(bucket) == BATCH:
            yield from buckets.pop((frames, size))


def make_loader(shards: list[str]) -> ClipLoader:
    # The pipeline shuffles, and gives each rank shards of its own.
    samples = webdataset.WebDataset(shards, shardshuffle=100, nodesplitter=webdataset.split_by_node)
    return ClipLoader.from_stream(
        samples.shuffle(100).compose(in_buckets),
        batch_size=BATCH,
        fps=FPS,
        fit="cover",
        layout="CTHW",
        audio={"sample_rate": 16000, "channels": 1},
        on_short="repeat_last",
        on_error="skip",
    )


if __name__ == "__main__":
    for batch in make_loader(sys.argv[1:]):
        print(tuple(batch.data.shape), batch.audio_length.tolist(), batch.labels)
