"""Means with their 95% intervals."""

from functools import cache
from math import cos, pi, sin, sqrt, tan
from statistics import NormalDist, fmean, stdev

from .results import Estimate

_ROUNDING_ERROR = 1e-9
_HALVINGS = 50  # which leave about as little as a float can tell apart


def estimate(by_seed: dict[int, float], no_interval: str, is_share: bool = False) -> Estimate:
    """The mean over the seeds. `no_interval` is the reason to give if there are fewer than two."""
    values = list(by_seed.values())
    count = len(values)
    found = Estimate(n=count, mean=None, interval=None, no_interval=None, by_seed=by_seed)
    if values:
        found["mean"] = fmean(values)

    if count < 2:
        found["no_interval"] = no_interval
    elif is_share:
        found["interval"] = _wilson_interval(fmean(values), count)
    elif stdev(values) < _ROUNDING_ERROR:
        found["no_interval"] = "no variance"
    else:
        margin = _t_975(count - 1) * stdev(values) / sqrt(count)
        found["interval"] = [fmean(values) - margin, fmean(values) + margin]
    return found


def _wilson_interval(share: float, count: int) -> list[float]:
    """An interval for a share of runs, which holds even if every run is alike."""
    k = NormalDist().inv_cdf(0.975) ** 2 / count
    middle = (share + k / 2) / (1 + k)
    margin = sqrt(k * share * (1 - share) + k * k / 4) / (1 + k)
    return [middle - margin, middle + margin]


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
