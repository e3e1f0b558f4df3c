"""`python -m surereel doctor [--json]`."""

import argparse
import sys

from ._probe import probe

REFUSED = 3


def main() -> int:
    """Print the probe's report, and return the exit status."""
    parser = argparse.ArgumentParser(prog="python -m surereel")
    commands = parser.add_subparsers(dest="command", required=True)
    doctor = commands.add_parser(
        "doctor", help=f"report on FFmpeg and the CPU; exit with {REFUSED} if they are refused"
    )
    doctor.add_argument("--json", action="store_true", help="print JSON")
    arguments = parser.parse_args()

    report = probe()
    print(report.to_json() if arguments.json else report)
    return 0 if report.ok else REFUSED


if __name__ == "__main__":
    sys.exit(main())
