"""Check that includes point one way, and that FFmpeg's version differences stay in one file."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# A layer may include the layers of earlier ranks.
RANKS = [
    {"base"},
    {"os", "bitstream"},
    {"io", "index"},
    {"av", "plan"},
    {"decode", "convert", "audio"},
    {"probe", "stream", "write"},
    {"fetch"},
    {"api"},
    {"loader", "tools"},
    {"cli"},
    {"python"},
]
RANK = {layer: rank for rank, layers in enumerate(RANKS) for layer in layers}
WITHOUT_FFMPEG = {"base", "os", "io", "bitstream", "index", "plan", "kernels"}
COMPAT = Path("video/av/compat.h")

INCLUDE = re.compile(r'\s*#\s*include\s*([<"])([^>"]+)')
FFMPEG_HEADER = re.compile(r"lib(av|sw)\w+/")
VERSION_TEST = re.compile(r"\s*#\s*(el)?if.*\b(LIB(AV|SW)\w+_VERSION|AV_|FF_|SWS_)")


def include_fault(path: Path, header: str, *, quoted: bool) -> str | None:
    folder = header.partition("/")[0]
    if path.parts[0] == "include":
        standard = not quoted and "." not in header
        torch = path.name == "torch.h" and folder in ("ATen", "c10")
        if not (standard or torch or folder == "surereel"):
            return "a public header includes only public and standard headers"
    elif path.parts[0] == "video":
        layer = path.parts[1]
        if folder in RANK and folder != layer and RANK[folder] >= RANK[layer]:
            return f"{layer} may not include {folder}"
        if FFMPEG_HEADER.match(header) and layer != "av":
            return "FFmpeg's headers come through av/ffmpeg.h"
        if folder == "av" and WITHOUT_FFMPEG.intersection(path.parts):
            return "this folder knows nothing of FFmpeg"
        if header.startswith("../"):
            return "name a header from its layer's folder"
    return None


def faults(path: Path) -> Iterator[str]:
    for number, line in enumerate((ROOT / path).read_text().splitlines(), 1):
        fault = None
        if include := INCLUDE.match(line):
            fault = include_fault(path, include[2], quoted=include[1] == '"')
        elif VERSION_TEST.match(line) and path != COMPAT:
            fault = f"differences between FFmpeg versions belong in {COMPAT}"
        if fault:
            yield f"{path}:{number}: {fault}"


def main() -> int:
    found = [fault for name in sys.argv[1:] for fault in faults(Path(name))]
    for fault in found:
        print(fault)
    return int(bool(found))


if __name__ == "__main__":
    sys.exit(main())
