"""The score and its maximum, where a story shows them beyond doubt. Neither is ever a guess."""

import re
from typing import NamedTuple

from games.inform._page import Page

# Not "High Score: 9", "Score: 1,000" or "Score: 2.5".
_LABELLED = re.compile(r"(?<![a-z] )\bscore: *(-?\d{1,10})(?![.,]?\d)", re.IGNORECASE)
_SCORE_AND_TURNS = re.compile(r"  (-?\d{1,10})/(\d{1,10})$")

# Sentences that state the whole score. "You have scored 5 points!" may be only the latest few.
_NUMBER = r"(-?\d{1,10})(?![.,]?\d|\w|%)"
_OUT_OF = r"(?: points?)?,? \(?(?:out of|of a (?:possible|maximum|total))\b"
_HELPING_WORDS = r"(?:'ve| have| had| will| would| so far| now)*"
_STATEMENTS = [
    rf"\b(?:you|I){_HELPING_WORDS} (?:scored?|earned|achieved) (?:a total of )?{_NUMBER}{_OUT_OF}",
    rf"\byou{_HELPING_WORDS}(?: achieved| earned)? a score of {_NUMBER}",
    rf"\byour (?:total |final |current )?score (?:is now|is|was|would be) {_NUMBER}",
]
_STATEMENT = re.compile("|".join(_STATEMENTS), re.IGNORECASE)
_WORDS_OF_A_SCORE = re.compile(r"score|\bearned|achieved|\d (?:points?\b|out of)", re.IGNORECASE)
_SUPPOSES = re.compile(r"\b(?:if|when|once|until|unless|after|before) $", re.IGNORECASE)
# Inform says "0 out of a possible 0" of a story that keeps no score.
_OUT_OF_NOTHING = re.compile(r"(?: a)?(?: possible)? 0\b")


# What follows a score, as in "out of a possible 350" or "(total of 350 points)"
_THE_MAXIMUM = (
    r"(?: points?)?,? \(?(?:out of|total of|of(?= a))(?: a)?(?: possible| maximum| total)*(?: of)? "
    + _NUMBER
)
_AFTER_A_STATEMENT = re.compile(_THE_MAXIMUM, re.IGNORECASE)
# Not "3 out of 5 keys"
_ANY_SHARE = re.compile(
    rf"(?<![\w.,-]){_NUMBER}{_THE_MAXIMUM}(?! (?!points)[a-z]+s\b)", re.IGNORECASE
)


class Stated(NamedTuple):
    score: int | None = None
    maximum: int | None = None


class StatusScore:
    """Reads the score in the status window, once it has learnt how this story writes it."""

    def __init__(self) -> None:
        self._format: re.Pattern[str] | None = None
        self._play_has_begun = False  # a status line has been up at a prompt for a command

    def read(self, page: Page) -> int | None:
        """The score in this page's status window."""
        if self._format is None:
            self._format = self._learn_format(page.status)
        if page.wants == "line" and any(page.status):
            self._play_has_begun = True
        if self._format is None:
            return None
        return _only_number(self._format, page.status)

    def _learn_format(self, status: list[str]) -> re.Pattern[str] | None:
        labelled = _only_number(_LABELLED, status)
        if self._play_has_begun:
            # The first score of a run counts as its starting score, so a late one must be 0.
            return _LABELLED if labelled == 0 else None
        if labelled is not None:
            return _LABELLED
        # Stock Inform 7 opens on no points in turn 1. Any other bare numbers could mean anything.
        if status and status[0].endswith("  0/1"):
            return _SCORE_AND_TURNS
        return None


class ProseScore:
    """Reads a score that the story states in a sentence, but never one that the player dictated."""

    def __init__(self) -> None:
        self._typed = [""]  # each line of the run; the last gathers single keys

    def note_line(self, line: str) -> None:
        self._typed += [line, ""]

    def note_key(self, key: str) -> None:
        """Some stories take a name key by key."""
        self._typed[-1] += key

    def read(self, prose: str) -> Stated:
        """The last score that this prose states, and the maximum if that sentence gives it."""
        text = " ".join(prose.split())
        stated = Stated()
        for statement in _STATEMENT.finditer(text):
            group = statement.lastindex or 0
            digits = statement[group]
            is_supposed = _SUPPOSES.search(text[: statement.start()])
            is_empty = digits == "0" and _OUT_OF_NOTHING.match(text, statement.end())
            if is_supposed or is_empty or self._was_dictated(digits):
                continue
            out_of = _AFTER_A_STATEMENT.match(text, statement.end(group))
            stated = Stated(int(digits), self._maximum(out_of[1]) if out_of else None)
        return stated

    def maximum_beside(self, score: int, prose: str) -> int | None:
        """From prose that is known to tell of this score in any words: "Grunk have 1 out of 7"."""
        shares = _ANY_SHARE.findall(" ".join(prose.split()))
        maxima = {maximum for points, maximum in shares if int(points) == score}
        return self._maximum(maxima.pop()) if len(maxima) == 1 else None

    def _maximum(self, digits: str) -> int | None:
        if int(digits) <= 0 or self._was_dictated(digits):
            return None
        return int(digits)

    def _was_dictated(self, digits: str) -> bool:
        """A story may repeat the player's words at once, or much later, as a name or a note."""
        starts_a_number = re.compile(rf"(?<!\d){digits}")  # the story may have cut the line short
        about_scores = [line for line in self._typed if _WORDS_OF_A_SCORE.search(line)]
        return any(starts_a_number.search(line) for line in about_scores)


def _only_number(pattern: re.Pattern[str], rows: list[str]) -> int | None:
    """The number that the pattern finds, unless it finds none, or several that differ."""
    numbers: set[int] = set()
    for row in rows:
        numbers.update(int(match[1]) for match in pattern.finditer(row))
    if len(numbers) != 1:
        return None
    return numbers.pop()
