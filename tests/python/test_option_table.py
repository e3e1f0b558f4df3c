"""Python's declarations of the options agree with the library's table of them."""

import inspect
import typing

import pytest

import surereel
from clips import CASES
from surereel import _native
from surereel._options import Options

CLIP = CASES / "h264_plain.mp4"


def named_arguments(function):
    parameters = inspect.signature(function).parameters.values()
    return {each.name for each in parameters if each.default is not each.empty}


def test_the_readers_declare_every_option_and_no_other():
    with pytest.raises(TypeError, match="no option 'nonsense'") as caught:
        surereel.Video(CLIP, nonsense=1)
    known = set(str(caught.value).partition("there are ")[2].split(", "))
    assert known == set(Options.__annotations__) | named_arguments(surereel.Video)


def test_the_loader_declares_every_clip_option_and_no_other():
    others = {
        "pin_memory",
        "sampler",
        "batch_sampler",
        "per_name",
        "transform",
        *named_arguments(surereel.Video),
    }
    assert set(_native.CLIP_OPTIONS) == named_arguments(surereel.ClipLoader) - others | {"frames"}


@pytest.mark.parametrize("name", ["on_damage", "interpolation", "pixels", "layout"])
def test_a_choice_has_the_declared_words(name):
    with pytest.raises(ValueError, match=name) as caught:
        surereel.Video(CLIP, **{name: "nonsense"})
    for word in typing.get_args(Options.__annotations__[name]):
        assert word in str(caught.value)
