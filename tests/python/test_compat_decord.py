from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

from clips import CASES, number_of, numbers_of
from surereel.compat import decord

PLAIN = str(CASES / "h264_plain.mp4")


def test_indexing_and_batches():
    reader = decord.VideoReader(PLAIN, ctx=decord.cpu(0), num_threads=1)
    assert (len(reader), reader.get_avg_fps(), reader[0].shape) == (60, 25, (96, 160, 3))
    assert numbers_of(frame.asnumpy() for frame in reader) == list(range(60))
    assert numbers_of(reader.get_batch(np.linspace(0, 59, 3)).asnumpy()) == [0, 29, 59]
    assert numbers_of(reader[-3:].asnumpy()) == [57, 58, 59]
    with pytest.raises(IndexError):
        reader.get_batch([60])


def test_next_follows_the_last_frame_read_or_a_seek():
    with open(PLAIN, "rb") as file:
        reader = decord.VideoReader(file)
    assert numbers_of([reader.next(), reader[30], next(reader)]) == [0, 30, 31]
    reader.seek(56)
    reader.skip_frames(3)
    assert number_of(reader.next()) == 59
    with pytest.raises(StopIteration):
        reader.next()


def test_times_count_from_the_first_frame():
    reader = decord.VideoReader(str(CASES / "late_start.mp4"))
    np.testing.assert_allclose(reader.get_frame_timestamp(0), [0, 0.04], atol=1e-6)
    times = reader.get_frame_timestamp([25, -1])
    np.testing.assert_allclose(times, [[1, 1.04], [2.36, 2.4]], atol=1e-6)
    assert times.dtype == np.float32 and reader.get_key_indices()[0] == 0


def test_either_side_can_be_resized():
    assert decord.VideoReader(PLAIN, width=80, height=40)[0].shape == (40, 80, 3)
    assert decord.VideoReader(PLAIN, width=80)[0].shape == (96, 80, 3)


def test_the_bridge_belongs_to_its_thread():
    reader = decord.VideoReader(PLAIN)
    with decord.bridge.use_torch(), ThreadPoolExecutor(1) as pool:
        assert isinstance(reader.get_batch([1]), torch.Tensor)
        assert isinstance(pool.submit(reader.next).result(), decord.nd.NDArray)
    assert isinstance(reader[0], decord.nd.NDArray)


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (lambda: decord.gpu(0), "decord.gpu"),
        (lambda: decord.VideoReader(PLAIN, ctx="cuda"), "ctx"),
        (lambda: decord.VideoReader(PLAIN, fault_tol=3), "fault_tol"),
        (lambda: decord.bridge.set_bridge("mxnet"), "mxnet"),
        (lambda: decord.AudioReader(PLAIN), "AudioReader"),
    ],
)
def test_what_is_not_supported_names_itself(call, named):
    with pytest.raises(NotImplementedError, match=named):
        call()
