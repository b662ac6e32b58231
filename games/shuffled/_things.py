"""Deals the loose things: the treasures and tools that belong to no puzzle."""

from typing import Any

from ._dice import Dice
from ._facts import HALL, LOOSE_THINGS, OCCUPIED
from ._maps import Map, stages_of, steps_from

_LEEWAY = 2  # steps by which a thing may be nearer or farther, and still fit perfectly


def scatter_things(game: Any, real: Map, cave: Map, dice: Dice) -> dict[str, int]:
    """Choose each loose thing a room where none lay, and which needs no luck to reach.

    The room lies behind the same puzzles as the thing's real one, and about as far from the Hall
    of Mists. If no such room is free, the thing gets the nearest fit.
    """
    real_stages = stages_of(real)
    real_steps = steps_from(real, HALL, with_luck=True)
    stages = stages_of(cave)
    steps = steps_from(cave, HALL, with_luck=False)

    def misfit(room: int, real_room: int) -> tuple[bool, int]:
        """How unlike its real room this one is. The stage matters first, and then the depth."""
        is_in_another_stage = stages[room] != real_stages[real_room]
        steps_out = abs(steps[room] - real_steps[real_room])
        return is_in_another_stage, max(steps_out, _LEEWAY)

    real_rooms = {name: game.objects[name].rooms[0].n for name in LOOSE_THINGS}
    free_rooms = sorted(set(steps) - set(real_rooms.values()) - set(OCCUPIED))

    new_rooms = {}
    for name, real_room in real_rooms.items():
        # Of the rooms that fit equally well `min` takes the first, so the shuffle decides.
        candidates = dice.shuffled(free_rooms)
        new_rooms[name] = min(candidates, key=lambda room: misfit(room, real_room))
        free_rooms.remove(new_rooms[name])
    return new_rooms
