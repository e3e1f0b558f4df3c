"""The audio decoders, the encoders and the image decoders."""

import io

import pytest
import torch
import torchcodec

from clips import CASES, ffmpeg, numbers_of
from sounds import film
from surereel.compat import torchcodec as facade
from surgery import patched

BOTH = (facade, torchcodec)
PLAIN = CASES / "h264_plain.mp4"


@pytest.mark.parametrize("options", [{}, {"sample_rate": 16000, "num_channels": 1}])
def test_audio(path, options, measured):
    if torchcodec.decoders.get_container_metadata(path).best_audio_stream_index is None:
        with pytest.raises(ValueError, match="no audio"):
            facade.decoders.AudioDecoder(path)
        return
    ours, theirs = (each.decoders.AudioDecoder(path, **options) for each in BOTH)
    stated = {key: value for key, value in vars(theirs.metadata).items() if value is not None}
    assert {key: getattr(ours.metadata, key) for key in stated} == stated
    whole = theirs.get_all_samples()
    data, pts, duration, rate = ours.get_all_samples()
    assert (pts, duration, rate) == pytest.approx(tuple(whole)[1:])
    measured("samples, whole", (data - whole.data).abs().max())
    torch.testing.assert_close(data, whole.data, atol=1e-5, rtol=0)

    start = pts + duration / 2
    part, their_part = (
        one.get_samples_played_in_range(start, start + 0.3) for one in (ours, theirs)
    )
    assert part.pts_seconds == pytest.approx(their_part.pts_seconds, abs=1.01 / rate)
    assert abs(part.data.shape[1] - their_part.data.shape[1]) <= 1
    # torchcodec's own range is not a slice of its full decode.
    wanted = whole.data[:, round((part.pts_seconds - pts) * rate) :][:, : part.data.shape[1]]
    measured("samples, range", (part.data - wanted).abs().max())
    torch.testing.assert_close(part.data, wanted, atol=1e-5, rtol=0)


@pytest.mark.parametrize("name", ["a.mp3", "a.m4a", "a.aac", "a.ac3"])
def test_damaged_sound_raises_in_both(name, tmp_path):
    ffmpeg("-f lavfi -i anoisesrc=d=1:seed=1", tmp_path / name)
    data = (tmp_path / name).read_bytes()
    for each in BOTH:
        decoder = each.decoders.AudioDecoder(patched(data, len(data) // 2, bytes(900)))
        with pytest.raises(RuntimeError):
            decoder.get_all_samples()


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    path = film(tmp_path_factory.mktemp("sound") / "a.mp4", frames=25)
    return torchcodec.decoders.AudioDecoder(path).get_all_samples().data


@pytest.mark.parametrize(
    "options", [{}, {"sample_rate": 16000, "num_channels": 1, "bit_rate": 64000}]
)
@pytest.mark.parametrize("format", ["wav", "flac", "mp3", "ogg"])
def test_audio_encoder(sound, format, options):
    files = [
        each.encoders.AudioEncoder(sound, sample_rate=48000).to_tensor(format, **options)
        for each in BOTH
    ]
    ours, theirs = map(torchcodec.decoders.AudioDecoder, files)
    assert ours.metadata.codec == theirs.metadata.codec
    ours, theirs = ours.get_all_samples().data, theirs.get_all_samples().data
    torch.testing.assert_close(
        ours, theirs, atol=1e-3 if format in ("wav", "flac") else 0.1, rtol=0
    )
    if format == "wav":
        ours, theirs = (each.decoders.WavDecoder(files[0]) for each in BOTH)
        assert torch.equal(
            *(one.get_samples_played_in_range(0.25, 0.5).data for one in (ours, theirs))
        )


@pytest.mark.filterwarnings("ignore::surereel.VideoWarning")
@pytest.mark.parametrize(
    ("format", "options"),
    [
        ("mp4", {}),
        ("mkv", {"codec": "h264", "pixel_format": "yuv444p", "crf": 5, "preset": "fast"}),
        ("mov", {"extra_options": {"qp": 5}}),
        ("avi", {"codec": "mpeg4"}),
        ("webm", {}),
    ],
)
def test_video_encoder(format, options):
    frames, found = torchcodec.decoders.VideoDecoder(PLAIN)[:12], []
    for each in BOTH:
        file = io.BytesIO()
        each.encoders.VideoEncoder(frames, frame_rate=10).to_file_like(file, format, **options)
        decoder = torchcodec.decoders.VideoDecoder(file.getvalue())
        assert numbers_of(decoder[:]) == list(range(12))
        found.append(
            [
                getattr(decoder.metadata, name)
                for name in ("codec", "pixel_format", "average_fps_from_header")
            ]
        )
    assert found[0] == found[1]


def test_encoder(sound, tmp_path):
    frames, found = torchcodec.decoders.VideoDecoder(PLAIN)[:24], []
    for number, each in enumerate(BOTH):
        encoder, path = each.encoders.Encoder(), tmp_path / f"{number}.mp4"
        video = encoder.add_video(height=96, width=160, frame_rate=24)
        audio = encoder.add_audio(sample_rate=48000, num_channels=2, out_num_channels=1)
        with encoder.open_file(path):
            for pictures, samples in zip(frames.chunk(3), sound.chunk(3, 1)):
                video.add_frames(pictures)
                audio.add_samples(samples.contiguous())
        assert numbers_of(torchcodec.decoders.VideoDecoder(path)[:]) == list(range(24))
        found.append(torchcodec.decoders.AudioDecoder(path).get_all_samples().data)
    torch.testing.assert_close(*found, atol=0.1, rtol=0)


@pytest.mark.parametrize("mode", ["UNCHANGED", "GRAY", "RGB", "RGB_ALPHA"])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.jpg", ""),
        ("a.png", "-pix_fmt rgba"),
        ("a.png", "-pix_fmt gray16be"),
        ("a.webp", ""),
        ("a.gif", "-frames:v 3"),
    ],
)
def test_images(tmp_path, name, options, mode, measured):
    ffmpeg("-i", PLAIN, "-frames:v 1", options, tmp_path / name)
    ours, theirs = (each.decoders.decode_image(tmp_path / name, mode=mode) for each in BOTH)
    if (name, mode) == ("a.gif", "UNCHANGED"):
        theirs = theirs[:, :3]  # it adds alpha where later pictures only keep earlier pixels
    assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
    error = (ours.int() - theirs).abs().max()
    measured(f"levels, images, {mode}", error)
    assert error <= (4 if mode == "GRAY" else 0)
