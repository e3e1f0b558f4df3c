"""Refusals that name what was refused."""

from typing import Any, NoReturn


def refuse(what: str, instead: str) -> NoReturn:
    raise NotImplementedError(f"surereel does not support {what}; {instead}")


def unsupported(name: str, instead: str) -> Any:
    """Make a name that can be imported, as libraries do before they know they need it."""

    def call(*args: object, **kwargs: object) -> NoReturn:
        refuse(name, instead)

    return type(name.rpartition(".")[2], (), {"__new__": call, "__doc__": "Not supported."})
