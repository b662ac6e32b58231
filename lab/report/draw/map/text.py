"""Text for the picture. Names and commands come from a log, so they may hold anything."""

import unicodedata

_LONGEST = 120  # characters, even in a tooltip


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
