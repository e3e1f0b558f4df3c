"""What test_vllm.py runs in a process that has vLLM."""

import asyncio
import base64
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import vllm.models.muse_spark.common.processor  # noqa: F401  # a loader that comes with its model
from vllm.multimodal.media import ImageMediaIO, MediaConnector, VideoMediaIO
from vllm.multimodal.video import VIDEO_LOADER_REGISTRY
from vllm.multimodal.video_decoders import SampledFramesCharge, charging_sampled_frames
from vllm.multimodal.video_decoders.pynvvideocodec import _sample_nearest_keyframes
from vllm.plugins import load_general_plugins

from clips import CASES, H264, encode, numbers_of, packets_of
from manual import examples_in, make_clip, run_examples
from surgery import patched

LOADERS = sorted(VIDEO_LOADER_REGISTRY.name2class.keys() - {"pynvvideocodec"})
load_general_plugins()


def load(data, loader="opencv", backend="surereel", **options):
    if (loader, backend) == ("molmo2", "surereel"):
        loader = "surereel_molmo2"
    reader = VideoMediaIO(ImageMediaIO(), video_backend=loader, backend=backend, **options)
    return reader.load_bytes(data).media


def case(name):
    return (CASES / name).read_bytes()


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    """The last has fewer frames than most rules want."""
    folder = tmp_path_factory.mktemp("vllm")
    kinds = [("a.mp4", 331, "30000/1001"), ("b.mkv", 77, 25), ("c.mp4", 170, 0.5), ("d.mp4", 5, 2)]
    return [encode(folder / name, H264, frames=n, fps=fps).read_bytes() for name, n, fps in kinds]


def assert_as_opencv(data, loader="opencv", **options):
    theirs, their_metadata = load(data, loader, "opencv", **options)
    frames, metadata = load(data, loader, **options)
    assert metadata.pop("video_backend").startswith("surereel")
    del their_metadata["video_backend"]
    assert metadata == their_metadata
    assert (type(frames), frames.dtype, frames.shape) == (np.ndarray, np.uint8, theirs.shape)
    assert frames.flags.c_contiguous and frames.flags.writeable
    assert numbers_of(frames) == numbers_of(theirs)
    return frames, theirs


@pytest.mark.parametrize("loader", LOADERS)
def test_each_loader_gets_its_own_frames_and_metadata(clips, loader):
    asked = [{}, {"num_frames": 9}, {"num_frames": -1, "fps": 2}, {"fps": 1, "max_frames": 6}]
    if loader == "molmo2":
        asked += [{"frame_sample_mode": "uniform_last_frame", "max_fps": n} for n in (1, None)]
        asked += [{"frame_sample_mode": "fps", "sampling_fps": 1}]
        clips = clips[1::2]  # whole rates
    for data in clips:
        for options in asked:
            frames, theirs = assert_as_opencv(data, loader, **options)
            assert None not in numbers_of(frames)
            assert np.abs(frames.astype(int) - theirs).mean() < 2


def test_there_is_a_loader_for_each_of_the_best_known_models():
    assert {"opencv", "qwen2_vl", "qwen3_vl", "glm46v", "molmo2", "muse_spark"} <= set(LOADERS)


@pytest.mark.parametrize("name", ["rotated_90.mp4", "hevc_10bit.mp4", "one_frame.mp4", "av1.mp4"])
def test_other_files_are_as_opencv_gives_them(name):
    assert_as_opencv(case(name), num_frames=7)


def test_every_hard_file_gives_the_frames_that_its_metadata_names():
    for each in json.loads(case("cases.json")):
        frames, metadata = load(case(each["file"]), num_frames=5)
        assert metadata["total_num_frames"] == len(each["numbers"]), each["file"]
        assert numbers_of(frames) == [each["numbers"][i] for i in metadata["frames_indices"]]


def test_the_manuals_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    clip = make_clip(tmp_path).read_bytes()
    names = run_examples("docs/serving.md")
    assert names["metadata"]["video_backend"] == "surereel"
    assert numbers_of(names["frames"]) == names["metadata"]["frames_indices"]
    assert len(names["frames"]) == 20

    # As the server does it: the loader goes by the model's processor, and 8 threads share the work.
    command = examples_in("docs/serving.md", "sh")[0]
    connector = MediaConnector(json.loads(re.search("--media-io-kwargs '(.*)'", command)[1]))
    url = "data:video/mp4;base64," + base64.b64encode(clip).decode()

    async def requests():
        fetch = connector.fetch_video_async
        processor = "Qwen3VLVideoProcessor"
        return await asyncio.gather(*(fetch(url, video_processor=processor) for _ in range(8)))

    for answer in asyncio.run(requests()):
        frames, metadata = answer.media
        assert np.array_equal(frames, names["frames"]) and metadata == names["metadata"]


def test_the_variable_names_it_too(clips, monkeypatch):
    monkeypatch.setenv("VLLM_VIDEO_LOADER_BACKEND", "surereel")
    frames, metadata = VideoMediaIO(ImageMediaIO(), 3).load_bytes(clips[0]).media
    assert (numbers_of(frames), metadata["video_backend"]) == ([0, 165, 330], "surereel")


def test_keyframes_are_those_that_vllms_gpu_backend_would_take(clips):
    keyframes = tuple(range(0, 331, 20))
    for count in (1, 4, 12, 30):
        exact = load(clips[0], num_frames=count)[1]["frames_indices"]
        frames, metadata = load(clips[0], num_frames=count, keyframe_sampling="nearest")
        wanted = _sample_nearest_keyframes(exact, keyframes, 331)
        assert numbers_of(frames) == metadata["frames_indices"] == wanted
    with pytest.raises(ValueError, match="keyframe_sampling"):
        load(clips[0], keyframe_sampling=True)


def test_vllms_limits_hold_before_anything_is_decoded(clips, monkeypatch):
    def refuse(size):
        raise MemoryError(size)

    loader = VIDEO_LOADER_REGISTRY.load("surereel")
    expected = pytest.raises(MemoryError, match=str(4 * 96 * 160 * 3))
    with charging_sampled_frames(SampledFramesCharge(refuse)), expected:
        loader.load_bytes(clips[0], num_frames=4)
    monkeypatch.setenv("VLLM_MAX_IMAGE_PIXELS", str(96 * 160 - 1))
    with pytest.raises(ValueError, match="pixel_limit"):
        load(clips[0])
    monkeypatch.setenv("VLLM_MAX_IMAGE_PIXELS", "0")
    assert len(load(clips[0])[0]) == 32


@pytest.mark.parametrize("loader", ["opencv", "molmo2"])
def test_damage_is_the_requests_fault_unless_it_is_allowed(loader):
    packet = packets_of(CASES / "h264_plain.mp4")[0]
    data = patched(case("h264_plain.mp4"), packet["pos"] + packet["size"] - 90, b"\xff" * 80)
    with pytest.raises(ValueError, match="on_damage"):
        load(data, loader)
    with pytest.warns(UserWarning, match="damaged"):
        assert len(load(data, loader, on_damage="warn", num_ffmpeg_threads=1)[0]) >= 32


def test_a_request_cannot_make_it_open_anything_else(store, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    store.put("a.ts", Path(shutil.copy(CASES / "h264.ts", "a.ts")).read_bytes())
    playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:3,\n{store.url}/a.ts\n#EXT-X-ENDLIST\n"
    for text in (playlist, "ffconcat version 1.0\nfile a.ts\n", "a.ts", f"{store.url}/a.ts", ""):
        with pytest.raises(ValueError, match="bytes"):
            load(text.encode())
    assert not store.requests
