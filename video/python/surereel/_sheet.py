"""Contact sheets, and their display in notebooks."""

from __future__ import annotations

from typing import Any

import numpy as np

from . import _native
from ._errors import Error
from ._options import plain
from ._output import Array, view_to_fill
from ._pickles import public


@public
def contact_sheet(
    shown: Any, *, count: int = 16, columns: int | None = None, tile_size: int = 240
) -> bytes:
    """Draw frames in a grid, each above its time and its index, and get the bytes of a PNG file.

    Args:
        shown: A Video, Frames, or a batch of clips, which gets one row for each clip.
        count: The most frames to show, spread evenly. Of a batch, the most clips.
        columns: By default, enough to fill about 1,000 pixels. Of a batch, 8.
        tile_size: The longer side of each picture.
    """
    options = _native.SheetOptions(*plain([count, columns, tile_size]))
    if isinstance(video := getattr(shown, "_video", None), _native.Video):
        return _native.sheet_of_video(video, options)
    if not all(hasattr(shown, field) for field in ("data", "pts", "index", "damaged")):
        raise TypeError(f"a contact sheet shows a Video or Frames, not {type(shown).__name__}")
    is_plane = isinstance(shown.data, tuple | list)
    pictures = _in_host_memory(shown.data[0] if is_plane else shown.data)
    pts, index, damaged = (x.reshape(-1).tolist() for x in (shown.pts, shown.index, shown.damaged))
    draw = _native.sheet_of_batch if _is_batch(shown) else _native.sheet_of_frames
    return draw(view_to_fill(pictures), is_plane, pts, index, damaged, options)


def as_html(shown: Any) -> str | None:
    """The repr above a contact sheet. With None, a notebook shows the repr alone."""
    import base64
    import html

    try:
        png = contact_sheet(shown, **({"count": 8, "tile_size": 120} if _is_batch(shown) else {}))
    except (Error, ValueError):
        return None
    caption, picture = html.escape(repr(shown)), base64.b64encode(png).decode()
    return f'<pre>{caption}</pre><img alt="contact sheet" src="data:image/png;base64,{picture}">'


def _is_batch(shown: Any) -> bool:
    return bool(shown.pts.ndim > 1)


def _in_host_memory(pictures: Array) -> Array:
    if isinstance(pictures, np.ndarray):
        return np.require(pictures, requirements=["C", "A", "W"])
    return pictures.detach().cpu()
