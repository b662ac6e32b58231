"""The geometry of a line chart. It can be a file of its own, so it is measured in pixels."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from .charts import Tick, round_numbers, stairs

# These pixels match the frame in templates/lines.svg. Heights are from the title's last line.
_LEFT = 58
_WIDTH = 365
_BOTTOM = 226
_HEIGHT = 210
_LEGEND_TOP = 288
_TEXT_HEIGHT = 18
_LETTERS = 54  # in a line of text
_MARKS_ON_A_CURVE = 3  # besides the one at its end


@dataclass(frozen=True)
class Line:
    name: str
    values: Mapping[int, float]  # each holds until the next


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
_FOR_THE_REST = Pen("#bbbbbb", "none", shape="", fill="none")


@dataclass(frozen=True)
class Curve:
    pen: Pen
    path: str
    marks: list[tuple[float, float]]


@dataclass(frozen=True)
class LineChart:
    title: str
    heading: list[Tick]  # the lines of the title, each at its height
    across_name: str
    across: list[Tick]
    up_name: str
    up: list[Tick]
    curves: list[Curve]
    legend: list[tuple[Pen, list[Tick]]]
    height: float


@dataclass(frozen=True)
class _Scale:
    last: int
    top: float

    def x(self, at: float) -> float:
        return round(_LEFT + _WIDTH * at / self.last, 1)

    def y(self, value: float) -> float:
        return round(_BOTTOM - _HEIGHT * value / self.top, 1)


def line_chart(
    title: str, across_name: str, up_name: str, lines: Sequence[Line], top: float = 0
) -> LineChart:
    """The upright axis reaches at least to `top`, so that charts can share a scale."""
    up = round_numbers([top, *(max(line.values.values()) for line in lines)])
    last = max(1, *(max(line.values) for line in lines))
    across = [tick for tick in round_numbers([last]) if tick <= last]
    scale = _Scale(last, up[-1])

    curves = []
    for number, line in enumerate(lines):
        pen = PENS[number] if number < len(PENS) else _FOR_THE_REST
        points = [(scale.x(at), scale.y(value)) for at, value in line.values.items()]
        marks = _marks(line, scale, offset=(number + 1) / (len(lines) + 1))
        curves.append(Curve(pen, stairs(points), [*marks, points[-1]]))

    heading = wrapped(title, _TEXT_HEIGHT)
    legend = _legend(lines)
    _pen, last_name = legend[-1]
    return LineChart(
        title=title,
        heading=heading,
        across_name=across_name,
        across=[Tick(str(tick), scale.x(tick)) for tick in across],
        up_name=up_name,
        up=[Tick(str(tick), scale.y(tick)) for tick in up],
        curves=curves,
        legend=legend,
        height=heading[-1].at + last_name[-1].at + _TEXT_HEIGHT,
    )


def _marks(line: Line, scale: _Scale, offset: float) -> list[tuple[float, float]]:
    """Points along a curve. Each curve has its own offset, so that none hides another's marks."""
    marks = []
    for number in range(_MARKS_ON_A_CURVE):
        at = max(line.values) * (number + offset) / _MARKS_ON_A_CURVE
        last_known = max(known for known in line.values if known <= at)
        marks.append((scale.x(at), scale.y(line.values[last_known])))
    return marks


def _legend(lines: Sequence[Line]) -> list[tuple[Pen, list[Tick]]]:
    names = [(pen, line.name) for pen, line in zip(PENS, lines, strict=False)]
    if len(lines) > len(PENS):
        names.append((_FOR_THE_REST, f"and {len(lines) - len(PENS)} more"))

    legend = []
    top: float = _LEGEND_TOP
    for pen, name in names:
        words = wrapped(name, top)
        legend.append((pen, words))
        top = words[-1].at + _TEXT_HEIGHT
    return legend


def wrapped(text: str, top: float) -> list[Tick]:
    """The lines of a text, each at its height."""
    lines = textwrap.wrap(text, _LETTERS) or [""]
    return [Tick(line, top + number * _TEXT_HEIGHT) for number, line in enumerate(lines)]
