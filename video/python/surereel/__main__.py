"""The `surereel` command, which is also `python -m surereel`."""

import os
import signal
import sys

from . import _native


def main() -> int:
    """Run the command line, and return the exit status."""
    # The command handles signals as a program of its own would.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    return _native.run_command([os.fsencode(argument) for argument in sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
