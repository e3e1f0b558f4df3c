"""Long videos for tests that count bytes. Frame i shows i % LOOP."""

import functools
import tempfile
from pathlib import Path

import surereel
from clips import encode, ffmpeg, numbers_of

LOOP = 250
SCATTERED = list(range(7, 60 * LOOP, 997))


@functools.cache
def long_clip(muxer="mp4", sound=False, keyframe_every=LOOP):
    """Ten minutes at 500 kbit/s. A muxer other than plain "mp4" writes as if to a pipe."""
    padded = "-b:v 500k -maxrate 500k -bufsize 100k -x264-params filler=1"
    options = f"-c:v libx264 -preset veryfast -sc_threshold 0 -g {keyframe_every} {padded}"
    inputs = "-f lavfi -i sine=r=16000:d=9.9" if sound else ""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        piece = encode(folder / "piece.mp4", options, frames=LOOP, inputs=inputs)
        if muxer != "mp4":
            return ffmpeg("-stream_loop 59 -i", piece, f"-c copy -f {muxer} -")
        ffmpeg("-stream_loop 59 -i", piece, "-c copy", folder / "long.mp4")
        return (folder / "long.mp4").read_bytes()


def assert_reads(src, indices=SCATTERED, **options):
    video = surereel.Video(src, output="numpy", **options)
    assert numbers_of(video[indices]) == [index % LOOP for index in indices]
