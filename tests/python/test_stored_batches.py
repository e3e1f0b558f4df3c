"""A seed gives the batches that it gave in release 0.1.0, which wrote batches_1.json."""

import json

import pytest

import surereel
from clips import CASES

RUNS = json.loads((CASES.parent / "stored" / "batches_1.json").read_text())


def loader_for(run, **options):
    sources = [CASES / name for name in run["sources"]]
    return surereel.ClipLoader(sources, output="numpy", **run["arguments"], **options)


def choices_in(loader):
    fields = ("source", "view", "valid", "index", "crop", "flipped")
    return [{field: getattr(batch, field).tolist() for field in fields} for batch in loader]


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("name", RUNS)
def test_a_seed_gives_the_same_frames_crops_and_flips(name, threads):
    loader = loader_for(RUNS[name], num_threads=threads)
    loader.set_epoch(RUNS[name]["epoch"])
    assert choices_in(loader) == RUNS[name]["batches"]


@pytest.mark.parametrize("name", RUNS)
def test_a_state_saved_after_one_batch_resumes_at_the_second(name):
    loader = loader_for(RUNS[name])
    loader.load_state_dict(RUNS[name]["state"])
    assert choices_in(loader) == RUNS[name]["batches"][1:]
