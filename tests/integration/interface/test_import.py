"""Importing and using surereel changes nothing that the rest of the process can see."""

import ast
import subprocess
import sys
from pathlib import Path

import surereel

CLIP = Path(__file__).parents[2] / "data/cases" / "h264_plain.mp4"

SNAPSHOTS = """
import ctypes, locale, os, random, sys, warnings
import numpy, torch

libc = ctypes.CDLL(None)

def snapshot():
    status = dict(line.split(":", 1) for line in open("/proc/self/status"))
    # The C library keeps signals 32 and 33 for itself, and catches one once a thread starts.
    signals = [int(status[key], 16) & ~(3 << 31) for key in ("SigBlk", "SigIgn", "SigCgt")]
    return {
        "signals": signals,
        "affinity": os.sched_getaffinity(0),
        "environment": dict(os.environ),
        "locale": locale.setlocale(locale.LC_ALL),
        "dlopen flags": sys.getdlopenflags(),
        "global FFmpeg": hasattr(libc, "avcodec_version"),
        "denormals": sys.float_info.min / 2 > 0,
        "warnings": list(warnings.filters),
        "random": random.getstate(),
        "torch random": torch.get_rng_state().tolist(),
        "torch": (torch.get_num_threads(), torch.get_default_dtype(), torch.is_grad_enabled()),
    }

before = snapshot()
import surereel
surereel.Video(sys.argv[1], size=32, dtype="float16").sample(4)
print(*[key for key, value in snapshot().items() if value != before[key]], sep="\\n", end="")
"""


def printed(code):
    return subprocess.check_output([sys.executable, "-c", code, CLIP], text=True)


def test_torch_is_not_imported_until_a_tensor_is_asked_for():
    code = """
import sys, surereel
surereel.Video(sys.argv[1], output="numpy")[0]
print("torch" in sys.modules)
"""
    assert printed(code) == "False\n"


def test_the_command_needs_no_numpy():
    assert printed("import sys, surereel.__main__; print('numpy' in sys.modules)") == "False\n"


def test_type_checkers_see_the_same_names_and_each_is_stored_under_its_public_one():
    tree = ast.parse(Path(surereel.__file__).read_text())
    imports = [node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]
    typed = [name.name for node in imports if node.level and node.module for name in node.names]
    assert sorted(typed) == surereel.__all__
    assert {getattr(surereel, name).__module__ for name in typed} == {"surereel"}


def test_nothing_process_wide_changes():
    assert printed(SNAPSHOTS) == ""
