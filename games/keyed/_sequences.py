"""Sorts a program's control sequences: those that draw go on to pyte, and the rest are dropped.

A terminal ignores what it does not know, where pyte raises an error or prints the sequence's tail.
Ours is a Linux console, and `man console_codes` describes its sequences.
"""

import codecs
import re

_SEQUENCE = re.compile(
    r"""
      \x1b \] (R | P [0-9a-fA-F]{0,7})    # sets the palette
    | \x1b [\]PX^_] [^\x1b\a]* \a?        # a message, such as a window's title
    | \x1b \[ [ -?]* [@-~]?               # numbers, and then a letter
    | \x1b [ -/]* [0-~]?                  # a short one
    | [\x80-\x9f]                         # pyte would take some of these for an escape
    """,
    re.VERBOSE,
)
# The start of a sequence, at the end of what has come so far.
_UNFINISHED = re.compile(
    r"""
    \x1b ( \] P [0-9a-fA-F]{0,6}
         | (\] (?! [PR]) | [PX^_]) [^\x1b\a]*
         | \[ [ -?]*
         | [ -/]*
         ) \Z
    """,
    re.VERBOSE,
)

# These scroll, reset, set a tab, save or restore the cursor, or choose the line-drawing characters.
_SHORT = re.compile(r"\x1b([DMcH78]|[()][0-~])")
_WITH_NUMBERS = re.compile(r"\x1b\[(?P<private>\??)(?P<numbers>[0-9;]{0,200})(?P<letter>[@-~])")
_IN_PYTES_WORDS = {"\x1b[s": "\x1b7", "\x1b[u": "\x1b8", "\x1bE": "\r\n"}

# What the last letter does.
_TAKES_ONE_NUMBER = "ABCDEFGade" + "JKX" + "@LMP" + "g"  # move; erase; insert or delete; tabs
_TAKES_TWO_NUMBERS = "Hfr"  # place the cursor, or the region that scrolls
_SETS_COLOURS = "m"
_SWITCHES_MODES = "hl"

_MODES = ("4", "20")  # insert; a line feed also returns
_PRIVATE_MODES = ("6", "7", "25")  # count rows from the region; wrap; show the cursor


class Sieve:
    """Turns a program's output into text that pyte can draw, wherever it was cut into pieces."""

    def __init__(self) -> None:
        self._decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        self._held_back = ""

    def sift(self, output: bytes) -> str:
        text = self._held_back + self._decoder.decode(output)
        unfinished = _UNFINISHED.search(text)
        self._held_back = unfinished[0] if unfinished else ""
        finished = text.removesuffix(self._held_back)
        return _SEQUENCE.sub(lambda found: _for_pyte(found[0]), finished)


def _for_pyte(sequence: str) -> str:
    """The sequence with no more numbers than it takes, or nothing if it is unknown."""
    if sequence in _IN_PYTES_WORDS:
        return _IN_PYTES_WORDS[sequence]
    if _SHORT.fullmatch(sequence):
        return sequence
    parts = _WITH_NUMBERS.fullmatch(sequence)
    if not parts:
        return ""

    private = parts["private"]
    letter = parts["letter"]
    numbers = parts["numbers"].split(";")
    if letter in _SWITCHES_MODES:
        known = _PRIVATE_MODES if private else _MODES
        return "".join(f"\x1b[{private}{mode}{letter}" for mode in numbers if mode in known)
    if private:
        return ""
    if letter == _SETS_COLOURS:
        return sequence
    if letter in _TAKES_ONE_NUMBER:
        return f"\x1b[{numbers[0]}{letter}"
    if letter in _TAKES_TWO_NUMBERS:
        return f"\x1b[{';'.join(numbers[:2])}{letter}"
    return ""
