"""Checks that several of torchcodec's classes share."""

from typing import Any

from .._unsupported import refuse


class BadValue(ValueError, RuntimeError):
    """For where torchcodec raises RuntimeError."""


class BadIndex(IndexError, RuntimeError):
    """For where torchcodec raises RuntimeError, or either."""


def require_cpu(device: Any, owner: str) -> None:
    if device is not None and str(device).partition(":")[0] != "cpu":
        refuse(f"{owner}'s device={str(device)!r}", "work on the CPU and move the tensors")


def require_choice(name: str, value: Any, *choices: Any) -> None:
    if value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")


def require_positive(**values: float | None) -> None:
    """None passes, as the mark of a default."""
    for name, value in values.items():
        if value is not None and not value > 0:
            raise BadValue(f"{name} must be positive, not {value}")
