"""Stand-ins for torchvision.io, torchcodec and decord. docs/migration.md lists the differences."""

import importlib
from types import ModuleType

__all__ = ["install"]


def install(*, replace: bool = False) -> None:
    """Let unmodified libraries decode through surereel. Call it before they are imported.

    It puts the video functions back on a `torchvision.io` that has lost them, and supplies
    `decord` and `torchcodec` where those are not installed. A second call changes nothing.

    Args:
        replace: Supply those two even where they are installed. If one has been imported
            already, it warns, since code that holds that one keeps it.
    """
    from ._install import install_all

    install_all(replace=replace)


def __getattr__(name: str) -> ModuleType:
    if name in ("decord", "torchcodec", "torchvision_io"):
        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
