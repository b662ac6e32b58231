"""Whether a program that has come to rest is only pausing, and will go on with no key."""

import os
import termios
import time

import psutil

from games.keyed import _sleep
from games.keyed._family import Family
from games.keyed._sleep import Sleep
from games.keyed.keys import NAMED_KEYS
from games.process import Deadline

# After Esc, a program waits to see whether the rest of an arrow key follows. Curses allows 1 s.
_ESCAPE_SECONDS = 1.1

# Some programs never wait for a key: they look for one, nap, and look again. From outside that is
# just like a long animation, so a pause that is this long and this restless counts as a wait.
_PATIENCE_SECONDS = 10.0
_RESTLESS_NAPS = 20


class Pauses:
    """Is told of each key and of all drawing, and is asked whenever the program rests."""

    def __init__(self, family: Family, terminal: int) -> None:
        self._family = family
        self._terminal = terminal
        self._terminal_name = os.ttyname(terminal)
        self._escape_ends = 0.0  # by the clock; in the past unless an Esc has had no answer
        self._patience: Deadline | None = None  # starts with a pause
        self._naps_before = 0  # how many naps the program had taken when this pause began
        # A kind of sleep that once outlasted our patience is how this program waits for a key.
        # It is remembered, or every key would cost that long a wait.
        self._counts_as_waiting: set[Sleep] = set()

    def note_key(self, key: bytes) -> None:
        self._patience = None
        self._escape_ends = 0.0
        if key == NAMED_KEYS["<esc>"]:
            self._escape_ends = time.monotonic() + _ESCAPE_SECONDS

    def note_drawing(self) -> None:
        self._escape_ends = 0.0

    def is_pausing(self) -> bool:
        """Whether the resting program will go on by itself, so that its screen is not final."""
        is_just_after_escape = time.monotonic() < self._escape_ends
        if is_just_after_escape and self._may_wake_by_itself():
            return True
        if not psutil.LINUX:  # only Linux tells what a program is sleeping for
            return False

        sleep = _sleep.what_for(self._family.pids(), self._terminal_name)
        if sleep is Sleep.FOR_A_KEY:
            # It can wait for a key properly, so its earlier naps were an animation after all.
            self._counts_as_waiting.discard(Sleep.PAUSE)
            return False
        if self._has_lost_patience(sleep):
            self._counts_as_waiting.add(sleep)
        return sleep not in self._counts_as_waiting

    def _may_wake_by_itself(self) -> bool:
        """False only if the program is known to be reading the keyboard with no time limit."""
        if not psutil.LINUX or not _sleep.is_being_read(self._terminal_name):
            return True
        *_, special_characters = termios.tcgetattr(self._terminal)
        fewest_keys = special_characters[termios.VMIN]
        return bool(fewest_keys == 0)

    def _has_lost_patience(self, sleep: Sleep) -> bool:
        if self._patience is None:
            self._patience = Deadline(_PATIENCE_SECONDS)
            self._naps_before = self._family.naps()
        if not self._patience.passed():
            return False
        if sleep is Sleep.UNKNOWN:
            return True
        return self._family.naps() - self._naps_before >= _RESTLESS_NAPS
