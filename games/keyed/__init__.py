"""Any program that is played by single keys, as a game: keys in, a frame out.

keys        how a command spells its keys
terminal    runs the program, and tells when it waits for a key (_family, _pauses, _sleep)
_screen     what the program has drawn, in words (_sequences, _emulator, _colours)
"""

import re
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Literal

from games import About, GameError, Measures, Reply, SetupError
from games.keyed.keys import KEYBOARD, MAX_KEYS, parse_keys
from games.keyed.terminal import HOW_TO_GET_A_PROGRAM, Terminal
from games.process import Deadline

_COMMAND_SECONDS = 300.0  # generous, as a busy frame cannot be replayed
_LOAD_SECONDS = 300.0  # for a step of the start-up
_HUNG_AFTER = 3  # commands in a row that ran out of time, with no rest between
_SHELL_COULD_NOT_RUN_IT = (126, 127)  # the exit statuses of a wrapper whose program is missing
_COLOURS_KEY = re.compile("<colou?rs>", re.IGNORECASE | re.ASCII)


class Keyed(ABC):
    """A subclass gives `about` and `command`, and what it knows of `is_over` and `read`."""

    about: About
    columns = 80
    rows = 24
    keyboard = KEYBOARD

    # Set here, so that a subclass's constructor need not call ours.
    _terminal: Terminal  # from the first start
    _is_running = False
    _busy_commands = 0  # those in a row that ran out of time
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
        self._is_running = True
        self._busy_commands = 0
        self._measures = self.read(self._terminal.text())
        return self._frame()

    def send(self, command: str) -> Reply:
        if not self._is_running:
            raise GameError("The game has not been started.")
        wants_colours = _COLOURS_KEY.search(command)
        notice = self._type(_COLOURS_KEY.sub("", command))

        screen = self._terminal.text()
        self._measures = self.read(screen)
        frame = self._frame()
        if wants_colours:
            frame += "\n" + self._terminal.in_colour()
        if self.is_over(screen):
            return Reply(frame, game_over=True)
        return Reply(frame, notice=notice)

    def measure(self) -> Measures:
        return self._measures

    def close(self) -> None:
        self._is_running = False
        if hasattr(self, "_terminal"):
            self._terminal.close()

    def _furnish(self, folder: Path) -> None:
        """Prepare the scratch folder, before the program runs in it."""
        self._folder = folder

    def _open_life(self) -> None:
        """Go from the program's first screen to the first that the player sees."""
        self._load()

    def _frame(self) -> str:
        """What the player sees."""
        return self._terminal.text()

    def _launch(self, seed: int) -> None:
        self.close()
        argv = self.command(seed)
        self._terminal = Terminal(argv, columns=self.columns, rows=self.rows, furnish=self._furnish)

    def _load(self, keys: str = "") -> None:
        """Take a step of the start-up: press the keys, if any, and wait for the program."""
        if not keys:
            self._wait_in_start_up()
        for key in parse_keys(keys) or []:
            self._terminal.press(key)
            self._wait_in_start_up()

    def _wait_in_start_up(self) -> None:
        is_ready = self._terminal.settle(Deadline(_LOAD_SECONDS))
        if self._terminal.exit_status in _SHELL_COULD_NOT_RUN_IT:
            screen = self._terminal.text()
            raise SetupError(
                f"the game cannot be run. {HOW_TO_GET_A_PROGRAM} Its screen:\n{screen}"
            )
        if not is_ready or self._terminal.exit_status is not None:
            raise self._stopped("in its start-up")

    def _type(self, command: str) -> Literal["not_typed", "busy"] | None:
        """Press each key once the game waits for it, until a life ends. Returns a notice's name."""
        keys = parse_keys(command)
        if keys is None or len(keys) > MAX_KEYS:
            return "not_typed"

        deadline = Deadline(_COMMAND_SECONDS)
        # A key that reached a busy game would be lost, or land on a turn that the clock chose.
        must_wait_first = self._busy_commands > 0 or not keys
        if must_wait_first and not self._wait(deadline):
            return "busy"

        for key in keys:
            if self.is_over(self._terminal.text()):
                break
            self._terminal.press(key)
            if not self._wait(deadline):
                return "busy"
        return None

    def _wait(self, deadline: Deadline) -> bool:
        """Wait until the game wants a key. False if time ran out; GameError if it died or hung."""
        is_ready = self._terminal.settle(deadline)
        if is_ready:
            self._busy_commands = 0
        else:
            self._busy_commands += 1

        if self._has_crashed():
            raise self._stopped("in mid-life")
        if self._busy_commands >= _HUNG_AFTER:
            raise self._stopped(f"for {_HUNG_AFTER} commands in a row")
        return is_ready

    def _has_crashed(self) -> bool:
        """Whether the program has exited, other than cleanly at the end of a life."""
        status = self._terminal.exit_status
        if status is None:
            return False
        return status != 0 or not self.is_over(self._terminal.text())

    def _stopped(self, when: str) -> GameError:
        """The error for a game that has exited or is stuck, with its last screen."""
        status = self._terminal.exit_status
        what = "was stuck" if status is None else f"exited with status {status}"
        screen = self._terminal.text() or "(blank)"
        return GameError(f"The game {what} {when}. Its screen:\n{screen}")
