"""A terminal with nobody at it: keys go in, and it tells when the program waits for the next."""

import fcntl
import os
import select
import shutil
import termios
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

import psutil

from games import SetupError
from games.highlights import Highlight
from games.keyed._family import Family
from games.keyed._pauses import Pauses
from games.keyed._screen import Screen
from games.process import Child, Deadline

_ENVIRONMENT = {
    "TERM": "linux",  # which asks little of the emulator
    "LC_ALL": "C.UTF-8",
    "NCURSES_NO_UTF8_ACS": "1",  # curses draws its lines in Unicode
    "ESCDELAY": "10",  # ms that curses takes to tell Esc from an arrow
}
# Many programs hand the keyboard to a shell, an editor or a pager, where the model would act as
# the user. Each variable is set, as a program that finds none falls back on `sh`, `vi` or `less`.
_REFUSE = shutil.which("false", path=os.defpath) or "false"
_NO_SHELL = {
    "SHELL": _REFUSE,
    "EDITOR": _REFUSE,
    "VISUAL": _REFUSE,
    "BROWSER": _REFUSE,
    # A long text must still be shown a page at a time. `more` runs only SHELL and the editor.
    "PAGER": "more",
    "MANPAGER": "more",
    "LESSSECURE": "1",  # `less`, which is also macOS's `more`, runs nothing and opens no other file
}
HOW_TO_GET_A_PROGRAM = "Install the program, or name it by its full path."
_READ_BYTES = 65536
_LOOK_SECONDS = 0.001

_REST_SECONDS = 0.015  # which outlasts the usual delay after Esc
_REST_LOOKS = 5  # or a stall of this process could pass for a rest


class Terminal:
    """Runs one program in a scratch folder, which `furnish` may fill first.

    The program inherits no open file, and no variable but PATH. SetupError if it cannot be run.
    """

    def __init__(
        self,
        argv: Sequence[str],
        *,
        columns: int = 100,
        rows: int = 36,
        furnish: Callable[[Path], object] | None = None,
    ) -> None:
        self._screen = Screen(columns, rows)
        env = {**_ENVIRONMENT, **_NO_SHELL, "PATH": os.pathsep.join(os.get_exec_path())}

        with ExitStack() as cleanup:
            # The program's end stays open here too: that is where its unread keys can be seen.
            self._our_end, self._its_end = os.openpty()
            cleanup.callback(os.close, self._its_end)
            cleanup.callback(os.close, self._our_end)
            termios.tcsetwinsize(self._its_end, (rows, columns))
            try:
                self._child = Child(argv, env=env, furnish=furnish, terminal=self._its_end)
            except OSError as error:
                if error.filename != argv[0]:
                    raise
                raise SetupError(
                    f"{argv[0]} cannot be run: {error.strerror}. {HOW_TO_GET_A_PROGRAM}"
                ) from None
            cleanup.callback(self._child.close)
            self._family = Family(self._child)
            self._pauses = Pauses(self._family, self._its_end)
            self._cleanup = cleanup.pop_all()

    @property
    def exit_status(self) -> int | None:
        """None while the program runs; negative if a signal ended it."""
        return self._child.status()

    def press(self, key: bytes) -> None:
        """Send one key. Call `settle` before the next, as many programs drop typeahead."""
        os.write(self._our_end, key)
        self._pauses.note_key(key)

    def settle(self, deadline: Deadline) -> bool:
        """Draw until the program waits for a key or has ended. False if time runs out first."""
        while not deadline.passed():
            has_ended = self.exit_status is not None  # asked first, so its last words are drawn
            if self._draw():
                continue
            if has_ended:
                return True
            try:
                if self._waits_for_a_key():
                    return True
            except (OSError, psutil.Error):  # one of its processes has just ended
                self._family.forget()
        return False

    def text(self) -> str:
        """The screen, without trailing blanks."""
        return self._screen.text()

    def highlights(self, background: str) -> list[Highlight]:
        """Each stretch of a row that has this background colour, in reading order."""
        return self._screen.highlights(background)

    def in_colour(self) -> str:
        """The screen again with its colours named, and then the cursor."""
        return self._screen.in_colour()

    def close(self) -> None:
        """Kill the program and all that it started. Safe to repeat."""
        self._cleanup.close()

    def _draw(self) -> bool:
        """Give the program one look's time to write, and say whether it did."""
        if not _is_readable(self._our_end, _LOOK_SECONDS):
            return False
        try:
            output = os.read(self._our_end, _READ_BYTES)
        except OSError:  # the pty was revoked as the program ended
            return False
        self._screen.draw(output)
        self._pauses.note_drawing()
        return bool(output)

    def _waits_for_a_key(self) -> bool:
        """Whether the program has read every key, and then rests: asleep, and drawing nothing."""
        if self._is_busy():
            return False
        end_of_rest = time.monotonic() + _REST_SECONDS
        if self._family.has_changed():
            return False
        self._screen.rows()  # work that is needed anyway costs nothing during the rest

        looks = 0
        while looks < _REST_LOOKS or time.monotonic() < end_of_rest:
            if self._draw() or self._is_busy():
                return False
            looks += 1
        if self._pauses.is_pausing():
            return False
        return not self._is_busy() and not self._family.has_just_ended()

    def _is_busy(self) -> bool:
        # In this order, as a key moves from the queue through the program to the screen.
        return self._has_unread_keys() or self._family.is_computing() or _is_readable(self._our_end)

    def _has_unread_keys(self) -> bool:
        _is_readable(self._its_end)  # Linux counts a key in transit only after a poll
        count = fcntl.ioctl(self._its_end, termios.FIONREAD, bytes(4))  # a C int
        return any(count)


def _is_readable(descriptor: int, seconds: float = 0) -> bool:
    readable, _, _ = select.select([descriptor], [], [], seconds)
    return bool(readable)
