"""Deals Colossal Cave: its passages, its loose things and its magic words.

A deal starts as the real cave. Again and again, two exits trade their far ends (`_passages`), and
the trade is undone unless the cave is still fair (`_fairness`). Then the loose things are laid in
new rooms (`_things`), and new magic words are made up (`_words`).

A deal is a map of passages, and cannot be drawn to scale: the west end of a hall may lie south of
the room below it.

Published runs depend on each seed's deal, so keep every draw of the dice, and their order.
"""

from dataclasses import dataclass
from typing import Any

from ._dice import Dice
from ._facts import ALIKE_MAZE, DIFFERENT_MAZE, ENDING, HALL
from ._fairness import CaveRules, MazeRules
from ._maps import Map, read_map
from ._passages import trade_passages, turn_maze_exits
from ._things import scatter_things
from ._words import coin_magic_words


@dataclass(frozen=True)
class Deal:
    """How a dealt cave differs from the real one. Rooms go by the engine's numbers."""

    # Where each changed exit now leads. Its key is its room, and where it leads in the real cave.
    destinations: dict[tuple[int, int], int]
    # The new heading of each turned exit. Its key is its room, and its real heading.
    headings: dict[tuple[int, str], str]
    things: dict[str, int]  # the room where each thing now lies, by the thing's name
    words: dict[str, str]  # the replacement for each real magic word


def deal(game: Any, seed: int) -> Deal:
    """Deal the cave for this seed. `game` is an engine with the real cave, and is only read."""
    dice = Dice(seed)

    rooms = _main_cave_rooms(game)
    real_cave = read_map(game, rooms)
    cave = read_map(game, rooms)
    trade_passages(cave, CaveRules(real_cave).is_fair, dice)

    real_maze = read_map(game, ALIKE_MAZE)
    maze = read_map(game, ALIKE_MAZE)
    trade_passages(maze, MazeRules(real_maze).is_fair, dice)

    headings = turn_maze_exits(dice)
    things = scatter_things(game, real_cave, cave, dice)
    words = coin_magic_words(dice)

    destinations = _new_destinations(cave) | _new_destinations(maze)
    return Deal(destinations, headings, things, words)


def _main_cave_rooms(game: Any) -> list[int]:
    """The rooms from the Hall of Mists on. Each maze counts as one room, its entrance."""
    left_out = {*ALIKE_MAZE[1:], *DIFFERENT_MAZE[1:], *ENDING}
    return [room for room in sorted(game.rooms) if room >= HALL and room not in left_out]


def _new_destinations(area: Map) -> dict[tuple[int, int], int]:
    """Where each exit leads now, for those that have moved."""
    destinations = {}
    for exits in area.values():
        for way in exits:
            if way.has_moved:
                destinations[way.room, way.real_to] = way.to
    return destinations
