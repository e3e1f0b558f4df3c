"""What `stats` shows: no decoding that nobody needs."""

import pytest

import surereel
from clips import CASES, H264, encode, numbers_of, packets_of

ORDINARY = {
    "h264.mp4": H264,
    "h264.mkv": H264,
    "h264.ts": H264,
    "fragmented.mp4": f"{H264} -movflags frag_keyframe+empty_moov",
    "vp9.webm": "-c:v libvpx-vp9 -cpu-used 8 -g 20",
    "hevc.mp4": "-c:v libx265 -preset ultrafast -g 20 -x265-params log-level=none:open-gop=0",
    "mpeg2.mkv": "-c:v mpeg2video -q:v 3 -g 20 -bf 2 -flags +cgop -sc_threshold 1000000000",
    "mpeg4.mp4": "-c:v mpeg4 -q:v 3 -g 20 -bf 2 -flags +cgop -sc_threshold 1000000000",
}


@pytest.fixture(scope="module", params=ORDINARY)
def ordinary(request, tmp_path_factory):
    return encode(tmp_path_factory.mktemp("work") / request.param, ORDINARY[request.param])


def decoded_by(video, action):
    before = video.stats.frames_decoded
    action()
    return video.stats.frames_decoded - before


@pytest.mark.parametrize("threads", [1, 4])
def test_opening_decodes_nothing_and_a_frame_costs_one_gop(ordinary, threads):
    for index in (0, 19, 20, 33, 38, 39, 59):
        video = surereel.Video(ordinary, num_threads=threads)
        assert video.stats.frames_decoded == 0
        video[index]
        assert 1 <= video.stats.frames_decoded <= 20


@pytest.mark.parametrize("name", ["h264_open_gop.mp4", "hevc_open_gop.mp4"])
def test_an_open_gop_costs_two_at_most(name):
    for index in range(60):
        video = surereel.Video(CASES / name, num_threads=1)
        video[index]
        assert video.stats.frames_decoded <= (40 if index % 20 > 14 else 20)


@pytest.mark.parametrize("threads", [1, 3])
def test_a_short_run_from_an_open_keyframe_is_whole_and_not_flagged(tmp_path, threads):
    settings = "keyint=25:scenecut=0:b-adapt=0:bframes=16:open-gop=1"
    path = encode(tmp_path / "open.mkv", f"-c:v libx264 -x264-params {settings}", frames=36)
    video = surereel.Video(path, num_threads=threads, on_damage="raise")
    assert numbers_of(video[25:]) == list(range(25, 36))
    assert video.stats.seeks <= 1


def test_pictures_that_nothing_needs_are_skipped(ordinary):
    video = surereel.Video(ordinary, num_threads=1)
    assert numbers_of(video[[18, 38, 58]]) == [18, 38, 58]
    assert (video.stats.frames_skipped > 5) == (ordinary.suffix != ".webm")
    assert video.stats.frames_decoded + video.stats.frames_skipped <= 60
    assert video.stats.frames_delivered == 3


def test_an_mp4_opens_from_its_sample_table(clip):
    assert surereel.Video(clip).stats.packets_read <= 3


def test_no_packet_is_read_past_the_last_one_needed(clip):
    times = [packet["pts"] for packet in packets_of(clip)]
    video = surereel.Video(clip, num_threads=1)
    opening = video.stats.packets_read
    video[[2, 9]]
    assert video.stats.packets_read - opening == 1 + max(map(times.index, sorted(times)[2:10:7]))


@pytest.mark.parametrize("step", [1, 3])
def test_going_forward_decodes_each_frame_once_and_never_seeks(ordinary, step):
    video = surereel.Video(ordinary, num_threads=1)
    for index in range(0, 60, step):
        video[index]
    assert video.stats.frames_decoded <= 60
    assert video.stats.seeks == 0


def test_going_backwards_is_served_by_a_bounded_cache(clip):
    def cost(**options):
        video = surereel.Video(clip, num_threads=1, **options)
        assert numbers_of(reversed(video)) == list(range(99, -1, -1))
        return video.stats.frames_decoded

    assert cost() == 100 < cost(cache_bytes=200_000) < cost(cache_bytes=0) / 2


def test_streaming_fills_no_cache(clip):
    video = surereel.Video(clip, num_threads=1)
    list(video)
    assert decoded_by(video, lambda: video[90]) > 0


def test_tolerance_buys_keyframes(clip):
    video = surereel.Video(clip)
    assert decoded_by(video, lambda: video.sample(4, tolerance=0.5)) == 4
    assert decoded_by(video, lambda: video.sample(4)) > 16
