"""The geometry of the charts. The templates only put these points on the page.

A chart that is part of a page is measured in percentages, so that its text keeps its size on a
phone. The chart of gains is also a file of its own, and is measured in pixels.
"""

import itertools
import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from .results import Arm, Estimate, RunResult

MOST_CURVES = 10  # more cannot be told apart
_MOST_TICK_STEPS = 5


@dataclass(frozen=True)
class Tick:
    text: str
    at: float
    turn: int | None = None  # the turn that it links to


def _round_numbers(values: Sequence[float], finest: float = 1) -> list[float]:
    """The ticks of an axis that holds these values and zero."""
    low = min([0, *values])
    high = max([0, *values])
    steps = (digit * 10**power * finest for power in itertools.count() for digit in (1, 2, 5))
    step = next(step for step in steps if high - low <= _MOST_TICK_STEPS * step)
    first = math.floor(low / step)
    last = max(math.ceil(high / step), first + 1)
    return [n * step for n in range(first, last + 1)]


def _percent(value: float, ticks: Sequence[float]) -> float:
    """How far along its axis a value lies."""
    return round(100 * (value - ticks[0]) / (ticks[-1] - ticks[0]), 2)


# One run's score by turn

_ROOM_FOR_NUMBER = 7  # percent of the chart's width
_ROOM_FOR_NAME = 14


@dataclass(frozen=True)
class Band:
    """The part of the chart that one life covers."""

    life: int
    text: str
    left: float
    width: float


@dataclass(frozen=True)
class ScoreChart:
    scores: list[int]  # all that are known, in order; the terminal draws these
    path: str  # in a box of 100 by 100
    bands: list[Band]
    across: list[Tick]
    up: list[Tick]


def score_chart(run: RunResult) -> ScoreChart | None:
    """None if there is no line to draw: the score never changed, or was told only now and then."""
    if run["gain"] is None:
        return None
    by_turn = enumerate([run["start_score"], *run["scores"][:-1], run["final_score"]])
    known = {turn: score for turn, score in by_turn if score is not None}
    if len(set(known.values())) < 2 or all(score is None for score in run["scores"]):
        return None
    across = _round_numbers([len(run["scores"])])
    downward = _round_numbers(list(known.values()))[::-1]  # a page measures from the top
    points = [(_percent(turn, across), _percent(score, downward)) for turn, score in known.items()]
    return ScoreChart(
        scores=list(known.values()),
        path=_stairs(points),
        bands=_bands(run, across),
        across=[_turn_tick(int(tick), across, run["turns"]) for tick in across],
        up=[Tick(str(tick), _percent(tick, downward)) for tick in downward],
    )


def _turn_tick(turn: int, across: list[float], turns_played: int) -> Tick:
    return Tick(str(turn), _percent(turn, across), turn if turn <= turns_played else None)


def _bands(run: RunResult, across: list[float]) -> list[Band]:
    bands = []
    for life in run["by_life"]:
        width = _percent(life["turns"], across)
        text = ""
        if width >= _ROOM_FOR_NAME:
            text = f"life {life['life']}"
        elif width >= _ROOM_FOR_NUMBER:
            text = str(life["life"])
        bands.append(Band(life["life"], text, _percent(life["first_turn"] - 1, across), width))
    return bands


def _stairs(points: Sequence[tuple[float, float]]) -> str:
    """An SVG path that stays level until the next point, and then steps up or down to it."""
    first_x, first_y = points[0]
    path = [f"M{first_x},{first_y}"]
    for (_, last_y), (x, y) in itertools.pairwise(points):
        if y != last_y:
            path.append(f"H{x}V{y}")
    path.append(f"H{points[-1][0]}")
    return "".join(path)


# A mean with its interval, in a row of a table


@dataclass(frozen=True)
class Axis:
    ticks: list[Tick]


@dataclass(frozen=True)
class IntervalPlot:
    zero: float
    seeds: list[float]
    mean: float | None
    interval: list[float]  # its two ends, or nothing


def interval_plots(
    estimates: Sequence[Estimate], finest: float, in_percent: bool
) -> tuple[Axis, list[IntervalPlot]]:
    """A plot of each estimate, and the axis that they share."""
    values: list[float] = []
    for estimate in estimates:
        values += estimate["by_seed"].values()
        values += estimate["interval"] or []
    ticks = _round_numbers(values, finest)
    form = ".0%" if in_percent else "g"
    axis = Axis([Tick(format(tick, form), _percent(tick, ticks)) for tick in ticks])
    return axis, [_interval_plot(estimate, ticks) for estimate in estimates]


def _interval_plot(estimate: Estimate, ticks: list[float]) -> IntervalPlot:
    mean = estimate["mean"]
    return IntervalPlot(
        zero=_percent(0, ticks),
        seeds=[_percent(value, ticks) for value in estimate["by_seed"].values()],
        mean=None if mean is None else _percent(mean, ticks),
        interval=[_percent(end, ticks) for end in estimate["interval"] or []],
    )


# The arms' mean gain by turn. These pixels match the frame in templates/gain.svg.

_LEFT = 58
_WIDTH = 400
_BOTTOM = 264
_HEIGHT = 230
_LEGEND_TOP = 326
_LEGEND_LINE = 18
_LEGEND_LETTERS = 44  # in a line
_MARKS_ON_A_CURVE = 4

# Dashes and shapes tell the arms apart in grey, too.
_COLOURS = ["#000000", "#d55e00", "#0072b2", "#007a59", "#a6457f"]
_DASHES = ["none", "7 3", "2 2.5", "8 3 2 3", "13 4"]
_SHAPES = [
    "a3.5,3.5 0 1 0 .01,0z",  # circle
    "h3.3v6.6h-6.6v-6.6z",  # square
    "l4.2,7h-8.4z",  # triangle
    "l4.2,3.8l-4.2,3.8l-4.2,-3.8z",  # diamond
    "h4.2l-4.2,7l-4.2,-7z",  # triangle on its tip
]


@dataclass(frozen=True)
class Pen:
    colour: str
    dashes: str
    shape: str
    fill: str


@dataclass(frozen=True)
class Curve:
    pen: Pen
    path: str
    marks: list[tuple[float, float]]
    legend: list[Tick]  # the lines of its name, each at its height


@dataclass(frozen=True)
class GainChart:
    title: str
    file_name: str
    curves: list[Curve]
    across: list[Tick]
    up: list[Tick]
    height: float


@dataclass(frozen=True)
class _Scale:
    last_turn: int
    top_gain: float

    def x(self, turn: float) -> float:
        return round(_LEFT + _WIDTH * turn / self.last_turn, 1)

    def y(self, gain: float) -> float:
        return round(_BOTTOM - _HEIGHT * gain / self.top_gain, 1)


def gain_chart(title: str, file_name: str, arms: Sequence[Arm], last_turn: int) -> GainChart | None:
    """None if no arm has a gain."""
    arms = [arm for arm in arms if arm["curve"]][:MOST_CURVES]
    if not arms:
        return None
    up = _round_numbers([max(arm["curve"]) for arm in arms])
    across = [tick for tick in _round_numbers([last_turn]) if tick <= last_turn]
    scale = _Scale(max(last_turn, 1), up[-1])

    curves = []
    height: float = _LEGEND_TOP
    for number, arm in enumerate(arms):
        gains = [0, *arm["curve"]]
        points = [(scale.x(turn), scale.y(gain)) for turn, gain in enumerate(gains)]
        points.append((scale.x(last_turn), scale.y(gains[-1])))
        marks = _marks(gains, scale, offset=(number + 1) / (len(arms) + 1))
        legend = _legend(arm, height)
        curves.append(Curve(_pen(number), _stairs(points), marks, legend))
        height = legend[-1].at + _LEGEND_LINE

    return GainChart(
        title=title,
        file_name=file_name,
        curves=curves,
        across=[Tick(str(tick), scale.x(tick)) for tick in across],
        up=[Tick(str(tick), scale.y(tick)) for tick in up],
        height=height,
    )


def _pen(number: int) -> Pen:
    """When the colours run out, they come round again with other dashes and hollow shapes."""
    laps, index = divmod(number, len(_COLOURS))
    fill = "#ffffff" if laps else _COLOURS[index]
    return Pen(_COLOURS[index], _DASHES[(index + laps) % len(_DASHES)], _SHAPES[index], fill)


def _marks(gains: list[float], scale: _Scale, offset: float) -> list[tuple[float, float]]:
    """Points along a curve. Each curve has its own offset, so that none hides another's marks."""
    marks = []
    for number in range(_MARKS_ON_A_CURVE):
        turn = scale.last_turn * (number + offset) / _MARKS_ON_A_CURVE
        gain = gains[min(int(turn), len(gains) - 1)]
        marks.append((scale.x(turn), scale.y(gain)))
    return marks


def _legend(arm: Arm, top: float) -> list[Tick]:
    lines = textwrap.wrap(f"{arm['name']}, n = {arm['n']}", _LEGEND_LETTERS)
    return [Tick(line, top + number * _LEGEND_LINE) for number, line in enumerate(lines)]
