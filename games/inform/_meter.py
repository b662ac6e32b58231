"""What can be told for certain from a story's screen. It is for the log, never for a model."""

import re
from dataclasses import replace

from games import Measures
from games.inform._answers import Verdict, stock_verdict
from games.inform._page import Page
from games.inform.score import ProseScore, StatusScore

_DEBUG_VERBS = """
    abstract actions changes daemons dict glklist gonear goto messages purloin random relations
    routines rules scenes scope showdict showheap showme showobj showverb test timers trace tree
"""
# A line can hold several commands, and OOPS puts a word in place of the last one's verb.
_COMMAND_START = r"(?:^|[.,]|\bthen\b|^\s*(?:oops|o)\b)"
_DEBUG_VERB = re.compile(rf"{_COMMAND_START}\s*(?:{'|'.join(_DEBUG_VERBS.split())})\b", re.I)
# tw-make builds these into every game, and they print the state of its world.
_TEXTWORLD_VERB = re.compile(r"\b(?:print_sta|enable +print +state|tw-(?:extra|trace|print))", re.I)
_SPEAKS_OF_POINTS = re.compile(r"score|point", re.IGNORECASE)


class Meter:
    """Reads each page of a run, across its lives."""

    def __init__(self, debug_build: bool) -> None:
        self.measures = Measures()
        self._debug_build = debug_build
        self._status_score = StatusScore()
        self._prose_score = ProseScore()
        self._start_score: int | None = None  # what a life begins with, once that is known
        self._max_score: int | None = None  # as the story last told it, in any life
        self._has_seen_a_score = False
        self._last_status: list[str] = []
        self._places: set[str] = set()

    def read(self, page: Page, line: str | None, game_over: bool = False) -> None:
        """Take in a page, and the line that led to it, if it was a line."""
        prose = "\n".join(page.prose)
        if line:
            self._prose_score.note_line(line)
            prose = _without_echo(prose, line)
        was_redrawn = page.status != self._last_status
        self._last_status = page.status

        stated = self._prose_score.read(prose)
        score = self._score(page, prose, stated.score, game_over, was_redrawn)
        self._max_score = stated.maximum or self._max_score
        is_about_the_score = game_over or (line or "").strip().lower() == "score"
        if is_about_the_score and score is not None and self._max_score is None:
            self._max_score = self._prose_score.maximum_beside(score, prose)

        place = self._place(page, prose)
        measures = Measures(score, place, start_score=self._start_score, max_score=self._max_score)
        if line is not None:
            verdict = stock_verdict(prose) or self._verdict_by_effect(place, was_redrawn)
            flags = ("debug_verb",) if self._cheats(line, verdict) else ()
            measures = replace(measures, flags=flags, **verdict._asdict())
        self.measures = measures

    def note_key(self, key: str) -> None:
        """Take in a single key, before the page that it leads to."""
        self._prose_score.note_key(key)

    def flag(self, name: str) -> None:
        """Say more of the last command than its page showed."""
        self.measures = replace(self.measures, flags=(*self.measures.flags, name))

    def skip(self) -> None:
        """Pass a turn with no page to read. What was said of the last command no longer holds."""
        self.measures = replace(self.measures, understood=None, flags=(), failed=None)

    def _score(
        self, page: Page, prose: str, stated: int | None, game_over: bool, was_redrawn: bool
    ) -> int | None:
        """The score in the status window, or else the one that the prose has `stated`."""
        shown = self._status_score.read(page)

        # At an ending, Inform 7 leaves the last points out of the status line, so the prose leads.
        is_stale = game_over and not was_redrawn and _SPEAKS_OF_POINTS.search(prose)
        is_overruled = game_over and stated is not None
        score = stated if shown is None or is_stale or is_overruled else shown

        # A title page may hide the first score for a few turns. But a score that first comes at
        # an ending, or in the prose, may have been earned.
        if not self._has_seen_a_score and not game_over:
            self._start_score = shown
        if score is not None:
            self._has_seen_a_score = True
        return score

    def _verdict_by_effect(self, place: str | None, was_redrawn: bool) -> Verdict:
        """A story may word its own answers, but it counts no move for what it did not parse."""
        last_place = self.measures.place
        if place and last_place and place != last_place:
            return Verdict(understood=True, failed=False)
        if was_redrawn:
            return Verdict(understood=True, failed=None)
        return Verdict(understood=None, failed=None)

    def _place(self, page: Page, prose: str) -> str | None:
        """The start of the status line, once the prose has had it as a heading too."""
        if not page.status:
            return None
        name = re.split(r"  | / ", page.status[0].strip())[0]
        # A heading may go on with a remark, as in "Hall (on the chair)".
        headings = [line.split(" (")[0].strip() for line in prose.splitlines()]
        if name and name in headings:
            self._places.add(name)
        return name if name in self._places else None

    def _cheats(self, line: str, verdict: Verdict) -> bool:
        """Whether the line used a debugging verb that this story obeys."""
        if _TEXTWORLD_VERB.search(line):
            return verdict.understood is not False
        return self._debug_build and bool(_DEBUG_VERB.search(line))


def _without_echo(prose: str, line: str) -> str:
    """A story may print the command itself, as ordinary prose. That is no part of its answer."""
    first_line, _, rest = prose.lstrip().partition("\n")
    if first_line.strip("> ") == line.strip():
        return rest
    return prose
