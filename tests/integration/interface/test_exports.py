"""What the binaries export, and what the stubs declare."""

import re
import subprocess
import sys
from pathlib import Path

from surereel import _native

ROOT = Path(__file__).parents[3]


def exported(library):
    command = ["nm", "--dynamic", "--defined-only", "--demangle", "--format=just-symbols", library]
    return subprocess.check_output(command, text=True).splitlines()


def test_the_module_exports_only_its_init_function():
    assert exported(_native.__file__) == ["PyInit__native"]


def test_the_library_exports_only_the_public_interface():
    symbols = exported(Path(_native.__file__).parents[2] / "video/libsurereel.so")
    assert "typeinfo for surereel::Error" in symbols
    names = {symbol.partition("(")[0].rpartition(" for ")[2] for symbol in symbols}
    assert "surereel::VideoReader::next" in names
    assert [name for name in names if not name.startswith("surereel::")] == []
    assert [name for name in names if "::detail::" in name or "::State::" in name] == []


def test_the_stubs_match_the_module():
    command = [sys.executable, "-m", "mypy.stubtest", "--concise", "surereel._native"]
    options = ["--mypy-config-file", "pyproject.toml"]
    result = subprocess.run([*command, *options], cwd=ROOT, capture_output=True, text=True)
    assert result.stderr == ""
    # A stub cannot name pybind11's metaclass, or the mark that it puts on each class.
    own = re.compile("metaclass differs|__pybind11_module_local")
    assert [line for line in result.stdout.splitlines() if not own.search(line)] == []
