"""A part of the cave as plain rooms and exits, and the ways to measure it."""

from collections.abc import Sequence
from typing import Any

from adventure.model import Room

from ._facts import HALL, HEADINGS, INDIRECT, LUCKY, NAMED_ONLY, PUZZLES


class Exit:
    """One way out of a room. A deal changes where it leads, and nothing else about it."""

    way_back: "Exit"  # the exit at the far end; set only for the passages that are dealt

    def __init__(self, room: int, to: int, headings: list[str]) -> None:
        self.room = room
        self.to = to  # where it leads now
        self.real_to = to  # where it leads in the real cave
        self.headings = headings  # none, if it is taken by a word such as `climb`
        self.axis = _axis(headings)
        self.needs_luck = (room, to) in LUCKY
        self.puzzle = _puzzle_that_shuts(room, to)

    @property
    def has_moved(self) -> bool:
        """Whether it leads somewhere new."""
        return self.to != self.real_to


Map = dict[int, list[Exit]]  # each room's exits


def read_map(game: Any, rooms: Sequence[int]) -> Map:
    """Copy from the engine the exits that join these rooms to one another."""
    # A forced room only prints a line and moves the player on, so nobody can stand in it.
    area: Map = {room: [] for room in rooms if not game.rooms[room].is_forced}
    for (room, to), headings in _headings_of_exits(game, list(area)).items():
        if room in area and to in area and room != to:
            area[room].append(Exit(room, to, headings))
    return area


def steps_from(area: Map, start: int, *, with_luck: bool) -> dict[int, int]:
    """The fewest steps to each room that can be reached, once every puzzle is solved.

    Without luck, the exits that work only some of the time are never taken.
    """
    steps = {start: 0}
    queue = [start]
    for room in queue:  # the queue grows as rooms are found
        for way in area[room]:
            if way.to not in steps and (with_luck or not way.needs_luck):
                steps[way.to] = steps[room] + 1
                queue.append(way.to)
    return steps


def stages_of(area: Map) -> dict[int, int]:
    """The stage of each room that can be reached: the number of the last puzzle that it needs.

    This explores from the Hall of Mists as far as it can with no puzzle solved, which is stage 0.
    Then it solves the first puzzle and explores on, and so forth.
    """
    queues: list[list[int]] = [[HALL]]  # for each stage, the rooms that open up by then
    for _puzzle in PUZZLES:
        queues.append([])

    stages: dict[int, int] = {}
    for stage, queue in enumerate(queues):
        for room in queue:
            if room in stages:
                continue
            stages[room] = stage
            for way in area[room]:
                if way.puzzle > stage:
                    queues[way.puzzle].append(way.to)
                else:
                    queue.append(way.to)
    return stages


def _headings_of_exits(game: Any, rooms: list[int]) -> dict[tuple[int, int], list[str]]:
    """The headings that take each exit, by the exit's room and the room that it leads to."""
    found: dict[tuple[int, int], list[str]] = {}
    for room, to in INDIRECT:
        found[room, to] = []
    for (room, to), heading in NAMED_ONLY.items():
        found[room, to] = [heading]
    for room in rooms:
        for move in game.rooms[room].travel_table:
            headings = [heading for heading in HEADINGS if heading in move.verbs]
            if headings and isinstance(move.action, Room):
                found[room, move.action.n] = headings
    return found


def _axis(headings: list[str]) -> int | None:
    """A number that an exit's first heading shares with its opposite, and with no other."""
    if not headings:
        return None
    return HEADINGS.index(headings[0]) // 2


def _puzzle_that_shuts(room: int, to: int) -> int:
    """The number of the puzzle that shuts this exit, from 1. It is 0 for an exit that is open."""
    for number, shut_exits in enumerate(PUZZLES, start=1):
        if (room, to) in shut_exits:
            return number
    return 0
