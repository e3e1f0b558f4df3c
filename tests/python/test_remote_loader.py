"""A loader over a server: what it asks for ahead, and what that must not change."""

import itertools
import pickle
import threading
import time

import pytest

import surereel
from clips import CASES
from long_clips import long_clip
from store import Answer

CLIP = (CASES / "h264_plain.mp4").read_bytes()
SMALL = {"frames": 2, "size": (16, 16)}


def wait_until(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def objects(store, count, data):
    tagged = store.objects[store.put("0", data).removeprefix(store.url)]
    store.objects |= {f"/{number}": tagged for number in range(count)}
    return [f"{store.url}/{number}" for number in range(count)]


def test_files_are_opened_side_by_side_with_one_decoding_thread(store):
    store.fault = lambda request: Answer(stall=True)
    batches = iter(surereel.ClipLoader([CLIP, *objects(store, 30, CLIP)], num_threads=1, **SMALL))
    next(batches)
    wait_until(lambda: len(store.requests) == 16)
    batches.close()


def test_a_later_row_that_stalls_holds_up_no_earlier_one(store):
    store.fault = lambda request: Answer(stall=request.path == "/5")
    loader = surereel.ClipLoader(objects(store, 30, CLIP), num_threads=1, **SMALL)
    assert [int(batch.source) for batch in itertools.islice(loader, 5)] == [0, 1, 2, 3, 4]


def test_coming_rows_are_fetched_but_only_prefetch_batches_are_decoded(store):
    taken = []
    rows = (taken.append(url) or url for url in objects(store, 100, long_clip()))
    options = {"batch_size": 4, "num_threads": 1, "prefetch": 2, "start": "center"}
    loader = surereel.ClipLoader.from_stream(rows, **options, **SMALL)
    batches = iter(loader)
    next(batches)
    # Each has a head, a moov and a clip.
    wait_until(lambda: len(store.ranges) == 3 * 52 and loader.stats.frames_delivered >= 24)
    time.sleep(0.1)
    assert (len(taken), loader.stats.frames_delivered) == (52, 24)
    store.fault = lambda request: Answer(404)
    assert all(batch.valid.all() for batch in itertools.islice(batches, 12))


@pytest.mark.parametrize(
    "options",
    [
        {"batch_size": 1, "prefetch": 1, "num_threads": 1},
        {"batch_size": 4, "crops": 3, "center_crop": 8, "size": 16},
        {"batch_size": 45, "prefetch": 1, "num_threads": 1},
    ],
    ids=["one at a time", "crops that straddle batches", "more files than are kept open"],
)
def test_a_flaky_server_among_local_files_gives_the_batches_of_a_disk(store, tmp_path, options):
    count, lock = itertools.count(), threading.Lock()
    faults = {3: Answer(503), 7: Answer(drop=True)}

    def fault(request):
        with lock:
            return faults.get(next(count) % 10)

    store.fault = fault
    paths = [tmp_path / str(number) for number in range(45)]
    for path in paths:
        path.write_bytes(CLIP)
    mixed = [pair[n % 4 > 0] for n, pair in enumerate(zip(paths, objects(store, 45, CLIP)))]
    options = {**SMALL, "storage_options": {"retries": 12}, **options}
    remote, local = (surereel.ClipLoader(rows * 2, **options) for rows in (mixed, paths))
    for ours, theirs in zip(remote, local, strict=True):
        assert ours.data.equal(theirs.data)


@pytest.mark.filterwarnings("ignore:.*is skipped")
def test_storage_options_reach_every_row_and_a_missing_object_is_skipped(store):
    store.put("bucket/clip.mp4", CLIP)
    access = {"endpoint_url": store.url, "key": "KEY", "secret": "SECRET"}
    rows = ["s3://bucket/clip.mp4", "s3://bucket/missing.mp4"]
    loader = surereel.ClipLoader(
        rows, batch_size=2, on_error="skip", storage_options=access, **SMALL
    )
    [batch] = loader = pickle.loads(pickle.dumps(loader))
    assert batch.valid.tolist() == [True, False]
    assert all("Credential=KEY/" in request["Authorization"] for request in store.requests)
    assert "SECRET" not in repr(loader) + repr(loader.skipped) + repr(loader.state_dict())
