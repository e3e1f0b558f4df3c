"""The hard videos of tests/cases, whose right decoding is known by construction."""

import json
import random

import pytest

import check_cases
import surereel
from clips import CASES
from exactness import assert_exact

ALL = json.loads((CASES / "cases.json").read_text(encoding="utf-8"))


@pytest.mark.filterwarnings("ignore::surereel.VideoWarning")
@pytest.mark.parametrize("case", ALL, ids=[case["file"] for case in ALL])
def test_frames_are_right_however_they_are_asked_for(case):
    path = str(CASES / case["file"])
    if surereel.probe().decoders.get(surereel.info(path).codec, "unlisted") is None:
        pytest.skip("this FFmpeg has no decoder for it")
    verdicts = dict(check_cases.verdicts(check_cases.SurereelReader, {**case, "file": path}))
    assert verdicts["order"] == "ok"
    assert set(verdicts.values()) <= {"ok", "n/a"}, verdicts
    assert_exact(path, random.Random(case["file"]))
