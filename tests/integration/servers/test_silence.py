"""Faults that take real seconds to notice."""

import surereel
from clips import CASES
from store import Answer


def test_a_first_request_that_gets_no_answer_is_made_again(store):
    store.fault = lambda request: Answer(stall=len(store.requests) == 1)
    url = store.put("clip.mp4", (CASES / "h264_plain.mp4").read_bytes())
    assert len(surereel.Video(url, timeout=60)) == 60
    assert len(store.requests) == 2
