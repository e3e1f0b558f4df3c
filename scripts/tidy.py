"""Run clang-tidy on C++ files: tidy.py CLANG_TIDY BUILD_DIR FILE...

The files of one folder are joined, so that their headers are parsed once. That also finds the
clashes of file-local names that would break a unity build.
"""

import os
import re
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

STANDS_ALONE = re.compile(r"HWY_TARGET_INCLUDE|LLVMFuzzerTestOneInput|int main\(")


def group(files: list[Path]) -> list[list[Path]]:
    groups: dict[Path, list[Path]] = defaultdict(list)
    for file in files:
        groups[file if STANDS_ALONE.search(file.read_text()) else file.parent].append(file)
    return sorted(groups.values(), key=len, reverse=True)


def main() -> int:
    program, build, *names = sys.argv[1:]

    def passes(files: list[Path]) -> bool:
        joined = [f"--extra-arg=-include{file}" for file in files[:-1]]
        command = [program, "--quiet", "-p", build, *joined, str(files[-1])]
        result = subprocess.run(command, capture_output=True, text=True)
        if result.returncode:
            print(result.stdout or result.stderr, end="", flush=True)
        return result.returncode == 0

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(passes, group([Path(name).resolve() for name in names])))
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
