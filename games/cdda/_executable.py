"""Where the game's program is, and whether it is a build that plays in a terminal."""

import os
import shutil
import sys
from contextlib import closing
from pathlib import Path

from games import SetupError
from games.keyed.terminal import Terminal
from games.process import Deadline

_USUAL_FOLDERS = ("/usr/games", "/usr/local/games", "/usr/local/bin", "/opt/homebrew/bin")
_HOW_TO_GET = "Run `apt install cataclysm-dda-curses`, or give --game-path a curses build's file."
_HOW_TO_GET_ON_A_MAC = (
    "Homebrew has only the tiles build. Download the `osx-terminal-only` file of release 0.H from "
    "https://github.com/CleverRaven/Cataclysm-DDA/releases, copy its app to Applications, and give "
    "--game-path /Applications/Cataclysm.app/Contents/Resources/cataclysm."
)
_VERSION_SECONDS = 30.0


def find(game_path: Path | str | None) -> Path:
    """The first of: --game-path, CDDA_PATH, and `cataclysm` on PATH or in a usual folder."""
    if game_path:
        return _named_by("--game-path", str(game_path))
    if variable := os.environ.get("CDDA_PATH"):
        return _named_by("CDDA_PATH", variable)

    folders = os.pathsep.join([*os.get_exec_path(), *_USUAL_FOLDERS])
    if found := shutil.which("cataclysm", path=folders):
        return Path(found).absolute()
    raise SetupError(f"Cataclysm: DDA was not found. {_how_to_get()}")


def refuse_tiles(executable: Path) -> None:
    """A tiles build would open a window, and leave the terminal blank."""
    if executable.resolve().name.endswith("-tiles") or "+tiles" in _version_text(executable):
        raise SetupError(
            f"{executable} is a tiles build of Cataclysm, which plays in a window of its own. "
            f"The player needs a curses build, which plays in a terminal. {_how_to_get()}"
        )


def _version_text(executable: Path) -> str:
    """What `--version` shows. 0.F-3 lacks that flag, and shows its first screen instead."""
    with closing(Terminal([str(executable), "--version"])) as terminal:
        terminal.settle(Deadline(_VERSION_SECONDS))
        return terminal.text()


def _how_to_get() -> str:
    return _HOW_TO_GET_ON_A_MAC if sys.platform == "darwin" else _HOW_TO_GET


def _named_by(source: str, name: str) -> Path:
    path = Path(name).expanduser().absolute()
    if not path.is_file() or not os.access(path, os.X_OK):
        raise SetupError(f"{source} is {name}, which is no executable file. {_how_to_get()}")
    return path
