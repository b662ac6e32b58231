"""Where each direction points on the paper. A point is a complex number: x + yj, with y down."""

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
# Paper has no height, so these are followed only where no compass point was typed.
_SLOPES = {"up": -1j, "down": 1j}


def bearings(passage: Passage) -> tuple[complex, ...]:
    """Where the second end should lie from the first, by what was typed at each end."""
    return _steps(passage, COMPASS)


def slopes(passage: Passage) -> tuple[complex, ...]:
    return _steps(passage, _SLOPES)


def _steps(passage: Passage, table: dict[str, complex]) -> tuple[complex, ...]:
    steps = []
    for end, sign in zip(passage.ends, (1, -1), strict=True):
        known = [way for way in passage.directions_from(end) if way in table]
        if known:
            steps.append(sign * table[known[0]])
    return tuple(steps)


def agreement(one: complex, other: complex) -> float:
    """The cosine of the angle between two steps: 1 if they point the same way, -1 if opposite."""
    return (one * other.conjugate()).real / (abs(one) * abs(other))
