"""Random settings for each encoder. Each function gives ffmpeg's options and fit containers."""

import os

import surereel


def h264(rng, gop):
    settings = [
        f"keyint={gop}:min-keyint=1:scenecut=0:b-adapt=0",
        f"bframes={rng.choice([0, 1, 3, 7, 16])}:ref={rng.choice([1, 3, 6])}",
        f"b-pyramid={rng.choice(['none', 'strict', 'normal'])}",
        rng.choice(["open-gop=0", "open-gop=1", "open-gop=1", "intra-refresh=1"]),
        rng.choice(["slices=1", "slices=3", "tff=1", "repeat-headers=1", "cabac=0"]),
    ]
    containers = ["mp4", "mkv", "ts", "flv", "mov", "h264", "avi", "nut"]
    return f"-c:v libx264 -preset veryfast -x264-params {':'.join(settings)}", containers


def hevc(rng, gop):
    settings = [
        f"log-level=none:pools=none:keyint={gop}:min-keyint=1:scenecut=0:b-adapt=0",
        f"bframes={rng.choice([0, 2, 4])}:open-gop={rng.randint(0, 1)}",
        rng.choice(["temporal-layers=1", "b-pyramid=0", "repeat-headers=1", "ref=3"]),
    ]
    options = f"-c:v libx265 -preset ultrafast -x265-params {':'.join(settings)}"
    return options, ["mp4", "mkv", "ts", "hevc"]


def mpeg2(rng, gop):
    closed = rng.choice(["", "-flags +cgop -sc_threshold 1000000000"])
    options = f"-c:v mpeg2video -q:v 3 -g {gop} -bf {rng.randint(0, 3)} {closed}"
    return options, ["mpg", "ts", "mkv", "m2v", "mov", "avi"]


def mpeg4(rng, gop):
    options = f"-c:v mpeg4 -q:v 3 -g {gop} -bf {rng.randint(0, 3)}"
    fields = rng.choice(["", "", "-flags +ildct+ilme"])
    return f"{options} {fields}", ["avi", "mp4", "mkv", "ts"]


def xvid(rng, gop):
    """With B-frames, it packs them."""
    return f"-c:v libxvid -q:v 3 -g {gop} -bf {rng.randint(0, 3)}", ["avi", "mkv"]


def wmv2(rng, gop):
    return f"-c:v wmv2 -q:v 3 -g {gop}", ["wmv", "avi", "mkv"]


def msmpeg4(rng, gop):
    return f"-c:v msmpeg4 -q:v 3 -g {gop}", ["avi", "wmv"]


def sorenson(rng, gop):
    return f"-c:v flv -q:v 3 -g {gop}", ["flv", "avi"]


def theora(rng, gop):
    return f"-c:v libtheora -q:v 8 -g {gop}", ["ogv", "mkv"]


def vp8(rng, gop):
    return f"-c:v libvpx -b:v 300k -cpu-used 8 -g {gop}", ["webm", "ivf"]


def vp9(rng, gop):
    lag = rng.choice([0, 16])
    options = f"-c:v libvpx-vp9 -b:v 300k -cpu-used 8 -g {gop} -lag-in-frames {lag}"
    return options, ["webm", "mp4", "ivf"]


def av1(rng, gop):
    encoders = [
        "libsvtav1 -preset 12 -crf 20 -svtav1-params lp=1:enable-tf=0",
        "libaom-av1 -cpu-used 8 -crf 30 -usage realtime",
        "libaom-av1 -cpu-used 6 -crf 30 -lag-in-frames 8",
    ]
    return f"-c:v {rng.choice(encoders)} -g {gop}", ["mp4", "mkv", "webm", "ivf"]


#: Builds of FFmpeg differ in whether they can decode it.
HAS_AV1 = surereel.probe().decoders.get("av1", "unlisted") is not None
CODECS = [h264, hevc, h264, mpeg2, av1 if HAS_AV1 else vp9, h264, mpeg4, vp9, hevc, h264, vp8]
CODECS += [xvid, wmv2, h264, xvid, msmpeg4, hevc, sorenson, theora]
MP4_LAYOUTS = ["faststart", "frag_keyframe+empty_moov", "negative_cts_offsets", "0"]


def seeds(count):
    """SUREREEL_SEEDS and SUREREEL_FIRST_SEED choose others than the first `count`."""
    first = int(os.environ.get("SUREREEL_FIRST_SEED", "0"))
    return range(first, first + int(os.environ.get("SUREREEL_SEEDS", count)))
