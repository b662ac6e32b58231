"""A terminal with nobody at it: a pty, an emulator, and a way to tell when the program waits."""

import contextlib
import fcntl
import os
import re
import select
import termios
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path

import psutil
import pyte
from pyte.screens import Char

from games import GameError
from games._child import Child, Deadline

# As terminfo has them for TERM=linux, which asks nothing of the emulator that pyte lacks.
_NAMED_KEYS = {
    "<enter>": b"\r",
    "<esc>": b"\x1b",
    "<space>": b" ",
    "<tab>": b"\t",
    "<btab>": b"\x1b\t",
    "<bs>": b"\x7f",
    "<del>": b"\x1b[3~",
    "<up>": b"\x1b[A",
    "<down>": b"\x1b[B",
    "<left>": b"\x1b[D",
    "<right>": b"\x1b[C",
    "<home>": b"\x1b[1~",
    "<end>": b"\x1b[4~",
    "<pgup>": b"\x1b[5~",
    "<pgdn>": b"\x1b[6~",
    "<f1>": b"\x1b[[A",
}
_KEY = re.compile("|".join([*_NAMED_KEYS, "."]), re.IGNORECASE | re.ASCII)
_ENVIRONMENT = {"TERM": "linux", "LC_ALL": "C.UTF-8", "NCURSES_NO_UTF8_ACS": "1"}
# The emulator's names of colours, and what a person calls them on this terminal.
_DULL = {"default": "grey", "white": "grey"}
_BRIGHT = {"default": "white", "white": "white", "black": "dark grey", "brown": "yellow"}

# A program also sleeps to tell Esc from an arrow, commonly for 10 ms, so a rest must outlast that.
# It must be seen several times too, lest a stall of this process pass for one.
_REST_SECONDS, _REST_LOOKS = 0.015, 5
_LOOK_SECONDS = 0.001


def parse_keys(command: str) -> list[bytes] | None:
    """The bytes of each key in `ab<enter>`, or None if it holds anything unprintable."""
    if not command.isprintable():
        return None
    return [_NAMED_KEYS.get(key.lower(), key.encode()) for key in _KEY.findall(command)]


class Terminal:
    """Runs one program, which inherits no open file and no variable but those in `env`."""

    def __init__(
        self,
        argv: Sequence[str],
        *,
        env: Mapping[str, str] | None = None,
        cwd: str | None = None,
        columns: int = 100,
        rows: int = 36,
        furnish: Callable[[Path], object] | None = None,  # fills a scratch folder to run it in
    ) -> None:
        self._screen = pyte.Screen(columns, rows)
        self._stream = pyte.ByteStream(self._screen)
        self._cells: dict[int, list[Char]] = {}
        self._cpu_seconds = 0.0
        self._family: list[psutil.Process] = []
        self._child: Child | None = None
        with contextlib.ExitStack() as cleanup:
            # The program's end stays open here too: that is where its unread keys can be seen.
            self._our_end, self._its_end = os.openpty()
            cleanup.callback(os.close, self._its_end)
            cleanup.callback(os.close, self._our_end)
            termios.tcsetwinsize(self._its_end, (rows, columns))
            env, cwd = {**_ENVIRONMENT, **(env or {})}, cwd or (None if furnish else os.curdir)
            try:
                self._child = Child(argv, env=env, cwd=cwd, furnish=furnish, terminal=self._its_end)
                cleanup.callback(self._child.close)
            except OSError as error:
                if error.filename != argv[0]:
                    raise
                self._screen.draw(f"{argv[0]}: {error.strerror}")  # as a shell would
            self._cleanup = cleanup.pop_all()

    @property
    def exit_status(self) -> int | None:
        """None while the program runs; negative if a signal ended it."""
        return self._child.status() if self._child else 1

    def press(self, key: bytes) -> None:
        """Send one key. Call `settle` before the next, as many programs drop typeahead."""
        os.write(self._our_end, key)

    def settle(self, seconds: float) -> bool:
        """Draw until the program waits for a key or has ended. False if `seconds` pass first."""
        deadline = Deadline(seconds)
        while not deadline.passed():
            has_ended = self.exit_status is not None
            try:
                if not self._draw() and (has_ended or self._rests()):
                    return True
            except (OSError, psutil.Error):  # something has just ended
                self._family = []
        return False

    def text(self) -> str:
        """The screen, without trailing blanks."""
        return "\n".join("".join([c.data for c in row]).rstrip() for row in self._rows()).rstrip()

    def highlights(self, background: str) -> list[str]:
        """Each stretch of a row that has this background colour, in reading order."""
        return [text for text, _ in self._placed_highlights(background)]

    def close(self) -> None:
        """Kill the program and all that it started. Safe to repeat."""
        self._cleanup.close()

    def _placed_highlights(self, background: str) -> Iterator[tuple[str, str]]:
        for y, row in enumerate(self._rows()):
            lit = [background == (cell.fg if cell.reverse else cell.bg) for cell in row]
            for is_lit, run in groupby(range(len(row)), lit.__getitem__):
                if is_lit and (xs := list(run)):
                    yield "".join(row[x].data for x in xs), _position(y, xs[0])

    def _in_colour(self) -> str:
        """The rows again, numbered, and the cursor unless it is hidden from a person too."""
        rows = [f"{y:2} {_name_colours(row)}".rstrip() for y, row in enumerate(self._rows(), 1)]
        cursor = self._screen.cursor
        x = min(cursor.x, self._screen.columns - 1)  # pyte lets it pass the edge
        where = "hidden" if cursor.hidden else _position(cursor.y, x)
        return "\n".join(["[colours, row by row]", *rows, f"[cursor: {where}]"])

    def _rows(self) -> list[list[Char]]:
        """Only changed rows are read again."""
        # Not pyte's own `display`, which is slower and fails on a half-overwritten wide character.
        while self._screen.dirty:
            y = self._screen.dirty.pop()
            self._cells[y] = [self._screen.buffer[y][x] for x in range(self._screen.columns)]
        return [self._cells[y] for y in range(self._screen.lines)]

    def _draw(self) -> bool:
        """Give the program one look's time to write, and say whether it did."""
        if not select.select([self._our_end], [], [], _LOOK_SECONDS)[0]:
            return False
        try:
            output = os.read(self._our_end, 65536)
        except OSError:  # the pty was revoked as the program ended
            return False
        try:
            self._stream.feed(output)
        except Exception as error:  # pyte raises what it likes on a malformed sequence
            raise GameError(f"The game wrote what no terminal could draw: {error}") from error
        return bool(output)

    def _rests(self) -> bool:
        if not self._child or self._is_busy():
            return False
        end = time.monotonic() + _REST_SECONDS
        # A wrapper script sleeps while its child works. The list is whole only once it holds still.
        known, self._family = self._family, psutil.Process(self._child.keeper).children(True)
        self._rows()  # work that is needed anyway costs nothing during the wait
        looks = 0
        while looks < _REST_LOOKS or time.monotonic() < end:
            if self._family != known or self._draw() or self._is_busy():
                return False
            looks += 1
        # A program that has just ended is quiet too, but its status is still on the way.
        return not self._is_busy() and psutil.Process(self._child.pid).status() != "zombie"

    def _is_busy(self) -> bool:
        # In this order, as a key moves from the queue through the program to the screen.
        return self._has_unread_keys() or self._is_computing() or _is_readable(self._our_end)

    def _has_unread_keys(self) -> bool:
        _is_readable(self._its_end)  # Linux counts a key in transit only after a poll
        return any(fcntl.ioctl(self._its_end, termios.FIONREAD, bytes(4)))

    def _is_computing(self) -> bool:
        if psutil.LINUX:
            resting = (psutil.STATUS_SLEEPING, psutil.STATUS_ZOMBIE)
            return any(process.status() not in resting for process in self._family)
        # macOS calls every live process running, but counts its time finely.
        before = self._cpu_seconds
        self._cpu_seconds = sum(sum(process.cpu_times()[:2]) for process in self._family)
        return self._cpu_seconds != before


def _position(y: int, x: int) -> str:
    return f"row {y + 1}, column {x + 1}"


def _name_colours(cells: list[Char]) -> str:
    """The text, with a name such as `[red]` or `[white on blue]` wherever its colour changes."""
    text, last_ink, last_paper = "", "", "black"
    for cell in cells:
        ink = _shade(cell.fg, cell.bold)
        paper = _shade("black" if cell.bg == "default" else cell.bg, cell.blink)
        ink, paper = (paper, ink) if cell.reverse else (ink, paper)
        if paper != last_paper or (ink != last_ink and cell.data.strip()):
            text += f"[{ink}]" if paper == "black" else f"[{ink} on {paper}]"
            last_ink, last_paper = ink, paper
        text += cell.data
    return text


def _shade(colour: str, is_bright: bool) -> str:
    return _BRIGHT.get(colour, f"light {colour}") if is_bright else _DULL.get(colour, colour)


def _is_readable(descriptor: int) -> bool:
    return bool(select.select([descriptor], [], [], 0)[0])
