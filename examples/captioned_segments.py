"""Load captioned segments of long videos, for a video and text model.

    python captioned_segments.py TABLE

TABLE is a CSV or Parquet file with the columns path, start, stop and caption. Paths count from its
folder. A row becomes a Clip only when its turn nears, so millions cost nothing up front.
"""

import sys
from pathlib import Path

import pyarrow.csv
import pyarrow.parquet

from surereel import Clip, ClipLoader


class Segments:
    def __init__(self, table: Path) -> None:
        read = pyarrow.csv.read_csv if table.suffix == ".csv" else pyarrow.parquet.read_table
        self.folder, self.table = table.parent, read(table)

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, number: int) -> Clip:
        (row,) = self.table.slice(number, 1).to_pylist()
        return Clip(self.folder / row["path"], row["start"], row["stop"], label=row["caption"])


def make_loader(table: Path) -> ClipLoader:
    return ClipLoader(
        Segments(table),
        frames=8,
        whole_video=True,
        size=(224, 224),
        fit="cover",
        batch_size=8,
        shuffle=True,
        on_short="repeat_last",
        on_error="skip",
    )


if __name__ == "__main__":
    loader = make_loader(Path(sys.argv[1]))
    for batch in loader:
        captions = [label for label, valid in zip(batch.labels, batch.valid) if valid]
        print(tuple(batch.data[batch.valid].shape), captions)
    for skipped in loader.skipped:
        print(f"skipped row {skipped.source}: {skipped.error}")
    print(f"waited {loader.stats.wait_seconds:.2f} s for batches")
