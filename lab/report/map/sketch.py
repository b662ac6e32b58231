"""A first, freehand position for each place, which gets the shape of the whole map right.

Places are pulled until their distance on paper is their distance on foot, and neighbours until
they lie as typed. The first half is stress layout by stochastic gradient descent.
"""

from itertools import combinations
from random import Random

from .compass import bearings, slopes
from .walk import Walk

_ROUNDS = 25
_COOLING = 0.8  # each round pulls this much as hard as the last
_FIRST_PULL = 8.0


def sketch(walk: Walk, dice: Random) -> dict[str, complex]:
    """A point for each place, with neighbours about 1 apart."""
    points = {name: complex(dice.random(), dice.random()) for name in walk.places}
    distances = _distances_on_foot(walk)
    pairs = [(one, other, distances[one][other]) for one, other in combinations(points, 2)]
    pairs.sort(key=lambda _: dice.random())
    steps = _typed_steps(walk)

    for _ in range(100):
        for one, other, step in steps:
            _pull(points, one, other, step, 0.7)
    strength = _FIRST_PULL
    for _ in range(_ROUNDS):
        for one, other, distance in pairs:
            apart = points[other] - points[one]
            wanted = apart * distance / (abs(apart) or 1)
            _pull(points, one, other, wanted, strength / distance**2)
        for _ in range(3):
            for one, other, step in steps:
                _pull(points, one, other, step, strength)
        strength *= _COOLING
    return points


def _pull(points: dict[str, complex], one: str, other: str, step: complex, strength: float) -> None:
    """Move both places, so that `other` comes nearer to lying one `step` from `one`."""
    shift = (points[other] - points[one] - step) * min(strength, 1) / 2
    points[one] += shift
    points[other] -= shift


def _typed_steps(walk: Walk) -> list[tuple[str, str, complex]]:
    steps = []
    for passage in walk.passages.values():
        for step in bearings(passage) or slopes(passage):
            steps.append((*passage.ends, step))
    return steps


def _distances_on_foot(walk: Walk) -> dict[str, dict[str, int]]:
    """The fewest moves between each two places, by any passage, either way."""
    neighbours: dict[str, list[str]] = {name: [] for name in walk.places}
    links = [passage.ends for passage in walk.passages.values()]
    # These keep the map in one piece where the log shows no passage.
    start = next(iter(walk.places))
    links += [(place.name, place.found_after or start) for place in walk.places.values()]
    for one, other in links:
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
