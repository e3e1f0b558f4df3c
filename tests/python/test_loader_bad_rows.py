"""A bad row is named, and none is dropped or swapped in silence."""

import os
import resource
import shutil
from pathlib import Path

import pytest

from surereel import Clip, ClipLoader, UnsupportedError

pytestmark = pytest.mark.filterwarnings("ignore:.*is skipped")


def loader_threads():
    names = (task / "comm" for task in Path("/proc/self/task").iterdir())
    return sum(name.exists() and "surereel-clips" in name.read_text() for name in names)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"start": 4.0}, "holds no frame"),
        ({"stop": -1.0}, "holds no frame"),
        ({"start": 1.01, "stop": 1.02}, "holds no frame"),
        ({"times": [0, 9]}, "out of range"),
        ({"times": [0, 1.015]}, "within|off|near"),
        ({"indices": [0, 100]}, "100"),
    ],
)
def test_a_clip_that_its_video_lacks_is_a_bad_clip(clip, fields, cause):
    rows = [{"a": Clip(clip), "b": Clip(clip, **(fields if n == 1 else {}))} for n in range(3)]
    options = {"frames": 2, "batch_size": 3, "within": 0.001}
    with pytest.raises(UnsupportedError, match=f"in row 1, .*({cause})"):
        list(ClipLoader(rows, **options))
    loader = ClipLoader(rows, on_error="skip", **options)
    (batch,) = loader
    for part in batch.values():
        assert part.valid.tolist() == [True, False, True]
        assert not part.data[1].any()
        assert part.index[1].tolist() == [-1, -1]
    assert [skipped.source for skipped in loader.skipped] == [1]


def test_a_short_segment_goes_by_on_short(clip):
    rows = [Clip(clip, 1, 1.1)]
    with pytest.raises(UnsupportedError, match="in row 0, .*too short"):
        list(ClipLoader(rows, frames=5, on_error="skip"))
    (batch,) = ClipLoader(rows, frames=5, on_short="repeat_last")
    assert batch.index.tolist() == [[25, 26, 27, 27, 27]]
    (batch,) = ClipLoader(rows, frames=5, on_short="skip")
    assert (batch.valid.tolist(), batch.data.shape) == ([False], (1, 5, 3, 96, 160))


@pytest.mark.parametrize("odd", [{"frames": 3}, {"size": (8, 8)}, {"indices": [1]}, None])
def test_a_batch_whose_shapes_disagree_names_both_rows(clip, odd):
    rows = [Clip(clip)] * 3 + [{"x": clip} if odd is None else Clip(clip, **odd)]
    batches = iter(ClipLoader(rows, frames=2, batch_size=2, on_error="skip"))
    assert next(batches).source.tolist() == [0, 1]
    with pytest.raises(ValueError, match=r"row 2\b.*row 3\b"):
        next(batches)


@pytest.mark.parametrize(
    ("fields", "error"),
    [
        ({"times": [1], "indices": [1]}, ValueError),
        ({"times": [1], "start": 0}, ValueError),
        ({"times": []}, ValueError),
        ({"indices": range(10**30)}, ValueError),
        ({"frames": 0}, ValueError),
        ({"size": -1}, ValueError),
        ({"start": float("nan")}, ValueError),
        ({"start": "1"}, TypeError),
        ({"indices": [1.5]}, TypeError),
    ],
)
def test_a_clip_that_makes_no_sense_is_refused_at_once(fields, error):
    with pytest.raises(error, match=next(iter(fields))):
        Clip("a.mp4", **fields)


@pytest.mark.parametrize(
    "options",
    [
        {"sampler": [0], "shuffle": True},
        {"batch_sampler": [[0]], "shuffle": True},
        {"batch_sampler": [[0]], "batch_size": 2},
        {"batch_sampler": [[0]], "sampler": [0]},
        {"tolerance": -1},
        {"within": -1},
        {"audio": {"sample_rate": 0, "channels": 1}},
    ],
)
def test_arguments_that_make_no_sense_are_refused(options):
    with pytest.raises(ValueError, match="|".join([*options, "sample_rate"])):
        ClipLoader(["a.mp4"], frames=1, **options)


def test_a_sampler_may_name_only_rows_that_exist(clip):
    with pytest.raises(IndexError, match="row 2, and there are 2"):
        list(ClipLoader([clip] * 2, frames=1, sampler=[0, 2]))


class Trouble(OSError):
    pass


@pytest.mark.parametrize("origin", ["dataset", "sampler", "batch_sampler", "stream"])
def test_the_callers_error_comes_as_itself_after_the_good_batches(clip, origin):
    trouble = Trouble()

    def five(item):
        yield from [item] * 5
        raise trouble

    class Rows:
        def __len__(self):
            return 9

        def __getitem__(self, number):
            if number == 5:
                raise trouble
            return clip

    options = {"frames": 1, "on_error": "skip", "num_threads": 4}
    if origin == "stream":
        loader = ClipLoader.from_stream(five(clip), **options)
    elif origin == "dataset":
        loader = ClipLoader(Rows(), **options)
    else:
        loader = ClipLoader([clip], **{origin: five(0 if origin == "sampler" else [0])}, **options)
    threads = loader_threads()
    batches = iter(loader)
    assert all(next(batches).valid.all() for _ in range(5))
    with pytest.raises(Trouble) as caught:
        next(batches)
    assert caught.value is trouble
    assert loader_threads() <= threads


def test_open_files_are_bounded(clip, tmp_path):
    paths = [shutil.copy(clip, tmp_path / f"{n}.mp4") for n in range(300)]
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    highest = max(map(int, os.listdir("/proc/self/fd")))
    resource.setrlimit(resource.RLIMIT_NOFILE, (highest + 90, limits[1]))
    try:
        loader = ClipLoader(
            [Clip(path, indices=[0]) for path in paths], batch_size=150, num_threads=4
        )
        assert sum(int(batch.valid.sum()) for batch in loader) == 300
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
