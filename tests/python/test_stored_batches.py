"""A seed gives the batches that it gave in release 0.1.0, which wrote batches_1.json."""

import json

import pytest

import surereel
from clips import CASES

pytestmark = pytest.mark.filterwarnings("ignore:.*is skipped")
RUNS = json.loads((CASES.parent / "stored" / "batches_1.json").read_text())


def loader_for(run, **options):
    sources = [CASES / name for name in run["sources"]]
    return surereel.ClipLoader(sources, output="numpy", **run["arguments"], **options)


def choices_in(loader):
    fields = ("source", "view", "valid", "index", "crop", "flipped")
    return [{field: getattr(batch, field).tolist() for field in fields} for batch in loader]


def unchanged(name, batches):
    """Without what that release had wrong: a window's crop, and padding that was blank."""
    windows = {"crops", "center_crop"} & RUNS[name]["arguments"].keys()
    padded = "world_size" in RUNS[name]["arguments"]
    return [
        {
            field: [value for value, valid in zip(values, batch["valid"]) if valid or not padded]
            for field, values in batch.items()
            if field != "crop" or not windows
        }
        for batch in batches
    ]


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("name", RUNS)
def test_a_seed_gives_the_same_frames_crops_and_flips(name, threads):
    loader = loader_for(RUNS[name], num_threads=threads)
    loader.set_epoch(RUNS[name]["epoch"])
    assert unchanged(name, choices_in(loader)) == unchanged(name, RUNS[name]["batches"])


@pytest.mark.parametrize("name", RUNS)
def test_a_state_saved_after_one_batch_resumes_at_the_second(name):
    loader = loader_for(RUNS[name])
    loader.load_state_dict(RUNS[name]["state"])
    assert unchanged(name, choices_in(loader)) == unchanged(name, RUNS[name]["batches"][1:])
