"""Means over seeds, with their 95% intervals."""

from collections.abc import Mapping
from functools import cache
from math import cos, dist, pi, sin, sqrt, tan
from statistics import fmean

from .comparison import Estimate

FEWEST_SEEDS = 4  # for an interval; on fewer it is too wide to say anything
_ROUNDING_ERROR = 1e-9
_HALVINGS = 50  # which leave about as little as a float can tell apart

Bounds = tuple[float, float]  # the least and the most that is possible


def estimate(by_seed: Mapping[str, float], bounds: Bounds) -> Estimate:
    """The mean and Student's interval, less any part of it that is impossible."""
    values = list(by_seed.values())
    count = len(values)
    found = Estimate(n=count, mean=None, interval=None, by_seed=dict(by_seed))
    if not values:
        return found
    mean = found["mean"] = fmean(values)
    if count < FEWEST_SEEDS:
        return found

    deviation = dist(values, [mean] * count) / sqrt(count - 1)
    if deviation > _ROUNDING_ERROR:  # or the interval would claim a certainty
        margin = _t_975(count - 1) * deviation / sqrt(count)
        least, most = bounds
        # The bounds are for honest play, so a cheat's mean may lie beyond them.
        low = max(mean - margin, min(least, mean))
        high = min(mean + margin, max(most, mean))
        found["interval"] = [low, high]
    return found


def gaps(of: Mapping[str, float], against: Mapping[str, float]) -> dict[str, float]:
    """The difference on each seed that both have."""
    return {seed: of[seed] - against[seed] for seed in of if seed in against}


def bounds_of_a_gap(bounds: Bounds) -> Bounds:
    least, most = bounds
    return least - most, most - least


@cache
def _t_975(degrees: int) -> float:
    """The 97.5% quantile of Student's t, which the standard library lacks.

    If t = sqrt(degrees) tan(a), then the angle a has the density cos(a)^(degrees - 1). So search,
    by halving, for the angle that has 95% of that area below it.
    """
    low = 0.0
    high = pi / 2
    wanted = 0.95 * _area(high, degrees)
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        if _area(middle, degrees) < wanted:
            low = middle
        else:
            high = middle
    return sqrt(degrees) * tan(low)


def _area(angle: float, degrees: int) -> float:
    """The integral of cos^(degrees - 1) from 0 to the angle, by the reduction formula."""
    if degrees % 2:
        total = angle  # the integral of cos^0
        next_power = 2
    else:
        total = sin(angle)  # the integral of cos^1
        next_power = 3
    for power in range(next_power, degrees, 2):
        total = (cos(angle) ** (power - 1) * sin(angle) + (power - 1) * total) / power
    return total
