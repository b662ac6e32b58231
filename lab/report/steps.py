"""A log as a list of steps: each turn, with what the questions need to know of its setting."""

import re
from dataclasses import dataclass

import agents
from games.catalogue import GAMES

from ..log.reader import Log
from ..log.records import ChangeableSettings, Measured, TurnRecord

_DEATH_BANNER = re.compile(r"\*\s*you (?:have died|are dead)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Step:
    turn: TurnRecord
    before: Measured  # the turn before this one, or the start of the life
    opening: str | None  # the life's opening screen, if this is its first turn
    forgot: bool  # --forget wiped both models' memory just before that opening screen
    world: int  # lives on the same map share a number
    prose: str  # what the player wrote beside its command
    has_placebo: bool

    @property
    def number(self) -> int:
        return self.turn["turn"]

    @property
    def command(self) -> str:
        """In lower case and with single spaces, so that two commands can be compared."""
        return " ".join(self.turn["command"].lower().split())

    @property
    def origin(self) -> str | None:
        """The place where the command was typed."""
        return self.before["place"]

    @property
    def moved(self) -> bool:
        """Whether the turn is known to have ended in another place."""
        place = self.turn["place"]
        return bool(self.origin and place and place != self.origin)

    @property
    def scored(self) -> bool:
        """Whether the score is known to have risen."""
        before = self.before["score"]
        after = self.turn["score"]
        return before is not None and after is not None and after > before

    @property
    def died(self) -> bool:
        """By the game's own count, or in a story by its banner."""
        if self.turn["deaths"] is None:
            return bool(_DEATH_BANNER.search(self.turn["screen"]))
        return self.turn["deaths"] > (self.before["deaths"] or 0)

    @property
    def place_of_death(self) -> str | None:
        """A story may revive the player elsewhere on the same screen, so there it is the origin."""
        if self.turn["deaths"] is None:
            return self.origin or self.turn["place"]
        return self.turn["place"] or self.origin

    @property
    def failed(self) -> bool:
        """Whether the game is known to have refused the command."""
        return bool(self.turn.get("failed")) or self.turn["understood"] is False

    @property
    def is_judged(self) -> bool:
        """Whether the log says anything of how the game took the command."""
        return self.turn.get("failed") is not None or self.turn["understood"] is not None


def has_new_worlds(log: Log) -> bool:
    """Whether each life is played on a new map."""
    entry = GAMES.get(log.run["game"])
    return entry is not None and entry.new_world


def steps_of(log: Log) -> list[Step]:
    steps = []
    settings: ChangeableSettings = log.run
    before: Measured | None = None
    opening: str | None = None
    prose: list[str] = []
    for record in log.rest:
        if record["type"] == "resume" or record["type"] == "fork":
            settings = record["settings"]
        elif record["type"] == "life":
            before = record
            opening = record["screen"]
        elif record["type"] == "call" and record["role"] == "player":
            prose.append(agents.words(record["reply"], "text"))
        elif record["type"] == "turn":
            step = Step(
                turn=record,
                before=before or record,
                opening=opening,
                forgot=opening is not None and settings["forget"],
                world=record["life"] if has_new_worlds(log) else 0,
                prose="\n\n".join(text for text in prose if text),
                has_placebo=settings["placebo"] is not None,
            )
            steps.append(step)
            before = record
            opening = None
            prose = []
    return steps
