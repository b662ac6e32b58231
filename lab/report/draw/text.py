"""Text for a picture. Names and commands come from a log, so they may hold anything."""

import textwrap
import unicodedata
from dataclasses import dataclass

KEY_SIZE = 11  # in pixels, as in sheet.svg
_TITLE_SIZE = 14  # as wide as a title's bold letters
_LEADING = 3
_TOP = 20
_LONGEST = 120  # characters, even in a tooltip


@dataclass(frozen=True)
class Label:
    """A tick's number or a line of text, and how far across or down it stands."""

    text: str
    at: float


def wrapped(text: str, width: float, top: float = _TOP, size: int = _TITLE_SIZE) -> list[Label]:
    """The lines of a text, each at its height."""
    # textwrap counts letters, so begin with as many as usually fit, and take fewer for wide ones.
    usual_letters = int(width / width_of("typical text", size) * len("typical text"))
    for letters in range(usual_letters, 0, -1):
        lines = textwrap.wrap(text, letters, break_on_hyphens=False) or [""]
        if all(width_of(line, size) <= width for line in lines):
            break
    return [Label(line, top + number * (size + _LEADING)) for number, line in enumerate(lines)]


def printable(text: str) -> str:
    """One line of bounded length, with nothing that XML forbids or that turns text round."""
    if len(text) > _LONGEST:
        text = text[:_LONGEST] + "…"
    letters = [letter if letter.isprintable() else " " for letter in text]
    return " ".join("".join(letters).split())


def width_of(text: str, size: int) -> float:
    """About how many pixels wide the text is in Helvetica. Only the browser knows exactly."""
    return size * sum(map(_hundredths_of_an_em, text)) / 100


def _hundredths_of_an_em(letter: str) -> int:
    if letter in " \N{NO-BREAK SPACE}fijlrtI.,:;'!()-":
        return 30
    if letter in "mwMW@%…" or unicodedata.east_asian_width(letter) in ("W", "F"):
        return 100
    if letter.isupper():
        return 72
    return 56
