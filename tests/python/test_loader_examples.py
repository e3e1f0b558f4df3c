"""The loader's three examples, on the real pyarrow and webdataset."""

import runpy
import sys

import numpy as np
import pyarrow.csv
import pyarrow.parquet
import pytest
import webdataset

from clips import numbers_of
from manual import ROOT
from numbered import encode_from
from sounds import film, lag


@pytest.fixture
def run_example(monkeypatch):
    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        return runpy.run_path(ROOT / "examples" / name, run_name="__main__")["make_loader"]

    return run


@pytest.mark.filterwarnings("ignore:.*is skipped")
@pytest.mark.parametrize("write", [pyarrow.csv.write_csv, pyarrow.parquet.write_table])
def test_captioned_segments(run_example, tmp_path, write, capsys):
    encode_from(0, 200, tmp_path / "a.mp4")
    rows = [
        {"path": "a.mp4", "start": n / 2, "stop": n / 2 + 1, "caption": f'n, "{n}"'}
        for n in range(12)
    ]
    rows[5]["start"], rows[5]["stop"] = 50.0, 51.0
    table = tmp_path / ("t.csv" if write is pyarrow.csv.write_csv else "t.parquet")
    write(pyarrow.Table.from_pylist(rows), table)
    make_loader = run_example("captioned_segments.py", table)
    assert "skipped row 5: " in capsys.readouterr().out
    found = {
        label: times
        for batch in make_loader(table)
        for label, times, valid in zip(batch.labels, batch.pts, batch.valid)
        if valid
    }
    assert len(found) == 11
    for row in rows[:5] + rows[6:]:
        times = found[row["caption"]]
        assert row["start"] <= times[0] < times[-1] < row["stop"]


def test_robot_episodes(run_example, tmp_path, capsys):
    (tmp_path / "data/chunk-000").mkdir(parents=True)
    for episode in range(2):
        name = f"episode_{episode:06}"
        steps = {
            "timestamp": np.arange(40, dtype=np.float32) / 25,
            "action": [[float(episode), float(step)] for step in range(40)],
        }
        pyarrow.parquet.write_table(
            pyarrow.table(steps), tmp_path / f"data/chunk-000/{name}.parquet"
        )
        for camera, first in (("top", 0), ("wrist", 500)):
            folder = tmp_path / f"videos/chunk-000/observation.images.{camera}"
            folder.mkdir(parents=True, exist_ok=True)
            encode_from(first + 100 * episode, 40, folder / f"{name}.mp4", "-c:v libx264 -g 2")
    make_loader = run_example("robot_episodes.py", tmp_path)
    assert "(64, 2, 3, 96, 160) (64, 1, 3, 96, 160) (64, 2)" in capsys.readouterr().out
    seen = set()
    for batch in make_loader(tmp_path):
        top, wrist = batch["top"], batch["wrist"]
        for (episode, step), above, beside in zip(top.labels, top.data, wrist.data):
            first = 100 * episode
            assert numbers_of(above) == [first + max(step - 3, 0), first + step]
            assert numbers_of(beside) == [500 + first + step]
            seen.add((episode, step))
    assert len(seen) == 80


# webdataset leaves its shards for the collector to close.
@pytest.mark.filterwarnings(
    "ignore::pytest.PytestUnraisableExceptionWarning", "ignore::ResourceWarning"
)
def test_webdataset_buckets(run_example, tmp_path):
    shapes = {"wide": ((256, 144), 3), "tall": ((144, 256), 1.2)}
    with webdataset.TarWriter(str(tmp_path / "0.tar")) as shard:
        for caption, ((width, height), seconds) in shapes.items():
            video = film(tmp_path / "v.mp4", frames=round(25 * seconds), size=(width, height))
            facts = {"caption": caption, "width": width, "height": height, "seconds": seconds}
            for copy in range(4):
                shard.write(
                    {"__key__": f"{caption}{copy}", "mp4": video.read_bytes(), "json": facts}
                )
    shards = [str(tmp_path / "0.tar")]
    batches = list(run_example("webdataset_buckets.py", *shards)(shards))
    assert sorted((batch.labels, batch.data.shape) for batch in batches) == [
        *[(["tall"] * 2, (2, 3, 9, 256, 144))] * 2,
        *[(["wide"] * 2, (2, 3, 17, 144, 256))] * 2,
    ]
    for batch in batches:
        for clip, index, pts, sound in zip(batch.data, batch.index, batch.pts, batch.audio):
            assert numbers_of(clip.swapaxes(0, 1)) == index.tolist()
            assert abs(lag(sound[0, :8000].numpy() * 2, float(pts[0]), 16000)) < 1e-3
