"""Every public name of torchcodec is in the facade, with the same arguments, or names itself."""

import dataclasses
import importlib
import inspect

import pytest
import torch
import torchcodec

from clips import CASES
from surereel.compat import torchcodec as facade

MODULES = ("decoders", "encoders", "samplers", "transforms")
PLAIN = CASES / "h264_plain.mp4"
UNSUPPORTED = {
    *facade.decoders._INSTEAD.keys() - {"AudioStream", "VideoStream"},
    *("decoders.AudioStream", "decoders.VideoStream", "JpegEncoder", "PngEncoder"),
}
NOT_BUILT_BY_CALLERS = {"AudioStream", "VideoStream", "CpuFallbackStatus", "DecoderTransform"}


def public_names():
    for module in MODULES:
        for name, value in vars(importlib.import_module(f"torchcodec.{module}")).items():
            if not name.startswith("_") and not inspect.ismodule(value):
                yield module, name


def arguments_of(function):
    parameters = inspect.signature(function).parameters.values()
    return [(each.name, each.kind, str(each.default)) for each in parameters]


def test_the_version_and_ffmpeg():
    assert torchcodec.__version__.startswith(facade.__version__)
    assert facade.ffmpeg_major_version == torchcodec.ffmpeg_major_version


@pytest.mark.parametrize(("module", "name"), list(public_names()))
def test_a_name(module, name):
    ours, theirs = (getattr(getattr(each, module), name) for each in (facade, torchcodec))
    if {name, f"{module}.{name}"} & UNSUPPORTED:
        with pytest.raises(NotImplementedError, match=name):
            ours()
    elif name == "ImageReadMode":
        assert {key: mode.value for key, mode in ours.__members__.items()} == {
            key: mode.value for key, mode in theirs.__members__.items()
        }
    elif name.endswith("Metadata"):
        assert [f.name for f in dataclasses.fields(ours)] == list(theirs.__dataclass_fields__)
    else:
        assert name in NOT_BUILT_BY_CALLERS or arguments_of(ours) == arguments_of(theirs)
        for method, function in inspect.getmembers(theirs, inspect.isfunction):
            if method.startswith("_"):
                continue
            found = arguments_of(getattr(ours, method))
            if found[-1][1] is inspect.Parameter.VAR_KEYWORD:
                found[-1:] = arguments_of(ours._prepare)[2:]
            assert found == arguments_of(function)


def decoder(package, **options):
    return package.decoders.VideoDecoder(PLAIN, **options)


def clips(package, kind, **options):
    return getattr(package.samplers, f"clips_at_{kind}")(decoder(package), **options)


@pytest.mark.parametrize(
    "call",
    [
        lambda tc: decoder(tc)[60],
        lambda tc: decoder(tc)[-61],
        lambda tc: decoder(tc)[[1]],
        lambda tc: decoder(tc).get_frames_at([0, 60]),
        lambda tc: decoder(tc).get_frame_played_at(2.4),
        lambda tc: decoder(tc).get_frames_played_at([-1]),
        lambda tc: decoder(tc).get_frames_played_in_range(2, 1),
        lambda tc: decoder(tc).get_frames_played_in_range(0, 3),
        lambda tc: decoder(tc).get_all_frames(fps=0),
        lambda tc: decoder(tc, stream_index=1),
        lambda tc: decoder(tc, dimension_order="CHW"),
        lambda tc: decoder(tc, seek_mode="quick"),
        lambda tc: decoder(tc, num_ffmpeg_threads=None),
        lambda tc: decoder(tc, output_dtype=torch.float16),
        lambda tc: decoder(tc, custom_frame_mappings="{"),
        lambda tc: decoder(tc, custom_frame_mappings="{}", seek_mode="approximate"),
        lambda tc: decoder(tc, transforms=[3]),
        lambda tc: decoder(tc, transforms=[tc.transforms.CenterCrop((99, 9))]),
        lambda tc: decoder(tc, transforms=[tc.transforms.RandomCrop((99, 9))]),
        lambda tc: tc.transforms.Resize((1,)),
        lambda tc: tc.decoders.VideoDecoder(b"junk"),
        lambda tc: tc.decoders.VideoDecoder(3),
        lambda tc: tc.decoders.AudioDecoder(PLAIN),
        lambda tc: tc.decoders.decode_image(b"junk" * 9),
        lambda tc: tc.decoders.decode_image(CASES / "uneven.gif", mode=3),
        lambda tc: tc.decoders.set_cuda_backend("none").__enter__(),
        lambda tc: clips(tc, "random_indices", num_clips=0),
        lambda tc: clips(tc, "regular_indices", policy="none"),
        lambda tc: clips(tc, "regular_indices", sampling_range_start=60),
        lambda tc: clips(tc, "regular_indices", num_frames_per_clip=61, policy="error"),
        lambda tc: clips(tc, "random_timestamps", sampling_range_start=1, sampling_range_end=1),
        lambda tc: clips(tc, "regular_timestamps", seconds_between_clip_starts=0),
        lambda tc: tc.Frame(torch.zeros(2, 2), 0, 0),
        lambda tc: tc.FrameBatch(torch.zeros(2, 3, 2, 2), torch.zeros(3), torch.zeros(2)),
        lambda tc: tc.encoders.VideoEncoder(torch.zeros(1, 3, 8, 8), frame_rate=1),
        lambda tc: tc.encoders.AudioEncoder(torch.zeros(1, 1, 8), sample_rate=1),
        lambda tc: tc.encoders.Encoder().open_file("unused.mp4"),
    ],
)
def test_what_catches_torchcodecs_error_catches_ours(call, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises((ValueError, TypeError, IndexError, RuntimeError)) as theirs:
        call(torchcodec)
    with pytest.raises(theirs.type):
        call(facade)
