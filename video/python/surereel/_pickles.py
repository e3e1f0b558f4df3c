"""What the stored forms of the package's classes share. docs/index-format.md lists them."""

from typing import TypeVar

_Named = TypeVar("_Named")


def public(named: _Named) -> _Named:
    """Make pickles and tracebacks use a class's or function's public name, which will not move."""
    named.__module__ = "surereel"
    return named


def check_pickle_format(version: int, known: int) -> None:
    if version > known:
        raise ValueError(f"this pickle has format {version}; upgrade surereel to read it")
