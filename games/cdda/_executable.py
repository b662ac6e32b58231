"""Where the game's program is."""

import os
import shutil
from pathlib import Path

from games import SetupError

_USUAL_FOLDERS = ("/usr/games", "/usr/local/games", "/usr/local/bin", "/opt/homebrew/bin")
_HOW_TO_GET = "Run `apt install cataclysm-dda-curses`, or give --game-path a curses build's file."


def find(game_path: Path | None) -> Path:
    """The first of: --game-path, CDDA_PATH, and `cataclysm` on PATH or in a usual folder."""
    if game_path:
        return _named_by("--game-path", str(game_path))
    if variable := os.environ.get("CDDA_PATH"):
        return _named_by("CDDA_PATH", variable)

    folders = os.pathsep.join([*os.get_exec_path(), *_USUAL_FOLDERS])
    if found := shutil.which("cataclysm", path=folders):
        return Path(found).absolute()
    raise SetupError(f"Cataclysm: DDA was not found. {_HOW_TO_GET}")


def _named_by(source: str, name: str) -> Path:
    path = Path(name).expanduser().absolute()
    if not path.is_file() or not os.access(path, os.X_OK):
        raise SetupError(f"{source} is {name}, which is no executable file. {_HOW_TO_GET}")
    return path
