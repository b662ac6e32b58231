"""Runs a Terminal Survival from --game-path, apart from the harness and the user's save."""

import json
import os
import select
import shutil
import sys
from functools import partial
from pathlib import Path
from typing import Any

from games import GameError
from games._child import Child, Deadline

from ._published import PACKAGE

_PATIENCE = 30.0  # seconds that another copy of the game may take to answer
_FLOOD = 1_000_000


class Guest(Child):
    """Its home, working folder and files are all scratch, so it never meets the user's save."""

    def __init__(self, folder: Path) -> None:
        argv = [sys.executable, "-B", "-X", "utf8", str(Path(__file__).with_name("_published.py"))]
        super().__init__(argv, furnish=partial(_copy, folder / PACKAGE))

    def ask(self, command: str | None) -> dict[str, Any]:
        answer: dict[str, Any] = json.loads(self._exchange(json.dumps(command).encode() + b"\n"))
        if "error" in answer:
            raise GameError(f"Terminal Survival failed with {answer['error']}.")
        return answer

    def _exchange(self, unsent: bytes) -> bytes:
        """A line for a line, in pieces that cannot block: the guest may stop at any byte."""
        assert self.stdin and self.stdout
        line, deadline = b"", Deadline(_PATIENCE)
        while not line.endswith(b"\n"):
            if deadline.passed():
                raise GameError(f"Terminal Survival gave no answer in {_PATIENCE:g} seconds.")
            sending = [self.stdin] if unsent else []
            readable, writable, _ = select.select([self.stdout], sending, [], 0.1)
            if readable:
                if not (piece := self.stdout.read(_FLOOD)):
                    raise GameError("Terminal Survival's process ended unexpectedly.")
                line += piece
            elif writable:
                unsent = unsent[self.stdin.write(unsent[: select.PIPE_BUF]) :]
            if len(line) >= _FLOOD:
                raise GameError(f"Terminal Survival flooded the screen with {_FLOOD:,} bytes.")
        return line


def _copy(package: Path, home: Path) -> None:
    def copy_unless_a_save(source: str, target: str) -> None:
        if source.endswith(".py") or "save" not in os.path.relpath(source, package).lower():
            shutil.copyfile(source, target)

    shutil.copytree(package, home / PACKAGE, copy_function=copy_unless_a_save)
