"""`Video.motion`, on scenes whose movement is known."""

import functools
import pickle
import random
import struct

import numpy as np
import pytest
import torch

import surereel
from clips import CASES, ffmpeg, packets_of
from surgery import patched, remux, with_box, with_sei

X264 = "-c:v libx264 -crf 12 -refs 1 -weightp 0 -sc_threshold 0"
#: The top left 64 x 96 comes from (2, 4) further on in the frame before. The rest stands still.
MOVING = (64, 96)
FRAMES = 24


@functools.cache
def scene(height, width):
    coarse = np.random.default_rng(0).uniform(0, 255, (1, 1, 60, 90))
    texture = torch.nn.functional.interpolate(
        torch.from_numpy(coarse), scale_factor=6, mode="bilinear"
    )[0, 0].byte()
    pictures = texture[-height:, -width:].repeat(FRAMES, 1, 1)
    for n, picture in enumerate(pictures):
        picture[: MOVING[0], : MOVING[1]] = texture[2 * n :, 4 * n :][: MOVING[0], : MOVING[1]]
    return pictures.numpy().tobytes()


def film(path, options=f"{X264} -bf 0", size=(144, 176)):
    raw = f"-f rawvideo -pix_fmt gray -s {size[1]}x{size[0]} -i -"
    ffmpeg(raw, "-pix_fmt yuv420p -threads 1 -g 12", options, path, stdin=scene(*size))
    return path


def open_video(src, **options):
    return surereel.Video(src, output="numpy", **options)


def assert_explains(video, index):
    """The blocks tile the frame, and each is found where its vector says that it came from."""
    (vectors,) = video.motion([index]).vectors
    before, now = video[[index - 1, index]][:, 1].astype(int)
    covered = np.zeros(now.shape, int)
    errors = []
    for top, left, height, width, dy, dx, direction in vectors.round().astype(int):
        assert direction == -1 and min(top, left) >= 0
        assert top + height <= now.shape[0] and left + width <= now.shape[1]
        rows, columns = np.ogrid[top : top + height, left : left + width]
        covered[rows, columns] += 1
        source = before[(rows + dy).clip(0, len(now) - 1), (columns + dx).clip(0, len(now.T) - 1)]
        errors.append(np.abs(source - now[rows, columns]).mean())
    assert covered.max() == 1 and covered.mean() > 0.9
    assert np.mean(np.array(errors) < 8) > 0.85
    moves = np.abs(vectors[:, 4:6]).sum(axis=1) > 1
    assert np.mean(np.array(errors)[moves] < 8) > 0.5 and moves.sum() > 8
    # A still block that was placed on the moving part would differ.
    assert np.quantile(np.array(errors)[~moves], 0.95) < 3


@pytest.mark.parametrize(
    "codec, name",
    [
        (X264, "a.mp4"),
        (f"{X264} -pix_fmt yuv444p10", "a.mp4"),
        ("-c:v mpeg1video", "a.mpg"),
        ("-c:v mpeg2video", "a.ts"),
        ("-c:v mpeg4 -flags +qpel+mv4", "a.mp4"),
        *(
            (f"-c:v {name}", "a.avi")
            for name in ["h261", "h263", "h263p", "msmpeg4v2", "msmpeg4", "wmv1"]
        ),
        ("-c:v wmv2", "a.wmv"),
        ("-c:v flv", "a.flv"),
        ("-c:v rv10", "a.rm"),
        ("-c:v rv20", "a.rm"),
    ],
)
def test_each_codec_gives_the_movement_of_every_frame(tmp_path, codec, name):
    video = open_video(film(tmp_path / name, f"{codec} -q:v 2 -bf 0"))
    kind, vectors = video.motion(range(FRAMES))
    first = kind[0] if "h261" in codec else "I"  # it has no such type, but newer FFmpegs guess
    assert "".join(kind) == 2 * (first + 11 * "P")
    for index, rows in enumerate(vectors):
        assert rows.dtype == np.float32 and rows.shape[1] == 7
        if index % 12 == 0:
            assert len(rows) == 0
            continue
        inside = (rows[:, 0] < MOVING[0]) & (rows[:, 1] < MOVING[1])
        assert np.median(rows[inside, 4:], axis=0).tolist() == [2, 4, -1]
        assert np.count_nonzero(rows[~inside, 4:6]) <= len(rows) // 5
    assert video.stats.convert_seconds == 0


@pytest.mark.parametrize("codec", [f"{X264} -b_strategy 0 -b-pyramid none", "-c:v mpeg2video"])
def test_a_b_frame_looks_both_ways_and_has_no_placeholders(tmp_path, codec):
    kind, vectors = open_video(film(tmp_path / "a.mkv", f"{codec} -q:v 2 -bf 1")).motion(range(11))
    assert "".join(kind) == "IBPBPBPBPBP"
    rows = np.concatenate(vectors[1::2])
    rows = rows[(rows[:, 0] < MOVING[0]) & (rows[:, 1] < MOVING[1])]
    for direction in (-1, 1):
        shifts = rows[rows[:, 6] == direction, 4:6]
        assert np.median(shifts, axis=0).tolist() == [-2 * direction, -4 * direction]
        assert shifts.any(axis=1).all()


def test_the_b_frames_of_mpeg4_have_no_rows(tmp_path):
    kind, vectors = open_video(film(tmp_path / "a.mp4", "-c:v mpeg4 -bf 2")).motion(range(4))
    assert "".join(kind) == "IBBP"
    assert [len(rows) > 0 for rows in vectors] == [False, False, False, True]


@pytest.mark.parametrize(
    "name",
    [
        *("h264_b_pyramid.mp4", "h264_open_gop.mp4", "h264_intra_refresh.mp4", "cut_mid_gop.ts"),
        *("trimmed_h264.mp4", "size_change.ts", "mpeg2.mpg", "mpeg4_b_frames.avi"),
        *("mpeg4_packed.avi", "sorenson.flv"),
    ],
)
def test_neither_threads_nor_earlier_reads_matter(name):
    first = open_video(CASES / name, num_threads=1)
    wanted = first.motion(range(len(first)))
    assert all(len(rows) for kind, rows in zip(*wanted) if kind == "P")
    rng = random.Random(0)
    everything = range(len(first))
    for threads in (1, 4):
        video = open_video(CASES / name, num_threads=threads)
        asked = [everything, *([i] for i in everything[:30]), *([i] for i in everything[:-20:-1])]
        asked += [rng.choices(everything, k=rng.randint(1, 4)) for _ in range(20)]
        for indices in asked:
            video[rng.choice([indices[0], rng.choice(everything)])]
            for index, kind, rows in zip(indices, *video.motion(indices), strict=True):
                assert kind == wanted.kind[index]
                assert rows.tobytes() == wanted.vectors[index].tobytes(), index
    assert np.array_equal(video[:], open_video(CASES / name)[:])


@pytest.mark.parametrize("turn", ["00", "40", "80", "c0"])
@pytest.mark.parametrize("mirrored", "01")
def test_a_turned_and_mirrored_picture(tmp_path, turn, mirrored):
    stored = film(tmp_path / "a.h264", size=(136, 168)).read_bytes()
    data = with_sei(stored, "h264", 47, f"0 {mirrored} 0 {int(turn, 16):08b} 00000000 010 0")
    video = open_video(data)
    assert (video.info.rotation, video.info.mirrored) != (0, False) or turn + mirrored == "000"
    assert_explains(video, 5)
    plain = open_video(stored).motion([5]).vectors[0]
    assert np.array_equal(open_video(data, rotate=False).motion([5]).vectors[0], plain)


def test_a_picture_that_is_turned_or_sized_unlike_the_first(tmp_path):
    first = film(tmp_path / "a.h264").read_bytes()
    upside_down = with_sei(first, "h264", 47, "0 0 0 10000000 00000000 010 0")
    assert_explains(open_video(first + upside_down), FRAMES + 5)
    large = film(tmp_path / "large.h264", size=(288, 352)).read_bytes()
    own = open_video(first).motion([5]).vectors[0]
    stretched = open_video(large + first).motion([FRAMES + 5]).vectors[0]
    assert np.array_equal(stretched, own * [2, 2, 2, 2, 2, 2, 1])


@pytest.mark.parametrize("pixels", ["yuv420p", "yuv420p10"])
def test_the_crop_of_the_stream_and_of_the_container(tmp_path, pixels):
    whole = film(tmp_path / "whole.mov", f"{X264} -bf 0 -pix_fmt {pixels}")
    options = "-bsf:v h264_metadata=crop_top=6:crop_left=10 -metadata:s:v rotate=90"
    path = remux(whole, tmp_path / "cropped.mov", options)
    assert_explains(open_video(path), 5)
    corner = open_video(path, rotate=False).motion([5]).vectors[0]
    assert set(corner[:, 0] % 8) == {0, 2} and set(corner[:, 1] % 8) == {0, 6}
    # 120 x 100, with its centre 20 to the left and 10 up.
    box = struct.pack(">I4s8i", 40, b"clap", 120, 1, 100, 1, -20, 1, -10, 1)
    names = [b"trak", b"mdia", b"minf", b"stbl", b"stsd", b"avc1"]
    turned = remux(whole, tmp_path / "turned.mov", "-metadata:s:v rotate=90").read_bytes()
    video = open_video(with_box(turned, names, lambda body: body[:78] + box + body[78:]))
    assert video.picture_size == (120, 100)
    assert_explains(video, 5)


def test_options_for_pixels_change_nothing_and_results_are_the_callers_own():
    path = CASES / "h264_plain.mp4"
    wanted = open_video(path).motion([-1]).vectors[0]
    video = surereel.Video(path, crop=(2, 2, 40, 40), size=16, flip=True, dtype="float16")
    motion = pickle.loads(pickle.dumps(video.motion(torch.tensor([-1, len(video) - 1]))))
    assert type(motion) is surereel.Motion and "2 frames" in repr(motion)
    one, twin = video.motion([-1, -1]).vectors
    one.zero_()
    assert np.array_equal(twin, wanted) and np.array_equal(motion.vectors[1], wanted)
    assert video.motion([0]).vectors[0].shape == (0, 7)
    assert video.motion([]) == ([], [])


@pytest.mark.parametrize("codec", [f"{X264} -bf 0", "-c:v mpeg4 -q:v 2", "-c:v mpeg2video -q:v 2"])
def test_damage_is_as_for_frames(tmp_path, codec):
    path = film(tmp_path / "a.mp4", codec)
    packet = packets_of(path)[15]
    data = patched(path.read_bytes(), packet["pos"] + packet["size"] // 2, b"\0\0\1\xb2" * 4)
    video = open_video(data)
    assert np.array_equal(*(each.motion([14]).vectors[0] for each in (video, open_video(path))))
    for read in (video.frames, video.motion):
        for index in (15, 23):
            with pytest.raises(surereel.DamageError, match=f"frame {index}.*on_damage"):
                read([index])
    with pytest.warns(surereel.VideoWarning, match="damaged"):
        kind, vectors = open_video(data, on_damage="warn").motion([14, 15, 23])
    assert kind == ["P"] * 3 and [len(rows) > 0 for rows in vectors] == [True, False, False]


def test_what_is_refused(tmp_path):
    for name, cause in [("vp9_alt_ref.webm", "vp9"), ("hevc_10bit.mp4", "hevc")]:
        with pytest.raises(surereel.UnsupportedError, match=f"{cause}, whose motion vectors"):
            open_video(CASES / name).motion([0])
    fields = film(tmp_path / "a.mpg", "-c:v mpeg2video -flags +ildct+ilme")
    for path in (CASES / "interlaced.mp4", fields):
        with pytest.raises(surereel.UnsupportedError, match="frame 3 is interlaced"):
            open_video(path).motion([3])
    video = open_video(CASES / "h264_plain.mp4", byte_limit=5000)
    with pytest.raises(surereel.LimitError, match="byte_limit"):
        video.motion(range(len(video)))
    with pytest.raises(surereel.LimitError):
        video.motion(range(1 << 40))
    with pytest.raises(IndexError):
        video.motion([len(video)])
    with pytest.raises(TypeError):
        video.motion([1.5])
