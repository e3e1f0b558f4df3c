"""Uses each part of an installed surereel and of its FFmpeg, in an empty working directory.

It needs only numpy, and Debian's ffmpeg program to make its inputs.
"""

import sys
import warnings
from importlib.metadata import entry_points
from pathlib import Path

import numpy as np

import surereel

ROOT = Path(__file__).parents[3]
assert "site" in surereel.__file__, "this is not an installed surereel"
sys.path += [str(ROOT / "tests/support"), str(ROOT / "bench/exactness")]

from clips import H264, encode, ffmpeg, number_of  # noqa: E402
from playlists import NUMBERS, make_dash, make_hls, numbers_in  # noqa: E402

surereel.set_ffmpeg_log_level("error")
warnings.filterwarnings("ignore", ".*libx264 is missing")
NUMPY = {"output": "numpy"}
clip = encode(Path("clip.mp4"), H264, inputs="-f lavfi -i sine=r=48000:d=2.4")
video = surereel.Video(clip, **NUMPY)
frames = video[:12]
sound = surereel.read_audio(clip, **NUMPY)


def write(name, **options):
    with surereel.VideoWriter(name, like=clip, **options) as writer:
        writer.write(frames)
    return surereel.Video(name, **NUMPY)[:]


def numbers_of(pictures):
    return [number_of(picture) for picture in pictures]


assert numbers_of(video.sample(4).data) == [7, 22, 37, 52]
assert video.sample(2)._repr_html_()
keyframe, predicted = video.motion([0, 1]).vectors
assert len(keyframe) == 0 and len(predicted) > 0

(plugin,) = entry_points(group="vllm.general_plugins")
plugin.load()()  # it does nothing unless it is named

for name in ("a.mp4", "a.mov", "a.mkv", "a.webm", "a.avi", "a.ts", "a.gif"):
    assert numbers_of(write(name)) == NUMBERS[:12], name
for codec in ("mpeg4", "mjpeg"):
    assert numbers_of(write("a.mkv", video_codec=codec)) == NUMBERS[:12], codec
for name in ("a.mp4", "a.mov", "a.mkv", "a.avi"):
    assert np.array_equal(write(name, lossless=True), frames), name
for name in ("a.wav", "a.flac", "a.mp3", "a.ogg", "a.opus", "a.m4a", "a.aac"):
    surereel.write_audio(name, sound.data, sound.sample_rate)
    assert abs(surereel.read_audio(name, **NUMPY).data.std() / sound.data.std() - 1) < 0.05, name

(copy,) = surereel.prepare(clip, "copy.mp4")
loader = surereel.ClipLoader([copy.path] * 4, frames=8, stride=4, batch_size=4, **NUMPY)
(batch,) = loader
assert [numbers_of(each) for each in batch.data] == batch.index.tolist()

Path("cuts.csv").write_text("source,start,stop,path\nclip.mp4,1,2,cut.mp4\n")
assert surereel._native.run_command(["cut", "--table", "cuts.csv"]) == 0
assert numbers_in("cut.mp4") == NUMBERS[25:50]

ffmpeg("-f lavfi -i color=red@0.5:s=64x48:d=0.2,format=yuva420p", Path("alpha.webm"))
assert abs(surereel.Video("alpha.webm", pixels="rgba", **NUMPY)[3][3].mean() - 127) < 2

assert numbers_in(make_hls(Path.cwd(), "keys"), follow_links=True) == NUMBERS
if "surereel.libs" in str(surereel.probe()):  # a system's FFmpeg may be too old for DASH
    assert numbers_in(make_dash(Path.cwd()), follow_links=True) == NUMBERS
print("The main jobs are done.")
