"""Makes the facades importable under the names of the libraries that they stand in for."""

import importlib
import importlib.metadata
import importlib.util
import os
import sys
from collections.abc import Iterator, Sequence
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from importlib.metadata import Distribution, DistributionFinder
from pathlib import Path
from types import ModuleType

from .._errors import warn
from ._lerobot import DepthHook

_PACKAGES = ("decord", "torchcodec")
_TORCHVISION_NAMES = ("VideoReader", "read_video", "read_video_timestamps", "write_video")


class _Facade(Distribution):
    """Answers `importlib.metadata.version` with the release that a facade follows."""

    def __init__(self, name: str) -> None:
        self._name = name

    def read_text(self, filename: str) -> str | None:
        version = importlib.import_module(self._name).__version__
        fields = f"Name: {self._name}\nVersion: {version}\nSummary: Supplied by surereel\n"
        return f"Metadata-Version: 2.1\n{fields}" if filename == "METADATA" else None

    def locate_file(self, path: str | os.PathLike[str]) -> Path:
        return Path(__file__).parent / path


class _Aliases(DistributionFinder, Loader):
    """Imports one module's contents under another's name, with a spec of its own."""

    def __init__(self) -> None:
        self.targets: dict[str, str] = {}

    def find_spec(
        self, fullname: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        package, dot, rest = fullname.partition(".")
        ours = self.targets.get(fullname)
        if package in self.targets:
            ours = self.targets[package] + dot + rest
        found = importlib.util.find_spec(ours) if ours else None
        if found is None:
            return None
        is_package = found.submodule_search_locations is not None
        spec = ModuleSpec(
            fullname, self, origin=found.origin, loader_state=ours, is_package=is_package
        )
        spec.has_location = True
        return spec

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__ is not None
        contents = vars(importlib.import_module(module.__spec__.loader_state))
        vars(module).update({name: contents[name] for name in contents.keys() - vars(module)})

    def find_distributions(
        self, context: DistributionFinder.Context | None = None
    ) -> Iterator[Distribution]:
        # Only when asked by name, so that a list of what is installed stays true.
        if context is not None and context.name in _PACKAGES and context.name in self.targets:
            yield _Facade(context.name)


_aliases = _Aliases()


def _is_installed(package: str) -> bool:
    return sys.modules.get(package) is not None or importlib.util.find_spec(package) is not None


def _forget(package: str) -> None:
    """Make later imports ask again. An import that failed may have left submodules behind."""
    if sys.modules.get(package) is not None:
        warn(
            f"{package} has already been imported, and code that imported it keeps the real one; "
            "call install(replace=True) before importing anything that uses it"
        )
    for name in [name for name in sys.modules if name.partition(".")[0] == package]:
        del sys.modules[name]


def install_all(*, replace: bool) -> None:
    if _aliases not in sys.meta_path:
        # First, since torchvision still ships an io/video.py, which fails to import.
        sys.meta_path.insert(0, _aliases)
    for package in _PACKAGES:
        installed = _is_installed(package)
        if package in _aliases.targets or (installed and not replace):
            continue
        if replace:
            _forget(package)
        _aliases.targets[package] = f"{__package__}.{package}"
        if package == "torchcodec" and not installed and "datasets.config" in sys.modules:
            warn("datasets has already looked for torchcodec; call install() before importing it")
    if "torchcodec" in _aliases.targets and DepthHook not in sys.meta_path:
        sys.meta_path.insert(0, DepthHook)
    if _is_installed("torchvision"):
        _restore_torchvision()


def _restore_torchvision() -> None:
    from . import torchvision_io

    io = importlib.import_module("torchvision.io")
    for name in _TORCHVISION_NAMES:
        if not hasattr(io, name):
            setattr(io, name, getattr(torchvision_io, name))
            io.__all__.append(name)
    for name in ("video", "video_reader"):
        if not hasattr(io, name):
            _aliases.targets[f"torchvision.io.{name}"] = torchvision_io.__name__
            importlib.import_module(f"torchvision.io.{name}")
