"""The geometry of one run's score by turn. The template only places these points.

It is measured in percentages, so that its text keeps its size on a phone.
"""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

from .results import RunResult

_MOST_TICK_STEPS = 5


@dataclass(frozen=True)
class Tick:
    text: str
    at: float
    turn: int | None = None  # the turn that it links to


def round_numbers(values: Sequence[float]) -> list[float]:
    """The ticks of an axis that holds these values and zero."""
    low = min([0, *values])
    high = max([0, *values])
    steps = (digit * 10**power for power in itertools.count() for digit in (1, 2, 5))
    step = next(step for step in steps if high - low <= _MOST_TICK_STEPS * step)
    first = math.floor(low / step)
    last = max(math.ceil(high / step), first + 1)
    return [n * step for n in range(first, last + 1)]


def _percent(value: float, ticks: Sequence[float]) -> float:
    """How far along its axis a value lies."""
    return round(100 * (value - ticks[0]) / (ticks[-1] - ticks[0]), 2)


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
    across = round_numbers([len(run["scores"])])
    downward = round_numbers(list(known.values()))[::-1]  # a page measures from the top
    points = [(_percent(turn, across), _percent(score, downward)) for turn, score in known.items()]
    return ScoreChart(
        scores=list(known.values()),
        path=stairs(points),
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


def stairs(points: Sequence[tuple[float, float]]) -> str:
    """An SVG path that stays level until the next point, and then steps up or down to it."""
    first_x, first_y = points[0]
    path = [f"M{first_x},{first_y}"]
    for (_, last_y), (x, y) in itertools.pairwise(points):
        if y != last_y:
            path.append(f"H{x}V{y}")
    path.append(f"H{points[-1][0]}")
    return "".join(path)
