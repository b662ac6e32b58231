"""What can be told for certain from a story's screen. It is for the log, never for a model."""

import re
from dataclasses import replace

from games import Measures
from games.inform._glkote import Page

# Not "High Score: 9", "Score: 1,000" or "Score: 2.5".
_LABELLED_SCORE = re.compile(r"(?<![a-z] )\bscore: *(-?\d{1,10})(?![.,]?\d)", re.IGNORECASE)
_SCORE_AND_TURNS = re.compile(r"  (-?\d{1,10})/(\d{1,10})$")
_CLOSING_SCORE = re.compile(r"you scored (-?\d{1,10}) out of|score is (-?\d{1,10}) \(total", re.I)
# The stock refusals of Inform's parser, and of Infocom's.
_NOT_UNDERSTOOD = re.compile(
    r"^\[?(That's not a verb I recogni[sz]e|I didn't understand|I only understood you as far"
    r"|You can't see any |You seem to want to talk|I beg your pardon|I don't know the word"
    r"|You used the word|That sentence isn't one I recognize|There was no verb in that sentence)",
    re.MULTILINE,
)
# What their libraries say to a command that makes sense: that it cannot be done, or that it was.
_REFUSED = re.compile(
    r"You can't(,| go | reach | do that| see (that|\")| \w+ that[.!]| (open|close|eat|wear) the )"
    r"|You( already have| haven't got| don't have|( aren't|'re not| need to be) holding) th"
    r"|(That's|They're) (hardly portable|fixed in place|not something you|already|plainly inedible)"
    r"|(It|That) (seems to be locked|doesn't seem to (fit|be something)|is already|isn't available)"
    r"|But you aren't in|You can only do that|There are none at|I('m not sure| don't see) what "
)
_DONE = re.compile(r"(Taken|Dropped|Removed|Opened|Closed|Done)\.")
_DEBUG_VERBS = """
    abstract actions changes daemons dict glklist gonear goto messages purloin random relations
    routines rules scenes scope showdict showheap showme showobj showverb test timers trace tree
"""
_DEBUG_VERB = re.compile(
    rf"(?:^|[.,]|\bthen\b|^\s*(?:oops|o)\b)\s*(?:{'|'.join(_DEBUG_VERBS.split())})\b", re.IGNORECASE
)
# tw-make builds these into every game, and they print the state of its world.
_TEXTWORLD_VERB = re.compile(r"\b(?:print_sta|enable +print +state|tw-(?:extra|trace|print))", re.I)


class Meter:
    """Reads each page of a run, across its lives."""

    def __init__(self, debug_build: bool) -> None:
        self.measures = Measures()
        self._debug_build = debug_build
        self._status: list[str] = []
        self._places: set[str] = set()
        self._in_play = False  # a status line has been up at a prompt for a command
        self._score_format: re.Pattern[str] | None = None

    def read(self, page: Page, line: str | None, game_over: bool = False) -> None:
        """Take in a page, and the line that led to it, if it was a line."""
        prose = "\n".join(page.prose)
        understood = self._understood(page, prose) if line is not None else None
        place = self._place(page, prose)
        self.measures = Measures(
            score=self._closing_score(page, prose) if game_over else self._score(page),
            place=place,
            understood=understood,
            flags=("debug_verb",) if line and self._cheats(line, prose) else (),
            failed=None if line is None else self._failed(understood, place, prose),
        )
        self._status = page.status

    def skip(self) -> None:
        """Nothing was typed, so what was said of the last command no longer holds."""
        self.measures = replace(self.measures, understood=None, flags=(), failed=None)

    def _understood(self, page: Page, prose: str) -> bool | None:
        if _NOT_UNDERSTOOD.search(prose):
            return False
        # A story may word its own refusals, but it does not count them as moves.
        return True if page.status != self._status else None

    def _failed(self, understood: bool | None, place: str | None, prose: str) -> bool | None:
        answer = re.sub(r"^(\s*\(.*\)\n)*\s*", "", prose)  # past "(first taking the key)"
        if understood is False or _REFUSED.match(answer):
            return True
        moved = place and self.measures.place and place != self.measures.place
        return False if moved or _DONE.match(answer) else None

    def _score(self, page: Page) -> int | None:
        self._score_format = self._score_format or self._learn_score_format(page.status)
        self._in_play |= page.wants == "line" and any(page.status)
        return _only_number(self._score_format, page.status) if self._score_format else None

    def _closing_score(self, page: Page, prose: str) -> int | None:
        """Inform 7 does not redraw the status line at the end, so it lacks the last points."""
        in_status = self._score(page)
        if self._score_format and (stated := _CLOSING_SCORE.findall(prose)):
            return int("".join(stated[-1]))
        may_be_stale = page.status == self._status and re.search(r"score|point", prose, re.I)
        return None if may_be_stale else in_status

    def _learn_score_format(self, status: list[str]) -> re.Pattern[str] | None:
        labelled = _only_number(_LABELLED_SCORE, status)
        # The first score of a run counts as its starting score, so a late one must still be 0.
        if labelled == 0 or (labelled is not None and not self._in_play):
            return _LABELLED_SCORE
        # Stock Inform 7 opens on no points in turn 1. Any other bare numbers could mean anything.
        if not self._in_play and status and status[0].endswith("  0/1"):
            return _SCORE_AND_TURNS
        return None

    def _place(self, page: Page, prose: str) -> str | None:
        """The start of the status line, once the prose has had it as a heading too."""
        name = re.split(r"  | / ", page.status[0].strip())[0] if page.status else ""
        if name and any(line.split(" (")[0].strip() == name for line in prose.splitlines()):
            self._places.add(name)
        return name if name in self._places else None

    def _cheats(self, line: str, prose: str) -> bool:
        if _TEXTWORLD_VERB.search(line):
            return not _NOT_UNDERSTOOD.match(prose.lstrip())
        return self._debug_build and bool(_DEBUG_VERB.search(line))


def _only_number(pattern: re.Pattern[str], rows: list[str]) -> int | None:
    numbers = {int(match[1]) for row in rows for match in pattern.finditer(row)}
    return numbers.pop() if len(numbers) == 1 else None
