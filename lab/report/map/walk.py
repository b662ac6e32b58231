"""What a log says of where the player went: the places, and the passages between them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from ...log.reader import Log
from ...log.records import LifeRecord, Measured, TurnRecord
from ..directions import direction_of

# On one map. More would be slow to lay out, and too many to read.
MOST_PLACES = 200
MOST_PASSAGES = 400

_DARKNESS = "Darkness"  # what Inform calls every unlit room, so it is no one place
_REPEATS = {"again", "g"}
_REWINDS = {"undo", "restart", "restore", "load"}


@dataclass
class Life:
    opening: LifeRecord
    turns: list[TurnRecord]


@dataclass
class Place:
    name: str
    first_turn: int
    found_after: str | None  # the last place known before it, even if no passage joins them
    is_start: bool = False
    gain: int = 0  # the net rise in the score here, in the life that gained most here
    deaths: int = 0
    endings: int = 0  # times that the game ended here with no death logged


@dataclass(frozen=True)
class Move:
    """One way of getting through a passage."""

    origin: str
    typed: str  # a direction, spelled out, or else the command
    by: Literal["direction", "word", "keys"]


@dataclass
class Passage:
    """All the moves between two places, either way."""

    ends: tuple[str, str]  # in the order first walked
    moves: Counter[Move] = field(default_factory=Counter)

    @property
    def is_jump(self) -> bool:
        return all(move.by == "word" for move in self.moves)

    @property
    def is_one_way(self) -> bool:
        return all(move.origin == self.ends[0] for move in self.moves)

    def directions_from(self, place: str) -> list[str]:
        """The directions that led this way from one end, the most typed first."""
        moves = [move for move, _ in self.moves.most_common()]
        return [move.typed for move in moves if move.by == "direction" and move.origin == place]


@dataclass
class Walk:
    places: dict[str, Place] = field(default_factory=dict)  # by name, in the order first seen
    passages: dict[frozenset[str], Passage] = field(default_factory=dict)
    is_cut_short: bool = False  # later places or passages were over the limits


def lives_of(log: Log) -> list[Life]:
    """The lives in which a turn was played."""
    lives: list[Life] = []
    for record in log.rest:
        if record["type"] == "life":
            lives.append(Life(record, []))
        elif record["type"] == "turn" and lives:
            lives[-1].turns.append(record)
    return [life for life in lives if life.turns]


def walk_of(lives: list[Life], is_keyed: bool) -> Walk:
    """The walk of some lives in one world. In a keyed game, `n` is a key and not a direction."""
    walk = Walk()
    for life in lives:
        _add_places(walk, life)
        _add_moves(walk, life, is_keyed)
        _add_gains(walk, life)
        _add_deaths_and_endings(walk, life)
    return walk


def _add_places(walk: Walk, life: Life) -> None:
    sightings = [(life.opening["place"], life.turns[0]["turn"])]
    sightings += [(turn["place"], turn["turn"]) for turn in life.turns]

    last_known = None
    for name, turn in sightings:
        if not name or name == _DARKNESS:
            continue
        if name not in walk.places:
            if len(walk.places) == MOST_PLACES:
                walk.is_cut_short = True
                return
            walk.places[name] = Place(name, turn, last_known)
        if last_known is None:
            walk.places[name].is_start = True
        last_known = name


def _add_moves(walk: Walk, life: Life, is_keyed: bool) -> None:
    """Add each change of place that the player made itself, in a single turn."""
    for before, turn, command in _own_turns(life):
        origin = walk.places.get(before["place"] or "")
        goal = walk.places.get(turn["place"] or "")
        if origin is None or goal is None or origin is goal:
            continue

        if is_keyed:
            move = Move(origin.name, turn["command"], "keys")
        elif direction := direction_of(command):
            move = Move(origin.name, direction, "direction")
        else:
            move = Move(origin.name, command, "word")
        _add_move(walk, move, goal.name)


def _add_move(walk: Walk, move: Move, goal: str) -> None:
    pair = frozenset([move.origin, goal])
    if pair not in walk.passages:
        if len(walk.passages) == MOST_PASSAGES:
            walk.is_cut_short = True
            return
        walk.passages[pair] = Passage((move.origin, goal))
    walk.passages[pair].moves[move] += 1


def _add_gains(walk: Walk, life: Life) -> None:
    gains: Counter[str | None] = Counter()
    for before, turn, _ in _own_turns(life):
        # A score that is told only now and then may have been won anywhere.
        if before["score"] is None or turn["score"] is None or turn.get("score_in_prose"):
            continue
        if not _died(before, turn):
            gains[turn["place"]] += turn["score"] - before["score"]

    for name, gain in gains.items():
        if place := walk.places.get(name or ""):
            place.gain = max(place.gain, gain)


def _add_deaths_and_endings(walk: Walk, life: Life) -> None:
    """A last screen may name no place, and then the mark goes where the command was typed."""
    died_at = None
    for before, turn in _each_turn(life):
        place = walk.places.get(turn["place"] or before["place"] or "")
        if place is None:
            continue
        if _died(before, turn):
            place.deaths += 1
            died_at = place
        elif place is not died_at:
            died_at = None
        if turn["game_over"] and died_at is None:
            place.endings += 1


def _own_turns(life: Life) -> Iterator[tuple[Measured, TurnRecord, str]]:
    """As `_each_turn`, with what each command meant, and less the turns that carry the player off.

    After a death or a `restore`, a game may ask a question. The answer then puts the player
    somewhere else, with another score, and that is neither a passage nor a gain.
    """
    command = ""
    may_be_asked = False
    for before, turn in _each_turn(life):
        typed = " ".join(turn["command"].lower().split())
        if typed not in _REPEATS:
            command = typed

        has_changed = turn["place"] != before["place"] or turn["score"] != before["score"]
        was_refused = turn.get("failed") or turn["understood"] is False
        if command in _REWINDS and not was_refused:
            may_be_asked = command != "undo" and not has_changed
            continue

        if not may_be_asked or direction_of(command):  # no direction answers a question
            yield before, turn, command
        if _died(before, turn):
            may_be_asked = True
        elif has_changed or turn["understood"]:
            may_be_asked = False


def _each_turn(life: Life) -> Iterator[tuple[Measured, TurnRecord]]:
    """Each turn, after the record that says how things stood before it."""
    before: Measured = life.opening
    for turn in life.turns:
        yield before, turn
        before = turn


def _died(before: Measured, turn: TurnRecord) -> bool:
    if before["deaths"] is None or turn["deaths"] is None:
        return False
    return turn["deaths"] > before["deaths"]
