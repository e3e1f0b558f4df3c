"""A fault in one picture spoils no other without a flag, though FFmpeg's decoder would let it."""

import random

import pytest

import surereel
from clips import packets_of
from routes import fetch, straight
from surgery import TENS, X264, encoded, patched

pytestmark = pytest.mark.filterwarnings("ignore::surereel.VideoWarning")

NOISE = "-vf noise=alls=12:allf=t"


def noticed_damage(path, packets, count):
    """Copies with a few bytes changed in one of these packets, in which a picture is flagged."""
    rng, data = random.Random(0), path.read_bytes()
    while count > 0:
        packet = rng.choice(packets)
        place = packet["pos"] + rng.randrange(packet["size"] // 4, packet["size"] - 8)
        copy = patched(data, place, rng.randbytes(6))
        if any(frame.damaged for frame in straight(copy)):
            count -= 1
            yield copy


@pytest.mark.parametrize("settings", ["bframes=0", "bframes=3", "bframes=3:open-gop=1"])
def test_an_h264_slice_that_fails_leaves_nothing_in_later_pictures(tmp_path, settings):
    options = f"{X264}:cabac=0:b-pyramid=none:{settings} {NOISE}"
    path = encoded(tmp_path / "clip.mp4", options, frames=20)
    intact = straight(path)
    for data in noticed_damage(path, packets_of(path)[6 : 9 if "open" in settings else 10], 16):
        for threads in (1, 3):
            frames = straight(data, threads)
            assert {frame for frame in frames if not frame.damaged} <= set(intact)
            assert frames[10:] == intact[10:]


def test_a_decoder_is_not_used_again_with_a_fault_that_it_had_yet_to_report(tmp_path):
    path = encoded(tmp_path / "clip.mp4", f"{X264}:cabac=0:bframes=0 {NOISE}", frames=40)
    intact = straight(path)
    for data in noticed_damage(path, packets_of(path)[26:28], 16):
        video = surereel.Video(data, num_threads=4, output="numpy", on_damage="warn")
        # Going forward, its threads are past the damage when it turns back.
        for index in [*range(26), *range(10)]:
            assert fetch(video, [index]) == [intact[index]]


@pytest.mark.parametrize(
    "form", ["-pix_fmt yuv420p -s 150x90", "-pix_fmt yuv422p10le", "-pix_fmt gray"]
)
def test_an_hevc_picture_that_differs_from_its_md5_is_flagged(tmp_path, form):
    path = encoded(tmp_path / "clip.mp4", f"{TENS['hevc']}:bframes=0:hash=1 {form}", frames=20)
    intact = straight(path)
    assert not any(frame.damaged for frame in intact)
    # The hash ends the packet. With one of its bits changed, nothing else can show a fault.
    packet, data = packets_of(path)[7], path.read_bytes()
    place = packet["pos"] + packet["size"] - 5
    data = patched(data, place, bytes([data[place] ^ 0x80]))
    for threads in (1, 3):
        assert straight(data, threads) == [
            frame._replace(damaged=index in range(7, 10)) for index, frame in enumerate(intact)
        ]
    with pytest.raises(surereel.DamageError):
        surereel.Video(data)[8]
