"""The manual's examples.

A `python` block needs only clip.mp4. A `py` block needs a server, a cluster or another library, and
runs among the tests that have those. A `cpp` block is a program or the body of one, and so is a
`c++` block, which also needs LibTorch.
"""

import re
from pathlib import Path

from clips import encode

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples_in(page, language):
    block = rf"^```{re.escape(language)}\n(.*?)^```$"
    return re.findall(block, (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)


def run_examples(page, **names):
    """Runs a page's `py` blocks, and gives the names that they leave."""
    exec(compile("\n".join(examples_in(page, "py")), page, "exec"), names)
    return names


def make_clip(folder):
    """The clip.mp4 that the examples read."""
    options = "-c:v libx264 -preset veryfast -g 30"
    sound = "-f lavfi -i sine=d=10"
    return encode(folder / "clip.mp4", options, frames=300, size=(320, 240), fps=30, inputs=sound)
