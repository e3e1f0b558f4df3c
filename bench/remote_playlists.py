"""Read HLS videos from a slow and flaky server, and compare their frames with those from disk.

./dev python bench/remote_playlists.py CLIP [--videos 500] [--latency 0.02]
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import surereel
from slow_store import start_store

KINDS = {
    "plain": "",
    "keys": "-hls_key_info_file key.txt",
    "ranges": "-hls_flags single_file",
    "mp4": "-hls_segment_type fmp4",
}


def write_playlists(clip: Path, folder: Path) -> None:
    (folder / "secret.key").write_bytes(bytes(range(16)))
    (folder / "key.txt").write_text("secret.key\nsecret.key\n")
    for name, how in KINDS.items():
        options = f"-c copy -hls_time 1 -hls_playlist_type vod {how} {name}.m3u8".split()
        command = ["ffmpeg", "-v", "error", "-i", str(clip.resolve()), *options]
        subprocess.run(command, cwd=folder, check=True)


def checksums_of(src: str) -> list[int]:
    reader = surereel.VideoReader(src, num_threads=1, follow_links=True, output="numpy")
    return [zlib.crc32(frame["data"]) for frame in reader]


def read_all(sources: list[str]) -> tuple[float, list[list[int]]]:
    start = time.perf_counter()
    with ThreadPoolExecutor(8) as pool:
        sums = list(pool.map(checksums_of, sources))
    return time.perf_counter() - start, sums


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clip", type=Path)
    parser.add_argument("--videos", type=int, default=500)
    parser.add_argument("--latency", type=float, default=0.02, help="seconds before each answer")
    options = parser.parse_args()
    os.environ["no_proxy"] = "127.0.0.1"
    names = [f"{list(KINDS)[number % len(KINDS)]}.m3u8" for number in range(options.videos)]
    with tempfile.TemporaryDirectory() as folder:
        write_playlists(options.clip, Path(folder))
        store = start_store(Path(folder), options.latency, flaky=True)
        on_disk, expected = read_all([f"{folder}/{name}" for name in names])
        served, got = read_all([f"{store}/{number}/{name}" for number, name in enumerate(names)])
    same = sum(ours == theirs != [] for ours, theirs in zip(got, expected, strict=True))
    print(f"{same} of {len(names)} videos give the same frames, {sum(map(len, got))} in all")
    print(f"seconds: {on_disk:.1f} from disk, {served:.1f} from the server")
    return int(same < len(names))


if __name__ == "__main__":
    sys.exit(main())
