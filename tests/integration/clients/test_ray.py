"""surereel.ray on a real cluster of two nodes. Ray is imported only once the fixture has run."""

import base64
import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import fsspec
import numpy as np
import pyarrow.fs
import pyarrow.parquet
import pytest

import surereel
from clips import CASES, ffmpeg, number_of, numbers_of, packets_of
from manual import run_examples
from numbered import encode_from

# The number that each file's first frame shows, and its length. Keyframes are 20 frames apart.
FILES = {"a.mp4": (0, 500), "deep/b.MKV": (500, 300), "c: é.ts": (800, 30), "d.mp4": (900, 3)}
EVERY_NUMBER = [first + n for first, frames in FILES.values() for n in range(frames)]
FRAME_BYTES = 3 * 96 * 160

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("videos")
    (folder / "deep").mkdir()
    (folder / "labels.csv").write_text("not a video")
    for name, (first, frames) in FILES.items():
        encode_from(first, frames, folder / name)
    return folder


@pytest.fixture
def source(ray_cluster, monkeypatch):
    """surereel.ray, with blocks so small that each task gives several."""
    import ray.data

    import surereel.ray

    context = ray.data.DataContext.get_current()
    monkeypatch.setattr(context, "target_max_block_size", 16 * FRAME_BYTES)
    return surereel.ray


def assert_every_frame_once(rows, folder):
    shown = [number_of(row["data"]) for row in rows]
    named = [FILES[os.path.relpath(row["path"], folder)][0] + row["index"] for row in rows]
    assert shown == named
    assert sorted(shown) == EVERY_NUMBER


def test_long_files_are_split_at_keyframes_into_bounded_blocks(source, folder):
    import ray

    def note_place(batch):
        context, rows = ray.get_runtime_context(), len(batch["path"])
        assert "decode_videos" in context.get_task_name()
        return {
            **batch,
            "task": [context.get_task_id()] * rows,
            "node": [context.get_node_id()] * rows,
        }

    frames = source.read_videos(folder, frames_per_task=90).map_batches(note_place).materialize()
    rows = frames.take_all()
    assert_every_frame_once(rows, folder)
    assert len({row["node"] for row in rows}) == 2
    starts = {}
    for row in rows:
        if row["path"].endswith("a.mp4"):
            starts[row["task"]] = min(row["index"], starts.get(row["task"], row["index"]))
            assert row["pts"] == pytest.approx(row["index"] / 25)
    assert sorted(starts.values()) == [0, 100, 180, 260, 340, 420]
    blocks = [block for bundle in frames.iter_internal_ref_bundles() for block in bundle.metadata]
    assert max(block.size_bytes for block in blocks) < 1.5 * 16 * FRAME_BYTES


def test_every_frame_arrives_once_when_a_worker_is_killed(source, folder, tmp_path):
    import ray

    death = tmp_path / "death"

    def die_once(batch):
        # Late in a task, which by then has handed over some of its blocks.
        if 490 in batch["index"] and not death.exists():
            death.write_text(ray.get_runtime_context().get_task_name())
            os.kill(os.getpid(), signal.SIGKILL)
        return batch

    rows = source.read_videos(folder, frames_per_task=250).map_batches(die_once).take_all()
    assert "decode_videos" in death.read_text()
    assert_every_frame_once(rows, folder)


@pytest.mark.parametrize(
    ("arguments", "wanted"),
    [
        ({"frames": 3, "stride": 2, "step": 2}, [[n, n + 2, n + 4] for n in range(0, 496, 4)]),
        ({"frames": 2, "fps": 2}, [[n, n + 12] for n in range(0, 500, 25)]),
        ({"frames": 4, "whole_video": True}, [[62, 187, 312, 437]]),
        ({"frames": 3, "stride": 300, "on_short": "repeat_last"}, [[0, 300, 499]]),
    ],
)
def test_clips_do_not_depend_on_where_a_file_is_split(source, folder, arguments, wanted):
    rows = source.read_videos(folder / "a.mp4", frames_per_task=90, **arguments).take_all()
    assert sorted(row["index"].tolist() for row in rows) == wanted
    assert sorted(numbers_of(row["data"]) for row in rows) == wanted


def test_a_table_of_clips(source, folder):
    long, other = folder / "a.mp4", (folder / "deep/b.MKV").read_bytes()
    table = [
        surereel.Clip(long, 16, 16.4, label="late"),
        surereel.Clip(other, times=[2, 0.41], label="times"),
        surereel.Clip(long, 30, 31, label="outside"),
        surereel.Clip(long, indices=[-1], size=(48, 80), label="last"),
        surereel.Clip(long, 1, 1.2, frames=5, label="five"),
    ]
    log = source.SkipLog()
    options = {"frames": 4, "frames_per_task": 100, "layout": "CTHW"}
    rows = source.read_videos(table, on_error="skip", skip_log=log, **options).take_all()
    assert sorted((r["row"], r["label"], numbers_of(r["data"].swapaxes(0, 1))) for r in rows) == [
        (0, "late", [400, 401, 402, 403]),
        (0, "late", [404, 405, 406, 407]),
        (1, "times", [550, 510]),
        (3, "last", [499]),
        (4, "five", [25, 26, 27, 28, 29]),
    ]
    assert {row["data"].shape for row in rows if row["row"] == 3} == {(3, 1, 48, 80)}
    (skipped,) = log.entries()
    assert "in row 2, the segment [30, 31) s holds no frame" in skipped.error
    with pytest.raises(TypeError, match="either paths or Clips"):
        source.read_videos([long, *table])


@pytest.mark.parametrize("layout", ["CTHW", "HWC"])
def test_a_clips_crops_and_size_give_a_loaders_pixels(source, folder, layout):
    path, boxes = folder / "d.mp4", [(0, 0, 40, 64), (8, 16, 48, 80)]
    fields = [{"crop": boxes}, {"crop": (0, 0, 999, 9)}, {"crop": boxes[1]}, {}]
    table = [surereel.Clip(path, indices=[2, 0], size=(24, 32), **own) for own in fields]
    options = {"layout": layout, "interpolation": "nearest", "max_pixels": 999, "output": "numpy"}
    log = source.SkipLog()
    rows = source.read_videos(table, on_error="skip", skip_log=log, **options).take_all()
    assert sorted(row["row"] for row in rows) == [0, 2, 3]
    assert "outside the picture" in log.entries()[0].error
    for row in rows:
        (batch,) = surereel.ClipLoader([table[row["row"]]], **options)
        assert np.array_equal(row["data"], batch.data[0])


def test_it_reads_through_file_systems(source, folder, tmp_path):
    store = pyarrow.fs.SubTreeFileSystem(str(folder.parent), pyarrow.fs.LocalFileSystem())
    rows = source.read_videos(folder.name, filesystem=store, frames_per_task=200).take_all()
    assert_every_frame_once(rows, folder.name)

    archive = shutil.make_archive(tmp_path / "videos", "zip", folder)
    zipped = source.read_videos("deep", filesystem=fsspec.filesystem("zip", fo=archive), stride=100)
    assert numbers_of(row["data"] for row in zipped.take_all()) == [500, 600, 700]

    odd = shutil.copy(folder / "d.mp4", tmp_path / "\udcff.mp4")
    listed = [(folder / "c: é.ts").as_uri(), odd, CASES / "width_340.mp4"]
    rows = source.read_videos(listed, stride=1000, pixels="yuv").take_all()
    assert {Path(row["path"]).name: row["u"].shape[1] for row in rows} == {
        "c: é.ts": 80,
        "\\xff.mp4": 80,
        "width_340.mp4": 170,
    }


def test_bad_files_raise_or_are_recorded(source, folder, tmp_path):
    hurt = encode_from(0, 60, tmp_path / "hurt.mp4")
    packet = packets_of(hurt)[40]  # the last keyframe
    with hurt.open("r+b") as file:
        file.seek(packet["pos"] + packet["size"] // 2)
        file.write(bytes(packet["size"] // 2))
    paths = [folder / "d.mp4", folder / "labels.csv", hurt, tmp_path / "missing.mp4"]

    with pytest.raises(surereel.FormatError, match="labels.csv"):
        source.read_videos(paths[:2]).take_all()
    with pytest.raises(surereel.UnsupportedError, match="d.mp4: it is too short"):
        source.read_videos(paths[:1], frames=4, on_error="skip").take_all()

    log = source.SkipLog()
    policies = {"on_error": "skip", "on_short": "skip", "on_damage": "raise"}
    rows = source.read_videos(paths, frames=4, skip_log=log, **policies).take_all()
    assert [n for row in rows for n in numbers_of(row["data"])] == list(range(40))
    assert {Path(e.path).name: (e.error.split(":")[0], e.index) for e in log.entries()} == {
        "d.mp4": ("UnsupportedError", ()),
        "labels.csv": ("FormatError", ()),
        "hurt.mp4": ("DamageError", (40, 44, 48, 52, 56)),
        "missing.mp4": ("FileNotFoundError", ()),
    }
    assert source.read_videos(paths[1:2], on_error="skip").take_all() == []
    assert source.read_videos([]).take_all() == []


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ({"stride": 0}, ValueError),
        ({"step": 0}, ValueError),
        ({"whole_video": True}, ValueError),
        ({"size": -1}, ValueError),
        ({"output": "torch"}, ValueError),
        ({"extensions": ["webm"]}, ValueError),
        ({"shuffle": True}, TypeError),
    ],
)
def test_a_bad_argument_is_refused_before_anything_runs(source, folder, arguments, error):
    with pytest.raises(error, match=r"stride|step|whole_video|size|numpy|webm|shuffle"):
        source.read_videos(folder, **arguments)


def test_the_example_embeds_like_videos_alike(ray_cluster, tmp_path):
    videos = tmp_path / "videos"
    videos.mkdir()
    (videos / "broken.mp4").write_text("not a video")
    for scene in ("mandelbrot", "testsrc2"):
        for size, suffix in (("320x240", "mp4"), ("400x300", "mkv")):
            ffmpeg(f"-f lavfi -i {scene}=size={size}:rate=4 -t 4", videos / f"{scene}.{suffix}")
    example = Path(__file__).parents[3] / "examples/embed_with_ray.py"
    command = [sys.executable, example, videos, tmp_path / "out"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=900)
    assert result.returncode == 0, result.stderr
    assert f"skipped {videos}/broken.mp4: FormatError" in result.stdout

    table = pyarrow.parquet.read_table(tmp_path / "out").sort_by("path")
    assert sorted(table["start"].to_pylist()) == [0] * 4 + [2] * 4
    vectors = np.array(table["embedding"].to_pylist()).reshape(8, 512)
    likeness = vectors @ vectors.T
    same_scene = np.equal.outer(np.arange(8) // 4, np.arange(8) // 4)
    assert likeness[same_scene].min() > likeness[~same_scene].max() + 0.1


def test_the_example_audits_and_prepares_a_folder(ray_cluster, folder, tmp_path):
    raw = shutil.copytree(folder, tmp_path / "raw")
    shutil.copy(CASES / "truncated.mkv", raw)
    example = Path(__file__).parents[3] / "examples/prepare_with_ray.py"
    command = [sys.executable, example, raw, tmp_path / "out"]
    first, second = (subprocess.run(command, capture_output=True, text=True) for _ in range(2))
    assert "truncated.mkv': truncated" in first.stdout and first.returncode == 1, first.stderr
    assert "4 made, 0 up to date, 1 failed" in first.stdout
    assert "0 made, 4 up to date, 1 failed" in second.stdout
    copies = [(tmp_path / "out" / name).with_suffix(".mp4") for name in FILES]
    assert [n for copy in copies for n in numbers_of(surereel.Video(copy))] == EVERY_NUMBER


def test_the_manuals_example(ray_cluster, folder, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(folder, tmp_path / "videos").parent)
    names = run_examples("docs/ray.md")
    paths = [Path(row["path"]).name for row in names["rows"]]
    assert sorted(paths) == ["a.mp4"] * 10 + ["b.MKV"] * 6
    assert {Path(entry.path).name for entry in names["log"].entries()} == {"c: é.ts", "d.mp4"}


# Last, since it leaves the cluster with one node.
def test_every_frame_arrives_once_when_a_node_is_killed(source, folder, tmp_path, ray_cluster):
    import ray

    (doomed,) = ray_cluster.worker_nodes
    node_id, stuck = doomed.node_id, tmp_path / "stuck"

    def hang_on_that_node(batch):
        if ray.get_runtime_context().get_node_id() == node_id and batch["index"][0] % 100 > 60:
            stuck.touch()
            time.sleep(600)
        return batch

    frames = source.read_videos(folder, frames_per_task=100).map_batches(hang_on_that_node)
    with ThreadPoolExecutor(1) as pool:
        taking = pool.submit(frames.take_all)
        while not (stuck.exists() or taking.done()):
            time.sleep(0.1)
        ray_cluster.remove_node(doomed, allow_graceful=False)
        rows = taking.result()
    assert stuck.exists()
    assert_every_frame_once(rows, folder)


def test_with_storage_options_s3_is_listed_and_read_without_pyarrow(source, folder, store):
    names = ["videos/c.ts", "videos/deep/d.mp4", "videos/labels.csv"]
    for name, original in zip(names, ["c: é.ts", "d.mp4", "labels.csv"]):
        store.put(f"bucket/{name}", (folder / original).read_bytes())
    keys = "".join(f"<Contents><Key>{name}</Key></Contents>" for name in names)
    store.put("bucket/", f"<ListBucketResult>{keys}</ListBucketResult>".encode())
    access = {"endpoint_url": store.url, "key": "KEY", "secret": "SECRET"}
    rows = source.read_videos("s3://bucket/videos", storage_options=access).take_all()
    assert sorted(number_of(row["data"]) for row in rows) == EVERY_NUMBER[800:]
    assert {row["path"] for row in rows} == {f"s3://bucket/{name}" for name in names[:2]}
    clip = surereel.Clip("s3://bucket/videos/c.ts", indices=[7])
    [row] = source.read_videos([clip], storage_options=access).take_all()
    assert numbers_of(row["data"]) == [807]
    assert all("Credential=KEY/" in request["Authorization"] for request in store.requests)


def test_byte_ranges_and_data_uris(source, folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first, second = ((folder / name).read_bytes() for name in ("c: é.ts", "d.mp4"))
    Path("shard").write_bytes(first + second)
    parts = [
        surereel.ByteRange("shard", 0, len(first)),
        surereel.ByteRange("shard", len(first), len(second)),
        f"data:video/mp4;base64,{base64.b64encode(second).decode()}",
    ]
    rows = source.read_videos(parts).take_all()
    assert sorted(number_of(row["data"]) for row in rows) == sorted(
        EVERY_NUMBER[800:] + EVERY_NUMBER[-3:]
    )
    assert max(len(row["path"]) for row in rows) < 50
    rows = source.read_videos([surereel.Clip(part, indices=[1]) for part in parts]).take_all()
    assert sorted(number_of(row["data"][0]) for row in rows) == [801, 901, 901]
