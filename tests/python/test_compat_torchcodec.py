"""The facade alone. tests/integration/facade compares it with the real one."""

import io
import pickle

import numpy as np
import pytest
import torch

import surereel
from clips import CASES, encode, number_of, numbers_of
from sounds import film, lag, record
from surereel.compat.torchcodec import decoders, samplers
from surereel.compat.torchcodec.decoders import AudioDecoder, VideoDecoder
from surereel.compat.torchcodec.encoders import AudioEncoder, Encoder, VideoEncoder
from surereel.compat.torchcodec.transforms import CenterCrop, RandomCrop, Resize
from surgery import patched, with_edits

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


@pytest.mark.parametrize(("frames", "fps"), [(7, 25), (29, 25), (57, 25), (35, 30), (11, 24)])
@pytest.mark.parametrize("name", ["a.mp4", "a.avi", "a.ts"])
def test_rates_are_exact(tmp_path, name, frames, fps):
    path = encode(tmp_path / name, "-c:v mpeg4", frames=frames, fps=fps)
    metadata = VideoDecoder(path).metadata
    assert (metadata.average_fps, metadata.duration_seconds) == (fps, frames / fps)


def test_another_frame_rate():
    decoder = VideoDecoder(PLAIN)
    assert numbers_of(decoder.get_all_frames().data) == list(range(60))
    assert numbers_of(decoder.get_all_frames(fps=2).data) == [0, 12, 25, 37, 50]
    data, pts, duration = vars(decoder.get_frames_played_in_range(1, 1.1, fps=40)).values()
    assert numbers_of(data) == [25, 25, 26, 26] and duration.tolist() == [0.025] * 4
    assert pts.tolist() == pytest.approx([1, 1.025, 1.05, 1.075])


def test_output_dtype():
    floats = VideoDecoder(PLAIN, output_dtype=torch.float32)[3]
    assert (floats * 255 - VideoDecoder(PLAIN, output_dtype="auto")[3]).abs().max() < 0.6
    assert VideoDecoder(CASES / "hevc_10bit.mp4", output_dtype="auto")[0].dtype == torch.float32


def test_frame_mappings_are_checked_and_renumber_nothing():
    mappings = io.StringIO('{"frames": [{"pkt_pts": 0, "pkt_duration": 1, "key_frame": 1}]}')
    assert len(VideoDecoder(PLAIN, custom_frame_mappings=mappings)) == 60
    for bad in ("{", '{"frames": []}', b'{"frames": [{"pts": 0}]}'):
        with pytest.raises(ValueError, match="custom_frame_mappings"):
            VideoDecoder(PLAIN, custom_frame_mappings=bad)


def test_transforms_go_into_the_fused_pass():
    chain = [CenterCrop((90, 150)), CenterCrop((80, 100)), Resize((40, 50)), CenterCrop((8, 9))]
    fused = surereel.Video(PLAIN, crop=(8, 30, 80, 100), size=(40, 50), center_crop=(8, 9))
    assert torch.equal(VideoDecoder(PLAIN, transforms=chain)[4:6], fused[4:6])
    with pytest.raises(ValueError, match="larger than the frames"):
        VideoDecoder(PLAIN, transforms=[Resize((8, 8)), RandomCrop((9, 8))])


def test_transforms_that_it_has_no_place_for_follow_it():
    torch.manual_seed(1)
    top, left = int(torch.randint(19, ())), int(torch.randint(41, ()))
    torch.manual_seed(1)
    chain = [Resize((48, 80)), RandomCrop((30, 40)), Resize((30, 40))]
    decoder = VideoDecoder(PLAIN, transforms=chain, dimension_order="NHWC")
    wanted = surereel.Video(PLAIN, size=(48, 80), layout="HWC")[7][top:, left:][:30, :40]
    assert torch.equal(decoder[7], wanted) and decoder[7].is_contiguous()
    assert torch.equal(pickle.loads(pickle.dumps(decoder)).get_frames_at([7]).data[0], wanted)


@pytest.mark.parametrize(
    ("policy", "last"), [("repeat_last", [56, 58, 58]), ("wrap", [56, 58, 56])]
)
def test_samplers(policy, last):
    decoder, clip = VideoDecoder(PLAIN), {"num_frames_per_clip": 3, "policy": policy}
    by_index = samplers.clips_at_regular_indices(
        decoder, num_clips=2, num_indices_between_frames=2, sampling_range_end=-3, **clip
    )
    assert [numbers_of(each.data) for each in by_index] == [[0, 2, 4], last]
    times = {"seconds_between_frames": 0.08, "sampling_range_start": 0.01, "sampling_range_end": 9}
    by_time = samplers.clips_at_regular_timestamps(
        decoder, seconds_between_clip_starts=2.24, **times, **clip
    )
    assert torch.equal(by_time.data, by_index.data) and by_time.pts_seconds.shape == (2, 3)


def test_a_video_encoder():
    encoded = VideoEncoder(VideoDecoder(PLAIN)[:9], frame_rate=10).to_tensor(
        "matroska", codec="ffv1"
    )
    decoder = VideoDecoder(encoded)
    assert numbers_of(decoder) == list(range(9)) and decoder.metadata.average_fps == 10


@pytest.mark.parametrize("format", ["wav", "flac"])
def test_an_audio_encoder(tmp_path, format):
    samples = AudioDecoder(film(tmp_path / "a.mp4", frames=25)).get_all_samples().data
    encoder = AudioEncoder(samples, sample_rate=48000)
    again = decoders.WavDecoder(encoder.to_tensor(format)).get_all_samples().data
    torch.testing.assert_close(again, samples, atol=1e-4, rtol=0)
    encoder.to_file(tmp_path / f"b.{format}", sample_rate=16000, num_channels=1)
    data, _, _, rate = AudioDecoder(tmp_path / f"b.{format}").get_all_samples()
    assert (len(data), rate, lag(2 * data[0], 0, 16000)) == (1, 16000, 0)


def test_damaged_sound_raises_but_a_change_of_speed_does_not(tmp_path):
    data = record(tmp_path / "a.mp3", "libmp3lame", 1).read_bytes()
    with pytest.raises(surereel.DamageError):
        AudioDecoder(patched(data, len(data) // 2, bytes(900))).get_all_samples()
    faster = with_edits(record(tmp_path / "a.m4a", "aac", 1).read_bytes(), [(0, 20)], rate=2)
    with pytest.warns(surereel.VideoWarning, match="another speed"):
        assert AudioDecoder(faster).get_all_samples().duration_seconds > 0.5


def test_rgba_is_another_name_for_rgb_alpha():
    gif = CASES / "uneven.gif"
    wanted = decoders.decode_image(gif, mode="RGB_ALPHA")
    for mode in ("rgba", decoders.ImageReadMode.RGBA):
        assert torch.equal(decoders.decode_image(gif, mode=mode), wanted)


@pytest.mark.parametrize("rate", [None, 16000])
def test_an_encoder_of_both_streams(tmp_path, rate):
    path, file, encoder = film(tmp_path / "a.mp4", frames=25), io.BytesIO(), Encoder()
    frames, samples = VideoDecoder(path)[:], AudioDecoder(path).get_all_samples().data[:, :48000]
    video = encoder.add_video(
        height=frames.shape[2], width=frames.shape[3], frame_rate=25, codec="ffv1"
    )
    audio = encoder.add_audio(sample_rate=48000, num_channels=2, out_sample_rate=rate)
    with encoder.open_file_like(file, format="avi"):
        for pictures, sound in zip(frames.chunk(5), samples.chunk(5, 1)):
            video.add_frames(pictures)
            audio.add_samples(sound)
    with pytest.raises(RuntimeError, match="not open"):
        video.add_frames(frames)
    metadata = decoders.get_container_metadata(file.getvalue())
    assert [stream.media_type for stream in metadata.streams] == ["video", "audio"]
    assert (metadata.best_audio_stream_index, metadata.duration_seconds_from_header) == (1, 1)
    assert numbers_of(VideoDecoder(file)) == list(range(25))
    assert lag(AudioDecoder(file).get_all_samples().data[0], 0, rate or 48000) == 0


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (lambda: VideoDecoder(PLAIN, device="cuda:0"), "device='cuda:0'"),
        (lambda: decoders.Demuxer(PLAIN), "Demuxer"),
    ],
)
def test_what_is_not_supported_names_itself(call, named):
    with pytest.raises(NotImplementedError, match=named):
        call()
