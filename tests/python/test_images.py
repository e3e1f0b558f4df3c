"""Picture files as a video."""

import os
import pickle
import shutil
import struct

import numpy as np
import pytest

import surereel
from clips import CASES, ffmpeg, number_of, numbers_of
from surereel import Images, Video

HWC = {"layout": "HWC", "output": "numpy"}


def extract(folder, pattern="%d.jpg", options="", count=12):
    ffmpeg("-i", CASES / "h264_plain.mp4", f"-frames:v {count} -q:v 2 -start_number 0 {options}",
           folder / pattern)  # fmt: skip
    return [folder / (pattern % number) for number in range(count)]


def test_a_folder_is_sorted_naturally_and_only_its_pictures_count(tmp_path):
    files = extract(tmp_path)
    files[3] = files[3].rename(tmp_path / "003.JPG")
    for junk in ("labels.txt", "._0.jpg"):
        (tmp_path / junk).write_bytes(b"junk")
    (tmp_path / "folder.png").mkdir()
    images = Images(tmp_path, fps=30000 / 1001)
    assert images.paths == tuple(map(str, files))
    video = Video(images)
    assert numbers_of(video[::-1]) == list(range(12))[::-1]
    np.testing.assert_allclose([*video.pts, video.end_time], np.arange(13) * 1001 / 30000)
    assert (video.info.codec, video.info.fps, video.info.width) == ("mjpeg", 30000 / 1001, 160)


def test_every_reader_takes_a_list_in_its_own_order(tmp_path):
    order = [5, 2, 2, 9]
    files = extract(tmp_path)
    images = Images(files[number] for number in order)
    assert numbers_of(frame["data"] for frame in surereel.VideoReader(images)) == order
    assert numbers_of(surereel.read_video(images, pts_unit="sec")[0]) == order
    assert surereel.info(images).num_frames == 4
    (batch,) = surereel.ClipLoader([images], frames=4)
    assert numbers_of(batch.data[0]) == order


def test_the_loader_shares_one_sequence_and_tells_others_apart(tmp_path):
    files = extract(tmp_path)
    forwards, backwards = Images(files), Images([files[0], *files[:0:-1]])
    rows = [surereel.Clip(each, indices=[1, 3]) for each in (forwards, backwards, forwards)]
    loader = surereel.ClipLoader(rows, batch_size=3)
    (batch,) = loader
    assert list(map(numbers_of, batch.data)) == [[1, 3], [11, 9], [1, 3]]
    assert loader.stats.files_opened == 2


def test_the_loader_names_a_bad_picture(tmp_path):
    files = extract(tmp_path)
    files[5].write_bytes(b"<html>")
    rows = [Images(files[4:8]), Images(files[8:])]
    with pytest.raises(surereel.DamageError, match="5.jpg"):
        list(surereel.ClipLoader(rows, frames=4, on_error="raise"))
    loader = surereel.ClipLoader(rows, frames=4, batch_size=2, on_error="skip")
    (batch,) = loader
    assert "5.jpg" in str(loader.skipped)
    assert numbers_of(batch.data[batch.valid][-1]) == [8, 9, 10, 11]


def test_only_the_pictures_asked_for_are_decoded(tmp_path):
    video = Video(Images(extract(tmp_path)))
    assert numbers_of(video[[9, 4]]) == [9, 4]
    assert video.stats.frames_decoded == 2


def test_formats_and_sizes_may_be_mixed_whatever_the_names(tmp_path):
    kinds = {
        "png": "",
        "jpg": "-s 320x192",
        "bmp": "",
        "tiff": "",
        "webp": "-f image2 -c:v libwebp",
    }
    kinds |= {"ppm": "", "pgm": "", "jp2": ""}
    files = [
        extract(tmp_path, f"%d.{kind}", options, number + 1)[-1].rename(tmp_path / f"{kind}.jpg")
        for number, (kind, options) in enumerate(kinds.items())
    ]
    pictures = Video(Images(files), **HWC)[:]
    assert pictures.shape == (8, 96, 160, 3) and numbers_of(pictures) == list(range(8))
    assert pictures[0].tobytes() == ffmpeg("-i", files[0], "-f rawvideo -pix_fmt rgb24 -")


@pytest.mark.parametrize("order", [[0, 1], [1, 0]])
def test_each_picture_is_turned_by_its_own_exif(tmp_path, order):
    upright = extract(tmp_path, count=1)[0]
    turned = extract(tmp_path, "turned%d.jpg", "-vf transpose=cclock", 2)[1]
    exif = b"Exif\0\0MM\0*" + struct.pack(">IHHHIHHI", 8, 1, 0x112, 3, 1, 6, 0, 0)
    segment = b"\xff\xe1" + struct.pack(">H", len(exif) + 2) + exif
    turned.write_bytes(b"\xff\xd8" + segment + turned.read_bytes()[2:])
    images = Images([(upright, turned)[number] for number in order])
    pictures = Video(images, **HWC)[:]
    assert pictures.shape == (2, 96, 160, 3) and numbers_of(pictures) == order
    assert Video(images, pixels="yuv")[:][1].shape == (2, 48, 80)
    assert Video(Images([turned]), rotate=False)[0].shape == (3, 160, 96)


@pytest.mark.parametrize("extension", ["jpg", "png"])
@pytest.mark.parametrize("spoil", [lambda data: data[: len(data) // 2], lambda data: b"<html>"])
def test_a_bad_picture_raises_with_its_name_and_costs_no_other(tmp_path, extension, spoil):
    files = extract(tmp_path, f"%d.{extension}")
    files[6].write_bytes(spoil(files[6].read_bytes()))
    video = Video(Images(files))
    for read in (
        lambda: video[6],
        lambda: video[:],
        lambda: list(surereel.VideoReader(Images(files))),
        lambda: Video(Images(files[6:])),
    ):
        with pytest.raises(surereel.DamageError) as caught:
            read()
        assert caught.value.source == str(files[6])
    assert [number_of(video[i]) for i in (3, 4, 5, 7, 8)] == [3, 4, 5, 7, 8]


def test_a_missing_or_rewritten_picture_raises_with_its_name(tmp_path):
    files = extract(tmp_path)
    video = Video(Images(files))
    files[10].unlink()
    files[11].write_bytes(files[11].read_bytes() + b"more")
    for read in (lambda: video[10], lambda: Video(Images(files))):
        with pytest.raises(FileNotFoundError, match="10.jpg"):
            read()
    with pytest.raises(surereel.ReadError, match="11.jpg: it has changed"):
        video[11]


def test_it_pickles_with_its_files_whatever_the_working_folder(tmp_path, monkeypatch):
    extract(tmp_path)
    monkeypatch.chdir(tmp_path)
    stored = pickle.dumps(Video(Images(".")))
    shutil.copy("3.jpg", "99.jpg")
    os.chdir("/")
    assert numbers_of(pickle.loads(stored)[:]) == list(range(12))


def test_bad_arguments(tmp_path):
    with pytest.raises(surereel.FormatError, match="no picture files"):
        Images(tmp_path)
    with pytest.raises(FileNotFoundError, match="absent"):
        Images(tmp_path / "absent")
    with pytest.raises(ValueError, match="at least one"):
        Images([])
    with pytest.raises(ValueError, match="fps"):
        Images(["a.png"], fps=0)
    with pytest.raises(TypeError, match="set"):
        Images({"a.png"})
    with pytest.raises(surereel.LimitError, match="0.jpg"):
        Video(Images(extract(tmp_path, count=1)), pixel_limit=1000)
