"""The geometry of the charts that can be files of their own, and so are measured in pixels."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from .charts import Tick, round_numbers, stairs
from .results import Estimate

# These pixels match the frames in the templates. Heights are from the title's last line.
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
    values: Mapping[int, float]
    band: Mapping[int, Sequence[float]] = field(default_factory=dict)  # its two ends at each
    is_stepped: bool = False  # each value holds until the next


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
    band: list[tuple[float, float]]  # its outline


@dataclass(frozen=True)
class LineChart:
    template: ClassVar[str] = "lines.svg"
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
    first: int
    last: int
    top: float

    def x(self, at: float) -> float:
        return round(_LEFT + _WIDTH * (at - self.first) / (self.last - self.first), 1)

    def y(self, value: float) -> float:
        return round(_BOTTOM - _HEIGHT * value / self.top, 1)


def line_chart(
    title: str, across_name: str, up_name: str, lines: Sequence[Line], top: float = 0
) -> LineChart:
    """The upright axis reaches at least to `top`, so that charts can share a scale."""
    up = round_numbers([top, *map(highest, lines)])
    first = min(min(line.values) for line in lines)
    last = max(first + 1, *(max(line.values) for line in lines))
    across = [tick for tick in round_numbers([last]) if first <= tick <= last]
    scale = _Scale(first, last, up[-1])

    curves = []
    for number, line in enumerate(lines):
        pen = PENS[number] if number < len(PENS) else _FOR_THE_REST
        marks = _marks(line, scale, offset=(number + 1) / (len(lines) + 1))
        curves.append(Curve(pen, _path(line, scale), marks, _outline(line, scale)))

    heading = _wrapped(title, _TEXT_HEIGHT)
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


def highest(line: Line) -> float:
    return max([*line.values.values(), *(high for _low, high in line.band.values())])


def _path(line: Line, scale: _Scale) -> str:
    points = [(scale.x(at), scale.y(value)) for at, value in line.values.items()]
    if line.is_stepped:
        return stairs(points)
    return "M" + "L".join(f"{x},{y}" for x, y in points)


def _outline(line: Line, scale: _Scale) -> list[tuple[float, float]]:
    upper = [(scale.x(at), scale.y(high)) for at, (_low, high) in line.band.items()]
    lower = [(scale.x(at), scale.y(low)) for at, (low, _high) in line.band.items()]
    return upper + lower[::-1]


def _marks(line: Line, scale: _Scale, offset: float) -> list[tuple[float, float]]:
    """A few of a line's points, and its last. The offset keeps them clear of another line's."""
    known = list(line.values)
    shares = [(number + offset) / _MARKS_ON_A_CURVE for number in range(_MARKS_ON_A_CURVE)]
    chosen = [known[int(share * len(known))] for share in shares]
    return [(scale.x(at), scale.y(line.values[at])) for at in [*chosen, known[-1]]]


def _legend(lines: Sequence[Line]) -> list[tuple[Pen, list[Tick]]]:
    names = [(pen, line.name) for pen, line in zip(PENS, lines, strict=False)]
    if len(lines) > len(PENS):
        names.append((_FOR_THE_REST, f"and {len(lines) - len(PENS)} more"))

    legend = []
    top: float = _LEGEND_TOP
    for pen, name in names:
        words = _wrapped(name, top)
        legend.append((pen, words))
        top = words[-1].at + _TEXT_HEIGHT
    return legend


# Means with their intervals, each under its name

_PLOT_LEFT = 24
_PLOT_WIDTH = 392
_PLOT_TOP = 28
_ROW_HEIGHT = 36  # from the last line of a name to the next name


@dataclass(frozen=True)
class IntervalRow:
    name: list[Tick]
    is_main: bool
    y: float
    seeds: list[float]
    mean: float
    interval: list[float]  # its two ends, or nothing


@dataclass(frozen=True)
class IntervalChart:
    template: ClassVar[str] = "intervals.svg"
    title: str
    heading: list[Tick]
    across: list[Tick]
    zero: float
    rows: list[IntervalRow]
    bottom: float


Chart = LineChart | IntervalChart


def interval_chart(title: str, estimates: Sequence[tuple[str, bool, Estimate]]) -> IntervalChart:
    """Each estimate comes with its name, and whether it is a main row or a part of one."""
    values: list[float] = []
    for _name, _is_main, estimate in estimates:
        values += estimate["by_seed"].values()
        values += estimate["interval"] or []
    ticks = round_numbers(values)

    def x(value: float) -> float:
        return round(_PLOT_LEFT + _PLOT_WIDTH * (value - ticks[0]) / (ticks[-1] - ticks[0]), 1)

    heading = _wrapped(title, _TEXT_HEIGHT)
    top = heading[-1].at + _PLOT_TOP
    rows = []
    for text, is_main, estimate in estimates:
        name = _wrapped(text, top)
        row = IntervalRow(
            name=name,
            is_main=is_main,
            y=name[-1].at + _ROW_HEIGHT / 3,
            seeds=[x(value) for value in estimate["by_seed"].values()],
            mean=x(estimate["mean"] or 0),
            interval=[x(end) for end in estimate["interval"] or []],
        )
        rows.append(row)
        top = name[-1].at + _ROW_HEIGHT
    across = [Tick(str(tick), x(tick)) for tick in ticks]
    return IntervalChart(title, heading, across, x(0), rows, bottom=top - _TEXT_HEIGHT / 2)


def _wrapped(text: str, top: float) -> list[Tick]:
    """The lines of a text, each at its height."""
    lines = textwrap.wrap(text, _LETTERS) or [""]
    return [Tick(line, top + number * _TEXT_HEIGHT) for number, line in enumerate(lines)]
