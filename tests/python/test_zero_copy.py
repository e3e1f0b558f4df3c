import gc
import subprocess
import sys

import numpy as np
import pytest
import torch

import surereel
from clips import number_of, numbers_of


def native_frame(clip, **options):
    video = surereel.Video(clip, **options)
    return video, video._video.frame(7)


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "float32", "float16"])
def test_torch_and_numpy_get_the_converters_own_buffer(clip, dtype):
    video, tensor = native_frame(clip, dtype=dtype)
    as_torch = video._output.pixels(tensor)
    as_numpy = video.with_options(output="numpy")._output.pixels(tensor)
    assert as_torch.data_ptr() == as_numpy.ctypes.data == tensor.address
    assert tensor.address % 64 == 0
    assert (as_torch.dtype, as_numpy.dtype) == (getattr(torch, dtype), dtype)
    assert as_torch.is_contiguous()
    assert as_numpy.flags.writeable


@pytest.mark.parametrize(
    ("version", "name"), [(None, '"dltensor"'), ((1, 0), "dltensor_versioned")]
)
def test_both_kinds_of_capsule(clip, version, name):
    _, tensor = native_frame(clip)
    capsule = tensor.__dlpack__(max_version=version)
    assert name in repr(capsule)
    del tensor
    assert number_of(torch.utils.dlpack.from_dlpack(capsule)) == 7


@pytest.mark.parametrize("output", ["torch", "numpy"])
def test_a_kept_frame_is_never_overwritten_and_outlives_its_reader(clip, output):
    kept = [
        f["data"] for i, f in enumerate(surereel.VideoReader(clip, output=output)) if i % 9 == 0
    ]
    gc.collect()
    list(surereel.VideoReader(clip, flip=True))
    assert numbers_of(kept) == list(range(0, 100, 9))


def test_buffers_are_reused(clip):
    assert len({frame["data"].data_ptr() for frame in surereel.VideoReader(clip)}) <= 3


def test_a_capsule_that_nobody_takes_gives_its_buffer_back(clip):
    video, tensor = native_frame(clip, size=(33, 77))
    address, capsule = tensor.address, tensor.__dlpack__()
    del tensor
    other = video[0]
    assert other.data_ptr() != address
    del capsule
    assert video[0].data_ptr() == address


def test_bytes_are_not_copied_and_are_let_go(clip):
    data = bytearray(clip.read_bytes())
    video = surereel.Video(data)
    with pytest.raises(BufferError):
        data.clear()
    del video
    data.clear()


def test_numpy_has_no_bfloat16(clip):
    assert surereel.Video(clip, dtype="bfloat16")[0].dtype == torch.bfloat16
    with pytest.raises(ValueError, match="bfloat16"):
        surereel.Video(clip, dtype="bfloat16", output="numpy")


def test_without_torch_the_error_names_numpy(clip):
    code = (
        "import sys; sys.modules['torch'] = None; import surereel; surereel.Video(sys.argv[1])[0]"
    )
    result = subprocess.run([sys.executable, "-c", code, clip], capture_output=True, text=True)
    assert 'output="numpy"' in result.stderr.splitlines()[-1]


def test_frames_pass_through_collation(clip):
    video = surereel.Video(clip, output="numpy")
    batch = torch.utils.data.default_collate([video.frames([1, 2]), video.frames([3, 4])])
    assert isinstance(batch, surereel.Frames)
    assert np.array_equal(batch.index, [[1, 2], [3, 4]])
    assert numbers_of(batch.data[1]) == [3, 4]
