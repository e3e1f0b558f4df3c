"""Read every hard case with an installed surereel, which has numpy alone beside it."""

import json
import sys
from pathlib import Path

import surereel

assert Path(surereel.__file__).is_relative_to(sys.prefix)
folder = Path(sys.argv[1])
cases = json.loads((folder / "cases.json").read_text())
for case in cases:
    video = surereel.Video(folder / case["file"], output="numpy")
    assert len(video[:]) == len(case["numbers"]), case["file"]
print(len(cases), "cases read")
