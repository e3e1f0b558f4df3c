"""Every reader reports a lost picture, and a Video keeps its number."""

import random

import pytest

import surereel
from clips import packets_of
from encoders import HAS_AV1
from routes import assert_routes_agree, digests_of, one_by_one, shown_by, straight
from surgery import ODD, OPEN, TENS, encoded, patched, remux, slices_in, with_lost_picture

pytestmark = pytest.mark.filterwarnings("ignore::surereel.VideoWarning")

MPEG = {"mpeg2": "mpeg2video", "mpeg4": "mpeg4"}


def outcome_of(src, **options):
    return assert_routes_agree(src, random.Random(0), **options)


def assert_harm_is_within(outcome, intact, gop):
    """Frames of the GOP are lost, flagged or right, and all the others are right."""
    assert len(outcome.frames) == len(intact)
    assert outcome.warnings
    for index, frame in enumerate(outcome.frames):
        if frame is None or frame.damaged:
            assert index in gop
        else:
            assert frame.digest == intact[index], f"frame {index} is wrong, and not flagged"


@pytest.mark.parametrize(
    ("codec", "container", "number"),
    [("h264", "h264", 28), ("h264", "avi", 19), ("h264", "mkv", 14), ("hevc", "hevc", 14)],
)
def test_a_lost_picture_keeps_its_number_however_the_file_is_indexed(
    tmp_path, codec, container, number
):
    bare = encoded(tmp_path / f"bare.{codec}", f"{TENS[codec]}:bframes=0")
    intact = digests_of(bare)
    path = bare
    if container == "mkv":
        path = encoded(tmp_path / "clip.mkv", f"{TENS[codec]}:bframes=0")
        # After the block's header, the unit's length and the unit's header.
        data = patched(path.read_bytes(), packets_of(path)[number]["pos"] + 9, b"\x98\x9f")
    else:
        if container != codec:
            path = remux(bare, tmp_path / f"clip.{container}")
        data = with_lost_picture(path.read_bytes(), codec, number)
    outcome = outcome_of(data)
    assert number in outcome.lost
    assert_harm_is_within(outcome, intact, range(number, number // 10 * 10 + 10))


def test_a_lost_picture_keeps_its_number_in_an_avi_of_jpegs(tmp_path):
    path = encoded(tmp_path / "clip.avi", "-c:v mjpeg -pix_fmt yuvj420p", frames=20)
    data = path.read_bytes()
    start = [i for i in range(len(data)) if data.startswith(b"\xff\xd8\xff", i)][7]
    outcome = outcome_of(patched(data, start, bytes(data.index(b"\xff\xd9", start) - start)))
    assert outcome.lost == [7]
    assert_harm_is_within(outcome, digests_of(path), [7])


@pytest.mark.parametrize(
    ("codec", "container"), [("h264", "mp4"), ("h264", "ts"), ("hevc", "mp4"), ("hevc", "mkv")]
)
def test_a_keyframe_whose_packet_is_gone_is_reported(tmp_path, codec, container):
    whole = encoded(tmp_path / f"whole.{container}", TENS[codec])
    path = remux(whole, tmp_path / f"clip.{container}", r"-bsf:v 'noise=drop=eq(n\,10)'")
    intact = digests_of(whole)
    assert_harm_is_within(outcome_of(path), intact[:10] + intact[11:], range(10, 19))


@pytest.mark.parametrize("container", ["mp4", "hevc"])
def test_the_leading_pictures_of_a_broken_link_are_lost(tmp_path, container):
    path = encoded(tmp_path / f"clip.{container}", OPEN["hevc"])
    data = path.read_bytes()
    # The first CRA picture becomes a BLA picture, as at a splice.
    start = 0 if container == "hevc" else packets_of(path)[1]["pos"]
    at = data.index(b"\0\0\1\x2a\x01") + 3 if start == 0 else data.index(b"\x2a\x01\xac", start)
    outcome = outcome_of(patched(data, at, b"\x20"))
    assert outcome.lost
    assert outcome.lost == list(range(outcome.lost[0], 10))
    assert_harm_is_within(outcome, digests_of(path), range(7, 10))


def test_a_clip_whose_parameter_sets_are_missing_keeps_its_numbers():
    outcome = outcome_of(ODD / "joined_undecodable.mp4")
    assert len(outcome.frames) == 100
    assert outcome.lost and outcome.lost[0] >= 50
    assert not any(frame.damaged for frame in outcome.frames[:50])


@pytest.mark.parametrize(
    ("codec", "options", "container"),
    [
        ("h264", TENS, "ts"),
        ("h264", OPEN, "mkv"),
        ("hevc", OPEN, "mkv"),
        ("mpeg2", TENS, "mkv"),
        ("mpeg4", TENS, "mkv"),
        ("vp8", TENS, "ivf"),
        ("vp9", TENS, "webm"),
        *[("av1", TENS, "mkv")] * HAS_AV1,
    ],
    ids=lambda value: value if isinstance(value, str) else "open" if value is OPEN else "closed",
)
def test_pictures_before_the_first_decodable_one_are_no_loss(tmp_path, codec, options, container):
    whole = encoded(tmp_path / "whole.mkv", options[codec])
    second_key = surereel.Video(whole).keyframes[1]
    path = remux(whole, tmp_path / f"late.{container}", r"-bsf:v 'noise=drop=lt(n\,3)'")
    assert outcome_of(path, intact=True).digests == digests_of(whole)[second_key:]


def test_an_hevc_picture_that_lacks_a_slice_is_flagged(tmp_path):
    options = f"{TENS['hevc'].replace('pools=none', 'pools=1')}:bframes=0:ctu=16:slices=2"
    whole = encoded(tmp_path / "clip.hevc", options)
    data = whole.read_bytes()
    starts = [offset for offset, _ in slices_in(data, "hevc")]
    assert len(starts) == 2 * 30
    second_half = starts[2 * 14 + 1]
    outcome = outcome_of(data[:second_half] + data[data.index(b"\0\0\1", second_half) + 3 :])
    assert_harm_is_within(outcome, digests_of(whole), range(14, 20))


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("vp8_unfinished.ivf", 27),  # a clip that lacks its keyframe runs out of bytes
        ("frame_count_stands.mp4", 45),  # frame_num is 1 on both sides of a missing IDR picture
        ("frame_count_returns.mov", 95),  # the same, where the order goes on rising
        ("frame_count_falls.mov", 23),  # the same loss, where frame_num also gives the order
        ("hevc_order_repeats.mp4", 34),  # after it, an order count that no held picture has
        ("hevc_join_lacks_sets.mp4", 29),  # a clip that lost its parameter sets with its keyframe
        ("loss_after_output.mp4", 30),  # lost pictures claim to precede some already given
        ("flaw_never_shown.mp4", 21),  # only frame threads see a flaw in a picture that is dropped
        ("flat_times_with_loss.mp4", 44),  # times in decoding order, and leading pictures lost
        ("squeezed_times.mov", 31),  # a muxer put three B-pictures one tick apart
        ("hevc_reorders_too_far.ts", 28),  # B-pictures, under the SPS of a clip that had none
        ("residue_after_fault.h264", 51),  # slices that fail, just before an intact IDR picture
        ("order_after_new_size.avi", 37),  # an open GOP follows IDR pictures with no order count
        ("order_runs_back.mp4", 28),  # with its anchors gone, a picture claims to precede two GOPs
        ("hevc_leading_lacks_entry.mp4", 27),  # leading pictures, whose own keyframe is gone
        ("first_key_lost.mp4", 21),  # the first picture that decodes is not of the stated size
        ("packed_lacks_key.avi", 65),  # packed B-frames, whose keyframe would have said so
        ("orders_are_noise.mp4", 63),  # a picture that does not parse claims to precede intact ones
    ],
)
def test_a_broken_join_has_the_same_frames_by_every_route(name, count):
    for seed in range(3):
        assert len(assert_routes_agree(ODD / name, random.Random(seed)).frames) == count


def test_new_parameter_sets_with_no_idr_picture_put_nothing_before_an_intact_frame():
    frames = outcome_of(ODD / "new_sets_lack_idr.mp4").frames
    assert [round(frame.pts * 25) for frame in frames[:21] if not frame.damaged] == list(range(21))


@pytest.mark.parametrize(("container", "before"), [("h264", 14), ("avi", 7)])
def test_a_lost_picture_that_reorders_too_far_renumbers_no_earlier_frame(container, before):
    # A clip that starts between keyframes is read under the parameter sets of the one before.
    outcome = outcome_of(ODD / f"junk_order_is_late.{container}", least_intact=0)
    assert outcome.lost[0] == before


def test_the_frames_of_an_intra_refresh_that_fails_do_not_depend_on_the_threads():
    path = ODD / "refresh_lacks_sets.ts"
    outcome_of(path)
    times = surereel.Video(path, num_threads=1).pts.tolist()
    for threads in range(2, 8):
        assert surereel.Video(path, num_threads=threads).pts.tolist() == times


def test_an_intra_refresh_that_ends_just_before_a_join_loses_nothing():
    assert len(outcome_of(ODD / "refresh_ends_at_join.mov", intact=True).frames) == 15


def test_a_seek_gives_the_leading_pictures_that_share_their_keyframes_time():
    frames = straight(ODD / "leading_share_a_time.mkv")
    reader = surereel.VideoReader(ODD / "leading_share_a_time.mkv", output="numpy")
    for time in {frame.pts for frame in frames}:
        assert shown_by(reader.seek(time)) == [frame for frame in frames if frame.pts >= time]


@pytest.mark.parametrize("codec", MPEG)
def test_leading_pictures_are_not_predicted_from_one_that_lacked_its_own_past(tmp_path, codec):
    whole = encoded(tmp_path / "whole.mkv", f"-c:v {MPEG[codec]} -q:v 3 -g 9 -bf 2")
    path = remux(whole, tmp_path / "late.mkv", r"-bsf:v 'noise=drop=lt(n\,4)'")
    assert outcome_of(path, intact=True).digests == digests_of(whole)[9:]


@pytest.mark.parametrize("codec", MPEG)
@pytest.mark.parametrize("gone", [1, 10])
def test_an_anchor_that_is_gone_just_after_a_keyframe_harms_its_whole_gop(tmp_path, codec, gone):
    whole = encoded(tmp_path / "whole.mkv", f"-c:v {MPEG[codec]} -q:v 3 -g 9 -bf 2")
    path = remux(whole, tmp_path / "clip.mkv", rf"-bsf:v 'noise=drop=eq(n\,{gone})'")
    frames = outcome_of(path).frames
    assert {each.digest for each in frames if each and not each.damaged} <= set(digests_of(whole))


@pytest.mark.skipif(not HAS_AV1, reason="this build of FFmpeg has no AV1 decoder")
@pytest.mark.parametrize("threads", [1, 3])
def test_intact_av1_gops_are_read_after_one_that_does_not_parse(threads):
    last = straight(ODD / "av1_join_lacks_key.ivf", threads)[-9:]
    assert [round(frame.pts * 25) for frame in last if not frame.damaged] == list(range(55, 64))


def harmed(frames, times):
    """The times of the frames that are flagged or lost."""
    return set(times) - {frame.pts for frame in frames if frame and not frame.damaged}


@pytest.mark.parametrize(
    "options",
    [TENS["h264"], f"{TENS['h264']}:bframes=0", TENS["mpeg2"]],
    ids=["h264", "h264-no-b", "mpeg2"],
)
def test_damage_found_on_one_thread_is_found_on_several(tmp_path, options):
    path = encoded(tmp_path / "clip.mp4", f"{options} -vf noise=alls=20:allf=t", frames=24)
    packets, times = packets_of(path), surereel.Video(path).pts.tolist()
    shown_last = max(packets, key=lambda packet: packet["pts"])
    noticed = []
    for packet in [*packets[10:13], *packets[-2:], shown_last]:
        half = packet["size"] // 2
        data = patched(path.read_bytes(), packet["pos"] + half, bytes(packet["size"] - half))
        wanted = harmed(straight(data), times)
        noticed.append(bool(wanted))
        for threads in (2, 5):
            video = surereel.Video(data, num_threads=threads, output="numpy", on_damage="warn")
            assert wanted <= harmed(straight(data, threads), times), (packet, threads)
            assert wanted <= harmed(one_by_one(video), times), (packet, threads)
    assert noticed[-1] and sum(noticed) > 3


@pytest.mark.parametrize("codec", ["mpeg2", "mpeg4"])
def test_b_pictures_show_that_their_anchor_is_gone(tmp_path, codec):
    whole = encoded(tmp_path / "whole.mkv", TENS[codec])
    path = remux(whole, tmp_path / "clip.mkv", r"-bsf:v 'noise=drop=eq(n\,14)'")
    outcome, intact = outcome_of(path), digests_of(whole)
    assert {frame.digest for frame in outcome.frames if frame and not frame.damaged} <= set(intact)
    assert outcome.digests[:10] + outcome.digests[-10:] == intact[:10] + intact[-10:]


def test_hevc_under_the_parameter_sets_of_another_clip_is_flagged(tmp_path):
    first, second = (
        encoded(tmp_path / f"{size}.hevc", f"{TENS['hevc']} -s {size}", 10).read_bytes()
        for size in ("160x96", "192x96")
    )
    sets_end, slice_start = (slices_in(each, "hevc")[0][0] - 3 for each in (first, second))
    outcome = outcome_of(first + second[:slice_start] + first[:sets_end] + second[slice_start:])
    assert [bool(f and not f.damaged) for f in outcome.frames] == [True] * 10 + [False] * 10
