"""Edits to bitstreams and containers, for files that the ffmpeg program will not write."""

import re
import struct

import surereel
from clips import CASES, ffmpeg
from numbered import encode_from

ODD = CASES.parent / "odd"

X264 = "-c:v libx264 -preset veryfast -x264-params keyint=10:min-keyint=10:scenecut=0:b-adapt=0"
X265 = (
    "-c:v libx265 -preset ultrafast -x265-params"
    " log-level=none:pools=none:info=0:keyint=10:min-keyint=10:scenecut=0:b-adapt=0"
)
#: Closed GOPs of 10 frames. Settings can be added to those of H.264 and HEVC after a colon.
TENS = {
    "h264": X264,
    "hevc": f"{X265}:open-gop=0",
    "mpeg2": "-c:v mpeg2video -q:v 3 -g 10 -bf 2 -flags +cgop -sc_threshold 1000000000",
    "mpeg4": "-c:v mpeg4 -q:v 3 -g 10 -bf 2 -flags +cgop -sc_threshold 1000000000",
    "vp8": "-c:v libvpx -b:v 300k -cpu-used 8 -g 10 -keyint_min 10 -auto-alt-ref 0",
    "vp9": "-c:v libvpx-vp9 -b:v 300k -cpu-used 8 -g 10 -keyint_min 10 -lag-in-frames 0",
    "av1": "-c:v libaom-av1 -cpu-used 8 -crf 30 -usage realtime -g 10 -keyint_min 10",
}
OPEN = {"h264": f"{X264}:bframes=3:open-gop=1", "hevc": f"{X265}:bframes=3:open-gop=1"}


def version_of(library):
    """That of the FFmpeg under test, which need not be the ffmpeg program's."""
    return tuple(map(int, surereel.probe().libraries[library].version.split(".")))


_encoded = {}


def encoded(path, options, frames=30, first=0):
    """As `encode_from`, but once for all tests, since starting ffmpeg is much of their time."""
    key = (path.suffix, options, frames, first)
    if key not in _encoded:
        _encoded[key] = encode_from(first, frames, path, options).read_bytes()
    path.write_bytes(_encoded[key])
    return path


def remux(source, path, options=""):
    ffmpeg("-i", source, f"-c copy {options}", path)
    return path


def join(parts, path):
    listing = path.with_suffix(".list")
    listing.write_text("".join(f"file {part.name}\n" for part in parts))
    ffmpeg("-f concat -i", listing, "-c copy", path)
    return path


def patched(data, offset, new):
    return data[:offset] + new + data[offset + len(new) :]


def slices_in(stream, codec):
    """(Offset of the header, whether a keyframe's) of each slice of a bare H.264 or HEVC stream."""
    found = []
    for match in re.finditer(b"\0\0\1", stream):
        header = stream[match.end()]
        kind = header & 31 if codec == "h264" else header >> 1
        if kind in (1, 5) if codec == "h264" else kind < 32:
            # Open GOPs of H.264 start with an I slice, which x264 gives the type 7.
            key = stream[match.end() + 1] == 0x88 if codec == "h264" else kind >= 16
            found.append((match.end(), key))
    return found


def with_sei(stream, codec, kind, bits, where=lambda number, key: key):
    """A bare stream with a message, given as a string of bits, before the chosen pictures."""
    bits = bits.replace(" ", "")
    if len(bits) % 8:
        bits += "1" + "0" * (7 - len(bits) % 8)
    payload = bytes([kind, len(bits) // 8]) + int(bits, 2).to_bytes(len(bits) // 8, "big") + b"\x80"
    payload = re.sub(b"\0\0(?=[\0-\3])", b"\0\0\3", payload)
    unit = (b"\x06" if codec == "h264" else b"\x4e\x01") + payload + b"\0\0\1"
    for number, (offset, key) in reversed(list(enumerate(slices_in(stream, codec)))):
        if where(number, key):
            stream = stream[:offset] + unit + stream[offset:]
    return stream


def with_lost_picture(stream, codec, number):
    """A bare stream, or an AVI, in which one P picture names a parameter set that is not there."""
    offset, _ = slices_in(stream, codec)[number]
    if codec == "h264":
        return patched(stream, offset + 1, b"\x98\x9f")
    return patched(stream, offset + 2, b"\x93")


def with_box(data, names, change):
    """An MP4 whose `moov` is last, with `change` made to the body of the innermost of `names`."""
    data, starts = bytearray(data), [data.rindex(b"moov") - 4]
    for name in names:
        starts.append(data.index(name, starts[-1] + 8) - 4)
    (size,) = struct.unpack_from(">I", data, starts[-1])
    body = slice(starts[-1] + 8, starts[-1] + size)
    data[body] = new = change(bytes(data[body]))
    for start in starts:
        (old,) = struct.unpack_from(">I", data, start)
        struct.pack_into(">I", data, start, old + len(new) + 8 - size)
    return bytes(data)


def with_edits(data, edits, rate=1):
    """An MP4 of 25 frames a second that shows these (first frame, count)."""

    def listing(old):
        (delay,) = struct.unpack_from(">i", old, 12)
        entries = [(40 * count, delay + 512 * first, int(rate * 65536)) for first, count in edits]
        return struct.pack(">II", 0, len(edits)) + b"".join(
            struct.pack(">Iii", *e) for e in entries
        )

    return with_box(data, [b"trak", b"edts", b"elst"], listing)
