"""A loader's place: which epoch a pass is of, and that no row is lost, repeated or stale."""

import contextlib
import itertools
import os
import pickle
import resource
import shutil
import warnings

import pytest
import torch

import surereel
from clips import CASES, number_of
from numbered import encode_from
from surereel import Clip, ClipLoader

VIDEO = CASES / "h264_plain.mp4"
SMALL = {"frames": 1, "size": (8, 8), "num_threads": 2}


def rows_of(count):
    return (Clip(VIDEO, label=number) for number in range(count))


def make(count=8, **options):
    order = {} if "sampler" in options else {"shuffle": True}
    return ClipLoader(list(rows_of(count)), **{**SMALL, "batch_size": 2, **order, **options})


def stream(rows, **options):
    return ClipLoader.from_stream(rows, **SMALL, **options)


def draws(batches, count=None):
    return [(b.labels, b.view.tolist(), b.index.tolist()) for b in itertools.islice(batches, count)]


def labels(batches, count=None):
    return [label for batch in draws(batches, count) for label in batch[0]]


def epoch_of(number, **options):
    loader = make(**options)
    loader.set_epoch(number)
    return draws(loader)


def test_each_pass_that_delivers_a_batch_is_followed_by_the_next_epoch():
    loader = make()
    iter(loader)
    assert draws(loader) == epoch_of(0) != epoch_of(1)
    assert draws(loader, 1) == epoch_of(1)[:1]
    assert (draws(loader), loader.epoch) == (epoch_of(2), 2)
    loader.set_epoch(2)
    assert draws(loader) == epoch_of(2)


def test_a_pass_takes_its_epoch_at_its_first_batch():
    loader = make()
    batches = iter(loader)
    loader.sampler.set_epoch(5)
    assert draws(batches, 2) == epoch_of(5)[:2]
    loader.sampler.set_epoch(5)  # as Lightning does, once it has prefetched from a stream
    next(batches)
    assert loader.state_dict()["step"] == 3
    loader.set_epoch(9)
    assert (draws(batches), draws(loader)) == (epoch_of(5)[3:], epoch_of(9))


@pytest.mark.parametrize("count", [2, 8], ids=["one batch", "several"])
def test_one_of_several_ranks_may_peek(count):
    shard = {"count": count, "rank": 1, "world_size": 2}
    loader = make(**shard)
    for epoch in range(2):
        next(iter(loader))
        assert draws(loader) == epoch_of(epoch, **shard)


def test_a_peek_keeps_a_place_that_was_loaded():
    shard = {"count": 16, "rank": 0, "world_size": 2}
    stopped, resumed = make(**shard), make(**shard)
    before = draws(stopped, 1)
    resumed.load_state_dict(stopped.state_dict())
    next(iter(resumed))
    assert before + draws(resumed) == epoch_of(0, **shard)


ORDERS = {
    "own": make,
    "sampler": lambda: make(sampler=range(8)),
    "list": lambda: stream(list(rows_of(8)), batch_size=2),
}


@pytest.mark.parametrize("released", [False, True])
@pytest.mark.parametrize("order", ORDERS)
def test_a_finished_pass_resumes_at_the_next_epoch_unless_its_own_is_named(order, released):
    loader, plain, named = (ORDERS[order]() for _ in range(3))
    draws(loader, 4)  # as Lightning, which never asks for the end
    state = loader.state_dict()
    if released:
        del state["finished"], state["offset"]
    second = draws(loader)
    plain.load_state_dict(state)
    assert (draws(plain), plain.epoch) == (second, 1)
    named.load_state_dict(state)
    named.set_epoch(0)
    assert (draws(named), draws(named)) == ([], second)


def test_the_epoch_reaches_a_sampler_or_is_taken_from_it():
    sampler = torch.utils.data.DistributedSampler(range(8), num_replicas=1, rank=0)
    loader = make(sampler=sampler)
    for given, epoch in [(None, 0), (None, 1), (7, 7), (None, 8), (0, 0)]:
        if given is not None:
            sampler.set_epoch(given)
            assert loader.epoch == given
        assert labels(loader) == list(sampler)
        assert (loader.epoch, sampler.epoch) == (epoch, epoch)


def test_a_data_loader_over_dataset_gives_the_finished_batches():
    loader = make(transform=lambda batch: tuple(batch.labels))
    options = {name: getattr(loader, name) for name in ("batch_size", "drop_last", "collate_fn")}
    assert isinstance(loader.dataset, torch.utils.data.IterableDataset)
    wrapped = torch.utils.data.DataLoader(loader.dataset, **options)
    wrapped.dataset.set_epoch(3)
    assert (len(wrapped), list(wrapped)) == (4, [tuple(batch[0]) for batch in epoch_of(3)])


def test_a_transform_cannot_end_the_epoch():
    with pytest.raises(RuntimeError, match="StopIteration"):
        list(make(transform=lambda batch: next(iter(()))))


def test_to_moves_every_tensor_and_casts_only_the_pixels():
    batch = next(iter(make(audio={"sample_rate": 8000, "channels": 1})))
    for result in (batch, surereel.Video(VIDEO, pixels="yuv").frames([0])):
        moved = result.to("meta", torch.float16)
        planes = moved.data if isinstance(moved.data, tuple) else [moved.data]
        assert type(moved) is type(result)
        assert all(plane.is_meta and plane.dtype == torch.float16 for plane in planes)
        for ours, theirs in zip(moved[1:], result[1:]):
            assert ours is theirs if isinstance(theirs, list) else ours.is_meta
        assert (moved.pts.dtype, moved.index.dtype) == (torch.float64, torch.int64)
    arrays = next(iter(make(output="numpy")))
    assert arrays.to("meta").data is arrays.data


class Growing:
    count = 8

    def __len__(self):
        return self.count

    def __getitem__(self, number):
        return Clip(VIDEO, label=number)


def test_a_data_set_that_grows_loses_no_place_in_silence():
    loader = ClipLoader(rows := Growing(), **SMALL)
    next(batches := iter(loader))
    rows.count = 9
    state = loader.state_dict()
    assert (len(loader), state["step"], labels(batches)) == (9, 1, list(range(1, 8)))
    assert (labels(loader), loader.epoch) == (list(range(9)), 1)
    rows.count = 8
    loader.load_state_dict(state)
    rows.count = 9
    with pytest.raises(ValueError, match="sources=8.*sources=9"):
        next(iter(loader))


@pytest.mark.parametrize("options", [{"batch_size": 2}, {"batch_size": 2, "clips": 3}])
@pytest.mark.parametrize("between", ["nothing", "set_epoch"])
def test_loops_over_one_iterator_go_on_from_the_last_view_and_resume(options, between):
    def loops(loader, first, steps):
        for epoch, count in enumerate(steps, first):
            if between == "set_epoch":
                loader.set_epoch(epoch)
            yield from draws(loader, count)

    whole = list(loops(stream(rows_of(20), **options), 0, [1, 3, None]))
    views = [pair for batch in whole for pair in zip(*batch[:2])]
    assert views == list(itertools.product(range(20), range(options.get("clips", 1))))
    stopped, resumed = (stream(rows_of(20), **options) for _ in range(2))
    before = list(loops(stopped, 0, [1, 2]))
    resumed.load_state_dict(stopped.state_dict())
    assert before + list(loops(resumed, 1, [1, None])) == whole
    with pytest.raises(ValueError, match="has been used"):
        stopped.load_state_dict(stopped.state_dict())


def test_a_pickle_keeps_the_rows_that_were_prefetched_from_an_iterator():
    loader = stream(iter(list(rows_of(9))), prefetch=4)
    assert labels(loader, 2) + labels(pickle.loads(pickle.dumps(loader))) == list(range(9))


def test_an_earlier_loop_cannot_repeat_an_iterators_rows():
    loader = stream(rows_of(9))
    next(earlier := iter(loader))
    assert labels(loader, 2) == [1, 2]
    with pytest.raises(surereel.CancelledError, match="later loop"):
        next(earlier)


def test_an_iterators_error_comes_once_even_if_the_loop_is_left():
    def row(number):
        return Clip("gone.mp4" if number == 3 else VIDEO, label=number + 0 // (number - 1))

    loader = stream(map(row, range(6)))
    assert labels(loader, 1) == [0]
    with pytest.raises(ZeroDivisionError):
        labels(loader)
    assert labels(loader, 1) == [2]
    with pytest.raises(FileNotFoundError):
        labels(loader)
    assert labels(loader) == [4, 5]


def test_a_warning_that_is_raised_costs_no_row():
    paths = [VIDEO, CASES / "truncated.mkv", "gone.mp4", VIDEO, VIDEO]
    loader = stream((Clip(path, label=n) for n, path in enumerate(paths)), on_error="skip")
    batches, found = iter(loader), []
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        for _ in range(5):
            with contextlib.suppress(surereel.VideoWarning):
                found += next(batches).labels
    assert (found, labels(loader)) == ([0, 1, 2], [3, 4])


@pytest.fixture(scope="module")
def takes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("takes")
    return [encode_from(100 * n, 1, folder / f"{n}.mp4") for n in range(3)]


def through_one_path(takes, path):
    for take in takes:
        shutil.copy(take, path)
        yield path
        os.remove(path)


def test_a_stream_may_put_each_row_at_one_path(takes, tmp_path):
    rows = through_one_path(takes, tmp_path / "slot.mp4")
    (batch,) = ClipLoader.from_stream(rows, frames=1, batch_size=3)
    assert [number_of(clip[0]) for clip in batch.data] == [0, 100, 200]


def test_with_too_few_descriptors_for_that_it_is_an_error(takes, tmp_path):
    def rows():
        yield from through_one_path(takes * 20, tmp_path / "slot.mp4")
        shutil.copy(takes[0], tmp_path / "slot.mp4")

    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, limits[1]))
    try:
        with pytest.raises(surereel.ReadError, match="changed"):
            list(ClipLoader.from_stream(rows(), frames=1, batch_size=61))
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)


@pytest.mark.parametrize("keep_bytes", [0, 1 << 20])
@pytest.mark.parametrize("replace", [os.replace, shutil.copyfile])
def test_a_file_that_is_replaced_during_a_pass_is_opened_again(
    takes, tmp_path, replace, keep_bytes
):
    path, new = (shutil.copy(takes[n], tmp_path) for n in range(2))
    batches = iter(
        ClipLoader([path, *[takes[2]] * 4, path], frames=1, num_threads=1, keep_bytes=keep_bytes)
    )
    assert number_of(next(batches).data[0, 0]) == 0
    replace(new, path)
    assert number_of(list(batches)[-1].data[0, 0]) == 100


@pytest.mark.parametrize(
    ("bad", "good", "delivered"), [(9, 0, 5), (10, 0, 4), (99, 1, 50), (100, 1, 49), (500, 0, 49)]
)
def test_skipping_warns_once_and_gives_up_if_nothing_can_be_read(bad, good, delivered):
    rows = [f"gone/{number}.mp4" for number in range(bad)] + [VIDEO] * good
    loader, found = ClipLoader(rows, batch_size=2, on_error="skip", **SMALL), []
    gives_up = delivered < len(loader)
    outcome = (
        pytest.raises(FileNotFoundError, match="/0.mp4") if gives_up else contextlib.nullcontext()
    )
    with (
        pytest.warns(surereel.VideoWarning, match="gone/0.mp4.*row 0 is skipped") as caught,
        outcome,
    ):
        found.extend(loader)
    assert (len(found), len(caught)) == (delivered, 1)
