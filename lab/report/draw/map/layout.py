"""Gives each place a cell of the graph paper.

The sketch is squeezed to the width of a page and snapped to the cells. Then, round after round,
each place is rubbed out and drawn again where it costs least, and whole groups are slid closer.
Chance has a say in the early rounds, which lets a place out of a bad corner. The dice are seeded,
so a walk has one layout.
"""

import math
import re
from random import Random

from .compass import COMPASS
from .paper import Cell, Paper, nearest_cell
from .sketch import sketch
from .slides import slide_groups
from .walk import Walk

_PAGE_COLUMNS = 8  # as many as a page shows at nearly full size; a large map takes more
_CELLS_PER_PLACE = 1.6  # at first; the empty ones give places room to move
_MOST_ROUNDS = 50
_EFFORT = 2500  # rounds times places and passages, for a whole page; it bounds the time
_FIRST_CHANCE = 16.0  # the most that chance adds to a cost; it falls from round to round
_ROUNDS_WITHOUT_CHANCE = 3
_ROUNDS_BETWEEN_SLIDES = 8
_MOST_NEIGHBOURS = 5  # beside which a place is tried; a hub may have a hundred

_COORDINATES = re.compile(r"\((-?\d{1,6}), (-?\d{1,6})\)$")


def lay_out(walk: Walk, maps_on_page: int = 1) -> dict[str, Cell]:
    """A cell of its own for each place. No row or column is left empty."""
    if cells := _stated_cells(walk):
        return _close_gaps(cells)

    dice = Random(0)
    columns = max(_PAGE_COLUMNS, round(math.sqrt(len(walk.places))))
    paper = Paper(walk, columns)
    for name, point in _squeeze(sketch(walk, dice), columns).items():
        paper.draw(name, _free_cell_near(paper, point))

    size = len(walk.places) + len(walk.passages)
    rounds = min(_MOST_ROUNDS, _EFFORT // maps_on_page // size)
    chances = [_FIRST_CHANCE * left / rounds for left in range(rounds, 0, -1)]
    chances += [0] * _ROUNDS_WITHOUT_CHANCE
    for number, chance in enumerate(chances):
        if number % _ROUNDS_BETWEEN_SLIDES == 0 or not chance:
            slide_groups(paper)
        for name in walk.places:
            _redraw(paper, name, chance, dice)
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
    margin = (columns - 1 - width * across) / 2
    return {
        name: complex(margin + (point.real - left) * across, (point.imag - top) * down)
        for name, point in points.items()
    }


def _free_cell_near(paper: Paper, point: complex) -> Cell:
    cells = [nearest_cell(point)]
    while not any(map(paper.is_free, cells)):
        cells = _with_surroundings(cells)
    return min(filter(paper.is_free, cells), key=lambda cell: abs(cell - point))


def _with_surroundings(cells: list[Cell]) -> list[Cell]:
    """These cells and the eight around each, with no repeats, in an order that never varies."""
    around = [cell + step for cell in cells for step in COMPASS.values()]
    return list(dict.fromkeys(cells + around))


def _redraw(paper: Paper, name: str, chance: float, dice: Random) -> None:
    """Move a place to the best free cell beside where it is, or beside a neighbour."""
    neighbours = [paper.cells[link.neighbour] for link in paper.links[name][:_MOST_NEIGHBOURS]]
    if not neighbours:
        return  # nothing would hold it, and chance would carry it off

    best = paper.rub_out(name)
    lowest = math.inf
    for cell in filter(paper.is_free, _with_surroundings([best, *neighbours])):
        luck = chance * dice.random()
        cost = luck + paper.cost(name, cell, give_up_at=lowest - luck)
        if cost < lowest:
            lowest = cost
            best = cell
    paper.draw(name, best)


def _close_gaps(cells: dict[str, Cell]) -> dict[str, Cell]:
    columns = sorted({cell.real for cell in cells.values()})
    rows = sorted({cell.imag for cell in cells.values()})
    return {
        name: complex(columns.index(cell.real), rows.index(cell.imag))
        for name, cell in cells.items()
    }
