"""The `loopcheck` command."""

import signal
import sys
from typing import NoReturn

from . import _native


def main() -> NoReturn:
    # Python has changed how these signals are handled, and the command expects them as a new process has them.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    if sys.platform != "win32":
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    _native.main(["loopcheck", *sys.argv[1:]])


if __name__ == "__main__":
    main()
