"""The manual's examples run, and its links lead somewhere."""

import multiprocessing
import os
import re
import shutil

import pytest
import torch

from manual import PAGES, examples_in, make_clip


@pytest.fixture(scope="module")
def manual_clip(tmp_path_factory):
    return make_clip(tmp_path_factory.mktemp("docs"))


@pytest.mark.parametrize(
    "page", [page for page in PAGES if examples_in(page, "python")], ids=lambda page: page.name
)
def test_examples_run(page, manual_clip, tmp_path):
    shutil.copy(manual_clip, tmp_path)
    program = "\n".join(examples_in(page, "python"))
    # In a child, since an example may change its process, as compat.install() does.
    assert run_forked(program, tmp_path) == 0


def run_forked(program, folder):
    def run():
        torch.set_num_threads(1)  # its pool of threads stayed in the parent
        os.chdir(folder)
        exec(compile(program, "example", "exec"), {"__name__": "__main__"})

    child = multiprocessing.get_context("fork").Process(target=run)
    child.start()
    child.join(120)
    child.kill()
    return child.exitcode


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)$", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.DOTALL)
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors_of(target), (name, anchor)
