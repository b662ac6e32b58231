"""Finds the way through either cave as it stands now, by reading the engine's travel table."""

import heapq
from collections.abc import Iterator
from typing import Any, NamedTuple

from adventure.model import Room

NEAR_SIDE_OF_CHASM = 117
FAR_SIDE_OF_CHASM = 122
_CROSS_TROLL_BRIDGE = 303  # the engine's code for that move, which names no room


class Step(NamedTuple):
    word: str  # to type
    room: int  # that it should lead to


class Way(NamedTuple):
    word: str
    room: int
    chance: float  # that the word leads there, from 0 to 1


def shortest_route(game: Any, goals: set[int]) -> list[Step] | None:
    """The route to a goal that takes the fewest turns, or None if there is no way.

    This is Dijkstra's search. An exit that works one time in five counts as five turns.
    """
    queue: list[tuple[float, int, list[Step]]] = [(0, game.loc.n, [])]
    reached = set()
    while queue:
        turns, room, route = heapq.heappop(queue)
        if room in goals:
            return route
        if room in reached:
            continue
        reached.add(room)
        for way in _surest_ways(game, room):
            if way.room not in reached:
                longer_route = [*route, Step(way.word, way.room)]
                heapq.heappush(queue, (turns + 1 / way.chance, way.room, longer_route))
    return None


def ways_out(game: Any, room: int) -> Iterator[Way]:
    """Where each word may lead from a room.

    As in the engine, a word takes the first move in the room's table whose condition holds.
    """
    chance_left: dict[str, float] = {}  # for each word, that no earlier move has taken it
    for move in game.rooms[room].travel_table:
        chance_of_move = _chance_that_it_holds(game, move, game.rooms[room])
        landing = _landing(game, move, room)
        for word in move.verbs:
            left = chance_left.get(word.text, 1)
            chance_left[word.text] = left * (1 - chance_of_move)
            chance = left * chance_of_move
            if landing and chance > 0:  # to land in room 0 is to die
                yield Way(word.text, landing, chance)


def _surest_ways(game: Any, room: int) -> list[Way]:
    """For each neighbouring room, the way that is most likely to get there."""
    surest: dict[int, Way] = {}
    for way in ways_out(game, room):
        if way.room not in surest or way.chance > surest[way.room].chance:
            surest[way.room] = way
    return list(surest.values())


def _landing(game: Any, move: Any, start: int) -> int | None:
    """The room in which a move ends, or None if it is no plain step to a room."""
    if move.action == _CROSS_TROLL_BRIDGE:
        if start == FAR_SIDE_OF_CHASM:
            return NEAR_SIDE_OF_CHASM
        return FAR_SIDE_OF_CHASM
    if not isinstance(move.action, Room):
        return None

    room = move.action
    while room.is_forced:  # it only prints a line, and moves the player on
        possible = [each for each in room.travel_table if _chance_that_it_holds(game, each, room)]
        room = possible[0].action
    return int(room.n)


def _chance_that_it_holds(game: Any, move: Any, room: Any) -> float:
    """The chance that a move's condition is met, for a player in that room."""
    match move.condition:
        case ("%", percent):
            return float(percent / 100)
        case ("carrying", thing):
            is_met = game.objects[thing].is_toting
        case ("carrying_or_in_room_with", thing):
            is_met = game.objects[thing].is_toting or game.objects[thing].is_at(room)
        case ("prop!=", thing, state):
            is_met = game.objects[thing].prop != state
        case _:
            is_met = True
    return 1.0 if is_met else 0.0
