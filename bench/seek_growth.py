"""Compare a seek in 30 minutes with one in 3: seek_growth.py LECTURE.mp4. Exits 1 if it doubles.

LECTURE.mp4 comes from make_wide_clips.sh. It is remuxed into each container that has an index.
Each figure is for a new process, and includes opening the file.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

CONTAINERS = {
    "mp4": [],
    "fragments.mp4": ["-movflags", "frag_keyframe+empty_moov"],
    "mkv": [],
    "avi": [],
    "asf": [],
    "nut": [],
}
WORK = {
    "seek": "next(surereel.VideoReader(path, num_threads=1, output='numpy').seek(150))",
    "sound": "surereel.read_audio(path, start=150, stop=160, output='numpy')",
}
MEASURE = """
import re, sys, time, timeit, numpy, surereel
path = sys.argv[1]
def peak():
    return int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1e3
surereel.probe()
before = peak()
seconds = timeit.timeit(sys.argv[2], timer=time.process_time, number=1, globals=globals())
memory = peak() - before
later = timeit.repeat(sys.argv[2], timer=time.process_time, number=1, repeat=8, globals=globals())
print(1e3 * min(seconds, *later), memory)
"""


def cost(path: Path, statement: str) -> list[float]:
    """Milliseconds, and the megabytes by which the process's peak rises."""
    printed = subprocess.check_output([sys.executable, "-c", MEASURE, path, statement])
    return [float(word) for word in printed.split()]


def main() -> int:
    met = True
    for suffix, options in CONTAINERS.items():
        with tempfile.TemporaryDirectory() as folder:
            paths = [Path(folder, f"{seconds}.{suffix}") for seconds in (180, 1800)]
            for path in paths:
                length = ["-t", path.name.partition(".")[0]]
                copying = ["-v", "error", "-i", f"file:{sys.argv[1]}", *length, "-c", "copy"]
                subprocess.run(["ffmpeg", *copying, *options, path], check=True)
            for name, statement in WORK.items():
                (ms, mb), (long_ms, long_mb) = (cost(path, statement) for path in paths)
                within = long_ms <= 2 * ms and long_mb <= 2 * mb
                met = met and within
                print(
                    f"{'ok   ' if within else 'SHORT'} {name + '/' + suffix:20}",
                    f"{ms:.1f} ms, then {long_ms:.1f}; {mb:.1f} MB, then {long_mb:.1f}",
                )
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
