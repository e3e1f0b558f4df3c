"""Random encodings that were joined, cut, thinned and remuxed. `./dev splice` runs thousands."""

import contextlib
import hashlib
import random

import numpy as np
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


def unflagged_planes(path):
    """The MD5 of each picture that a straight read gives as intact."""
    reader = surereel.VideoReader(
        path, num_threads=1, pixels="yuv", borrow=True, output="numpy", on_damage="warn"
    )
    frames = (frame["data"] for frame in reader if not frame["damaged"])
    return [hashlib.md5(b"".join(map(np.ndarray.tobytes, each))).hexdigest() for each in frames]


def judge(splice, rng):
    origins = splice.origins(unflagged_planes)
    intact = splice.intact_planes(lambda path: surereel.Video(path).keyframes)
    if origins is None and has_no_frames(splice.path):
        with contextlib.suppress(surereel.Error):
            assert straight(splice.path) == [], "a reader gives frames, but a Video does not open"
        assert not intact, "it has an intact GOP, but does not open"
        return
    if splice.has_only_foreign_sets():
        # No picture is right, and no byte says so: see the known limits in exactness.md.
        assert len(straight(splice.path)) <= len(surereel.Video(splice.path))
        return
    outcome = assert_routes_agree(splice.path, rng, intact=origins is not None, least_intact=0)
    if origins is None:
        given = unflagged_planes(splice.path)
        missed = [place for place, planes in enumerate(intact) if planes not in given]
        assert not missed, f"of the frames of intact GOPs, {missed} are lost or flagged"
        return
    assert len(outcome.frames) == len(origins), f"{len(outcome.frames)} of {len(origins)} frames"
    alone = {part: digests_of(part.path) for part in splice.parts}
    inherits = splice.container_has_tags()
    opening, opens_at = origins[0]
    # A cut inside a later part can take its parameter sets, and leave it the first part's.
    overruled = splice.colr_overrules(opening) or (opening is not splice.parts[0] and opens_at > 0)
    for index, (part, place) in enumerate(origins):
        if part is opening and overruled:
            continue
        if part.size == opening.size and (part.tags in (BT709, BT2020) or not inherits):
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
