"""What a deal must know about the real cave. facts.toml explains each list that it holds."""

import tomllib
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

# Rooms, by the engine's numbers.
HALL = 15  # the Hall of Mists, where the way in ends and the deal begins
Y2 = 33  # from which a magic word carries treasure home
MAZE_BRINK = 57  # the brink of a pit, by which one can leave the maze that is all alike
CANYON_END = 78  # "the canyon runs into a mass of boulders"
BEFORE_CHEST = 84
CLAM_ROOM = 103
CHEST_ROOM = 114  # the dead end where the pirate hides his chest

# The rooms of the two mazes, "all alike" and "all different". The entrance comes first.
ALIKE_MAZE = (*range(42, 59), *range(80, 88), CHEST_ROOM)
DIFFERENT_MAZE = (107, 112, *range(131, 141))

# In the engine's spelling, and in pairs of opposites. Each pair is an axis.
HEADINGS = ("north", "south", "east", "west", "ne", "sw", "se", "nw", "upward", "d")
VERTICAL = frozenset({"upward", "d"})

SNAKE_STAGE = 2  # the snake is the second of the PUZZLES


@dataclass(frozen=True)
class Walk:
    """Journeys that a winner makes, and how far their total length may be from the real cave's."""

    start: int
    goals: list[int]
    may_be_shorter_by: int
    may_be_longer_by: int


def _exits(pairs: list[list[int]]) -> list[tuple[int, int]]:
    """An exit is written as its room, and the room that it really leads to."""
    return [(room, to) for room, to in pairs]


def _tied_exits(rows: list[list[int]]) -> set[tuple[int, int]]:
    """Both exits of each passage between neighbours in a row."""
    exits = set()
    for row in rows:
        for room, neighbour in pairwise(row):
            exits.add((room, neighbour))
            exits.add((neighbour, room))
    return exits


_FILE = Path(__file__).with_name("facts.toml")
_FACTS = tomllib.loads(_FILE.read_text("utf-8"))

# Exits.
TIED = _tied_exits(_FACTS["tied"])
PUZZLES = [_exits(shut) for shut in _FACTS["puzzles"]]
LUCKY = _exits(_FACTS["lucky"])
INDIRECT = _exits(_FACTS["indirect"])
NAMED_ONLY: dict[tuple[int, int], str] = {
    (room, to): heading for room, to, heading in _FACTS["named_only"]
}

# Rooms.
EARLY: list[int] = _FACTS["early"]
TRAPS: list[int] = _FACTS["traps"]
LEFT_BY_TURNING_ROUND: list[int] = _FACTS["left_by_turning_round"]
ENDING: list[int] = _FACTS["ending"]
CANYONS: list[int] = _FACTS["canyons"]
OCCUPIED: list[int] = _FACTS["occupied"]

LOOSE_THINGS: list[str] = _FACTS["loose_things"]
WALKS = [Walk(**row) for row in _FACTS["walks"]]
PLACE_WORDS: dict[str, list[int]] = _FACTS["place_words"]
