"""Gives each place a cell of the graph paper.

The sketch is squeezed to the width of a page and snapped to the cells. Then each place in turn is
rubbed out and drawn again where it looks best, round after round. Chance has a say in the early
rounds, which lets a place out of a bad corner. The dice are seeded, so a walk has one layout.
"""

import math
import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from random import Random

from .compass import agreement, bearings, slopes
from .sketch import sketch
from .walk import Passage, Walk

Cell = complex  # column + row * 1j, both whole

_PAGE_COLUMNS = 8  # as many as a page shows at full size
_CELLS_PER_PLACE = 2.0  # the empty ones leave room for lines
_ROUNDS = 40
_FIRST_CHANCE = 12.0

# What each fault costs, where a line one cell long costs 1.
_WRONG_WAY = 4.0  # for each end of a passage at right angles to what was typed there
_ASKEW = 1.0
_WRONG_SLOPE = 0.7
_CROSSING = 2.0
_THROUGH_A_BOX = 4.0

_AROUND = [complex(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1)]
_COORDINATES = re.compile(r"\((-?\d{1,6}), (-?\d{1,6})\)$")


def lay_out(walk: Walk) -> dict[str, Cell]:
    """A cell of its own for each place. No row or column is left empty."""
    if cells := _stated_cells(walk):
        return _close_gaps(cells)

    dice = Random(0)
    columns = max(_PAGE_COLUMNS, round(math.sqrt(len(walk.places))))
    paper = _Paper(walk, columns)
    for name, point in _squeeze(sketch(walk, dice), columns).items():
        paper.draw(name, paper.free_cell_near(point))

    for rounds_left in reversed(range(_ROUNDS)):
        chance = _FIRST_CHANCE * max(rounds_left - 2, 0) / _ROUNDS
        for name in walk.places:
            paper.redraw(name, chance, dice)
    return _close_gaps(paper.cells)


def _stated_cells(walk: Walk) -> dict[str, Cell] | None:
    """The true cells, if every name ends in its own coordinates, as "farm (2, -1)" does."""
    cells = {}
    for name in walk.places:
        found = _COORDINATES.search(name)
        if not found:
            return None
        cells[name] = complex(int(found[1]), -int(found[2]))
    if len(set(cells.values())) < len(cells):
        return None
    return cells


def _squeeze(points: dict[str, complex], columns: int) -> dict[str, complex]:
    """Fit a sketch into so many columns, and make it tall enough to hold its places."""
    left = min(point.real for point in points.values())
    top = min(point.imag for point in points.values())
    width = max(point.real for point in points.values()) - left
    height = max(point.imag for point in points.values()) - top

    across = min(1, (columns - 1) / max(width, 1))
    rows = len(points) * _CELLS_PER_PLACE / columns
    down = max(1, rows / max(height, 1))
    return {
        name: complex((point.real - left) * across, (point.imag - top) * down)
        for name, point in points.items()
    }


def _close_gaps(cells: dict[str, Cell]) -> dict[str, Cell]:
    columns = sorted({cell.real for cell in cells.values()})
    rows = sorted({cell.imag for cell in cells.values()})
    return {
        name: complex(columns.index(cell.real), rows.index(cell.imag))
        for name, cell in cells.items()
    }


class _Shapes(dict[complex, float]):
    """What a passage costs by its own length and angle, for each step from end to end."""

    def __init__(self, passage: Passage) -> None:
        self._bearings = bearings(passage)
        self._slopes = () if self._bearings else slopes(passage)
        self._weight = 0.6 if passage.is_jump else 1

    def __missing__(self, step: complex) -> float:
        cost = abs(step) * self._weight
        for bearing in self._bearings:
            error = 1 - agreement(step, bearing)
            cost += _WRONG_WAY * error
            if error > 0.01:
                cost += _ASKEW
        for slope in self._slopes:
            cost += _WRONG_SLOPE * (1 - agreement(step, slope))
        self[step] = cost
        return cost


@dataclass
class _Link:
    """A passage, as one of its ends sees it."""

    neighbour: str
    sign: int
    shapes: _Shapes


class _Paper:
    """The places drawn so far, and what it costs a new line to pass each point."""

    def __init__(self, walk: Walk, columns: int) -> None:
        self.cells: dict[str, Cell] = {}
        self._columns = columns
        self._taken: set[Cell] = set()
        self._ink: dict[complex, float] = defaultdict(float)
        self._links: dict[str, list[_Link]] = {name: [] for name in walk.places}
        for passage in walk.passages.values():
            first, second = passage.ends
            shapes = _Shapes(passage)
            self._links[first].append(_Link(second, 1, shapes))
            self._links[second].append(_Link(first, -1, shapes))

    def free_cell_near(self, point: complex) -> Cell:
        cells = [complex(round(point.real), round(point.imag))]
        while not any(map(self._is_free, cells)):
            cells = _with_surroundings(cells)
        return min(filter(self._is_free, cells), key=lambda cell: abs(cell - point))

    def draw(self, name: str, cell: Cell) -> None:
        self.cells[name] = cell
        self._taken.add(cell)
        self._add_ink(name, 1)

    def redraw(self, name: str, chance: float, dice: Random) -> None:
        """Move a place to the best free cell beside where it is, or beside a neighbour."""
        if not self._links[name]:
            return
        self._add_ink(name, -1)
        best = self.cells.pop(name)
        self._taken.remove(best)

        near = [best, *(self.cells[link.neighbour] for link in self._links[name])]
        lowest = math.inf
        for cell in filter(self._is_free, _with_surroundings(near)):
            cost = chance * dice.random() + self._ink[cell] * _THROUGH_A_BOX / _CROSSING
            for link in self._links[name]:
                if cost >= lowest:
                    break
                there = self.cells[link.neighbour]
                cost += link.shapes[(there - cell) * link.sign]
                for point in _points_between(cell, there):
                    cost += self._ink[point]
            if cost < lowest:
                lowest = cost
                best = cell
        self.draw(name, best)

    def _is_free(self, cell: Cell) -> bool:
        return 0 <= cell.real < self._columns and cell not in self._taken

    def _add_ink(self, name: str, sign: int) -> None:
        cell = self.cells[name]
        self._ink[cell] += sign * _THROUGH_A_BOX
        for link in self._links[name]:
            if link.neighbour in self.cells:
                for point in _points_between(cell, self.cells[link.neighbour]):
                    self._ink[point] += sign * _CROSSING


def _with_surroundings(cells: list[Cell]) -> list[Cell]:
    return list(dict.fromkeys(cell + step for cell in cells for step in _AROUND))


@cache
def _points_between(one: Cell, other: Cell) -> list[complex]:
    """The points that a straight line passes, to the nearest half cell."""
    step = other - one
    count = int(2 * max(abs(step.real), abs(step.imag)))
    points = [(one * (count - n) + other * n) * 2 / count for n in range(1, count)]
    return [complex(round(point.real), round(point.imag)) / 2 for point in points]
