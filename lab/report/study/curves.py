"""An arm's mean after each turn, and in each life: its gain, or under --pool its share."""

from collections.abc import Callable
from functools import partial
from itertools import accumulate
from typing import NamedTuple

from ..run.result import RunResult
from .averages import bounds_of
from .counting import Group, by_seed
from .intervals import FEWEST_SEEDS, estimate

_MOST_POINTS = 400  # on a line, which has fewer pixels than that

_Values = dict[int, float | None]  # of one run, at each turn or life


class Curve(NamedTuple):
    means: dict[int, float]
    band: dict[int, list[float]]  # the 95% interval, where there are seeds enough
    seeds: int  # at most


def by_turn(group: Group) -> Curve:
    last = max(run["turns"] for run in group.results)
    turns = [*range(0, last, last // _MOST_POINTS + 1), last]
    return _curve(group, partial(_after_each, turns, group.arm.is_pooled))


def _after_each(turns: list[int], is_pooled: bool, run: RunResult) -> _Values:
    """Both measures are the best so far, so a run that has ended keeps its last."""
    final: float | None
    if is_pooled:
        scores = [score or 0 for score in (run["start_score"], *run["scores"])]
        so_far = [best / (run["max_score"] or 1) for best in accumulate(scores, max)]
        final = run["share"]
    else:
        so_far = [0, *(gain or 0 for gain in run["gains"])]
        final = run["gain"]

    if final is None:
        return {}
    return {turn: so_far[turn] if turn < run["turns"] else final for turn in turns}


def by_life(group: Group) -> Curve:
    return _curve(group, partial(_in_each_life, group.arm.is_pooled))


def _in_each_life(is_pooled: bool, run: RunResult) -> _Values:
    found: _Values = {}
    for number, life in enumerate(run["by_life"], 1):
        if life["cut_short"]:
            continue
        if not is_pooled:
            found[number] = life["gain"]
        elif life["told_a_score"]:
            found[number] = (life["best_score"] or 0) / (run["max_score"] or 1)
    return found


def _curve(group: Group, values_of: Callable[[RunResult], _Values]) -> Curve:
    values = {run["log"]: values_of(run) for run in group.results}
    bounds = bounds_of("share" if group.arm.is_pooled else "gain", group.arm.real_game)

    def value_at(point: int, run: RunResult) -> float | None:
        return values[run["log"]].get(point)

    means = {}
    band = {}
    seeds = 0
    for point in sorted({point for its_own in values.values() for point in its_own}):
        found = estimate(by_seed(group.runs, partial(value_at, point)), bounds)
        seeds = max(seeds, found["n"])
        if found["mean"] is None:
            continue
        means[point] = found["mean"]
        if found["n"] >= FEWEST_SEEDS:
            band[point] = found["interval"] or [found["mean"], found["mean"]]
    return Curve(means, band, seeds)
