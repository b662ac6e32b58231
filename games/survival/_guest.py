"""Runs the Terminal Survival of --game-path as a guest: in a process and a folder of its own."""

import os
import shutil
import sys
from functools import partial
from pathlib import Path
from typing import cast

from games import GameError
from games.process import Child
from games.process.engine import Engine, Limits

from ._published import PACKAGE, Answer

_LIMITS = Limits(seconds=30, output_mb=1)

# The script is named by its path, and imports nothing of this project. So it runs even where
# Python cannot find the project, as on a Mac that skips the editable install's .pth file.
# -B writes no bytecode, and `-X utf8` makes the pipes UTF-8 in any locale.
_SCRIPT = Path(__file__).with_name("_published.py")
_PYTHON_OPTIONS = ("-B", "-X", "utf8")


class Guest:
    """One life of another copy of the game.

    The package is copied to a scratch folder, which is also the process's home and working folder.
    So a game that saves in any usual place neither sees nor overwrites the user's save. This is no
    sandbox: the code runs with the user's rights. It can import what is installed beside the
    harness, but not its own neighbours in `folder`.
    """

    def __init__(self, folder: Path) -> None:
        argv = [sys.executable, *_PYTHON_OPTIONS, str(_SCRIPT)]
        try:
            child = Child(argv, furnish=partial(_copy_package, folder / PACKAGE))
        except OSError as error:
            raise GameError(f"Terminal Survival failed with {error!r}.") from error
        self._engine = Engine(child)

    def ask(self, command: str | None) -> Answer:
        """Type a command, or with None begin the game."""
        self._engine.begin_turn(_LIMITS)
        self._engine.write(command)
        response = self._engine.read()
        if response is None:
            raise GameError("Terminal Survival's process ended unexpectedly.")
        if "error" in response:
            raise GameError(f"Terminal Survival failed with {response['error']}.")
        return cast(Answer, response)

    def close(self) -> None:
        """Stop the process, and remove its folder."""
        self._engine.stop()


def _copy_package(package: Path, scratch: Path) -> None:
    """Copy the game into the scratch folder, but for data files with `save` in their path."""

    def copy_unless_a_save(source: str, target: str) -> None:
        is_code = source.endswith(".py")
        mentions_save = "save" in os.path.relpath(source, package).lower()
        if is_code or not mentions_save:
            shutil.copyfile(source, target)

    shutil.copytree(package, scratch / PACKAGE, copy_function=copy_unless_a_save)
