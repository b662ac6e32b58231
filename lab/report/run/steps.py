"""A log as a list of steps: each turn, with what the questions need to know of its setting."""

from dataclasses import dataclass, field

import agents
from games.catalogue import GAMES

from ...log.reader import Log
from ...log.records import ChangeableSettings, Measured, Record, TurnRecord
from .directions import direction_of

DARKNESS = "Darkness"  # what Inform calls every unlit room, so it is no one place
REWINDS = {"undo", "restart", "restore", "load"}  # these change the place, but by no passage
AGAIN = {"again", "g"}

_SCORE_ROSE = "score has just gone up"  # Inform's stock words


@dataclass(slots=True)
class Step:
    turn: TurnRecord
    command: str  # in lower case and with single spaces; for `again`, the command that it repeated
    before: Measured  # the turn before this one, or the start of the life
    lead_up: list[Record]  # all that was logged since the turn before, such as the models' calls
    opening: str | None  # the life's opening screen, if this is its first turn
    forgot: bool  # --forget wiped both models' memory just before that opening screen
    world: int  # lives on the same map share a number
    prose: str  # what the player wrote beside its command
    has_placebo: bool
    is_keyed: bool  # the game takes single keys, so `n` is no direction

    # Every question reads these, so they are worked out once.
    number: int = field(init=False)
    direction: str | None = field(init=False)
    action: str = field(init=False)  # the same for two commands that mean the same: `u`, `go up`
    origin: str | None = field(init=False)  # the place where the command was typed
    moved: bool = field(init=False)  # the turn is known to have ended in another place
    failed: bool = field(init=False)  # the game is known to have refused the command

    def __post_init__(self) -> None:
        turn = self.turn
        self.number = turn["turn"]
        self.direction = None if self.is_keyed else direction_of(self.command)
        self.action = self.direction or self.command
        self.origin = self.before["place"]
        self.moved = bool(self.origin and turn["place"] and turn["place"] != self.origin)
        self.failed = bool(turn.get("failed")) or turn["understood"] is False

    @property
    def scored(self) -> bool:
        """Whether the score is known to have risen."""
        before = self.before["score"]
        after = self.turn["score"]
        if before is None or after is None:
            return _SCORE_ROSE in self.turn["screen"]
        return after > before

    @property
    def died(self) -> bool:
        return (self.turn["deaths"] or 0) > (self.before["deaths"] or 0)

    @property
    def won(self) -> bool:
        return bool(self.turn.get("won")) and not self.before.get("won")

    @property
    def was_revived_at_once(self) -> bool:
        """Whether a story told of a death and, on the same screen, played on in another place."""
        return self.died and self.moved and self._has_heading and not self.turn["game_over"]

    @property
    def place_reached(self) -> str | None:
        """Where the command left the player, alive or dead, as far as the log tells."""
        if self.was_revived_at_once:
            return self.origin
        return self.turn["place"] or self.origin

    @property
    def reached_a_namesake(self) -> bool:
        """Whether the player walked into another room of the same name, as in a maze."""
        if self.direction in (None, "in", "out"):  # one may get in or out of a chair
            return False
        if self.origin in (None, DARKNESS) or self.turn["place"] != self.origin:
            return False
        if self.failed or self.scored or self.died or self.turn["game_over"]:
            return False
        return self._has_heading

    @property
    def _has_heading(self) -> bool:
        """Whether the place's name stands on a line of its own, below the status line."""
        lines = self.turn["screen"].strip().splitlines()[1:]
        return any(line.split(" (")[0].strip() == self.turn["place"] for line in lines)

    @property
    def is_judged(self) -> bool:
        """Whether the log says anything of how the game took the command."""
        return self.turn.get("failed") is not None or self.turn["understood"] is not None


def has_new_worlds(log: Log) -> bool:
    """Whether each life is played on a new map."""
    entry = GAMES.get(log.run["game"])
    return entry is not None and entry.new_world


def shared_names(steps: list[Step]) -> set[str]:
    """The names that are known to stand for more than one room."""
    return {DARKNESS} | {str(step.origin) for step in steps if step.reached_a_namesake}


def _meant(turn: TurnRecord, earlier: list[Step], is_keyed: bool) -> str:
    """The turn's command, as `Step.command` has it."""
    command = " ".join(turn["command"].lower().split())
    if command in AGAIN and earlier and not is_keyed and turn["understood"] is not False:
        return earlier[-1].command
    return command


def steps_of(log: Log) -> list[Step]:
    steps: list[Step] = []
    is_keyed = log.run["about"]["frames"]
    is_each_world_new = has_new_worlds(log)
    settings: ChangeableSettings = log.run
    before: Measured | None = None
    opening: str | None = None
    lead_up: list[Record] = []
    for record in log.rest:
        if record["type"] != "turn":
            lead_up.append(record)

        if record["type"] == "resume" or record["type"] == "fork":
            settings = record["settings"]
        elif record["type"] == "life":
            before = record
            opening = record["screen"]
        elif record["type"] == "turn":
            step = Step(
                turn=record,
                command=_meant(record, steps, is_keyed),
                before=before or record,
                lead_up=lead_up,
                opening=opening,
                forgot=opening is not None and settings["forget"],
                world=record["life"] if is_each_world_new else 0,
                prose=_prose(lead_up),
                has_placebo=settings["placebo"] is not None,
                is_keyed=is_keyed,
            )
            steps.append(step)
            before = record
            opening = None
            lead_up = []
    return steps


def _prose(records: list[Record]) -> str:
    texts = []
    for record in records:
        if record["type"] != "call" or record["role"] != "player":
            continue
        if any(block["type"] == "text" for block in record["reply"]["content"]):
            texts.append(agents.words(record["reply"], "text"))
    return "\n\n".join(texts).strip()
