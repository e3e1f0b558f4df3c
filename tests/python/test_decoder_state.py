"""What a decoder remembers, or each of its threads does, must not show in a frame."""

import functools
import random
import re

import numpy as np
import pytest

import surereel
from clips import ffmpeg, numbers_of
from routes import assert_routes_agree, digest_of, digests_of, straight, video_warnings
from surgery import OPEN, TENS, encoded, join, patched, remux, version_of, with_sei

WIDE = "-colorspace bt2020nc -color_primaries bt2020"
# The start code of a keyframe, and 160 x 96.
VP8_KEY = b"\x9d\x01\x2a\xa0\0\x60\0"
HLG_BY_SEI = {"h264": "alternative-transfer=arib-std-b67", "hevc": "atc-sei=18"}


def sound_digests(src, **options):
    return assert_routes_agree(src, random.Random(0), intact=True, **options).digests


@pytest.mark.parametrize("keys", [[0, 1, 2], [1]], ids=["all", "one"])
def test_the_clamping_type_of_vp8_is_no_colour_range(tmp_path, keys):
    path = encoded(tmp_path / "clip.webm", TENS["vp8"])
    data = path.read_bytes()
    headers = [match.end() for match in re.finditer(re.escape(VP8_KEY), data)]
    for key in keys:
        # The second bit that the arithmetic coder gives. Either value leaves it in one state.
        assert data[headers[key]] < 0x40
        data = patched(data, headers[key], bytes([data[headers[key]] | 0x40]))
    assert sound_digests(data) == digests_of(path)
    assert surereel.Video(data).info.color_range != "pc"


@pytest.mark.parametrize("codec", HLG_BY_SEI)
def test_a_transfer_in_an_sei_holds_for_every_picture(tmp_path, codec):
    by_sei = f"{OPEN[codec]}:{HLG_BY_SEI[codec]} {WIDE} -color_trc bt2020-10"
    path = encoded(tmp_path / "sei.mp4", by_sei)
    plain = encoded(tmp_path / "vui.mp4", f"{OPEN[codec]} {WIDE} -color_trc arib-std-b67")
    assert sound_digests(path, tone_map=True) == digests_of(plain, tone_map=True)
    assert surereel.Video(path, tone_map=True).info.color_transfer == "arib-std-b67"


@pytest.mark.parametrize("codec", HLG_BY_SEI)
def test_a_transfer_in_an_sei_ends_with_its_clip(tmp_path, codec):
    tags = f"{WIDE} -color_trc bt2020-10"
    sdr = encoded(tmp_path / "sdr.ts", f"{TENS[codec]} {tags}", frames=20)
    hlg = encoded(tmp_path / "hlg.ts", f"{TENS[codec]}:{HLG_BY_SEI[codec]} {tags}", frames=20)
    alone = [digest for part in (sdr, hlg, sdr) for digest in digests_of(part, tone_map=True)]
    assert alone[:20] != alone[20:40]
    assert sound_digests(join([sdr, hlg, sdr], tmp_path / "joined.ts"), tone_map=True) == alone


@functools.cache
def programs_avcodec():
    return int(re.search(rb"libavcodec +(\d+)", ffmpeg("-version"))[1])


def luma_of(src):
    reader = surereel.VideoReader(src, pixels="yuv", num_threads=1, output="numpy")
    return np.stack([frame["data"][0] for frame in reader])


@pytest.mark.parametrize(
    "where",
    [lambda number, key: True, lambda number, key: key, lambda number, key: number == 0],
    ids=["always", "keys", "once"],
)
@pytest.mark.parametrize("codec", ["h264", "hevc"])
def test_film_grain_is_that_of_a_straight_decode(tmp_path, codec, where):
    plain = encoded(tmp_path / f"plain.{codec}", OPEN[codec])
    # Luma alone, at every brightness, with a strength of 100 and cut-offs of 8. It persists.
    model = "0 00 0 00 0011 100 00000000 010 00000000 11111111 000000011001000 000010000 000010000"
    bits = model + ("010" if codec == "h264" else "1")
    path = tmp_path / f"grain.{codec}"
    path.write_bytes(with_sei(plain.read_bytes(), codec, 19, bits, where))
    if codec == "hevc" and (60, 31) <= version_of("avcodec") < (61,):
        mp4 = remux(path, tmp_path / "grain.mp4")
        for each in (path, mp4, remux(mp4, tmp_path / "grain.ts")):
            with pytest.raises(surereel.UnsupportedError, match="film grain"):
                luma_of(each)
            with pytest.raises(surereel.UnsupportedError, match="film grain"):
                surereel.Video(each)[-1]
        return
    assert len(sound_digests(path)) == 30
    # FFmpeg adds grain from libavcodec 59 on, and versions differ in how long a message lasts.
    major = version_of("avcodec")[0]
    assert (luma_of(path)[0] != luma_of(plain)[0]).any() == (major >= 59)
    if major == programs_avcodec():
        planes = ffmpeg("-threads 1 -i", path, "-fps_mode passthrough -f rawvideo -")
        assert np.array_equal(
            luma_of(path), np.frombuffer(planes, "u1").reshape(30, -1, 160)[:, :96]
        )


@pytest.mark.parametrize(
    ("codec", "container", "left", "top", "right"),
    [("h264", "mp4", 16, 0, 16), ("h264", "ts", 2, 6, 0), ("hevc", "ts", 70, 2, 4)],
)
def test_a_crop_in_the_sps_is_exact_on_the_left_too(tmp_path, codec, container, left, top, right):
    whole = encoded(tmp_path / f"whole.{container}", TENS[codec])
    crop = f"-bsf:v {codec}_metadata=crop_left={left}:crop_top={top}:crop_right={right}"
    path = remux(whole, tmp_path / f"cropped.{container}", crop)
    region = (top, left, 96 - top, 160 - left - right)
    assert sound_digests(path) == digests_of(whole, crop=region)
    for info in (surereel.info(path), surereel.Video(path).info):
        assert (info.height, info.width) == region[2:]


def without_composition_times(data):
    """An MP4 whose table says that pictures are shown in the order in which they are stored."""
    return patched(data, data.rindex(b"ctts"), b"free")


@pytest.mark.parametrize("table", [bytes, without_composition_times])
def test_h264_that_claims_to_be_baseline_and_reorders(tmp_path, table):
    options = f"{TENS['h264']}:bframes=2 -profile:v main -use_editlist 0"
    path = encoded(tmp_path / "clip.mp4", options)
    data = path.read_bytes()
    record = data.rindex(b"avcC")
    for offset in (record + 5, data.index(b"\x67\x4d", record) + 1):
        data = patched(data, offset, b"\x42\xc0")
    with video_warnings():
        outcome = assert_routes_agree(table(data), random.Random(0))
    assert outcome.digests == digests_of(path)
    assert not any(frame.damaged for frame in outcome.frames)


@pytest.mark.parametrize("table", [bytes, without_composition_times])
def test_mpeg4_that_claims_low_delay_and_reorders(tmp_path, table):
    path = encoded(tmp_path / "clip.mp4", f"{TENS['mpeg4']} -use_editlist 0")
    data = path.read_bytes()
    flag = data.index(b"\0\0\1\x20", data.rindex(b"esds")) + 7
    data = table(patched(data, flag, bytes([data[flag] | 0x80])))
    # The order is the decoder's, whichever that is.
    with video_warnings():
        assert not assert_routes_agree(data, random.Random(0)).lost
        assert sorted(numbers_of(surereel.Video(data, output="numpy"))) == list(range(30))


MPEG4_TOOLS = {
    "progressive": "-c:v mpeg4 -bf 2 -flags +qpel+mv4 -data_partitioning 1 -ps 200",
    "interlaced": "-vf tinterlace=4 -c:v mpeg4 -bf 3 -flags +ildct+ilme",
    "uneven fields": r"-vf 'tinterlace=4,select=mod(n\,7)' -c:v mpeg4 -bf 3 -flags +ildct+ilme",
}


@pytest.mark.parametrize("suffix", ["avi", "mp4", "mkv"])
@pytest.mark.parametrize("tools", MPEG4_TOOLS)
def test_mpeg4_pictures_do_not_depend_on_what_their_decoder_has_had(tmp_path, tools, suffix):
    options = f"{MPEG4_TOOLS[tools]} -q:v 3 -g 8 -fps_mode passthrough"
    path = encoded(tmp_path / f"clip.{suffix}", options, frames=120)
    wanted = straight(path)
    video = surereel.Video(path, num_threads=1, cache_bytes=0, output="numpy")
    reader = surereel.VideoReader(path, output="numpy")
    for number in random.Random(0).sample(range(len(wanted)), 50):
        assert digest_of(video[number]) == wanted[number].digest
        assert digest_of(next(reader.seek(wanted[number].pts))["data"]) == wanted[number].digest
    sparse = surereel.VideoReader(path, output="numpy").batches(100, stride=3)
    assert [*map(digest_of, next(sparse).data)] == [frame.digest for frame in wanted[::3]]
