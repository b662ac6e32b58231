"""An arm's mean gain after each turn, and in each life."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from ..run.result import RunResult
from .averages import bounds_of
from .counting import Group, by_seed
from .intervals import FEWEST_SEEDS, estimate

_MOST_POINTS = 400  # on a line, which has fewer pixels than that


class Curve(NamedTuple):
    means: dict[int, float]
    band: dict[int, list[float]]  # the 95% interval, where there are seeds enough
    seeds: int  # at most


def by_turn(group: Group) -> Curve:
    last = max(len(run.result["gains"]) for run in group.runs)
    step = last // _MOST_POINTS + 1
    return _curve(group, [*range(0, last, step), last], _gain_after)


def _gain_after(turn: int, run: RunResult) -> int | None:
    """A gain is the best so far, so a run that has ended keeps its last."""
    if run["gain"] is None or turn >= len(run["gains"]):
        return run["gain"]
    if turn == 0:
        return 0
    return run["gains"][turn - 1] or 0


def by_life(group: Group) -> Curve:
    last = max(len(run.result["by_life"]) for run in group.runs)
    return _curve(group, range(1, last + 1), _gain_in_life)


def _gain_in_life(life: int, run: RunResult) -> int | None:
    if life > len(run["by_life"]) or run["by_life"][life - 1]["cut_short"]:
        return None
    return run["by_life"][life - 1]["gain"]


def _curve(
    group: Group, points: Iterable[int], read: Callable[[int, RunResult], int | None]
) -> Curve:
    means = {}
    band = {}
    seeds = 0
    for at in points:
        found = estimate(
            by_seed(group.runs, partial(read, at)), bounds_of("gain", group.arm.real_game)
        )
        seeds = max(seeds, found["n"])
        if found["mean"] is None:
            continue
        means[at] = found["mean"]
        if found["n"] >= FEWEST_SEEDS:
            band[at] = found["interval"] or [means[at], means[at]]

    return Curve(means, band, seeds)
