"""Runs the Terminal Survival of --game-path as a guest: in a process and a folder of its own."""

import json
import os
import select
import shutil
import sys
from functools import partial
from pathlib import Path
from typing import cast

from games import GameError
from games.process import Child, Deadline

from ._published import PACKAGE, Answer

_ANSWER_SECONDS = 30.0  # that the guest may take over one command
_POLL_SECONDS = 0.1  # between looks at that time limit
_FLOOD_BYTES = 1_000_000  # an answer must be shorter than this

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
        self._child = Child(argv, furnish=partial(_copy_package, folder / PACKAGE))

    def ask(self, command: str | None) -> Answer:
        """Type a command, or with None begin the game."""
        request = json.dumps(command).encode() + b"\n"
        response = json.loads(self._exchange(request))
        if "error" in response:
            raise GameError(f"Terminal Survival failed with {response['error']}.")
        return cast(Answer, response)

    def close(self) -> None:
        """Stop the process, and remove its folder."""
        self._child.close()

    def _exchange(self, request: bytes) -> bytes:
        """Send one line, and return the line that comes back.

        The guest may stop reading or writing at any byte. So both lines go in pieces that cannot
        block, and the time limit is checked between them.
        """
        to_guest = self._child.stdin
        from_guest = self._child.stdout
        assert to_guest and from_guest  # a child without a terminal has pipes

        unsent = request
        response = b""
        deadline = Deadline(_ANSWER_SECONDS)
        while not response.endswith(b"\n"):
            if deadline.passed():
                raise GameError(f"Terminal Survival gave no answer in {_ANSWER_SECONDS:g} seconds.")

            to_write = [to_guest] if unsent else []
            readable, writable, _ = select.select([from_guest], to_write, [], _POLL_SECONDS)
            if readable:
                piece = from_guest.read(_FLOOD_BYTES)
                if not piece:
                    raise GameError("Terminal Survival's process ended unexpectedly.")
                response += piece
            elif writable:
                written = to_guest.write(unsent[: select.PIPE_BUF])
                unsent = unsent[written:]

            if len(response) >= _FLOOD_BYTES:
                raise GameError(
                    f"Terminal Survival flooded the screen with {_FLOOD_BYTES:,} bytes."
                )
        return response


def _copy_package(package: Path, scratch: Path) -> None:
    """Copy the game into the scratch folder, but for data files with `save` in their path."""

    def copy_unless_a_save(source: str, target: str) -> None:
        is_code = source.endswith(".py")
        mentions_save = "save" in os.path.relpath(source, package).lower()
        if is_code or not mentions_save:
            shutil.copyfile(source, target)

    shutil.copytree(package, scratch / PACKAGE, copy_function=copy_unless_a_save)
