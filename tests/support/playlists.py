"""Playlists of three segments of a second. Frame i shows i."""

import functools
import tempfile
from pathlib import Path

import surereel
from clips import H264, encode, ffmpeg, number_of

NUMBERS = list(range(60))
HLS_KINDS = {
    "plain": "",
    "keys": "-hls_key_info_file {folder}/key.txt",
    "ranges": "-hls_flags single_file",
    "keys and ranges": "-hls_key_info_file {folder}/key.txt -hls_flags single_file",
    "mp4": "-hls_segment_type fmp4",
    "mp4 ranges": "-hls_segment_type fmp4 -hls_flags single_file",
}


@functools.cache
def _clip():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "clip.mp4")
        return encode(path, H264, fps=20, inputs="-f lavfi -i sine=r=16000:d=3").read_bytes()


def _write(path, options):
    source = path.with_name("source.mp4")
    source.write_bytes(_clip())
    # The muxers name their segments after a plain path.
    ffmpeg("-i", source, options, f"'{path}'")
    source.unlink()
    return path


def make_hls(folder, kind="plain", more="-c copy", name="v"):
    """Write name.m3u8, and name0.ts and so on."""
    if "keys" in kind:
        (folder / "secret.key").write_bytes(bytes(range(16)))
        (folder / "key.txt").write_text(f"secret.key\n{folder}/secret.key\n")
    options = HLS_KINDS[kind].format(folder=folder)
    return _write(folder / f"{name}.m3u8", f"{more} -hls_time 1 -hls_playlist_type vod {options}")


def make_dash(folder, more=""):
    return _write(folder / "v.mpd", f"-c:v copy -an -seg_duration 1 {more}")


def publish(store, playlist, prefix=""):
    """Serve all of its folder, and give its URL."""
    for file in playlist.parent.iterdir():
        store.put(prefix + file.name, file.read_bytes())
    return f"{store.url}/{prefix}{playlist.name}"


def numbers_in(src, **options):
    reader = surereel.VideoReader(src, output="numpy", **{"timeout": 60, **options})
    return [number_of(frame["data"]) for frame in reader]
