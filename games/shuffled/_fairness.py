"""What keeps a dealt cave winnable, and about as hard as the real one.

The limits, here and in facts.toml, were tuned against the players of bench/shuffled.py.
"""

from collections import Counter
from math import inf

from ._facts import (
    ALIKE_MAZE,
    CHEST_ROOM,
    EARLY,
    HALL,
    MAZE_BRINK,
    SNAKE_STAGE,
    TRAPS,
    WALKS,
    Y2,
    Walk,
)
from ._maps import Map, stages_of, steps_from

_HUBS = (HALL, Y2)  # where a player sets out from, again and again
_MAZE_ENTRANCE = ALIKE_MAZE[0]
_MAZE_LEEWAY = 1  # steps by which the maze's chest, or its way out, may be nearer or farther


class CaveRules:
    """Compares a dealt cave with the real one."""

    def __init__(self, real: Map) -> None:
        self._real_stage_sizes = Counter(stages_of(real).values())
        self._real_walks = [(walk, _length_of(walk, real)) for walk in WALKS]
        self._real_rooms_without_luck = len(steps_from(real, HALL, with_luck=False))
        self._real_steps = {hub: steps_from(real, hub, with_luck=True) for hub in _HUBS}

    def is_fair(self, cave: Map) -> bool:
        """Whether the cave keeps every rule. The later ones rely on each room being reachable."""
        stages = stages_of(cave)
        every_room_is_reachable = len(stages) == len(cave)
        return (
            every_room_is_reachable
            and self._puzzles_guard_as_many_rooms(stages)
            and _early_rooms_stay_early(stages)
            and self._walks_are_as_long(cave)
            and self._needs_no_more_luck(cave)
            and _every_room_leads_home(cave)
            and self._traps_are_no_nearer(cave)
        )

    def _puzzles_guard_as_many_rooms(self, stages: dict[int, int]) -> bool:
        """Whether each stage has as many rooms as it really does, to within a quarter."""
        sizes = Counter(stages.values())
        for stage, real_size in self._real_stage_sizes.items():
            leeway = (real_size + 2) // 4  # a quarter, to the nearest room
            if abs(sizes[stage] - real_size) > leeway:
                return False
        return True

    def _walks_are_as_long(self, cave: Map) -> bool:
        """Whether a winner has about as far to go."""
        for walk, real_length in self._real_walks:
            shortest = real_length - walk.may_be_shorter_by
            longest = real_length + walk.may_be_longer_by
            if not shortest <= _length_of(walk, cave) <= longest:
                return False
        return True

    def _needs_no_more_luck(self, cave: Map) -> bool:
        """Whether as many rooms can be reached by exits that always work."""
        return len(steps_from(cave, HALL, with_luck=False)) >= self._real_rooms_without_luck

    def _traps_are_no_nearer(self, cave: Map) -> bool:
        """Whether Witt's End and the mazes are at least as far from each hub."""
        for hub, real_steps in self._real_steps.items():
            steps = steps_from(cave, hub, with_luck=True)
            if any(steps[trap] < real_steps[trap] for trap in TRAPS):
                return False
        return True


class MazeRules:
    """Compares a deal of the maze that is all alike with the real one."""

    def __init__(self, real: Map) -> None:
        self._real_steps = steps_from(real, _MAZE_ENTRANCE, with_luck=True)

    def is_fair(self, maze: Map) -> bool:
        """Whether every room can be reached, with the chest and the way out about as deep."""
        steps = steps_from(maze, _MAZE_ENTRANCE, with_luck=True)
        if len(steps) < len(maze):
            return False
        for room in (MAZE_BRINK, CHEST_ROOM):
            if abs(steps[room] - self._real_steps[room]) > _MAZE_LEEWAY:
                return False
        return True


def _early_rooms_stay_early(stages: dict[int, int]) -> bool:
    """Whether Y2 still lies behind the snake, and no early room behind a later puzzle."""
    return stages[Y2] == SNAKE_STAGE and all(stages[room] <= SNAKE_STAGE for room in EARLY)


def _length_of(walk: Walk, cave: Map) -> float:
    """The steps to each of a walk's goals, added up. It is infinite if a goal needs luck."""
    steps = steps_from(cave, walk.start, with_luck=False)
    return sum(steps.get(goal, inf) for goal in walk.goals)


def _every_room_leads_home(cave: Map) -> bool:
    """Whether each room has a way to the Hall of Mists that needs no luck and no puzzle."""
    entered_from: dict[int, list[int]] = {room: [] for room in cave}
    for room, exits in cave.items():
        for way in exits:
            if not way.needs_luck and not way.puzzle:
                entered_from[way.to].append(room)

    # Walk those exits backwards from the hall.
    leads_home = {HALL}
    queue = [HALL]
    for room in queue:
        for neighbour in entered_from[room]:
            if neighbour not in leads_home:
                leads_home.add(neighbour)
                queue.append(neighbour)
    return len(leads_home) == len(cave)
