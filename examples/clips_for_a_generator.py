"""Cut a table's captioned segments to one shape, rate and length, as a video generator trains on.

    python clips_for_a_generator.py TABLE.csv FOLDER

The table has the columns source, start and caption, with times as a player shows them. FOLDER gets
the clips and a metadata.csv. Run it again to finish, or after adding rows.
"""

import csv
import sys
from pathlib import Path

import surereel

FRAMES, FPS, SIZE = 33, 16, (256, 448)


def main(table: str, folder: str) -> None:
    with open(table, newline="", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    starts = [float(row["start"]) for row in rows]
    copies = surereel.cut_all(
        [surereel.Clip(row["source"], at, at + FRAMES / FPS) for row, at in zip(rows, starts)],
        [Path(folder, f"{number:06}.mp4") for number in range(len(rows))],
        size=SIZE,
        fit="cover",
        fps=FPS,
        constant_rate=True,
        clock="start",
    )

    with open(Path(folder, "metadata.csv"), "w", newline="", encoding="utf-8") as file:
        metadata = csv.writer(file)
        metadata.writerow(["file_name", "caption"])
        for row, copy in zip(rows, copies):
            if copy.frames == FRAMES:
                metadata.writerow([copy.path.name, row["caption"]])
            else:
                print(f"left out {copy.path.name}: {copy.error or 'its video ends too soon'}")


if __name__ == "__main__":
    main(*sys.argv[1:])
