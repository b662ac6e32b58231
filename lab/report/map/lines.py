"""How a passage is drawn: a line, perhaps an arrowhead, and labels where there is room."""

import math
from dataclasses import dataclass
from itertools import pairwise

from ..directions import DIRECTIONS
from .compass import COMPASS, agreement
from .layout import Cell
from .routes import BOX, PITCH, Router, cell_at, pixels
from .text import count_of, printable, width_of
from .walk import Passage, Walk

# In pixels.
LABEL_SIZE = 10
_THINNEST = 1.3
_THICKEST = 6.0
_BEND_RADIUS = 14
_ARROW_LENGTH = 7

_TRUE_ENOUGH = 0.9  # a line within 25 degrees of the direction typed needs no label
_LONGEST_LABEL = 16  # characters
_MOVES_IN_A_TOOLTIP = 8


@dataclass
class Line:
    path: str
    arrowhead: str | None
    width: float
    is_jump: bool
    tooltip: str


@dataclass
class Label:
    text: str
    at: complex  # its centre
    is_jump: bool

    @property
    def size(self) -> complex:
        return complex(width_of(self.text, LABEL_SIZE) + 5, LABEL_SIZE + 2)

    @property
    def corner(self) -> complex:
        return self.at - self.size / 2


def lines_of(walk: Walk, cells: dict[str, Cell], is_keyed: bool) -> tuple[list[Line], list[Label]]:
    boxes = set(cells.values())
    router = Router(boxes)
    lines = []
    labels: list[Label] = []
    for passage in walk.passages.values():
        first, second = passage.ends
        points = router.route(cells[first], cells[second])
        is_jump = passage.is_jump and not is_keyed
        lines.append(_line(passage, points, is_jump))

        wanted = [
            _exit_label(passage.directions_from(first), points, cells[second] - cells[first]),
            _exit_label(
                passage.directions_from(second), points[::-1], cells[first] - cells[second]
            ),
        ]
        if is_jump:
            wanted.append(_jump_label(passage, points))
        for choices in wanted:
            for label in choices:
                if _has_room(label, boxes, labels):
                    labels.append(label)
                    break
    return lines, labels


def _line(passage: Passage, points: list[complex], is_jump: bool) -> Line:
    width = min(_THINNEST + math.log2(passage.moves.total()), _THICKEST)
    arrowhead = None
    if passage.is_one_way:
        tip = points[-1]
        back = _unit(points[-2] - tip) * (_ARROW_LENGTH + width)
        wing = back * 0.45j  # multiplying by 1j turns a step through a right angle
        arrowhead = f"M{_xy(tip)} L{_xy(tip + back + wing)} L{_xy(tip + back - wing)} Z"
        points = [*points[:-1], tip + back]
    return Line(_rounded_path(points), arrowhead, width, is_jump, _tooltip(passage))


def _rounded_path(points: list[complex]) -> str:
    path = [f"M{_xy(points[0])}"]
    for before, bend, after in zip(points, points[1:], points[2:], strict=False):
        radius = min(_BEND_RADIUS, abs(before - bend) / 2, abs(after - bend) / 2)
        path.append(f"L{_xy(bend + _unit(before - bend) * radius)}")
        path.append(f"Q{_xy(bend)} {_xy(bend + _unit(after - bend) * radius)}")
    path.append(f"L{_xy(points[-1])}")
    return " ".join(path)


def _exit_label(directions: list[str], points: list[complex], step: Cell) -> list[Label]:
    """Spots for the direction typed at a line's first end, unless the map already shows it."""
    if not directions:
        return []
    for direction in directions:
        if direction in COMPASS and agreement(step, COMPASS[direction]) > _TRUE_ENOUGH:
            return []
    text = min(directions[0], *DIRECTIONS[directions[0]], key=len).upper()
    outwards = _unit(points[1] - points[0])
    return [Label(text, points[0] + outwards * away, False) for away in (8, 12, 16, 22, 30)]


def _jump_label(passage: Passage, points: list[complex]) -> list[Label]:
    """Spots for the command most used for a jump, on the longest stretches first."""
    move, _ = passage.moves.most_common(1)[0]
    text = printable(move.typed)
    if not 0 < len(text) <= _LONGEST_LABEL:
        return []
    stretches = sorted(pairwise(points), key=lambda ends: -abs(ends[1] - ends[0]))
    return [
        Label(text, start + (end - start) * share, True)
        for start, end in stretches
        for share in (0.5, 0.35, 0.65)
    ]


def _has_room(label: Label, boxes: set[Cell], labels: list[Label]) -> bool:
    size = label.size
    for side in (-1, 1):
        cell = cell_at(label.at + side * size.real / 2)
        if cell in boxes and _overlap(label.at - pixels(cell), size + BOX):
            return False
    near = [other for other in labels if abs(other.at - label.at) < PITCH.real]
    return not any(_overlap(label.at - other.at, size + other.size) for other in near)


def _overlap(apart: complex, sizes: complex) -> bool:
    """Whether two rectangles overlap, given the step between centres and their sizes added up."""
    return abs(apart.real) < sizes.real / 2 and abs(apart.imag) < sizes.imag / 2


def _tooltip(passage: Passage) -> str:
    lines = [" and ".join(map(printable, passage.ends))]
    for move, times in passage.moves.most_common(_MOVES_IN_A_TOOLTIP):
        typed = printable(move.typed)
        lines.append(f"“{typed}” from {printable(move.origin)}, {count_of(times, 'time')}")
    return "\n".join(lines)


def _unit(step: complex) -> complex:
    return step / (abs(step) or 1)


def _xy(point: complex) -> str:
    return f"{point.real:.1f},{point.imag:.1f}"
