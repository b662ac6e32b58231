"""Small labels on the lines, for what was typed where the map does not show it.

A label that finds no room is left out. The line's tooltip still has it.
"""

from dataclasses import dataclass
from itertools import pairwise

from ...run.directions import DIRECTIONS
from ..text import printable, width_of
from .compass import COMPASS, agreement, unit
from .paper import Cell
from .routes import BOX, Route, cell_at, pixels

# In pixels.
LABEL_SIZE = 10
_PADDING = 5 + 2j
_EXIT_DISTANCES = (7, 10, 13, 16, 24, 32)  # from the box
_LINE_LEFT_IN_VIEW = 26  # or else a word goes beside its line

# Where a word may sit on its line. Not first in the middle, which is where lines tend to cross.
_SHARES_OF_THE_WAY = (0.35, 0.65, 0.3, 0.7, 0.4, 0.6, 0.25, 0.75, 0.45, 0.55, 0.5, 0.2, 0.8)
_TRUE_ENOUGH = 0.9  # a line within 25 degrees of the direction typed needs no label
_LONGEST_WORD = 16  # characters


@dataclass
class Label:
    text: str
    size: complex
    at: complex  # its centre
    is_jump: bool

    @property
    def corner(self) -> complex:
        return self.at - self.size / 2


def labels_of(routes: list[Route], cells: dict[str, Cell], width: float) -> list[Label]:
    """The labels that find room on a map so many pixels wide."""
    wanted = []  # for each label, the spots that would do, best first
    for passage, points in routes:
        first, second = passage.ends
        step = cells[second] - cells[first]
        wanted.append(_exit_spots(passage.directions_from(first), points, step))
        wanted.append(_exit_spots(passage.directions_from(second), points[::-1], -step))
    wanted += [_jump_spots(route) for route in routes if route.passage.is_jump]

    boxes = set(cells.values())
    labels: list[Label] = []
    for spots in wanted:
        for label in spots:
            fits = 0 <= label.corner.real <= width - label.size.real
            if fits and not _covers_a_box(label, boxes) and not _covers_a_label(label, labels):
                labels.append(label)
                break
    return labels


def _exit_spots(directions: list[str], points: list[complex], step: complex) -> list[Label]:
    """For the direction typed where a line begins, unless its other end does lie that way."""
    if not directions:
        return []
    for direction in directions:
        if direction in COMPASS and agreement(step, COMPASS[direction]) > _TRUE_ENOUGH:
            return []

    most_typed = directions[0]
    text = min(most_typed, *DIRECTIONS[most_typed], key=len).upper()
    outwards = unit(points[1] - points[0])
    halfway = abs(points[-1] - points[0]) / 2  # any further, and it would belong to the other end
    return [
        Label(text, _size_of(text), points[0] + outwards * distance, is_jump=False)
        for distance in _EXIT_DISTANCES
        if distance <= halfway
    ]


def _jump_spots(route: Route) -> list[Label]:
    """For the command most typed for a jump, on the longest stretch of its line."""
    move, _ = route.passage.moves.most_common(1)[0]
    text = printable(move.typed)
    if not text or len(text) > _LONGEST_WORD:
        return []

    size = _size_of(text)
    start, end = max(pairwise(route.points), key=lambda ends: abs(ends[1] - ends[0]))
    spots = [start + (end - start) * share for share in _SHARES_OF_THE_WAY]
    if abs(end - start) < _extent(size, unit(end - start)) + _LINE_LEFT_IN_VIEW:
        spots = _spots_beside(start, end, size) + spots
    return [Label(text, size, spot, is_jump=True) for spot in spots]


def _spots_beside(start: complex, end: complex, size: complex) -> list[complex]:
    """To each side of a short line, and then far enough out to clear the boxes that it joins."""
    across = unit(end - start) * 1j
    near = _extent(size + _PADDING, across) / 2
    far = near + _extent(BOX, across) / 2
    return [(start + end) / 2 + across * distance for distance in (-near, near, -far, far)]


def _size_of(text: str) -> complex:
    return complex(width_of(text, LABEL_SIZE), LABEL_SIZE) + _PADDING


def _extent(size: complex, direction: complex) -> float:
    """How long a rectangle is, measured in a direction."""
    return abs(size.real * direction.real) + abs(size.imag * direction.imag)


def _covers_a_box(label: Label, boxes: set[Cell]) -> bool:
    top_left = cell_at(label.corner)
    near = {top_left, top_left + 1, top_left + 1j, top_left + 1 + 1j}
    return any(_overlap(label.at - pixels(box), label.size + BOX) for box in near & boxes)


def _covers_a_label(label: Label, labels: list[Label]) -> bool:
    return any(_overlap(label.at - other.at, label.size + other.size) for other in labels)


def _overlap(apart: complex, sizes: complex) -> bool:
    """Whether two rectangles overlap, given the step between centres and their sizes added up."""
    return abs(apart.real) < sizes.real / 2 and abs(apart.imag) < sizes.imag / 2
