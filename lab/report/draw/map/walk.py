"""What a log says of where the player went: the places, and the passages between them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal

from ...run.steps import DARKNESS, REWINDS, Step

# On one map. More would be slow to lay out, and too many to read.
MOST_PLACES = 200
MOST_PASSAGES = 400


@dataclass
class Place:
    name: str
    first_turn: int
    found_after: str | None  # the last place known before it, even if no passage joins them
    is_start: bool = False
    gain: int = 0  # the net rise in the score here, in the life that gained most here
    deaths: int = 0
    endings: int = 0  # times that the game ended here other than by a known death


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


def walk_of(steps: list[Step]) -> Walk:
    """The walk through one world."""
    walk = Walk()
    for _, its_steps in groupby(steps, key=lambda step: step.turn["life"]):
        life = list(its_steps)
        _add_places(walk, life)
        _add_moves(walk, life)
        _add_gains(walk, life)
        _add_deaths_and_endings(walk, life)
    return walk


def _add_places(walk: Walk, life: list[Step]) -> None:
    sightings = [(life[0].origin, life[0].number)]  # on the opening screen
    sightings += [(step.turn["place"], step.number) for step in life]

    last_known = None
    for name, turn in sightings:
        if not name or name == DARKNESS:
            continue
        if name not in walk.places:
            if len(walk.places) == MOST_PLACES:
                walk.is_cut_short = True
                return
            walk.places[name] = Place(name, turn, last_known)
        if last_known is None:
            walk.places[name].is_start = True
        last_known = name


def _add_moves(walk: Walk, life: list[Step]) -> None:
    """Add each change of place that the player made itself, in a single turn."""
    for step in _own_steps(life):
        origin = walk.places.get(step.origin or "")
        goal = walk.places.get(step.turn["place"] or "")
        if origin is None or goal is None or origin is goal:
            continue

        if step.is_keyed:
            move = Move(origin.name, step.turn["command"], "keys")
        elif step.direction:
            move = Move(origin.name, step.direction, "direction")
        else:
            move = Move(origin.name, step.command, "word")
        _add_move(walk, move, goal.name)


def _add_move(walk: Walk, move: Move, goal: str) -> None:
    pair = frozenset([move.origin, goal])
    if pair not in walk.passages:
        if len(walk.passages) == MOST_PASSAGES:
            walk.is_cut_short = True
            return
        walk.passages[pair] = Passage((move.origin, goal))
    walk.passages[pair].moves[move] += 1


def _add_gains(walk: Walk, life: list[Step]) -> None:
    gains: Counter[str | None] = Counter()
    for step in _own_steps(life):
        before = step.before["score"]
        after = step.turn["score"]
        # A score that is told only now and then may have been won anywhere.
        if before is None or after is None:
            continue
        if not step.died:
            gains[step.turn["place"]] += after - before

    for name, gain in gains.items():
        if place := walk.places.get(name or ""):
            place.gain = max(place.gain, gain)


def _add_deaths_and_endings(walk: Walk, life: list[Step]) -> None:
    died_at = None  # a game that ends before the player leaves this place has its mark already
    for step in life:
        place = walk.places.get(step.place_reached or "")
        if place is None:
            continue

        if step.died:
            place.deaths += 1
            died_at = place
        elif place is not died_at:
            died_at = None
        if step.turn["game_over"] and died_at is None:
            place.endings += 1


def _own_steps(life: list[Step]) -> Iterator[Step]:
    """The steps, less those that carry the player off.

    After a death or a `restore`, a game may ask a question. The answer then puts the player
    somewhere else, with another score, and that is neither a passage nor a gain.
    """
    may_be_asked = False
    for step in life:
        score_changed = step.turn["score"] != step.before["score"]
        has_changed = score_changed or step.turn["place"] != step.origin
        if step.command in REWINDS and not step.failed:
            may_be_asked = step.command != "undo" and not has_changed
            continue
        if step.was_revived_at_once:
            continue

        if not may_be_asked or step.direction:  # no direction answers a question
            yield step
        if step.died:
            may_be_asked = True
        elif has_changed or step.turn["understood"]:
            may_be_asked = False
