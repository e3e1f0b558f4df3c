"""Makes a file from a seed, by joining, cutting, thinning and remuxing random encodings."""

import functools
import itertools
import re
import shlex
import subprocess
from pathlib import Path
from typing import NamedTuple

import barcode
from encoders import (
    MP4_LAYOUTS,
    av1,
    h264,
    hevc,
    mpeg2,
    mpeg4,
    msmpeg4,
    sorenson,
    theora,
    vp8,
    vp9,
    wmv2,
    xvid,
)

BT709 = "-colorspace bt709 -color_primaries bt709 -color_trc bt709 -color_range tv"
BT2020 = "-colorspace bt2020nc -color_primaries bt2020 -color_trc bt2020-10 -color_range tv"
TAGS = ["", "", BT709, BT2020, "-color_range pc"]
SIZES = ["160x96", "128x80", "192x96"]

# The containers of the parts, in which a join keeps each part's headers; those of the whole; and
# the tags that the encoder writes into the bitstream.
FORMS = {
    h264: (
        ["ts", "mp4", "mkv"],
        ["mp4", "mp4", "mkv", "ts", "mov", "flv", "nut", "h264", "avi"],
        TAGS,
    ),
    hevc: (["ts"], ["mp4", "mp4", "mkv", "ts", "hevc"], TAGS),
    mpeg2: (["ts", "mkv"], ["ts", "mkv", "mpg", "mov", "m2v"], ["", "", BT709]),
    mpeg4: (["ts", "avi"], ["avi", "mp4", "mkv", "ts"], [""]),
    xvid: (["avi"], ["avi", "avi", "mkv"], [""]),
    wmv2: (["wmv", "avi"], ["wmv", "avi", "mkv"], [""]),
    msmpeg4: (["wmv", "avi"], ["wmv", "avi", "mkv"], [""]),
    sorenson: (["flv", "avi"], ["flv", "avi"], [""]),
    theora: (["ogv", "mkv"], ["ogv", "mkv"], [""]),
    vp8: (["webm", "ivf"], ["webm", "ivf"], [""]),
    vp9: (["webm", "ivf"], ["webm", "mp4", "ivf"], TAGS),
    av1: (["mkv", "ivf"], ["mp4", "mkv", "ivf"], TAGS),
}
SIZED_BY_CONTAINER = (wmv2, msmpeg4, theora)


class Part(NamedTuple):
    path: Path
    frames: int
    size: str
    tags: str


@functools.cache
def _picture(number):
    return barcode.draw(number, 160, 96).tobytes()


class Splice:
    """`path` is the result, `parts` the encodings that it came from, and `recipe` the commands."""

    def __init__(self, codec, rng, folder):
        self.rng, self.folder, self.recipe = rng, folder, []
        inner, self.containers, tags = FORMS[codec]
        self.thinned = False
        # Taking HEVC out of MP4 or Matroska, ffmpeg puts the first part's headers after all others.
        self.may_be_retagged = False
        self.codec = codec
        self.parts = self._encode(codec, rng.choice(inner), tags)
        self.frames = sum(part.frames for part in self.parts)
        pieces = [part.path for part in self.parts]
        if rng.random() < 0.3:
            place = rng.randrange(len(pieces))
            piece, frames = pieces[place], self.parts[place].frames
            pieces[place] = rng.choice([self._cut, self._drop])(piece, frames, piece.suffix[1:])
        self.path = self._join(pieces)
        for _ in range(rng.choice([0, 0, 1, 1, 2])):
            operation = rng.choice([self._cut, self._drop, self._remux, self._remux])
            self.path = operation(self.path, self.frames, rng.choice(self.containers))

    def _ffmpeg(self, arguments, stdin=b""):
        command = ["ffmpeg", "-v", "error", "-y", *shlex.split(arguments)]
        return subprocess.run(command, input=stdin, capture_output=True, cwd=self.folder)

    def _encode(self, codec, container, tags):
        """All in one run, since starting ffmpeg costs more than encoding."""
        rng, parts, first = self.rng, [], 0
        arguments = "-f rawvideo -pix_fmt rgb24 -s 160x96 -framerate 25 -i -"
        sizes = SIZES if rng.random() < 0.25 and codec not in SIZED_BY_CONTAINER else SIZES[:1]
        for place in range(rng.choice([2, 2, 3])):
            name = f"part{place}.{container}"
            part = Part(self.folder / name, rng.randint(9, 26), rng.choice(sizes), rng.choice(tags))
            options, _ = codec(rng, rng.choice([1, 2, 5, 7, 7, 12, 250]))
            trim = f"trim=start_frame={first}:end_frame={first + part.frames},setpts=PTS-STARTPTS"
            arguments += f"\n  -vf {trim} -s {part.size} -r 25 -pix_fmt yuv420p -threads 1"
            arguments += f" {options} {part.tags} {name}"
            parts.append(part)
            first += part.frames
        self.recipe.append(f"ffmpeg {arguments}")
        done = self._ffmpeg(arguments, b"".join(map(_picture, range(first))))
        assert done.returncode == 0, done.stderr.decode()
        return parts

    def _copy(self, source, options, container):
        """The new file, or None if the muxer refuses, as some do packets with no times."""
        name = f"step{len(self.recipe)}.{container}"
        if container == "mp4":
            options += f" -movflags {self.rng.choice(MP4_LAYOUTS)}"
        arguments = f"{source} -c copy {options} {name}"
        done = self._ffmpeg(arguments)
        made = done.returncode == 0 and (self.folder / name).stat().st_size > 0
        if made and self.codec is hevc and container in ("ts", "hevc"):
            self.may_be_retagged |= bool(re.search(r"\.(mp4|mkv)\b", source))
        self.recipe.append(f"ffmpeg {arguments}{'' if made else '  # refused, and left out'}")
        return self.folder / name if made else None

    def _join(self, pieces):
        names = [piece.name for piece in pieces]
        if pieces[0].suffix == ".ts" and self.rng.random() < 0.2:
            # The clock starts again at each part.
            self.recipe.append(f"cat {' '.join(names)} >joined.ts")
            (self.folder / "joined.ts").write_bytes(b"".join(map(Path.read_bytes, pieces)))
            return self.folder / "joined.ts"
        self.recipe.append(f"printf 'file %s\\n' {' '.join(names)} >list")
        (self.folder / "list").write_text("".join(f"file {name}\n" for name in names))
        for container in (self.rng.choice(self.containers), pieces[0].suffix[1:]):
            if joined := self._copy("-f concat -i list", "", container):
                return joined
        return pieces[0]

    def _remux(self, path, frames, container):
        return self._copy(f"-i {path.name}", "", container) or path

    def _cut(self, path, frames, container):
        start = self.rng.randint(1, frames // 2) / 25
        source, options = self.rng.choice(
            [
                (f"-ss {start} -i {path.name}", ""),  # from the keyframe before
                (f"-i {path.name}", f"-ss {start} -copyinkf"),  # from between keyframes
                (f"-i {path.name}", f"-frames:v {self.rng.randint(frames // 2, frames - 1)}"),
            ]
        )
        return self._copy(source, options, container) or path

    def _drop(self, path, frames, container):
        self.thinned = True
        first = self.rng.randrange(frames)
        packets = f"between(n,{first},{first + self.rng.choice([0, 0, 2])})"
        if self.rng.random() < 0.4:
            packets = f"key*between(n,{first},{first + 6})"
        escaped = packets.replace(",", r"\,")
        return self._copy(f"-i {path.name}", f"-bsf:v 'noise=drop={escaped}'", container) or path

    @functools.cached_property
    def planes(self):
        """The MD5 of each picture that the ffmpeg program finds in the result, and in each part.

        It converts no colours here. The result's list is empty if the program fails on it.
        """
        paths = [self.path, *(part.path for part in self.parts)]
        found = self._planes_in(paths) or [[], *self._planes_in(paths[1:])]
        whole, *alone = found
        # FFmpeg does not flush Xvid's encoder, which so keeps its last B-pictures.
        counts = [part.frames for part in self.parts]
        assert [len(each) for each in alone] == counts or self.codec is xvid
        if self.codec is av1 and self.path.suffix == ".mp4" and whole:
            # ffmpeg's dav1d also gives the pictures that an edit list hides.
            times = re.findall(r"^0, +(-?)\d", (self.folder / "0.md5").read_text(), re.MULTILINE)
            whole = whole[times.count("-") :]
        return whole, alone

    def _planes_in(self, paths):
        arguments = [f"-threads 1 -i {path.name}" for path in paths]
        for place in range(len(paths)):
            arguments.append(f"-map {place}:v -autoscale 0 -fps_mode passthrough -threads 1")
            arguments.append(f"-f framemd5 {place}.md5")
        if self._ffmpeg(" ".join(arguments)).returncode != 0:
            return None
        reports = [(self.folder / f"{place}.md5").read_text() for place in range(len(paths))]
        return [re.findall(r", (\w{32})$", report, re.MULTILINE) for report in reports]

    def origins(self, our_planes):
        """The (part, index) of each frame if the file is intact, and otherwise None.

        It is intact if the ffmpeg program finds in it the very planes of the parts, from some frame
        on to the last.
        """
        whole, alone = self.planes
        all_planes = [planes for each in alone for planes in each]
        if self.thinned or self.may_be_retagged or not whole or whole != all_planes[-len(whole) :]:
            return None
        # At a change of size or at an edit, the program may drop MPEG-4's first picture.
        longer = all_planes[-len(whole) - 1 :]
        if self.codec in (mpeg4, xvid) and our_planes(self.path) == longer:
            whole = longer
        places = [(part, i) for part, each in zip(self.parts, alone) for i in range(len(each))]
        origins = places[-len(whole) :]
        # The program passes over them, but a keyframe that does not decode is a loss.
        return None if origins[0][1] == 0 and self._has_key_before_its_sets() else origins

    def has_only_foreign_sets(self):
        """Whether the first part is gone, and has left its parameter sets on all the others."""
        whole, alone = self.planes
        return (
            self.may_be_retagged and bool(whole) and set(whole).isdisjoint(itertools.chain(*alone))
        )

    def _has_key_before_its_sets(self):
        """Whether a cut has left an H.264 recovery point with only a later part's sets."""
        if self.codec is not h264 or self.path.suffix not in (".h264", ".ts"):
            return False
        start, _, _ = self.path.read_bytes().partition(b"\0\0\1\x67")
        return bool(re.search(rb"\0\0\x01\x06\x06", start))

    def intact_planes(self, keyframes_of):
        """Those of the parts' GOPs that the ffmpeg program finds whole in the result."""
        whole, alone = self.planes
        found = " ".join(whole)
        intact = []
        # Later parts have the first one's headers forced on them.
        for part, planes in list(zip(self.parts, alone))[: 1 if self.may_be_retagged else None]:
            # Xvid's last GOP was never finished.
            ends = [] if self.codec is xvid else [len(planes)]
            for first, end in itertools.pairwise([*keyframes_of(part.path), *ends]):
                # Xvid keeps a GOP's last pictures in the first packets of the next.
                if " ".join(planes[first : end + 4 * (self.codec is xvid)]) in found:
                    intact += planes[first:end]
        return intact

    def colr_overrules(self, part):
        """Whether a remux has put another part's tags in a `colr` box, which then wins."""
        stated = re.search(rb"colrncl.{6}(..)", self.path.read_bytes(), re.DOTALL)
        return bool(stated) and stated[1] != {BT709: b"\1\0", BT2020: b"\x09\0"}.get(part.tags)

    def container_has_tags(self):
        """Whether it states a matrix or a full range, which an untagged part would inherit."""
        data = self.path.read_bytes()
        if self.path.suffix in (".mkv", ".webm"):
            return bool(re.search(rb"\x55\xb1\x81[^\x02]|\x55\xb9\x81\x02", data[:1000]))
        if self.path.suffix == ".h264":
            # A cut may take a part's parameter sets, and FFmpeg then lends it the next part's.
            kinds = [unit[0] & 31 for unit in re.findall(b"\0\0\1(.)", data, re.DOTALL)]
            return next(kind for kind in kinds if kind in (1, 5, 7)) != 7
        return bool(re.search(rb"colrncl|vpcC.{9}[^\x02]", data, re.DOTALL))
