"""Run clang-tidy on C++ files, in parallel: tidy.py CLANG_TIDY BUILD_DIR FILE..."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor


def main() -> int:
    program, build, *files = sys.argv[1:]

    def passes(file: str) -> bool:
        command = [program, "--quiet", "-p", build, file]
        result = subprocess.run(command, capture_output=True, text=True)
        if result.returncode:
            print(result.stdout or result.stderr, end="", flush=True)
        return result.returncode == 0

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return int(not all(list(pool.map(passes, files))))


if __name__ == "__main__":
    sys.exit(main())
