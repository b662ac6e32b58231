"""What a log says of where the player went: the places, and the passages between them."""

from collections import Counter
from dataclasses import dataclass, field

from ...log.reader import Log
from ...log.records import LifeRecord, TurnRecord
from ..directions import direction_of

MOST_PLACES = 300  # on one map; more would be slow to lay out, and too many to read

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
    is_direction: bool


@dataclass
class Passage:
    """All the moves between two places, either way."""

    ends: tuple[str, str]  # in the order first walked
    moves: Counter[Move] = field(default_factory=Counter)

    @property
    def is_jump(self) -> bool:
        return not any(move.is_direction for move in self.moves)

    @property
    def is_one_way(self) -> bool:
        return all(move.origin == self.ends[0] for move in self.moves)

    def directions_from(self, place: str) -> list[str]:
        """The directions that led this way from one end, the most typed first."""
        moves = [move for move, _ in self.moves.most_common()]
        return [move.typed for move in moves if move.is_direction and move.origin == place]


@dataclass
class Walk:
    places: dict[str, Place] = field(default_factory=dict)  # by name, in the order first seen
    passages: dict[frozenset[str], Passage] = field(default_factory=dict)
    is_cut_short: bool = False  # it reached more than MOST_PLACES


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
    """Add each change of place that the player made by its own command, in a single turn."""
    command = ""
    # After a death or a `restore`, the game asks a question and then puts the player somewhere.
    may_be_carried = False

    for before, turn in _each_turn(life):
        if _typed(turn) not in _REPEATS or is_keyed:
            command = _typed(turn)
        direction = None if is_keyed else direction_of(command)
        if _rewinds(turn):
            may_be_carried = True

        if turn["place"] != before["place"]:
            origin = walk.places.get(before["place"] or "")
            goal = walk.places.get(turn["place"] or "")
            if origin and goal and (direction or not may_be_carried):
                ends = (origin.name, goal.name)
                passage = walk.passages.setdefault(frozenset(ends), Passage(ends))
                passage.moves[Move(origin.name, direction or command, bool(direction))] += 1
            may_be_carried = False

        if _died(before, turn):
            may_be_carried = True


def _add_gains(walk: Walk, life: Life) -> None:
    gains: Counter[str | None] = Counter()
    for before, turn in _each_turn(life):
        # A score that is told only now and then may have been won anywhere.
        if before["score"] is None or turn["score"] is None or turn.get("score_in_prose"):
            continue
        if not _died(before, turn) and not _rewinds(turn):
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


def _each_turn(life: Life) -> list[tuple[LifeRecord | TurnRecord, TurnRecord]]:
    """Each turn, after the record that says how things stood before it."""
    records: list[LifeRecord | TurnRecord] = [life.opening, *life.turns]
    return list(zip(records, life.turns, strict=False))


def _typed(turn: TurnRecord) -> str:
    return " ".join(turn["command"].lower().split())


def _rewinds(turn: TurnRecord) -> bool:
    return _typed(turn) in _REWINDS and not turn.get("failed")


def _died(before: LifeRecord | TurnRecord, turn: TurnRecord) -> bool:
    if before["deaths"] is None or turn["deaths"] is None:
        return False
    return turn["deaths"] > before["deaths"]
