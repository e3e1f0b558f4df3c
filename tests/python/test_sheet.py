import base64
import io
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

import surereel

# 60 frames of 160 x 96.
CLIP = Path(__file__).parents[1] / "data/cases" / "h264_plain.mp4"
# Tiles of the frame's own size lie this far apart, and this far from the edge.
ACROSS, DOWN, EDGE = 166, 122, 6


def pixels(png):
    return np.asarray(Image.open(io.BytesIO(png)))


def tile(sheet, row, column):
    return sheet[EDGE + DOWN * row :, EDGE + ACROSS * column :][:96, :160].transpose(2, 0, 1)


def displayed(shown):
    return base64.b64decode(re.search('"data:image/png;base64,(.*)"', shown._repr_html_())[1])


def test_a_videos_sheet_holds_evenly_spread_frames():
    video = surereel.Video(CLIP, output="numpy")
    sheet = pixels(surereel.contact_sheet(video, count=6, columns=3, tile_size=160))
    assert sheet.shape == (2 * DOWN + EDGE, 3 * ACROSS + EDGE, 3)
    for place, index in enumerate(range(5, 60, 10)):
        assert np.array_equal(tile(sheet, *divmod(place, 3)), video[index])


@pytest.mark.parametrize("options", [{}, {"output": "numpy"}, {"layout": "HWC", "dtype": "uint16"}])
def test_frames_look_as_their_video_does(options):
    video = surereel.Video(CLIP, **options)
    frames = video.frames([(2 * place + 1) * 60 // 32 for place in range(16)])
    assert np.abs(pixels(displayed(frames)).astype(int) - pixels(displayed(video))).max() <= 1


def test_collated_clips_get_a_row_each():
    video = surereel.Video(CLIP)
    batch = torch.utils.data.default_collate([video.frames([i, i + 1, i + 2]) for i in (0, 40)])
    sheet = pixels(surereel.contact_sheet(batch, tile_size=160))
    assert sheet.shape == (2 * DOWN + EDGE, 3 * ACROSS + EDGE, 3)
    assert np.array_equal(tile(sheet, 1, 2), video[42])
    assert displayed(batch) == surereel.contact_sheet(batch, tile_size=120)


def test_a_loaders_batch_shows_its_clips():
    loader = surereel.ClipLoader([CLIP] * 10, frames=16, start="center", batch_size=10)
    batch = next(iter(loader))
    sheet = pixels(surereel.contact_sheet(batch, count=3, columns=2, tile_size=160))
    assert sheet.shape == (3 * DOWN + EDGE, 2 * ACROSS + EDGE, 3)
    assert np.array_equal(tile(sheet, 2, 1), batch.data[2, 12])
    assert displayed(batch) == surereel.contact_sheet(batch, count=8, tile_size=120)


def test_planes_show_their_luma():
    frames = surereel.Video(CLIP, pixels="yuv", output="numpy").frames([9])
    frames.data[0].flags.writeable = False
    sheet = pixels(surereel.contact_sheet(frames, tile_size=160))
    assert np.array_equal(tile(sheet, 0, 0)[1], frames.data[0][0])


def test_a_name_stays_text(tmp_path):
    path = shutil.copy(CLIP, tmp_path / "<script>&.mp4")
    page = surereel.Video(path)._repr_html_()
    assert "&lt;script&gt;&amp;.mp4: 60 frames" in page
    assert "<script" not in page


def test_with_nothing_to_show_a_notebook_falls_back_to_the_repr():
    with surereel.Video(CLIP) as video:
        assert video.frames([])._repr_html_() is None
    assert video._repr_html_() is None
    assert "60 frames" in repr(video)


def test_bad_arguments_are_named():
    video = surereel.Video(CLIP)
    with pytest.raises(TypeError, match="not Tensor"):
        surereel.contact_sheet(video[0])
    with pytest.raises(TypeError, match="columns"):
        surereel.contact_sheet(video, columns="4")
    with pytest.raises(ValueError, match="too large"):
        surereel.contact_sheet(video, tile_size=10**12)
