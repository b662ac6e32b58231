"""Where the parts of a line chart go. These pixels match the frame in lines.svg."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from .axes import Axis, round_numbers
from .text import KEY_SIZE, Label, wrapped

_TEXT_WIDTH = 420
_NAME_WIDTH = 364
_NAME_SIZE = 13
_BETWEEN_NAMES = 18
_ACROSS = (58, 423)
_UP = (226, 16)  # this and the next are from the title's last line
_LEGEND_TOP = 288
_MARKS_ON_A_CURVE = 3  # besides the one at its end
_FEW_ENOUGH_TO_MARK = 10  # points

Point = tuple[float, float]


@dataclass(frozen=True)
class Pen:
    colour: str
    dashes: str
    shape: str
    fill: str


_CIRCLE = "a3.5,3.5 0 1 0 .01,0z"
_SQUARE = "h3.3v6.6h-6.6v-6.6z"
_TRIANGLE = "l4.2,7h-8.4z"
_DIAMOND = "l4.2,3.8l-4.2,3.8l-4.2,-3.8z"
# Dashes and shapes tell the lines apart in grey, too.
PENS = [
    Pen("#000000", "none", _CIRCLE, "#000000"),
    Pen("#d55e00", "7 3", _SQUARE, "#d55e00"),
    Pen("#0072b2", "2 2.5", _TRIANGLE, "#0072b2"),
    Pen("#007a59", "8 3 2 3", _DIAMOND, "#007a59"),
    Pen("#a6457f", "13 4", _CIRCLE, "#ffffff"),
    Pen("#8a6d00", "4 4", _SQUARE, "#ffffff"),
]
FOR_THE_REST = Pen("#bbbbbb", "none", shape="", fill="none")


@dataclass(frozen=True)
class Line:
    name: str
    pen: Pen
    values: Mapping[int, float]
    band: Mapping[int, Sequence[float]] = field(default_factory=dict)  # its two ends at each
    is_stepped: bool = False  # each value holds until the next


@dataclass(frozen=True)
class Curve:
    pen: Pen
    path: str
    marks: list[Point]
    band: list[Point]  # its outline


@dataclass(frozen=True)
class LineChart:
    template: ClassVar[str] = "lines.svg"
    title: str
    heading: list[Label]  # the lines of the title, each at its height
    across_name: str
    across: list[Label]
    up_name: str
    up: list[Label]
    curves: list[Curve]
    legend: list[tuple[Pen, list[Label]]]
    key: list[Label]


def line_chart(
    title: str, across_name: str, up_name: str, lines: Sequence[Line], key: str, top: float = 0
) -> LineChart:
    """The upright axis reaches at least to `top`, so that charts can share a scale."""
    lowest = min(min(line.values.values()) for line in lines)
    up = round_numbers([lowest, top, *map(highest, lines)])
    y = Axis((up[0], up[-1]), _UP)

    first = min(min(line.values) for line in lines)
    last = max(first + 1, *(max(line.values) for line in lines))
    across = [tick for tick in round_numbers([last]) if first <= tick <= last]
    x = Axis((first, last), _ACROSS)

    curves = []
    for number, line in enumerate(lines):
        points = [(x.at(at), y.at(value)) for at, value in line.values.items()]
        path = _stairs(points) if line.is_stepped else _slopes(points)
        marks = _a_few(points, offset=(number + 1) / (len(lines) + 1))
        if len(lines) == 1:  # marks only tell lines apart, and here they would pass for events
            marks = points[-1:]
        upper = [(x.at(at), y.at(high)) for at, (_low, high) in line.band.items()]
        lower = [(x.at(at), y.at(low)) for at, (low, _high) in line.band.items()]
        curves.append(Curve(line.pen, path, marks, band=upper + lower[::-1]))

    heading = wrapped(title, _TEXT_WIDTH)
    legend = _legend(lines)
    _pen, last_name = legend[-1]
    key_top = heading[-1].at + last_name[-1].at + _BETWEEN_NAMES
    return LineChart(
        title=title,
        heading=heading,
        across_name=across_name,
        across=x.labels(across),
        up_name=up_name,
        up=y.labels(up),
        curves=curves,
        legend=legend,
        key=wrapped(key, _TEXT_WIDTH, key_top, KEY_SIZE),
    )


def highest(line: Line) -> float:
    return max([*line.values.values(), *(high for _low, high in line.band.values())])


def _slopes(points: list[Point]) -> str:
    return "M" + "L".join(f"{x},{y}" for x, y in points)


def _stairs(points: list[Point]) -> str:
    """An SVG path that stays level until the next point, and then steps up or down to it."""
    first_x, first_y = points[0]
    path = [f"M{first_x},{first_y}"]
    for (_, last_y), (x, y) in itertools.pairwise(points):
        if y != last_y:
            path.append(f"H{x}V{y}")
    path.append(f"H{points[-1][0]}")
    return "".join(path)


def _a_few(points: list[Point], offset: float) -> list[Point]:
    """Those to mark, with the last. The offset keeps them clear of another line's."""
    if len(points) <= _FEW_ENOUGH_TO_MARK:
        return points
    shares = [(number + offset) / _MARKS_ON_A_CURVE for number in range(_MARKS_ON_A_CURVE)]
    return [*(points[int(share * len(points))] for share in shares), points[-1]]


def _legend(lines: Sequence[Line]) -> list[tuple[Pen, list[Label]]]:
    names = [(line.pen, line.name) for line in lines[: len(PENS)]]
    if len(lines) > len(PENS):
        names.append((FOR_THE_REST, f"and {len(lines) - len(PENS)} more"))

    legend = []
    top: float = _LEGEND_TOP
    for pen, name in names:
        words = wrapped(name, _NAME_WIDTH, top, _NAME_SIZE)
        legend.append((pen, words))
        top = words[-1].at + _BETWEEN_NAMES
    return legend
