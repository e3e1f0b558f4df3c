import pickle

import numpy as np
import pytest
import torch

import surereel
from clips import CASES, number_of, numbers_of
from sounds import film
from surereel.compat import torchcodec
from surereel.compat.torchcodec.decoders import AudioDecoder, VideoDecoder

PLAIN = CASES / "h264_plain.mp4"


def test_indexing():
    decoder = VideoDecoder(PLAIN)
    assert len(decoder) == 60 and decoder[0].shape == (3, 96, 160)
    assert number_of(decoder[np.int64(-1)]) == 59 and numbers_of(decoder[5:20:7]) == [5, 12, 19]
    assert numbers_of(decoder) == list(range(60))
    data, pts, duration = decoder.get_frame_at(30)
    assert (number_of(data), pts, duration) == (30, 1.2, pytest.approx(0.04))
    batch = decoder.get_frames_at(torch.tensor([9.7, 3, 9]))
    assert numbers_of(batch.data) == [9, 3, 9] and batch.pts_seconds.tolist() == [0.36, 0.12, 0.36]
    assert [number_of(one.data) for one in decoder.get_frames_in_range(55, 99, 2)] == [55, 57, 59]
    assert VideoDecoder(PLAIN, dimension_order="NHWC")[:2].shape == (2, 96, 160, 3)


def test_times_have_no_slack():
    decoder = VideoDecoder(PLAIN.read_bytes())
    assert number_of(decoder.get_frame_played_at(0.9999).data) == 24
    assert numbers_of(decoder.get_frames_played_at([1.0, 0, 2.399]).data) == [25, 0, 59]
    assert numbers_of(decoder.get_frames_played_in_range(0.99, 1.08).data) == [24, 25, 26]
    assert len(decoder.get_frames_played_in_range(1.01, 1.01)) == 0
    with pytest.raises(IndexError):
        decoder.get_frame_played_at(2.4)
    with pytest.raises(ValueError, match="stop_seconds"):
        decoder.get_frames_played_in_range(1, 2.5)


def test_metadata_counts_the_frames_that_are_there_and_takes_attributes():
    decoder = VideoDecoder(CASES / "count_too_high.avi", seek_mode="approximate", device="cpu")
    decoder.note, decoder.metadata.path = 1, "here"
    again = pickle.loads(pickle.dumps(decoder))
    assert (again.note, again.metadata.path, number_of(again[7])) == (1, "here", 7)
    metadata = decoder.metadata
    assert metadata.num_frames == 60 < metadata.num_frames_from_header
    assert (metadata.height, metadata.width) == (96, 160)
    assert (metadata.average_fps, metadata.duration_seconds) == pytest.approx((25, 2.4))


def test_stream_index_counts_streams_of_every_type():
    assert VideoDecoder(CASES / "audio_first.mp4").stream_index == 1
    second = VideoDecoder(CASES / "two_videos.mp4", stream_index=1)
    assert torch.equal(second[3], surereel.Video(CASES / "two_videos.mp4", "video:1")[3])
    with pytest.raises(ValueError, match="stream_index 0"):
        VideoDecoder(CASES / "audio_first.mp4", stream_index=0)
    with pytest.raises(ValueError, match="no audio stream"):
        AudioDecoder(PLAIN)


def test_audio(tmp_path):
    path = film(tmp_path / "a.mp4", frames=25)
    decoder = AudioDecoder(path, sample_rate=16000, num_channels=1)
    assert (decoder.metadata.sample_rate, decoder.metadata.sample_format) == (48000, "fltp")
    data, pts, duration, rate = decoder.get_samples_played_in_range(0.25, 0.75)
    assert (pts, duration, rate) == (0.25, 0.5, 16000)
    assert torch.equal(data, decoder.get_all_samples().data[:, 4000:12000])


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (lambda: VideoDecoder(PLAIN, device="cuda:0"), "device='cuda:0'"),
        (lambda: VideoDecoder(PLAIN, transforms=[object()]), "transforms"),
        (lambda: VideoDecoder(PLAIN, custom_frame_mappings="{}"), "custom_frame_mappings"),
        (lambda: torchcodec.encoders.AudioEncoder(None), "AudioEncoder"),
        (lambda: torchcodec.samplers.clips_at_random_indices(None), "clips_at_random_indices"),
        (lambda: torchcodec.transforms.Resize((2, 2)), "Resize"),
    ],
)
def test_what_is_not_supported_names_itself(call, named):
    with pytest.raises(NotImplementedError, match=named):
        call()
