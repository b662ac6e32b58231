"""Graph paper on which places are drawn and rubbed out, and what makes a drawing look bad."""

import math
from collections import defaultdict
from dataclasses import dataclass
from functools import cache, lru_cache

from .compass import agreement, bearings, slopes
from .walk import Walk

Cell = complex  # column + row * 1j, both whole
Steps = tuple[complex, ...]

# What each fault costs, where a line one cell long costs 1.
_ASKEW = 2.0  # a line that does not lie just as typed, for each of its ends
_WRONG_WAY = 4.0  # more again at right angles, and twice that if it lies the opposite way
_WRONG_SLOPE = 0.7  # the same for up and down
_CROSSING = 2.0
_THROUGH_A_BOX = 4.0
_LENGTH_POWER = 1.4  # so that two middling lines are better than a short and a long one
_JUMP_SHARE = 0.6  # of a passage's cost for its length


class Costs(dict[complex, float]):
    """What a line's length and angle cost, by the step to its other end, worked out once."""

    def __init__(self, bearings: Steps, slopes: Steps, is_jump: bool) -> None:
        self.bearings = bearings
        self.slopes = slopes
        self.is_jump = is_jump

    def __missing__(self, step: complex) -> float:
        self[step] = self._work_out(step)
        return self[step]

    def _work_out(self, step: complex) -> float:
        if not step:
            return math.inf
        cost = math.pow(abs(step), _LENGTH_POWER)
        if self.is_jump:
            cost *= _JUMP_SHARE
        for bearing in self.bearings:
            if not math.isclose(agreement(step, bearing), 1):
                cost += _ASKEW + _WRONG_WAY * (1 - agreement(step, bearing))
        for slope in self.slopes:
            cost += _WRONG_SLOPE * (1 - agreement(step, slope))
        # Sixty-fourths add up exactly, so that no machine's rounding can settle a tie.
        return round(cost * 64) / 64


_costs_of = cache(Costs)  # passages that were walked alike share theirs


@dataclass(frozen=True, slots=True)
class Link:
    """A passage, as one of its ends sees it."""

    neighbour: str
    costs: Costs


class Paper:
    """So many columns wide, and endless up and down."""

    def __init__(self, walk: Walk, columns: int) -> None:
        self.columns = columns
        self.cells: dict[str, Cell] = {}
        self.names: dict[Cell, str] = {}
        self.links = _links(walk)
        self._ink: dict[complex, float] = defaultdict(float)  # what a line pays to pass a point

    def is_inside(self, cell: Cell) -> bool:
        return 0 <= cell.real < self.columns

    def is_free(self, cell: Cell) -> bool:
        return cell not in self.names and self.is_inside(cell)

    def draw(self, name: str, cell: Cell) -> None:
        self.cells[name] = cell
        self.names[cell] = name
        self._add_ink(name, 1)

    def rub_out(self, name: str) -> Cell:
        self._add_ink(name, -1)
        cell = self.cells.pop(name)
        del self.names[cell]
        return cell

    def cost(self, name: str, cell: Cell, give_up_at: float = math.inf) -> float:
        """What it would cost to draw a place here, with its lines to the places now drawn."""
        lines_through_here = self._ink[cell] / _CROSSING
        cost = lines_through_here * _THROUGH_A_BOX
        for link in self.links[name]:
            there = self.cells.get(link.neighbour)
            if there is None:
                continue
            cost += link.costs[there - cell]
            if cost >= give_up_at:
                break
            for point in _points_between(cell, there):
                cost += self._ink[point]
        return cost

    def _add_ink(self, name: str, sign: int) -> None:
        """Make the points under a place and its lines dearer to cross, or with -1 undo that."""
        cell = self.cells[name]
        self._ink[cell] += sign * _THROUGH_A_BOX
        for link in self.links[name]:
            if link.neighbour in self.cells:
                for point in _points_between(cell, self.cells[link.neighbour]):
                    self._ink[point] += sign * _CROSSING


def _links(walk: Walk) -> dict[str, list[Link]]:
    links: dict[str, list[Link]] = {name: [] for name in walk.places}
    for passage in walk.passages.values():
        for here, there in (passage.ends, passage.ends[::-1]):
            typed = tuple(bearings(passage, here)), tuple(slopes(passage, here))
            links[here].append(Link(there, _costs_of(*typed, passage.is_jump)))
    return links


@lru_cache(maxsize=2**15)
def _points_between(one: Cell, other: Cell) -> list[complex]:
    """The points that a straight line passes, to the nearest half cell."""
    step = other - one
    count = int(2 * max(abs(step.real), abs(step.imag)))
    in_halves = [2 * (one * (count - n) + other * n) / count for n in range(1, count)]
    return [nearest_cell(point) / 2 for point in in_halves]


def nearest_cell(point: complex) -> Cell:
    return complex(round(point.real), round(point.imag))
