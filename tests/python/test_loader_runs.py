"""Repeating, sharding and resuming a ClipLoader."""

import itertools
import json
import pickle

import pytest
import torch

from clips import CASES
from surereel import ClipLoader, VideoWarning

VIDEO = CASES / "h264_b_pyramid.mp4"
pytestmark = pytest.mark.filterwarnings("ignore:.*is skipped")
SOURCES = [VIDEO] * 4 + ["missing.mp4"] + [VIDEO] * 6


def make(sources=SOURCES, **changes):
    arguments = {"frames": 2, "batch_size": 2, "shuffle": True, "on_error": "skip", "size": 16}
    augmentation = {"random_resized_crop": True, "random_flip": 0.5}
    return ClipLoader(sources, **{**arguments, **augmentation, **changes})


def contents(batches):
    return [[field.numpy().tobytes() for field in batch[:10]] for batch in batches]


def joined(batches, field):
    return torch.cat([getattr(batch, field) for batch in batches])


def test_batches_depend_on_the_seed_and_the_epoch_alone():
    loader = make(num_threads=1)
    first = contents(loader)
    assert contents(make(num_threads=5, prefetch=7)) == first
    assert contents(make(seed=1)) != first
    loader.set_epoch(1)
    assert contents(loader) != first
    assert contents(loader) != contents(make(seed=1))
    loader.set_epoch(0)
    assert contents(loader) == first


@pytest.mark.parametrize("ranks", [2, 3, 13])
def test_each_source_is_valid_once_across_ranks_that_run_equal_steps(ranks):
    loaders = [make(rank=rank, world_size=ranks) for rank in range(ranks)]
    runs = [list(loader) for loader in loaders]
    shapes = [[batch.data.shape for batch in run] for run in runs]
    assert shapes == [shapes[0]] * ranks
    assert {len(loader) for loader in loaders} == {len(runs[0])}

    batches = list(itertools.chain(*runs))
    source, valid, data = (joined(batches, field) for field in ("source", "valid", "data"))
    assert sorted(source[valid].tolist()) == [0, 1, 2, 3, 5, 6, 7, 8, 9, 10]
    order = joined(make(), "source").tolist()
    assert sorted(source[~valid].tolist()) == sorted([*order[: -11 % ranks], 4])
    assert [entry.source for loader in loaders for entry in loader.skipped] == [4]
    # A source's clip is the same wherever it lands, as padding too.
    assert data.equal(joined(make(shuffle=False), "data")[source])


def test_drop_last_leaves_whole_batches_and_no_padding():
    runs = [list(make(rank=rank, world_size=2, drop_last=True)) for rank in range(2)]
    assert [[len(batch.source) for batch in run] for run in runs] == [[2, 2], [2, 2]]
    assert len(set(joined(itertools.chain(*runs), "source").tolist())) == 8


@pytest.mark.parametrize("steps", [0, 1, 3])
def test_a_resumed_run_equals_an_unbroken_one(steps):
    def two_epochs(loader):
        for epoch in range(loader.epoch, 2):
            loader.set_epoch(epoch)
            yield from loader

    unbroken = contents(two_epochs(make(seed=2**64 - 1, rank=1, world_size=2)))
    leader = make(seed=2**64 - 1, rank=0, world_size=2)
    list(itertools.islice(two_epochs(leader), steps))
    resumed = make(rank=1, world_size=2, num_threads=3)
    resumed.load_state_dict(json.loads(json.dumps(leader.state_dict())))
    assert len(unbroken) == 6
    assert contents(two_epochs(resumed)) == unbroken[steps:]


def test_a_state_of_version_1_still_means_the_same_batches():
    schedule = "sources=11 clips=1 crops=1 batch_size=2 world_size=1 shuffle=true drop_last=false"
    loader = make()
    loader.load_state_dict({"version": 1, "seed": 7, "epoch": 3, "step": 4, "schedule": schedule})
    batch = next(iter(loader))
    assert batch.source.tolist() == [7, 5]
    assert batch.index.tolist() == [[56, 57], [22, 23]]
    assert batch.crop.tolist() == [[0, 64, 93, 78], [9, 22, 83, 66]]


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"version": 2}, "version 2"),
        ({"step": 7}, "no step 7"),
        ({"schedule": make(batch_size=3).state_dict()["schedule"]}, "batch_size=3.*batch_size=2"),
        ({"schedule": make(SOURCES[1:]).state_dict()["schedule"]}, "sources=10.*sources=11"),
    ],
)
def test_a_state_that_would_repeat_or_miss_sources_is_refused(change, complaint):
    with pytest.raises(ValueError, match=complaint):
        make().load_state_dict({**make().state_dict(), **change})
    with pytest.raises(ValueError, match="not a ClipLoader's state"):
        make().load_state_dict({"model": 1})


def test_ranks_come_from_a_process_group_even_one_started_later(monkeypatch):
    early = make()
    early.set_epoch(2)
    monkeypatch.setattr(torch.distributed, "is_initialized", lambda: True)
    monkeypatch.setattr(torch.distributed, "get_rank", lambda: 1)
    monkeypatch.setattr(torch.distributed, "get_world_size", lambda: 3)
    late, told = make(), make(rank=1, world_size=3)
    late.set_epoch(2)
    told.set_epoch(2)
    assert len(early) == 2
    assert contents(early) == contents(late) == contents(told)
    assert len(make(rank=0, world_size=1)) == 6


def test_a_loader_and_its_batches_pickle():
    loader = make(seed=5)
    loader.set_epoch(3)
    for epoch in (3, 3, 4):
        copy = pickle.loads(pickle.dumps(loader))
        assert copy.epoch == epoch
        assert contents(copy) == contents(pickle.loads(pickle.dumps(list(loader))))


def test_no_sources_give_no_batches():
    assert len(make([])) == 0
    with pytest.warns(VideoWarning, match="no rows"):
        assert list(make([])) == []
