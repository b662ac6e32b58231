"""The default engine's own process: `python -I _voxam.py SITE_PACKAGES VOXAM_ARGUMENTS...`.

This is voxam's command line with one repair. Over GlkOte it gives Z-code no transcript file,
so SCRIPT, which nearly every story offers, would stop the engine.
"""

import sys
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any


def _main(site_packages: str, *arguments: str) -> int:
    sys.path.append(site_packages)  # the engine's bare environment may not lead to it
    zcode: Any = import_module("voxam.zmachine.glkote")
    scribe = import_module("voxam.scribe").FileScribe(Path("story.scr"), Path("story.cmd"))
    zcode.Machine = partial(zcode.Machine, scribe=scribe)
    return int(import_module("voxam.cli").main(arguments))


if __name__ == "__main__":
    sys.exit(_main(*sys.argv[1:]))
