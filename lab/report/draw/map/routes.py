"""The size of the graph paper in pixels, and lines on it that pass through no box."""

import heapq
import math
from collections import Counter
from itertools import count, pairwise
from typing import NamedTuple

from .compass import COMPASS
from .paper import Cell
from .walk import Passage, Walk

BOX = 96 + 52j  # width and height
PITCH = 128 + 84j  # of a box and the gap after it

_CLEARANCE = 5  # between a line and a box that it passes
_CORNERS = [-0.5 - 0.5j, 0.5 - 0.5j, -0.5 + 0.5j, 0.5 + 0.5j]  # of a cell, from its centre
# Lines that pass the same corner keep apart, each by its own shift in pixels.
_LANES = [0, 5 + 5j, -5 - 5j, 10 - 10j, -10 + 10j]
_CROWDING = 0.35  # how far a line goes round, in cells, to avoid each line already at a corner


class Route(NamedTuple):
    passage: Passage
    points: list[complex]  # in pixels, from the edge of its first end's box to its second's


def pixels(cell: Cell) -> complex:
    """The centre of a cell."""
    return complex((cell.real + 0.5) * PITCH.real, (cell.imag + 0.5) * PITCH.imag)


def routes_of(walk: Walk, cells: dict[str, Cell]) -> list[Route]:
    router = _Router(set(cells.values()))
    routes = []
    for passage in walk.passages.values():
        first, second = passage.ends
        routes.append(Route(passage, router.route(cells[first], cells[second])))
    return routes


class _Router:
    """Finds lines one after another, each keeping away from those before it."""

    def __init__(self, boxes: set[Cell]) -> None:
        self._boxes = boxes
        self._last = complex(max(box.real for box in boxes), max(box.imag for box in boxes))
        self._uses: Counter[complex] = Counter()  # of each corner

    def route(self, start: Cell, goal: Cell) -> list[complex]:
        """A straight line between two boxes if nothing is in the way, or else one with bends."""
        others = self._boxes - {start, goal}
        points = [pixels(start), pixels(goal)]
        if not _is_clear(points[0], points[1], others):
            points[1:1] = map(self._take_lane, self._corners_between(start, goal))
            points = _pull_tight(points, others)
        first = _edge_of_box(points[0], points[1])
        last = _edge_of_box(points[-1], points[-2])
        return [first, *points[1:-1], last]

    def _take_lane(self, corner: complex) -> complex:
        """The pixel at which the next line passes this corner."""
        lane = _LANES[self._uses[corner] % len(_LANES)]
        self._uses[corner] += 1
        return pixels(corner) + lane

    def _corners_between(self, start: Cell, goal: Cell) -> list[complex]:
        """The shortest way along the gaps between boxes and across empty cells, by A* search."""
        order = count()  # settles ties, as points cannot be compared
        queue = [(0.0, next(order), 0.0, [start])]
        seen = set()
        while True:
            _, _, length, way = heapq.heappop(queue)
            here = way[-1]
            if here in seen:
                continue
            if here - goal in _CORNERS:
                return way[1:]
            seen.add(here)
            for corner in self._corners_beside(here):
                longer = length + _length(corner - here) + _CROWDING * self._uses[corner]
                at_least = longer + _length(goal - corner)
                heapq.heappush(queue, (at_least, next(order), longer, [*way, corner]))

    def _corners_beside(self, here: complex) -> list[complex]:
        if here in self._boxes:
            return [here + corner for corner in _CORNERS]
        steps = [step for step in COMPASS.values() if here + step / 2 not in self._boxes]
        corners = [here + step for step in steps]
        return [corner for corner in corners if self._is_on_paper(corner)]

    def _is_on_paper(self, corner: complex) -> bool:
        return -1 < corner.real < self._last.real + 1 and -1 < corner.imag < self._last.imag + 1


def _length(step: complex) -> float:
    """As `abs`, but rounded alike on every machine, since ties between routes are common."""
    return math.sqrt(step.real * step.real + step.imag * step.imag)


def _pull_tight(points: list[complex], boxes: set[Cell]) -> list[complex]:
    """Drop each bend that no box makes necessary."""
    kept = [points[0]]
    for bend, following in pairwise(points[1:]):
        if not _is_clear(kept[-1], following, boxes):
            kept.append(bend)
    return [*kept, points[-1]]


def _is_clear(one: complex, other: complex, boxes: set[Cell]) -> bool:
    """Whether a straight line between two pixels keeps its distance from all these boxes."""
    half_width = BOX.real / 2 + _CLEARANCE
    half_height = BOX.imag / 2 + _CLEARANCE
    middle = (one + other) / 2
    half = (other - one) / 2

    for box in boxes & _cells_spanned(one, other):
        apart = pixels(box) - middle
        is_beside = abs(apart.real) >= half_width + abs(half.real)
        is_above_or_below = abs(apart.imag) >= half_height + abs(half.imag)
        # Both of these are measured at right angles to the line, and scaled by its length.
        distance = abs(apart.real * half.imag - apart.imag * half.real)
        reach = half_width * abs(half.imag) + half_height * abs(half.real)
        if not is_beside and not is_above_or_below and distance < reach:
            return False
    return True


def cell_at(point: complex) -> Cell:
    return complex(point.real // PITCH.real, point.imag // PITCH.imag)


def _cells_spanned(one: complex, other: complex) -> set[Cell]:
    ends = [cell_at(one), cell_at(other)]
    left, right = sorted(int(cell.real) for cell in ends)
    top, bottom = sorted(int(cell.imag) for cell in ends)
    return {complex(x, y) for x in range(left, right + 1) for y in range(top, bottom + 1)}


def _edge_of_box(centre: complex, towards: complex) -> complex:
    """Where a line from a box's centre towards a point leaves the box."""
    step = towards - centre
    boxes_away = max(abs(step.real) / BOX.real, abs(step.imag) / BOX.imag)
    return centre + step / boxes_away / 2
