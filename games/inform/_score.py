"""The score, where a story shows it beyond doubt. Otherwise it is unknown, and never a guess."""

import re

from games.inform._glkote import Page

# Not "High Score: 9", "Score: 1,000" or "Score: 2.5".
_LABELLED = re.compile(r"(?<![a-z] )\bscore: *(-?\d{1,10})(?![.,]?\d)", re.IGNORECASE)
_SCORE_AND_TURNS = re.compile(r"  (-?\d{1,10})/(\d{1,10})$")
_AT_AN_ENDING = re.compile(r"you scored (-?\d{1,10}) out of|score is (-?\d{1,10}) \(total", re.I)
_SPEAKS_OF_POINTS = re.compile(r"score|point", re.IGNORECASE)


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

    def read_ending(self, page: Page, prose: str, was_redrawn: bool) -> int | None:
        """The final score. Inform 7 leaves the last points out of the status line."""
        in_status = self.read(page)
        stated = _AT_AN_ENDING.findall(prose)
        if self._format and stated:
            in_informs_words, in_infocoms_words = stated[-1]
            return int(in_informs_words or in_infocoms_words)
        if not was_redrawn and _SPEAKS_OF_POINTS.search(prose):
            return None
        return in_status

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


def _only_number(pattern: re.Pattern[str], rows: list[str]) -> int | None:
    """The number that the pattern finds, unless it finds none, or several that differ."""
    numbers: set[int] = set()
    for row in rows:
        numbers.update(int(match[1]) for match in pattern.finditer(row))
    if len(numbers) != 1:
        return None
    return numbers.pop()
