"""Where each direction points on the paper.

Throughout the map, a point or a step is a complex number, x + y * 1j, with y running down the page.
Python can add and scale these, and `abs` gives a step's length.
"""

from .walk import Passage

COMPASS = {
    "north": -1j,
    "northeast": 1 - 1j,
    "east": 1 + 0j,
    "southeast": 1 + 1j,
    "south": 1j,
    "southwest": -1 + 1j,
    "west": -1 + 0j,
    "northwest": -1 - 1j,
}
_SLOPES = {"up": -1j, "down": 1j}


def bearings(passage: Passage, here: str) -> list[complex]:
    """The step from here to the other end, by the compass point most typed at each end."""
    return _steps(passage, here, COMPASS)


def slopes(passage: Passage, here: str) -> list[complex]:
    """The same by up and down. Paper has no height, so they count only without a bearing."""
    if bearings(passage, here):
        return []
    return _steps(passage, here, _SLOPES)


def _steps(passage: Passage, here: str, table: dict[str, complex]) -> list[complex]:
    steps = []
    for end in passage.ends:
        typed = [table[way] for way in passage.directions_from(end) if way in table]
        if typed and end == here:
            steps.append(typed[0])
        elif typed:
            steps.append(-typed[0])
    return steps


def unit(step: complex) -> complex:
    """A step of length 1 in the same direction."""
    return step / (abs(step) or 1)


def agreement(one: complex, other: complex) -> float:
    """The cosine of the angle between two steps: 1 if they point the same way, -1 if opposite."""
    return (one.real * other.real + one.imag * other.imag) / (abs(one) * abs(other))
