"""Small videos for tests. Every frame shows its own number (bench/exactness/barcode.py)."""

import json
import shlex
import subprocess
from pathlib import Path

import numpy as np

import barcode

CASES = Path(__file__).parents[1] / "data/cases"
H264 = "-c:v libx264 -preset veryfast -g 20 -bf 3 -sc_threshold 0"


def ffmpeg(*arguments, stdin=b""):
    """Run the ffmpeg on the PATH. Strings are split into words; paths are not."""
    words = [
        word
        for argument in arguments
        for word in (shlex.split(argument) if isinstance(argument, str) else [f"file:{argument}"])
    ]
    command = ["ffmpeg", "-v", "error", "-y", *words]
    done = subprocess.run(command, input=stdin, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


def encode(path, options=H264, *, frames=60, size=(160, 96), fps=25, inputs=""):
    """Encode frames 0, 1, 2… and return the path. `size` is (width, height)."""
    pictures = b"".join(barcode.draw(n % 1024, *size).tobytes() for n in range(frames))
    raw = f"-f rawvideo -pix_fmt rgb24 -s {size[0]}x{size[1]} -framerate {fps} -i -"
    ffmpeg(raw, inputs, "-pix_fmt yuv420p -threads 1", options, path, stdin=pictures)
    return path


def packets_of(path):
    """The video packets in decoding order, as dicts of pos, size, pts, key and hidden."""
    entries = "-select_streams v:0 -show_entries packet=pos,size,pts,flags -of json"
    report = subprocess.check_output(["ffprobe", "-v", "error", *entries.split(), path])
    return [
        {
            "pos": int(p["pos"]),
            "size": int(p["size"]),
            "pts": p.get("pts"),
            "key": "K" in p["flags"],
            "hidden": "D" in p["flags"],
        }
        for p in json.loads(report)["packets"]
    ]


def number_of(picture):
    """The number that one uint8 picture shows, CHW or HWC, or None if it is illegible."""
    picture = np.asarray(picture)
    reading = barcode.read(picture.transpose(1, 2, 0) if picture.shape[0] == 3 else picture)
    return reading and reading.number


def numbers_of(pictures):
    return [number_of(picture) for picture in pictures]
