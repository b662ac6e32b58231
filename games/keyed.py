"""Any program that is played by single keys, as a game: keys in, a frame out."""

import os
import re
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Literal

from games import About, GameError, Measures, Reply
from games._child import Deadline
from games.terminal import _NAMED_KEYS, Terminal, parse_keys

_MAX_KEYS = 500
_COMMAND_SECONDS = 300.0  # generous, as a busy frame cannot be replayed
_HUNG_AFTER = 3  # commands in a row that ran out of time, with no rest between
_LOAD_SECONDS = 300.0  # for a step of the start-up
_COLOURS = re.compile("<colou?rs>", re.IGNORECASE | re.ASCII)
_KEYS = (
    f"Each character is one key press, case kept, up to {_MAX_KEYS} in a command, with no "
    f"Enter added; other keys are written {', '.join([*_NAMED_KEYS][:-1])} and <f1>."
)


class Keyed(ABC):
    """A subclass gives `about` and `command`, and what it knows of `is_over` and `read`."""

    about: About
    columns, rows = 80, 24
    keyboard = f"{_KEYS} <colours> presses nothing, and shows the screen's colours and cursor too."
    _is_running = False
    _measures = Measures()

    @abstractmethod
    def command(self, seed: int) -> list[str]:
        """The program and its arguments. It runs in a scratch folder, which is also its home."""

    def is_over(self, screen: str) -> bool:
        """Whether a life has ended. The program may exit only then, and only with status 0."""
        return self._terminal.exit_status == 0

    def read(self, screen: str) -> Measures:
        """What the screen tells the researcher."""
        return Measures()

    def start(self, seed: int) -> str:
        self._launch(seed)
        self._open_life()
        self._busy_commands, self._is_running = 0, True
        self._measures = self.read(self._terminal.text())
        return self._frame()

    def send(self, command: str) -> Reply:
        if not self._is_running:
            raise GameError("The game has not been started.")
        typed = _COLOURS.sub("", command) if "<colours>" in self.keyboard else command
        keys = parse_keys(typed)
        notice: Literal["not_typed", "busy"] | None = "not_typed"
        if keys is not None and len(keys) <= _MAX_KEYS:
            notice = None if self._type(keys) else "busy"
        self._measures = self.read(screen := self._terminal.text())
        is_over = self.is_over(screen)
        frame = self._frame() + (f"\n{self._terminal._in_colour()}" if typed != command else "")
        return Reply(frame, is_over, None if is_over else notice)

    def measure(self) -> Measures:
        return self._measures

    def close(self) -> None:
        self._is_running = False
        if hasattr(self, "_terminal"):
            self._terminal.close()

    def _furnish(self, folder: Path) -> None:
        self._folder = folder

    def _open_life(self) -> None:
        """Go from the program's first screen to the first that the player sees."""
        self._load()

    def _frame(self) -> str:
        return self._terminal.text()

    def _launch(self, seed: int) -> None:
        self.close()
        env = {"PATH": os.pathsep.join(os.get_exec_path())}
        self._terminal: Terminal = Terminal(
            self.command(seed), env=env, columns=self.columns, rows=self.rows, furnish=self._furnish
        )

    def _load(self, keys: str = "") -> None:
        """Take a step of the start-up, and wait for the program to rest."""
        for key in parse_keys(keys) or [b""]:
            self._terminal.press(key)
            if not self._terminal.settle(_LOAD_SECONDS) or self._terminal.exit_status is not None:
                raise self._stopped("in its start-up")

    def _type(self, keys: list[bytes]) -> bool:
        """Press each key once the game waits for it, until a life ends. False if time ran out."""
        deadline = Deadline(_COMMAND_SECONDS)
        # A key that reached a busy game would be lost, or land on a turn that the clock chose.
        if (self._busy_commands or not keys) and not self._wait(deadline):
            return False
        for key in keys:
            if self.is_over(self._terminal.text()):
                break
            self._terminal.press(key)
            if not self._wait(deadline):
                return False
        return True

    def _wait(self, deadline: Deadline) -> bool:
        is_ready = False
        while not is_ready and not deadline.passed():
            is_ready = self._terminal.settle(0.1)  # briefly, as a deadline must be asked often
        self._busy_commands = 0 if is_ready else self._busy_commands + 1
        status = self._terminal.exit_status
        if status or (status == 0 and not self.is_over(self._terminal.text())):
            raise self._stopped("in mid-life")
        if self._busy_commands >= _HUNG_AFTER:
            raise self._stopped(f"for {_HUNG_AFTER} commands in a row")
        return is_ready

    def _stopped(self, when: str) -> GameError:
        status, screen = self._terminal.exit_status, self._terminal.text()
        what = "was stuck" if status is None else f"exited with status {status}"
        return GameError(f"The game {what} {when}. Its screen:\n{screen or '(blank)'}")
