"""How a passage is drawn: a line with rounded bends, and an arrowhead if it was walked one way."""

import math
from dataclasses import dataclass

from ...plurals import times
from ..text import printable
from .compass import unit
from .walk import Passage

# In pixels.
_THINNEST = 1.3
_PER_DOUBLING = 0.9  # of the times walked
_THICKEST = 7.0
_BEND_RADIUS = 14
_ARROW_LENGTH = 7

_ARROW_SPREAD = 0.45  # to each side, as a share of its length
_MOVES_IN_A_TOOLTIP = 8


@dataclass
class Line:
    path: str
    arrowhead: str | None
    width: float
    is_jump: bool
    tooltip: str


def line_of(passage: Passage, points: list[complex]) -> Line:
    width = min(_THINNEST + _PER_DOUBLING * math.log2(passage.moves.total()), _THICKEST)
    arrowhead = None
    if passage.is_one_way:
        tip = points[-1]
        back = unit(points[-2] - tip) * (_ARROW_LENGTH + width)
        wing = back * _ARROW_SPREAD * 1j  # multiplying by 1j turns a step through a right angle
        arrowhead = f"M{_xy(tip)} L{_xy(tip + back + wing)} L{_xy(tip + back - wing)} Z"
        points = [*points[:-1], tip + back]
    return Line(_rounded_path(points), arrowhead, width, passage.is_jump, _tooltip(passage))


def _rounded_path(points: list[complex]) -> str:
    path = [f"M{_xy(points[0])}"]
    for before, bend, after in zip(points, points[1:], points[2:], strict=False):
        radius = min(_BEND_RADIUS, abs(before - bend) / 2, abs(after - bend) / 2)
        path.append(f"L{_xy(bend + unit(before - bend) * radius)}")
        path.append(f"Q{_xy(bend)} {_xy(bend + unit(after - bend) * radius)}")
    path.append(f"L{_xy(points[-1])}")
    return " ".join(path)


def _tooltip(passage: Passage) -> str:
    lines = [" and ".join(map(printable, passage.ends))]
    for move, count in passage.moves.most_common(_MOVES_IN_A_TOOLTIP):
        typed = printable(move.typed)
        lines.append(f"“{typed}” from {printable(move.origin)}, {times(count)}")
    return "\n".join(lines)


def _xy(point: complex) -> str:
    return f"{point.real:.1f},{point.imag:.1f}"
