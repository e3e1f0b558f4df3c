"""Unmodified libraries, with surereel as their only decoder, and again in place of torchcodec."""

import importlib.util
import os
import subprocess
import sys
from pathlib import Path
from types import GenericAlias, ModuleType, SimpleNamespace

import numpy as np
import pytest
import torch

import surereel
from clips import CASES, ffmpeg, number_of, numbers_of
from manual import run_examples
from sounds import film, lag, record

HAS_TORCHCODEC = importlib.util.find_spec("torchcodec") is not None


@pytest.fixture(scope="module", autouse=True)
def installed(tmp_path_factory):
    """The libraries are imported inside the tests, since that must come after this."""
    surereel.compat.install(replace=HAS_TORCHCODEC)
    for name in ("decord", "torchcodec"):
        assert "surereel" in importlib.util.find_spec(name).origin
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HUB_OFFLINE", "1")
        patch.setenv("HF_DATASETS_OFFLINE", "1")
        yield
    assert "cv2" not in sys.modules and "libtorchcodec" not in Path("/proc/self/maps").read_text()


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return str(film(tmp_path_factory.mktemp("clients") / "clip.mp4", size=(280, 168)))


def test_all_again_with_torchcodec_installed():
    assert not HAS_TORCHCODEC
    folder = os.environ["TORCHCODEC_FOLDER"]
    assert Path(folder, "torchcodec/__init__.py").exists()
    command = [sys.executable, "-m", "pytest", __file__, "-k", "not all_again"]
    path = f"{os.environ['PYTHONPATH']}:{folder}"
    subprocess.run(command, env=os.environ | {"PYTHONPATH": path}, check=True)


@pytest.mark.parametrize("backend", ["torchcodec", "decord"])
def test_transformers_load_video(clip, backend):
    from transformers.video_utils import load_video

    video, metadata = load_video(clip, num_frames=5, backend=backend)
    assert numbers_of(video) == list(metadata.frames_indices) == [0, 15, 30, 45, 60]
    assert (metadata.total_num_frames, metadata.fps, metadata.duration) == (75, 25, 3)
    assert (metadata.height, metadata.width, metadata.video_backend) == (168, 280, backend)


def test_the_manuals_example(clip, monkeypatch):
    monkeypatch.chdir(os.path.dirname(clip))
    names = run_examples("docs/migration.md")
    assert numbers_of(names["frames"]) == list(names["metadata"].frames_indices)
    assert len(names["frames"]) == 8


def test_transformers_video_processor(clip):
    from transformers import Qwen2VLVideoProcessor

    processor = Qwen2VLVideoProcessor()
    options = {"return_tensors": "pt", "return_metadata": True}
    from_file = processor(videos=clip, do_sample_frames=True, num_frames=4, **options)
    indices = from_file["video_metadata"][0].frames_indices
    from_frames = processor(videos=surereel.Video(clip)[indices], do_sample_frames=False, **options)
    assert len(indices) == 4
    assert torch.equal(from_file["pixel_values_videos"], from_frames["pixel_values_videos"])


def test_transformers_load_audio(clip):
    from transformers.audio_utils import load_audio

    samples = load_audio(clip, sampling_rate=16000)
    assert samples.ndim == 1 and len(samples) == pytest.approx(48000, abs=400)


def test_transformers_takes_sound_from_videos_that_have_it(clip):
    from transformers.processing_utils import OmniModalProcessorMixin

    # A whole processor would need a model's files.
    processor = SimpleNamespace(_audio_processor=SimpleNamespace(sampling_rate=16000))
    videos = [str(CASES / "h264_plain.mp4"), clip]
    (sound,), places = OmniModalProcessorMixin._resolve_audio_from_video(processor, videos)
    assert places == [None, 0] and len(sound) == pytest.approx(48000, abs=400)


def test_transformers_still_loads_images(clip, tmp_path):
    from PIL import Image
    from transformers.image_utils import load_image, load_image_as_tensor

    ffmpeg("-i", Path(clip), "-frames:v 1", tmp_path / "a.jpg")
    exif = Image.Exif()
    exif[0x112] = 6
    Image.open(tmp_path / "a.jpg").save(path := str(tmp_path / "turned.jpg"), exif=exif)
    assert np.array_equal(load_image_as_tensor(path).permute(1, 2, 0), load_image(path))


def test_the_pixel_budget_is_qwens(clip):
    from qwen_vl_utils import smart_resize

    chance, video = np.random.default_rng(0), surereel.Video(clip)
    for _ in range(300):
        size = chance.integers(40, (169, 281)).tolist()
        multiple, least = int(chance.choice([2, 14, 28, 32])), int(chance.integers(8000, 60000))
        budget = {"min_pixels": least, "max_pixels": least + int(chance.integers(9000))}
        view = video.with_options(crop=(0, 0, *size), multiple_of=multiple, **budget)
        assert view[:0].shape[2:] == smart_resize(*size, multiple, **budget)


@pytest.mark.parametrize("backend", [None, "decord", "torchvision"])
def test_qwen_fetch_video(clip, backend, monkeypatch):
    from qwen_vl_utils import fetch_video, vision_process

    monkeypatch.setattr(vision_process, "FORCE_QWENVL_VIDEO_READER", backend)
    vision_process.get_video_reader_backend.cache_clear()
    request = {"video": f"file://{clip}", "nframes": 6, "video_start": 1.0, "video_end": 2.0}
    video, metadata = fetch_video(request, return_video_metadata=True)
    assert numbers_of(video.byte()) == [25, 30, 35, 40, 45, 50]
    # After an error it would go on with another backend.
    assert (metadata["video_backend"], metadata["fps"]) == (backend or "torchcodec", 25)


def test_datasets_video(clip):
    from datasets import Dataset, Video

    with open(CASES / "h264_open_gop.mp4", "rb") as file:
        rows = [{"path": clip, "bytes": None}, {"path": None, "bytes": file.read()}]
    dataset = Dataset.from_dict({"video": rows}).cast_column("video", Video())
    assert [len(row["video"]) for row in dataset] == [75, 60]
    assert dataset[0]["video"].metadata.path == clip
    mapped = dataset.map(lambda row: {**row, "number": number_of(row["video"][40])})
    assert list(mapped["number"]) == [40, 40]
    frames = mapped.with_format("torch")[1]["video"].get_frames_in_range(0, 6, 2)
    assert numbers_of(frames.data) == [0, 2, 4]


def test_datasets_audio(tmp_path):
    from datasets import Audio, Dataset

    rows = {"audio": [str(record(tmp_path / "a.flac", "flac", 1))]}
    audio = Dataset.from_dict(rows).cast_column("audio", Audio(sampling_rate=16000))[0]["audio"]
    assert (audio["sampling_rate"], audio["array"].shape) == (16000, (16000,))
    assert lag(2 * audio["array"], 0, 16000) == 0


def test_datasets_audio_from_an_array():
    from datasets import Audio, Dataset, Features

    samples = np.sin(np.arange(8000) / 9) / 2
    rows = {"audio": [{"array": samples, "sampling_rate": 8000}]}
    audio = Dataset.from_dict(rows, Features(audio=Audio()))[0]["audio"]
    np.testing.assert_allclose(audio["array"], samples, atol=1e-4)


@pytest.fixture
def video_utils(monkeypatch):
    """lerobot's one module for video. The rest needs Python 3.12, and much else besides."""
    monkeypatch.syspath_prepend(folder := os.environ["LEROBOT_FOLDER"])
    package = ModuleType("lerobot.datasets")
    package.__path__ = [f"{folder}/lerobot/datasets"]
    monkeypatch.setitem(sys.modules, package.__name__, package)
    subscript = classmethod(GenericAlias)
    monkeypatch.setattr("multiprocessing.queues.Queue.__class_getitem__", subscript, raising=False)
    return importlib.import_module("lerobot.datasets.video_utils")


def test_lerobot(clip, video_utils, monkeypatch):
    monkeypatch.setattr(video_utils, "av", None)  # it must not be what decodes
    frames = video_utils.decode_video_frames(clip, [2.0, 0.04, 1.16], tolerance_s=1e-4)
    assert numbers_of((frames * 255).round().byte()) == [50, 1, 29]


def test_lerobots_depth(video_utils, tmp_path, monkeypatch):
    codes = np.random.default_rng(0).integers(0, 4096, (9, 1, 48, 64), np.uint16)
    raw = "-f rawvideo -pix_fmt gray12le -s 64x48 -r 30 -i -"
    lossless = "-c:v libx265 -g 2 -x265-params lossless=1:log-level=none"
    ffmpeg(raw, lossless, path := tmp_path / "depth.mp4", stdin=codes.tobytes())
    ffmpeg(raw, "-c:v ffv1 -pix_fmt gray16le", deeper := tmp_path / "a.mov", stdin=codes.tobytes())
    times = [7 / 30, -5e-5, 3 / 30, 3 / 30]

    def decode(source=path, times=times, backend=None):
        return video_utils.decode_video_frames(source, times, 1e-4, backend, is_depth=True)

    theirs = decode(backend="pyav")
    assert torch.equal(decode(deeper), decode(deeper, backend="pyav"))
    with pytest.raises(video_utils.FrameTimestampError):
        decode(times=[0.01])
    monkeypatch.setattr(video_utils, "av", None)
    assert decode().dtype == theirs.dtype and torch.equal(decode(), theirs)
    assert np.array_equal(theirs, codes[[7, 0, 3, 3]])
    ffmpeg(raw, lossless, path, stdin=codes[::-1].tobytes())
    assert np.array_equal(decode(), codes[[1, 8, 5, 5]])


@pytest.mark.parametrize("workers", [0, 1])
def test_torchvision_video_clips(clip, workers):
    from torchvision.datasets.video_utils import VideoClips

    clips = VideoClips([clip, str(CASES / "h264.ts")], 10, 25, num_workers=workers)
    assert clips.num_clips() == 6
    video, audio, info, source = clips.get_clip(1)
    assert (numbers_of(video), info["video_fps"], source) == (list(range(25, 35)), 25, 0)
    assert audio.shape == (2, 19200) and lag(audio[0], 1, 48000) == 0
    assert numbers_of(clips.get_clip(5)[0]) == list(range(50, 60))


def test_torchvision_io(clip, tmp_path):
    from torchvision.io import VideoReader, read_video, read_video_timestamps, write_video

    video, audio, info = read_video(clip, 1, 2, "sec")
    copy = str(tmp_path / "copy.mp4")
    write_video(copy, video, info["video_fps"], audio_array=audio, audio_fps=info["audio_fps"])
    assert numbers_of(frame["data"] for frame in VideoReader(copy)) == list(range(25, 51))
    np.testing.assert_allclose(
        np.array(read_video_timestamps(copy, "sec")[0], float) * 25, range(26)
    )
