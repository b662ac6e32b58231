"""The way in for `adventure.sh`, whose `.env` and `logs` are in the checkout."""

import sys
from pathlib import Path

if __name__ == "__main__":
    # The install has put the checkout on the path too, by a .pth file, but on macOS Python may
    # take that file for a hidden one and skip it.
    checkout = Path(__file__).resolve().parent.parent
    sys.path.insert(0, str(checkout))

    from lab.cli import main

    main(checkout=checkout)
