"""Clips, named rows and the caller's order put the right frames in every slot."""

import itertools
import pickle
import random

import pytest
import torch

from clips import numbers_of
from numbered import APART, numbered_videos
from surereel import Batch, Clip, ClipLoader

LENGTH, FPS = 60, 25


@pytest.fixture(scope="module")
def videos(tmp_path_factory):
    return numbered_videos(tmp_path_factory.mktemp("rows"), [LENGTH] * 2)


def random_rows(videos, count):
    """Each label is the video and the frames that its clip may show."""
    rng = random.Random(count)

    def clip():
        video, first = rng.randrange(2), rng.randrange(LENGTH - 12)
        named = [first + rng.randrange(12) for _ in range(3)]
        choices = [
            ({"start": first / FPS, "stop": (first + 12) / FPS}, range(first, first + 12)),
            ({"times": [n / FPS + 0.01 for n in named]}, named),
            ({"indices": [n - LENGTH for n in named]}, named),
        ]
        fields, wanted = rng.choice(choices)
        return Clip(videos[video], label=(video, wanted), **fields)

    return [{"b": clip(), "a": clip()} for _ in range(count)]


def checked(batches):
    """Holds each slot to its label, and gives (row, name, frames) for it."""
    found = []
    for name, part in (named for batch in batches for named in batch.items()):
        for row, label, data, index, valid in zip(
            part.source, part.labels, part.data, part.index.tolist(), part.valid
        ):
            video, wanted = label
            assert numbers_of(data) == [video * APART + n for n in index]
            if isinstance(wanted, range):
                assert index == list(range(index[0], index[0] + 9, 4))
                assert set(index) <= set(wanted)
            else:
                assert index == wanted
            found += [(int(row), name, index)] * bool(valid)
    return found


def make(rows, **options):
    return ClipLoader(rows, **{"frames": 3, "stride": 4, "batch_size": 4, **options})


class Lazy:
    def __init__(self, rows):
        self.rows, self.asked = rows, []

    def __len__(self):
        return len(self.rows)

    def __getitem__(self, number):
        self.asked.append(number)
        return self.rows[number]


@pytest.mark.parametrize("tolerance", [0, 0.2])
def test_every_slot_is_right_on_any_threads_across_ranks_and_after_a_resume(videos, tolerance):
    rows = random_rows(videos, 37)
    options = {"shuffle": True, "seed": 5, "tolerance": tolerance}
    alone = checked(make(rows, num_threads=1, **options))
    assert sorted(entry[:2] for entry in alone) == [(n, name) for n in range(37) for name in "ab"]
    assert checked(make(Lazy(rows), num_threads=8, prefetch=5, **options)) == alone

    together = []
    for rank in range(2):
        loader = make(rows, rank=rank, world_size=2, num_threads=8, **options)
        before = checked(itertools.islice(loader, 2))
        lazy = Lazy(rows)
        resumed = make(lazy, rank=rank, world_size=2, num_threads=1, **options)
        resumed.load_state_dict(loader.state_dict())
        after = checked(resumed)
        assert len(lazy.asked) == 19 - 8
        together += before + after
    assert sorted(together) == sorted(alone)


ORDER = [3, 3, 9, 0, 1, 3, 7, 8, 2, 2, 5]
ORDERS = {
    "sampler": lambda rows, **more: make(rows, sampler=ORDER, **more),
    "batch_sampler": lambda rows, **more: make(
        rows, batch_sampler=[ORDER[:1], ORDER[1:7], ORDER[7:]], batch_size=1, **more
    ),
    "stream": lambda rows, **more: ClipLoader.from_stream(
        (rows[n] for n in ORDER), frames=3, stride=4, batch_size=4, **more
    ),
}


@pytest.mark.parametrize("order", ORDERS)
def test_the_callers_order_is_kept_and_resumed(videos, order):
    rows = random_rows(videos, 10)
    whole = checked(ORDERS[order](rows, num_threads=1))
    taken = [row for row, name, _ in whole if name == "a"]
    assert taken == (list(range(len(ORDER))) if order == "stream" else ORDER)

    loader = ORDERS[order](rows, num_threads=8)
    before = checked(itertools.islice(loader, 2))
    resumed = ORDERS[order](rows, num_threads=8)
    resumed.load_state_dict(loader.state_dict())
    assert before + checked(resumed) == whole
    with pytest.raises(ValueError, match="order"):
        make(rows).load_state_dict(loader.state_dict())


def test_a_row_that_comes_twice_is_drawn_again_and_differently_on_each_rank(videos):
    def starts(rank):
        (batch,) = make(videos, sampler=[0] * 16, batch_size=16, rank=rank, world_size=2)
        return batch.index[:, 0].tolist()

    assert len(set(starts(0))) > 8
    assert starts(0) == starts(0) != starts(1)


def test_set_epoch_reaches_torchs_samplers(videos):
    rows = videos * 6
    sampler = torch.utils.data.DistributedSampler(rows, num_replicas=2, rank=1)
    loader = ClipLoader(
        rows, frames=1, batch_sampler=torch.utils.data.BatchSampler(sampler, 4, False)
    )
    loader.set_epoch(3)
    assert (sampler.epoch, len(loader)) == (3, 2)
    assert [row for batch in loader for row in batch.source.tolist()] == list(sampler)


def test_an_iterator_loses_no_row_between_two_loops(videos):
    loader = ClipLoader.from_stream(
        (Clip(videos[0], label=n) for n in range(20)), frames=1, prefetch=6
    )
    labels = [batch.labels[0] for batch in itertools.islice(loader, 3)]
    assert labels + [batch.labels[0] for batch in loader] == list(range(20))


def test_a_batch_has_one_type_whatever_the_rows(videos):
    for rows, labels in [
        (videos, [None, None]),
        ([videos[0], Clip(videos[1], label=7)], [None, 7]),
    ]:
        batch = next(iter(make(rows)))
        assert (type(batch), batch.labels, batch.audio) == (Batch, labels, None)
    assert list(next(iter(make([{"z": videos[0], "a": videos[1]}])))) == ["z", "a"]


def test_a_pickled_loader_gives_the_same_batches(videos):
    loader = make(random_rows(videos, 9), sampler=[8, 1, 1])
    assert checked(pickle.loads(pickle.dumps(loader))) == checked(loader)


@pytest.mark.parametrize("as_source", [str, lambda path: path.read_bytes()])
def test_rows_in_flight_share_a_file_and_a_gop(videos, as_source):
    source = as_source(videos[0])
    loader = ClipLoader([Clip(source, indices=[n]) for n in range(19, -1, -1)], batch_size=20)
    (batch,) = loader
    assert numbers_of(batch.data[:, 0]) == list(range(19, -1, -1))
    assert (loader.stats.files_opened, loader.stats.frames_decoded) == (1, 20)


@pytest.mark.parametrize("threads", [1, 8])
def test_sliding_windows_decode_each_picture_about_once(videos, threads):
    rows = [Clip(videos[1], indices=range(n, n + 8)) for n in range(LENGTH - 7)]
    loader = ClipLoader(rows, num_threads=threads)
    assert [numbers_of(batch.data[0]) for batch in loader] == [
        [APART + n for n in row.indices] for row in rows
    ]
    assert loader.stats.frames_decoded < 1.5 * LENGTH
