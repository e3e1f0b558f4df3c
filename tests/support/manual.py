"""The manual's examples. A block's language says what it needs.

`python` and `bash` blocks need only the samples of `lay_out`. A `py` block also needs a large
library, and runs among the tests that have it. A `cpp` block is a program or the body of one, and
so is a `c++` block, which also needs LibTorch. No other block is run.
"""

import re
import subprocess
import sys
from pathlib import Path

from clips import encode, ffmpeg

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\S+)\n(.*?)^```$", re.DOTALL | re.MULTILINE)


def examples_in(page, *languages):
    blocks = BLOCK.findall((ROOT / page).read_text())
    return [code for language, code in blocks if language in languages]


def run_examples(page, languages=("python", "py", "bash"), server=None, **names):
    """Runs a page's blocks in order, in the working directory, and gives the names that they leave.

    `server` is the URL that stands in for example.com.
    """
    text = (ROOT / page).read_text()
    if server:
        text = re.sub(r"https://[\w.]*example\.com", server, text)
    for block in BLOCK.finditer(text):
        language, code = block.groups()
        if language not in languages:
            continue
        if language == "bash":
            script = 'surereel() { "$0" -m surereel "$@"; }\n' + code
            subprocess.run(["bash", "-ec", script, sys.executable], check=True)
        else:
            # So that a traceback shows the page's own lines.
            above = "\n" * text.count("\n", 0, block.start(2))
            exec(compile(above + code, ROOT / page, "exec"), names)
    return names


def make_clip(folder):
    """The clip.mp4 that the examples read."""
    options = "-c:v libx264 -preset veryfast -g 30"
    sound = "-f lavfi -i sine=d=10"
    return encode(folder / "clip.mp4", options, frames=300, size=(320, 240), fps=30, inputs=sound)


def lay_out(folder):
    """clip.mp4, videos/CLASS/NAME.mp4 and frames/N.jpg."""
    clip = make_clip(folder)
    for second, name in enumerate(["cats/a", "cats/b", "dogs/c", "dogs/d"]):
        path = folder / f"videos/{name}.mp4"
        path.parent.mkdir(parents=True, exist_ok=True)
        ffmpeg(f"-ss {2 * second} -t 1.5 -i", clip, "-c copy", path)
    (folder / "frames").mkdir()
    ffmpeg("-i", clip, "-frames:v 6", folder / "frames/%d.jpg")
    return folder
