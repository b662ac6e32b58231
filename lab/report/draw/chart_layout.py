"""The geometry of the charts, in pixels. The templates only place what is worked out here."""

import itertools
import math
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from ..study.comparison import Estimate

_MOST_TICK_STEPS = 5
_TEXT_HEIGHT = 18
_LETTERS = 54  # in a line of text


@dataclass(frozen=True)
class Label:
    """A tick's number or a line of text, and how far across or down it stands."""

    text: str
    at: float


@dataclass(frozen=True)
class _Axis:
    values: tuple[float, float]  # at its two ends
    pixels: tuple[int, int]

    def at(self, value: float) -> float:
        least, most = self.values
        start, end = self.pixels
        return round(start + (end - start) * (value - least) / (most - least), 1)

    def labels(self, ticks: Iterable[int]) -> list[Label]:
        return [Label(str(tick), self.at(tick)) for tick in ticks]


def _round_numbers(values: Sequence[float]) -> list[int]:
    """The ticks of an axis that holds these values and zero."""
    low = min([0, *values])
    high = max([0, *values])
    steps = (digit * 10**power for power in itertools.count() for digit in (1, 2, 5))
    step = next(step for step in steps if high - low <= _MOST_TICK_STEPS * step)
    first = math.floor(low / step)
    last = max(math.ceil(high / step), first + 1)
    return [n * step for n in range(first, last + 1)]


def _wrapped(text: str, top: float) -> list[Label]:
    """The lines of a text, each at its height."""
    lines = textwrap.wrap(text, _LETTERS) or [""]
    return [Label(line, top + number * _TEXT_HEIGHT) for number, line in enumerate(lines)]


# Lines. These pixels match the frame in lines.svg, and heights are from the title's last line.

_ACROSS = (58, 423)
_UP = (226, 16)
_LEGEND_TOP = 288
_MARKS_ON_A_CURVE = 3  # besides the one at its end

Point = tuple[float, float]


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
    height: float


def line_chart(
    title: str, across_name: str, up_name: str, lines: Sequence[Line], top: float = 0
) -> LineChart:
    """The upright axis reaches at least to `top`, so that charts can share a scale."""
    lowest = min(min(line.values.values()) for line in lines)
    up = _round_numbers([lowest, top, *map(highest, lines)])
    y = _Axis((up[0], up[-1]), _UP)

    first = min(min(line.values) for line in lines)
    last = max(first + 1, *(max(line.values) for line in lines))
    across = [tick for tick in _round_numbers([last]) if first <= tick <= last]
    x = _Axis((first, last), _ACROSS)

    curves = []
    for number, line in enumerate(lines):
        pen = PENS[number] if number < len(PENS) else _FOR_THE_REST
        points = [(x.at(at), y.at(value)) for at, value in line.values.items()]
        path = _stairs(points) if line.is_stepped else _slopes(points)
        marks = _a_few(points, offset=(number + 1) / (len(lines) + 1))
        if len(lines) == 1:  # marks only tell lines apart, and here they would pass for events
            marks = points[-1:]
        upper = [(x.at(at), y.at(high)) for at, (_low, high) in line.band.items()]
        lower = [(x.at(at), y.at(low)) for at, (low, _high) in line.band.items()]
        curves.append(Curve(pen, path, marks, band=upper + lower[::-1]))

    heading = _wrapped(title, _TEXT_HEIGHT)
    legend = _legend(lines)
    _pen, last_name = legend[-1]
    return LineChart(
        title=title,
        heading=heading,
        across_name=across_name,
        across=x.labels(across),
        up_name=up_name,
        up=y.labels(up),
        curves=curves,
        legend=legend,
        height=heading[-1].at + last_name[-1].at + _TEXT_HEIGHT,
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
    shares = [(number + offset) / _MARKS_ON_A_CURVE for number in range(_MARKS_ON_A_CURVE)]
    return [*(points[int(share * len(points))] for share in shares), points[-1]]


def _legend(lines: Sequence[Line]) -> list[tuple[Pen, list[Label]]]:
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


# Means with their intervals, each under its name. These pixels match intervals.svg.

_PLOT_ACROSS = (24, 416)
_PLOT_TOP = 28
_ROW_HEIGHT = 36  # from the last line of a name to the next name


@dataclass(frozen=True)
class IntervalRow:
    name: list[Label]
    is_main: bool
    y: float
    seeds: list[float]
    mean: float
    interval: list[float]  # its two ends, or nothing


@dataclass(frozen=True)
class IntervalChart:
    template: ClassVar[str] = "intervals.svg"
    title: str
    heading: list[Label]
    across: list[Label]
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
    ticks = _round_numbers(values)
    x = _Axis((ticks[0], ticks[-1]), _PLOT_ACROSS)

    heading = _wrapped(title, _TEXT_HEIGHT)
    top = heading[-1].at + _PLOT_TOP
    rows = []
    for text, is_main, estimate in estimates:
        name = _wrapped(text, top)
        row = IntervalRow(
            name=name,
            is_main=is_main,
            y=name[-1].at + _ROW_HEIGHT / 3,
            seeds=[x.at(value) for value in estimate["by_seed"].values()],
            mean=x.at(estimate["mean"] or 0),
            interval=[x.at(end) for end in estimate["interval"] or []],
        )
        rows.append(row)
        top = name[-1].at + _ROW_HEIGHT
    bottom = top - _TEXT_HEIGHT / 2
    return IntervalChart(title, heading, x.labels(ticks), x.at(0), rows, bottom)
