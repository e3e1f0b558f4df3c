"""The hard videos of tests/data/cases, whose right decoding is known by construction."""

import json
import random

import pytest

import checks
import surereel
from adapters import SurereelReader
from clips import CASES
from exactness import assert_exact

ALL = json.loads((CASES / "cases.json").read_text(encoding="utf-8"))


# Where two transport streams are joined, the packet counter jumps as it does when some are lost.
@pytest.mark.filterwarnings(
    "error::surereel.VideoWarning", "ignore:.*it is truncated", "ignore:.*clock_restart.ts"
)
@pytest.mark.parametrize("case", ALL, ids=[case["file"] for case in ALL])
def test_frames_are_right_however_they_are_asked_for(case):
    path = str(CASES / case["file"])
    if surereel.probe().decoders.get(surereel.info(path).codec, "unlisted") is None:
        pytest.skip("this FFmpeg has no decoder for it")
    verdicts = dict(checks.verdicts(SurereelReader, {**case, "file": path}))
    assert verdicts["order"] == "ok"
    assert set(verdicts.values()) <= {"ok", "n/a"}, verdicts
    assert_exact(path, random.Random(case["file"]))
