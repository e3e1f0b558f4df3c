"""The manual's examples run and do what it says, and its links lead somewhere."""

import multiprocessing
import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
import torchvision  # noqa: F401  # once here, and not in each child

import surereel
from manual import PAGES, ROOT, examples_in, lay_out, run_examples

EVERYDAY = ("python", "bash")
LISTING = b"<ListBucketResult><Contents><Key>videos/clip.mp4</Key></Contents></ListBucketResult>"


def name_of(page):
    return str(page.relative_to(ROOT))


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    return lay_out(tmp_path_factory.mktemp("docs"))


@pytest.fixture
def run(samples, store, tmp_path, monkeypatch):
    """Runs a page among the samples, with clip.mp4 in a bucket and on a server too."""
    monkeypatch.chdir(shutil.copytree(samples, tmp_path / "work"))
    for name in ("clip.mp4", "my-bucket/videos/clip.mp4"):
        store.put(name, Path("clip.mp4").read_bytes())
    store.put("my-bucket", LISTING)
    monkeypatch.setenv("AWS_ENDPOINT_URL", store.url)
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "KEY")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "SECRET")
    return lambda page: run_examples(page, EVERYDAY, store.url, __name__="__main__")


@pytest.mark.parametrize("page", [p for p in PAGES if examples_in(p, *EVERYDAY)], ids=name_of)
def test_examples_run(page, run):
    def run_alone():
        torch.set_num_threads(1)  # its pool of threads stayed in the parent
        run(page)

    # In a child, since an example may change its process, as compat.install() does.
    child = multiprocessing.get_context("fork").Process(target=run_alone)
    child.start()
    child.join(120)
    child.kill()
    assert child.exitcode == 0


@pytest.mark.parametrize("stop", [2, 3], ids=["after an epoch", "inside one"])
def test_a_resumed_run_takes_the_remaining_steps_to_the_same_weights(stop, run, monkeypatch):
    whole = run("docs/resuming.md")["model"].state_dict()
    os.remove("checkpoint.pt")
    steps = []

    def save(state, path):
        steps.append(path)
        if len(steps) == stop + 1:
            raise InterruptedError
        torch.serialization.save(state, path)

    monkeypatch.setattr(torch, "save", save)
    with pytest.raises(InterruptedError):
        run("docs/resuming.md")
    resumed = run("docs/resuming.md")["model"].state_dict()
    assert len(steps) == 3 * 2 + 1  # only the step that was not saved is taken twice
    assert all(resumed[name].equal(weights) for name, weights in whole.items())


def test_the_annotated_video_has_its_boxes_times_and_sound(run):
    run("docs/annotating.md")
    source, boxed, stamped = (surereel.Video(f"{n}.mp4") for n in ("clip", "annotated", "stamped"))
    np.testing.assert_allclose(boxed.pts, source.pts, atol=1e-4)
    np.testing.assert_allclose(stamped.pts, source.pts[::6], atol=1e-4)
    np.testing.assert_allclose(boxed[-1][:, 21, 70], [0, 255, 0], atol=60)
    before, after = (surereel.read_audio(n, stop=9).data for n in ("clip.mp4", "annotated.mp4"))
    assert after.equal(before)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)$", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.DOTALL)
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors_of(target), (name, anchor)


def test_the_index_leads_to_every_page():
    linked = set(re.findall(r"\]\(([\w-]+\.md)", (ROOT / "docs/README.md").read_text()))
    assert linked == {page.name for page in PAGES} - {"README.md"}
