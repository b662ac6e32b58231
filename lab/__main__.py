"""The way in, for `adventure.sh` and for the installed command."""

import os
import signal
import sys


def main(checkout: str | None = None) -> None:
    # Until the command begins there is nothing to tidy up, so Ctrl-C need print no traceback.
    signal.signal(signal.SIGINT, lambda number, frame: os._exit(128 + number))

    from pathlib import Path

    from lab import cli

    cli.main(checkout=Path(checkout) if checkout else None)


if __name__ == "__main__":
    # The install has put the checkout on the path too, by a .pth file, but on macOS Python may
    # take that file for a hidden one and skip it.
    checkout = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))
    sys.path.insert(0, checkout)
    main(checkout)
