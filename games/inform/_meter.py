"""What can be told for certain from a story's screen. It is for the log, never for a model."""

import re
from dataclasses import replace

from games import Measures
from games.inform._glkote import Page
from games.inform._score import ScoreReader


def _any_of(*patterns: str) -> str:
    return f"(?:{'|'.join(patterns)})"


# The stock refusals of Inform's parser, and of Infocom's, which may come in brackets.
_NOT_UNDERSTOOD = re.compile(
    r"^\[?"
    + _any_of(
        "That's not a verb I recogni[sz]e",
        "I didn't understand",
        "I only understood you as far",
        "You can't see any ",
        "You seem to want to talk",
        "I beg your pardon",
        "I don't know the word",
        "You used the word",
        "That sentence isn't one I recognize",
        "There was no verb in that sentence",
    ),
    re.MULTILINE,
)
# What their libraries say to a command that makes sense, but cannot be done.
_REFUSED = re.compile(
    _any_of(
        "You can't,",
        "You can't (go|reach) ",
        "You can't do that",
        "You can't see (that|\")",
        r"You can't \w+ that[.!]",
        "You can't (open|close|eat|wear) the ",
        "You (already have|haven't got|don't have) th",
        "(You aren't|You're not|You need to be) holding th",
        "(That's|They're) (hardly portable|fixed in place|plainly inedible)",
        "(That's|They're) (not something you|already)",
        "(It|That) (seems to be locked|is already|isn't available)",
        "(It|That) doesn't seem to (fit|be something)",
        "But you aren't in",
        "You can only do that",
        "There are none at",
        "(I'm not sure|I don't see) what ",
    )
)
_DONE = re.compile(r"(Taken|Dropped|Removed|Opened|Closed|Done)\.")
_PARSERS_REMARKS = re.compile(r"^(\s*\(.*\)\n)*\s*")  # like "(first taking the key)"

_DEBUG_VERBS = """
    abstract actions changes daemons dict glklist gonear goto messages purloin random relations
    routines rules scenes scope showdict showheap showme showobj showverb test timers trace tree
"""
# A line can hold several commands, and OOPS puts a word in place of the last one's verb.
_COMMAND_START = _any_of("^", "[.,]", r"\bthen\b", r"^\s*(?:oops|o)\b")
_DEBUG_VERB = re.compile(rf"{_COMMAND_START}\s*{_any_of(*_DEBUG_VERBS.split())}\b", re.IGNORECASE)
# tw-make builds these into every game, and they print the state of its world.
_TEXTWORLD_VERB = re.compile(r"\b(?:print_sta|enable +print +state|tw-(?:extra|trace|print))", re.I)


class Meter:
    """Reads each page of a run, across its lives."""

    def __init__(self, debug_build: bool) -> None:
        self.measures = Measures()
        self._debug_build = debug_build
        self._score = ScoreReader()
        self._last_status: list[str] = []
        self._places: set[str] = set()

    def read(self, page: Page, line: str | None, game_over: bool = False) -> None:
        """Take in a page, and the line that led to it, if it was a line."""
        prose = "\n".join(page.prose)
        if line:
            self._score.in_prose.note_line(line)
            prose = _without_echo(prose, line)
        was_redrawn = page.status != self._last_status
        self._last_status = page.status

        score = self._score.read(page, prose, game_over, was_redrawn)
        place = self._place(page, prose)
        if line is None:
            self.measures = Measures(score, place, start_score=self._score.start)
            return

        understood = _understood(prose, was_redrawn)
        self.measures = Measures(
            score=score,
            start_score=self._score.start,
            place=place,
            understood=understood,
            flags=("debug_verb",) if self._cheats(line, prose) else (),
            failed=self._failed(understood, place, prose),
        )

    def note_key(self, key: str) -> None:
        """Take in a single key, before the page that it leads to."""
        self._score.in_prose.note_key(key)

    def skip(self) -> None:
        """Pass a turn with no page to read. What was said of the last command no longer holds."""
        self.measures = replace(self.measures, understood=None, flags=(), failed=None)

    def _failed(self, understood: bool | None, place: str | None, prose: str) -> bool | None:
        """Whether the story turned the command down. A story's own wording gives None."""
        answer = _PARSERS_REMARKS.sub("", prose)
        if understood is False or _REFUSED.match(answer):
            return True
        last_place = self.measures.place
        has_moved = place and last_place and place != last_place
        if has_moved or _DONE.match(answer):
            return False
        return None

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

    def _cheats(self, line: str, prose: str) -> bool:
        """Whether the line used a debugging verb that this story obeys."""
        if _TEXTWORLD_VERB.search(line):
            return not _NOT_UNDERSTOOD.match(prose.lstrip())
        return self._debug_build and bool(_DEBUG_VERB.search(line))


def _without_echo(prose: str, line: str) -> str:
    """A story may print the command itself, as ordinary prose. That is no part of its answer."""
    first_line, _, rest = prose.lstrip().partition("\n")
    if first_line.strip("> ") == line.strip():
        return rest
    return prose


def _understood(prose: str, status_was_redrawn: bool) -> bool | None:
    if _NOT_UNDERSTOOD.search(prose):
        return False
    # A story may word its own refusals, but it does not count them as moves.
    if status_was_redrawn:
        return True
    return None
