import io
import pickle
import random

import numpy as np
import pytest
import torch

import surereel
from clips import CASES, H264, encode, ffmpeg
from sounds import decoded_by_ffmpeg, film, lag, record, tone_at, tone_input
from surereel import VideoReader

FORMATS = {
    "aac.m4a": "aac",
    "aac.ts": "aac",
    "ac3.mkv": "ac3",
    "flac.flac": "flac",
    "mp3.mp3": "libmp3lame",
    "opus.webm": "libopus",
    "pcm.wav": "pcm_s16le",
    "vorbis.ogg": "libvorbis",
}


def read(source, **options):
    return surereel.read_audio(source, output="numpy", **options)


class Pipe:
    def __init__(self, data):
        self.read = io.BytesIO(data).read


@pytest.fixture(scope="module", params=FORMATS)
def recording(request, tmp_path_factory):
    return record(tmp_path_factory.mktemp("audio") / request.param, FORMATS[request.param], 1.5)


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return film(tmp_path_factory.mktemp("audio") / "clip.mp4")


@pytest.fixture(scope="module", params=["mp4", "mkv", "flac"])
def long_recording(request, tmp_path_factory):
    codec = {"mp4": "aac", "mkv": "flac", "flac": "flac"}[request.param]
    return record(tmp_path_factory.mktemp("audio") / f"long.{request.param}", codec, 30, 8000)


def assert_as_ffmpeg_has_it(samples, expected, atol):
    if surereel.probe().ffmpeg.encode() not in ffmpeg("-version"):
        # The program is another version than the library, and versions trim the end differently.
        assert abs(samples.shape[1] - expected.shape[1]) < 1024
        common = min(samples.shape[1], expected.shape[1]) - 64
        samples, expected = samples[:, :common], expected[:, :common]
    np.testing.assert_allclose(samples, expected, atol=atol)


def test_a_full_decode_is_ffmpegs(recording):
    samples, rate = read(recording)
    assert (rate, samples.dtype) == (48000, np.float32)
    assert_as_ffmpeg_has_it(samples, decoded_by_ffmpeg(recording), atol=1e-6)


@pytest.mark.parametrize("options", [{}, {"sample_rate": 22050, "channels": 1}])
def test_a_range_is_that_slice_of_a_full_decode(recording, options):
    whole = read(recording, **options)
    rate, chance = whole.sample_rate, random.Random(0)
    for _ in range(5):
        first, last = sorted(chance.randrange(whole.data.shape[1] + 2000) for _ in range(2))
        start, stop = whole.pts + first / rate, whole.pts + last / rate
        part = read(recording, start=start, stop=stop, **options)
        np.testing.assert_array_equal(part.data, whole.data[:, first:last])
        assert part.pts == pytest.approx(start, abs=1e-9)


def test_resampling_and_remixing_are_ffmpegs(clip):
    samples, rate = read(clip, sample_rate=16000, channels=1)
    assert rate == 16000
    assert_as_ffmpeg_has_it(
        samples, decoded_by_ffmpeg(clip, "-ar 16000 -ac 1 -rematrix_maxval 1", 1), atol=1e-4
    )


@pytest.mark.parametrize("rate", [48000, 16000])
def test_it_is_on_the_videos_clock(clip, tmp_path, rate):
    assert lag(read(clip, start=1, stop=2, sample_rate=rate).data[0], 1, rate) == 0
    ffmpeg("-i", clip, "-c copy -output_ts_offset 100", tmp_path / "late.ts")
    zero = surereel.Video(tmp_path / "late.ts").pts[0]
    audio = read(tmp_path / "late.ts", start=zero + 1, stop=zero + 2, sample_rate=rate)
    assert zero > 100 and audio.data.shape == (2, rate)
    assert abs(lag(audio.data[0], 1, rate)) <= 1 / rate


def test_audio_that_starts_late_says_when(tmp_path):
    inputs = f"-itsoffset 0.5 {tone_input(1)}"
    audio = read(encode(tmp_path / "a.mkv", f"{H264} -c:a flac", inputs=inputs), start=0, stop=1)
    assert (audio.pts, audio.data.shape) == (0.5, (2, 24000))


def with_gap(path, seconds):
    shift = f"-af 'asetpts=PTS+gte(T\\,1)*{seconds}/TB' -c:a pcm_s16le"
    ffmpeg(tone_input(2, 8192), shift, path)
    return path


def test_a_gap_is_silence_so_that_what_follows_keeps_its_time(tmp_path):
    path = with_gap(tmp_path / "gap.mkv", 2)
    samples, rate = read(path)
    assert samples.shape == (2, 4 * rate) and not samples[:, rate : 3 * rate].any()
    np.testing.assert_allclose(
        samples[0, 3 * rate :], tone_at(1 + np.arange(rate) / rate), atol=1e-4
    )
    for start, stop in [(0.5, 1.5), (1.5, 2.5), (2.5, 3.5)]:
        part = samples[:, int(start * rate) : int(stop * rate)]
        np.testing.assert_array_equal(read(path, start=start, stop=stop).data, part)


def test_a_wild_gap_is_refused_but_can_be_read_around(tmp_path):
    path = with_gap(tmp_path / "gap.mkv", 5000)
    with pytest.raises(surereel.LimitError, match="silence"):
        read(path)
    assert lag(read(path, start=5001).data[0], 1, 8192) == 0


@pytest.mark.filterwarnings("ignore:.*damaged")
def test_a_change_of_format_and_a_restarted_clock_follow_on(tmp_path):
    first = record(tmp_path / "a.ts", "mp2", 1, 48000)
    second = record(tmp_path / "b.ts", "mp2", 1, 32000, "-ac 1")
    data = first.read_bytes() + second.read_bytes()
    samples, rate = read(data)
    frames = list(VideoReader(data, "audio"))
    assert samples.shape[0] == 2 and samples.shape[1] / rate == pytest.approx(2, abs=0.05)
    assert {frame["data"].shape[1] for frame in frames} == {2}
    assert np.all(np.diff([frame["pts"] for frame in frames]) > 0)


def test_an_inexact_range_keeps_its_time(long_recording):
    exact = read(long_recording, start=25, stop=26, exact=True)
    quick = read(long_recording, start=25, stop=26, exact=False)
    assert quick.data.shape == exact.data.shape == (2, 8000)
    assert abs(lag(quick.data[0], 25, 8000)) <= (0.001 if long_recording.suffix == ".mkv" else 0)
    assert read(long_recording, start=40, exact=False).data.shape == (2, 0)


@pytest.mark.parametrize("rate", [None, 3000])
@pytest.mark.parametrize("codec", ["pcm_s16le", "pcm_s24le"])
def test_an_inexact_range_of_a_wav_is_exact_and_reads_little(tmp_path, codec, rate):
    class Counted(io.BytesIO):
        total = 0

        def read(self, size):
            self.total += len(data := super().read(size))
            return data

        def readinto(self, into):
            self.total += (count := super().readinto(into))
            return count

    file = Counted(record(tmp_path / "a.wav", codec, 200, 8000).read_bytes())
    options = {"start": 190.1, "stop": 191, "sample_rate": rate}
    quick = read(file, exact=False, **options)
    assert 0 < file.total < len(file.getvalue()) / 3
    np.testing.assert_allclose(
        quick.data, read(file, exact=True, **options).data, atol=1e-6, rtol=0
    )


def test_a_wav_that_was_piped_keeps_its_last_samples(recwarn):
    data = ffmpeg(tone_input(0.3, 8000), "-f wav -")
    assert read(data).data.shape == read(Pipe(data)).data.shape == (2, 2400)
    assert not recwarn


def test_damage_warns_or_raises_and_moves_nothing(clip, tmp_path):
    ffmpeg("-i", clip, "-vn -c copy", tmp_path / "sound.m4a")
    data = bytearray((tmp_path / "sound.m4a").read_bytes())
    data[len(data) // 3 : len(data) // 3 + 1500] = b"\x01" * 1500
    with pytest.warns(surereel.VideoWarning, match="audio is damaged") as caught:
        samples, rate = read(data, on_damage="warn")
    assert len(caught) == 1 and lag(samples[0, 2 * rate : 3 * rate], 2, rate) == 0
    with pytest.raises(surereel.DamageError):
        read(data)
    assert read(data, start=2, on_damage="raise").data.size
    with pytest.warns(surereel.VideoWarning):
        assert any(frame["damaged"] for frame in VideoReader(data, "audio", on_damage="warn"))


def test_a_truncated_file_warns(tmp_path):
    data = record(tmp_path / "a.wav", "pcm_s16le", 1).read_bytes()
    with pytest.warns(surereel.VideoWarning, match="truncated"):
        assert 20000 < read(data[: len(data) // 2]).data.shape[1] < 24000


def test_the_result_unpacks_pickles_and_collates(clip):
    audio = surereel.read_audio(clip, start=1, stop=1.5)
    again = pickle.loads(pickle.dumps(audio))
    assert torch.equal(again.data, audio[0]) and (again.sample_rate, again.pts) == (48000, 1)
    assert torch.utils.data.default_collate([audio, audio])[0].shape == (2, 2, 24000)
    assert read(clip, start=1, stop=1).data.shape == read(clip, start=9).data.shape == (2, 0)


@pytest.mark.parametrize(
    ("options", "error", "named"),
    [
        ({"start": 2, "stop": 1}, ValueError, "stop"),
        ({"start": float("nan")}, ValueError, "start"),
        ({"start": "1"}, TypeError, "start"),
        ({"sample_rate": 0}, ValueError, "sample_rate"),
        ({"sample_rate": 2}, surereel.UnsupportedError, "2 Hz"),
        ({"channels": 65}, ValueError, "channels"),
        ({"stream": "video"}, ValueError, "audio stream"),
        ({"stream": "audio:1"}, surereel.FormatError, "1 audio"),
        ({"size": 8}, TypeError, "size"),
        ({"byte_limit": 1000}, surereel.LimitError, "byte_limit"),
    ],
)
def test_bad_requests_name_their_fault(clip, options, error, named):
    with pytest.raises(error, match=named):
        read(clip, **options)


def test_a_file_with_no_audio_says_so():
    with pytest.raises(surereel.FormatError, match="no audio stream"):
        read(CASES / "h264_plain.mp4")


def test_the_reader_gives_the_same_samples_in_frames(recording):
    whole = read(recording)
    frames = list(VideoReader(recording, "audio", output="numpy"))
    np.testing.assert_array_equal(np.concatenate([f["data"] for f in frames]).T, whole.data)
    before = np.cumsum([0] + [len(frame["data"]) for frame in frames[:-1]])
    np.testing.assert_allclose([f["pts"] for f in frames], whole.pts + before / 48000, atol=1e-9)


def test_the_reader_seeks_to_the_first_frame_from_a_time(long_recording):
    times = np.array([frame["pts"] for frame in VideoReader(long_recording, "audio")])
    reader = VideoReader(long_recording, "audio")
    for time in [25.01, 3.01, 3.01, 4.01, 28.01, 14.01, -1]:
        assert next(reader.seek(time))["pts"] == pytest.approx(times[times >= time][0], abs=0.001)
    assert list(reader.seek(31)) == [] and next(reader.seek(0))["pts"] == 0
    assert reader.stats.frames_decoded < len(times)


@pytest.mark.parametrize("name", ["large.mkv", "large.wav"])
def test_the_reader_goes_on_after_a_failed_read(tmp_path, name):
    class Flaky(io.BytesIO):
        failing = False

        def read(self, size):
            if self.failing:
                self.failing = False
                raise ConnectionError
            return super().read(size)

    path = record(tmp_path / name, "pcm_f64le", 30, 32000)  # more than is read ahead
    source, times, failures = Flaky(path.read_bytes()), [], 0
    reader = VideoReader(source, "audio").seek(15)
    while not times or times[-1] < 29:
        source.failing = len(times) >= 3 and not failures
        try:
            times.append(next(reader)["pts"])
        except ConnectionError:
            failures += 1
    steps = np.diff(times)
    assert failures == 1 and steps.max() - steps.min() < 0.002


def test_the_reader_switches_between_streams(clip):
    reader = VideoReader(clip)
    for _ in range(2):
        assert next(reader)["data"].shape == (3, 96, 160)
        assert reader.set_current_stream("audio") is True
        frame = next(reader)
        assert (frame["data"].shape, frame["pts"]) == ((1024, 2), 0)
        reader.set_current_stream("video:0")


def test_a_pipe_of_audio_only_goes_forward(tmp_path):
    reader = VideoReader(Pipe(record(tmp_path / "a.mkv", "flac", 2).read_bytes()), "audio")
    assert 1 <= next(reader.seek(1))["pts"] < 1.2
    with pytest.raises(surereel.UnsupportedError, match="cannot seek"):
        reader.seek(0)
