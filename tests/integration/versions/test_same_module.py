"""./dev versions runs these on one built module, under the oldest and newest torch and numpy."""

import gc
import pickle
from pathlib import Path

import numpy as np
import pytest
import torch

import surereel

CLIP = Path(__file__).parents[2] / "data/cases" / "h264_b_pyramid.mp4"


@pytest.fixture(scope="module")
def pixels():
    return surereel.Video(CLIP, output="numpy")[:]


def test_numpy_arrays_are_writable_views(pixels):
    assert pixels.dtype == np.uint8
    assert pixels.flags.writeable
    assert not pixels.flags.owndata


def test_torch_tensors_outlive_their_reader(pixels):
    frames = [frame["data"] for frame in surereel.VideoReader(CLIP)]
    gc.collect()
    np.testing.assert_array_equal(torch.stack(frames).numpy(), pixels)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
def test_float_types(pixels, dtype):
    frame = surereel.Video(CLIP, dtype=dtype)[7]
    assert frame.dtype == dtype
    np.testing.assert_allclose(frame.float().numpy(), pixels[7] / 255, atol=0.01)


def test_uint16_works_or_is_a_clear_error():
    if hasattr(torch, "uint16"):
        assert surereel.Video(CLIP, dtype="uint16")[0].dtype == torch.uint16
    else:
        with pytest.raises((TypeError, ValueError), match="uint16"):
            surereel.Video(CLIP, dtype="uint16")[0]


@pytest.mark.parametrize(("output", "zeros"), [("torch", torch.zeros), ("numpy", np.zeros)])
def test_fills_out(pixels, output, zeros):
    out = zeros((2, *pixels.shape[1:]), dtype=torch.uint8 if output == "torch" else np.uint8)
    surereel.Video(CLIP, output=output).frames([9, 2], out=out)
    np.testing.assert_array_equal(out, pixels[[9, 2]])


def test_reads_from_a_tensor_of_bytes(pixels):
    data = torch.from_numpy(np.fromfile(CLIP, np.uint8))
    np.testing.assert_array_equal(surereel.Video(data)[5], pixels[5])


def test_an_empty_request(pixels):
    assert surereel.Video(CLIP).frames([]).data.shape == (0, *pixels.shape[1:])


def test_frames_pickle_and_collate(pixels):
    frames = pickle.loads(pickle.dumps(surereel.Video(CLIP).frames([3, 4])))
    batch = torch.utils.data.default_collate([frames, frames])
    assert batch.pts.dtype == torch.float64
    np.testing.assert_array_equal(batch.data[1], pixels[3:5])


def test_data_loader_workers(pixels):
    loader = torch.utils.data.DataLoader(surereel.Video(CLIP), batch_size=16, num_workers=2)
    np.testing.assert_array_equal(torch.cat(list(loader)), pixels)
