"""Random encodings that were joined, cut, thinned and remuxed. `./dev splice` runs thousands."""

import contextlib
import random

import pytest

import surereel
from encoders import CODECS, seeds
from routes import assert_routes_agree, digests_of, straight
from splices import BT709, BT2020, Splice


def has_no_frames(path):
    """A cut or a drop may take the only keyframe."""
    try:
        surereel.Video(path)
    except (surereel.FormatError, surereel.DamageError, surereel.UnsupportedError):
        return True
    return False


def judge(splice, rng):
    origins = splice.origins()
    if origins is None and has_no_frames(splice.path):
        with contextlib.suppress(surereel.Error):
            assert straight(splice.path) == [], "a reader gives frames, but a Video does not open"
        return
    outcome = assert_routes_agree(splice.path, rng, sound=origins is not None)
    if origins is None:
        return
    assert len(outcome.frames) == len(origins), f"{len(outcome.frames)} of {len(origins)} frames"
    alone = {part: digests_of(part.path) for part in splice.parts}
    inherits = splice.container_has_tags()
    for index, (part, place) in enumerate(origins):
        if splice.may_be_retagged and part.tags != splice.parts[0].tags:
            continue
        if part.size == origins[0][0].size and (part.tags in (BT709, BT2020) or not inherits):
            assert outcome.digests[index] == alone[part][place], (
                f"frame {index} differs from frame {place} of {part.path.name} read alone"
            )


@pytest.mark.filterwarnings("ignore::surereel.VideoWarning")
@pytest.mark.parametrize("seed", seeds(22))
def test_every_route_gives_the_straight_read_of_a_splice(seed, tmp_path):
    rng = random.Random(seed)
    codec = CODECS[seed % len(CODECS)]
    splice = Splice(codec, rng, tmp_path)
    # pytest shows this if the test fails.
    print(f"./dev splice 1 {seed}", f"cd {tmp_path}", *splice.recipe, sep="\n")
    print("The file under test is", splice.path.name)
    judge(splice, rng)
