"""The cases that take more than one step. Each is given a path in a folder of its own."""

from __future__ import annotations

import json
import shlex
import struct
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

import barcode
from encoding import (
    FRAMES,
    GOP,
    MATRICES,
    SIZE,
    Size,
    Source,
    Truth,
    classic,
    encode,
    ffmpeg,
    silence,
    uneven,
    url,
    x264,
    x265,
)

TS_PACKET = 188


def keyframes(path: Path) -> list[tuple[int, int]]:
    """Byte position and size of each keyframe."""
    probe = "ffprobe -v error -select_streams v:0 -of json -show_entries packet=pos,size,flags"
    command = [*probe.split(), f"file:{path}"]
    report = subprocess.run(command, capture_output=True, timeout=60, check=True).stdout
    packets = json.loads(report)["packets"]
    return [(int(p["pos"]), int(p["size"])) for p in packets if "K" in p["flags"]]


def boxes(data: bytes) -> Iterator[bytes]:
    """Split a run of MP4 boxes."""
    while data:
        (size,) = struct.unpack_from(">I", data)
        yield data[:size]
        data = data[size:]


def riff(tag: bytes, body: bytes) -> bytes:
    return tag + struct.pack("<I", len(body)) + body + b"\0" * (len(body) % 2)


def untimed(path: Path, options: str) -> Truth:
    return replace(encode(path, options), times=None)


def late_start(path: Path) -> Truth:
    return replace(encode(path, f"{x264()} -output_ts_offset 10"), start=10.0)


def trimmed_start(path: Path, options: str) -> Truth:
    whole = path.with_stem("whole")
    truth = encode(whole, options, Source(range(80)))
    ffmpeg(f"-ss {27 / 25} -i {url(whole)} -c copy {url(path)}")
    return replace(truth.only(27), start=0.0)


def trimmed_both_ends(path: Path) -> Truth:
    truth = trimmed_start(path, x264())
    data = bytearray(path.read_bytes())
    struct.pack_into(">I", data, data.rindex(b"elst") + 12, 42 * 40)  # the edit's length in ms
    path.write_bytes(data)
    return truth.only(0, 42)


def trimmed_mid_frame(path: Path) -> Truth:
    whole = path.with_stem("whole")
    truth = encode(whole, x264())
    ffmpeg(f"-ss 0.007 -i {url(whole)} -c copy {url(path)}")
    return truth.only(1)


def starts_at_open_keyframe(path: Path) -> Truth:
    whole, tail = path.with_name("whole.ts"), path.with_name("tail.ts")
    truth = encode(whole, x265(), Source(range(80)))
    data, marks = whole.read_bytes(), keyframes(whole)
    tail.write_bytes(data[: marks[0][0]] + data[marks[1][0] :])
    ffmpeg(f"-i {url(tail)} -c copy {url(path)}")
    return truth.only(GOP)


def clock_wrap(path: Path) -> Truth:
    return encode(path, f"{x264()} -muxdelay 0 -output_ts_offset {2**33 / 90000 - 1.2:.2f}")


def cut_mid_gop(path: Path) -> Truth:
    truth = encode(path, x264(), Source(range(80)))
    middle = sum(position for position, _ in keyframes(path)[:2]) // 2
    path.write_bytes(path.read_bytes()[middle - middle % TS_PACKET :])
    return truth.only(GOP)


def two_parts(path: Path, options: str, second_size: Size) -> tuple[list[Path], Truth]:
    parts = [path.with_stem("first"), path.with_stem("second")]
    encode(parts[0], options, Source(range(40)))
    encode(parts[1], options, Source(range(40, 80), second_size))
    return parts, Source(range(80)).truth()


def clock_restart(path: Path) -> Truth:
    parts, truth = two_parts(path, x264(), SIZE)
    path.write_bytes(b"".join(part.read_bytes() for part in parts))
    return replace(truth, times=None)


def size_change(path: Path, options: str) -> Truth:
    larger = (240, 144)
    parts, truth = two_parts(path, options, larger)
    playlist = path.with_name("parts.txt")
    playlist.write_text("".join(f"file {part.name}\nduration 1.6\n" for part in parts))
    ffmpeg(f"-f concat -i {url(playlist)} -c copy {url(path)}")
    return replace(truth, other_sizes=[larger])


def two_pass(path: Path, options: str) -> Truth:
    options += f" -auto-alt-ref 1 -lag-in-frames 16 -passlogfile {shlex.quote(str(path))}"
    encode(path, f"{options} -pass 1")
    return encode(path, f"{options} -pass 2")


def gif(path: Path) -> Truth:
    palette = "split[a][b];[a]palettegen[p];[b][p]paletteuse=dither=none"
    return encode(path, "", replace(uneven(40, 40, 100, 20), pixels="rgb24"), filters=palette)


def gray(path: Path) -> Truth:
    truth = encode(path, "-c:v ffv1 -g 1", Source(range(40), pixels="gray", full_range=True))
    kr, kb = MATRICES["smpte170m"]
    levels = [round(kr * r + (1 - kr - kb) * g + kb * b) for r, g, b in barcode.PATCHES]
    return replace(truth, patches=[(level, level, level) for level in levels])


def displayed(path: Path, instruction: str, stored_as: Callable[..., barcode.Image]) -> Truth:
    stored = path.with_stem("stored")
    truth = encode(stored, x264(), Source(stored_as=stored_as))
    ffmpeg(f"{instruction} -i {url(stored)} -c copy {url(path)}")
    return truth


def rotated(degrees: int) -> Callable[[Path], Truth]:
    undo = partial(np.rot90, k=-degrees // 90)
    return partial(displayed, instruction=f"-display_rotation {degrees}", stored_as=undo)


def wide_pixels(path: Path) -> Truth:
    return replace(encode(path, x264(), filters="setsar=3/2"), other_sizes=[(240, 96)])


def cover_art_first(path: Path) -> Truth:
    video, cover = path.with_stem("video"), path.with_name("cover.png")
    truth = encode(video, x264())
    encode(cover, "-update 1", Source(range(999, 1000), (320, 192), pixels="rgb24"))
    ffmpeg(
        f"-i {url(video)} -i {url(cover)} -map 0 -map 1 -c copy"
        f" -disposition:1 attached_pic {url(path)}"
    )
    # Streams are numbered as their boxes are met, so put the tags ahead of the track.
    *head, moov = boxes(path.read_bytes())
    order = {b"mvhd": 0, b"udta": 1}
    inside = sorted(boxes(moov[8:]), key=lambda box: order.get(box[4:8], 2))
    path.write_bytes(b"".join([*head, moov[:8], *inside]))
    return replace(truth, stream=1)


def two_videos(path: Path) -> Truth:
    main, preview = path.with_stem("main"), path.with_stem("preview")
    truth = encode(main, x264(), Source(size=(320, 192)))
    encode(preview, x264(gop=7), Source(range(500, 540), rate=(10, 1)))
    ffmpeg(
        f"-i {url(main)} -i {url(preview)} -map 0 -map 1 -c copy"
        f" -disposition:0 default -disposition:1 0 {url(path)}"
    )
    return truth


def audio_first(path: Path) -> Truth:
    return replace(encode(path, f"-map 1 -map 0 -c:a aac {x264()}", inputs=silence(4)), stream=1)


def repeated_times(path: Path) -> Truth:
    even = path.with_stem("even")
    encode(even, x264(bframes=0))
    ffmpeg(f"-i {url(even)} -c copy -bsf:v 'setts=ts=TS-40*eq(mod(N\\,10)\\,5)' {url(path)}")
    return Source(times_ms=[40 * (i - (i % 10 == 5)) for i in range(FRAMES)]).truth()


def dropped_frames(path: Path) -> Truth:
    truth = encode(path, classic("mpeg4"), filters="select='lt(mod(n,10),8)'")
    kept = [n for n in truth.numbers if n % 10 < 8]
    return replace(truth, numbers=kept, times=[n / 25 for n in kept])


def packed_b_frames(path: Path) -> Truth:
    """Store B-frames as DivX and Xvid do: each shares a chunk with the frame it follows
    in the stream, and a picture marked as not coded fills the chunk left empty."""
    truth = encode(path, f"{classic('mpeg4', 1)} -vtag XVID", Source(range(61)))
    data = path.read_bytes()
    movi, index = data.index(b"movi"), data.rindex(b"idx1")
    entries = list(struct.iter_unpack("<4sIII", data[index + 8 :]))
    chunks = [data[movi + at + 8 : movi + at + 8 + size] for _, _, at, size in entries]
    group, picture = b"\0\0\1\xb3", b"\0\0\1\xb6"
    chunks = [chunk.replace(group, b"\0\0\1\xb2DivX503b1393p" + group) for chunk in chunks]
    for i in range(1, len(chunks), 2):  # stream order is 0, 2, 1, 4, 3, ...
        # P type, same second, marker, tick within the second, marker, not coded, stuffing
        not_coded = int(f"01 0 1 {(i + 1) % 25:05b} 1 0 01111".replace(" ", ""), 2)
        chunks[i : i + 2] = chunks[i] + chunks[i + 1], picture + not_coded.to_bytes(2, "big")
    body, table = b"movi", b""
    for (tag, flags, _, _), chunk in zip(entries, chunks):
        table += struct.pack("<4sIII", tag, flags, len(body), len(chunk))
        body += riff(tag, chunk)
    path.write_bytes(riff(b"RIFF", data[8 : movi - 8] + riff(b"LIST", body) + riff(b"idx1", table)))
    return truth


def wrong_count(path: Path, claimed: int) -> Truth:
    truth = encode(path, classic("mpeg4"))
    data = bytearray(path.read_bytes())
    struct.pack_into("<I", data, data.index(b"avih") + 24, claimed)
    struct.pack_into("<I", data, data.index(b"strh") + 40, claimed)
    path.write_bytes(data)
    return truth


def truncated(path: Path, options: str = "") -> Truth:
    truth = encode(path, f"{x264()} {options}", Source(range(80)))
    position, size = keyframes(path)[2]
    path.write_bytes(path.read_bytes()[: position + size // 2])
    return truth.only(0, 2 * GOP)
