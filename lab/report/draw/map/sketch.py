"""A first, freehand point for each place, which gets the shape of the whole map right.

Places are pulled until their distance on paper is their distance on foot, which is known as stress
layout, and neighbours are pulled until they lie as typed.
"""

from itertools import combinations
from random import Random

from .compass import bearings, slopes, unit
from .walk import Walk

_ROUNDS_BY_COMPASS_ALONE = 100  # these come first, and settle which way up the map is
_ROUNDS = 14
_FIRST_STRENGTH = 8.0
_WEAKENING = 0.66  # each round pulls this much as hard as the last
_COMPASS_WEIGHT = 4  # against the distance between neighbours


def sketch(walk: Walk, dice: Random) -> dict[str, complex]:
    """A point for each place, with neighbours about 1 apart."""
    points = {name: complex(dice.random(), dice.random()) for name in walk.places}
    steps = _typed_steps(walk)
    distances = _distances_on_foot(walk)
    pairs = sorted(combinations(points, 2), key=lambda _: dice.random())

    for _ in range(_ROUNDS_BY_COMPASS_ALONE):
        for one, other, step in steps:
            _pull(points, one, other, step, 1)

    strength = _FIRST_STRENGTH
    for _ in range(_ROUNDS):
        for one, other in pairs:
            distance = distances[one][other]
            step = unit(points[other] - points[one]) * distance
            _pull(points, one, other, step, strength / distance**2)
        for one, other, step in steps:
            _pull(points, one, other, step, strength * _COMPASS_WEIGHT)
        strength *= _WEAKENING
    return points


def _pull(points: dict[str, complex], one: str, other: str, step: complex, strength: float) -> None:
    """Move both places, so that `other` comes nearer to lying that step from `one`."""
    shift = (points[other] - points[one] - step) * min(strength, 1) / 2
    points[one] += shift
    points[other] -= shift


def _typed_steps(walk: Walk) -> list[tuple[str, str, complex]]:
    steps = []
    for passage in walk.passages.values():
        first, second = passage.ends
        for step in bearings(passage, first) + slopes(passage, first):
            steps.append((first, second, step))
    return steps


def _distances_on_foot(walk: Walk) -> dict[str, dict[str, int]]:
    """The fewest moves between each two places, by any passage, either way."""
    pairs = [passage.ends for passage in walk.passages.values()]
    # These keep the map in one piece where the log shows no passage.
    start = next(iter(walk.places))
    pairs += [(place.name, place.found_after or start) for place in walk.places.values()]

    neighbours: dict[str, list[str]] = {name: [] for name in walk.places}
    for one, other in pairs:
        neighbours[one].append(other)
        neighbours[other].append(one)
    return {name: _distances_from(name, neighbours) for name in walk.places}


def _distances_from(start: str, neighbours: dict[str, list[str]]) -> dict[str, int]:
    distances = {start: 0}
    queue = [start]
    for name in queue:
        for neighbour in neighbours[name]:
            if neighbour not in distances:
                distances[neighbour] = distances[name] + 1
                queue.append(neighbour)
    return distances
