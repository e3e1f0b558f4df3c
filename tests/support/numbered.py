"""Videos whose pictures say which video they belong to, as well as which frame they are."""

import barcode
from clips import H264, ffmpeg

#: Frame i of video k shows k * APART + i.
APART = 64


def encode_from(first, frames, path, options=H264):
    """Encode the pictures numbered first, first + 1… at 25 a second, and return the path."""
    pictures = b"".join(barcode.draw(first + n, 160, 96).tobytes() for n in range(frames))
    raw = "-f rawvideo -pix_fmt rgb24 -s 160x96 -framerate 25 -i - -pix_fmt yuv420p -threads 1"
    ffmpeg(raw, options, path, stdin=pictures)
    return path


def numbered_videos(folder, lengths):
    """In three containers by turns."""
    return [
        encode_from(k * APART, frames, folder / f"{k}.{('mp4', 'mkv', 'ts')[k % 3]}")
        for k, frames in enumerate(lengths)
    ]
