"""Means with their 95% intervals."""

from functools import cache
from math import cos, pi, sin, sqrt, tan
from statistics import NormalDist, fmean, stdev

from .results import Estimate


def estimate(by_seed: dict[int, float], no_interval: str, is_share: bool = False) -> Estimate:
    """`no_interval` is the reason to give if there are fewer than two seeds."""
    values, n = list(by_seed.values()), len(by_seed)
    mean = fmean(values) if n else None
    found = Estimate(n=n, mean=mean, interval=None, no_interval=no_interval, by_seed=by_seed)
    if mean is None or n < 2:
        return found
    if is_share:  # Wilson's interval, which holds even if every run is alike
        k = NormalDist().inv_cdf(0.975) ** 2 / n
        mean, margin = (mean + k / 2) / (1 + k), sqrt(k * mean * (1 - mean) + k * k / 4) / (1 + k)
    elif (margin := _t_975(n - 1) * stdev(values) / sqrt(n)) < 1e-9:
        return {**found, "no_interval": "no variance"}
    return {**found, "interval": [mean - margin, mean + margin], "no_interval": None}


@cache
def _t_975(degrees: int) -> float:
    """Student's quantile. If t = sqrt(degrees) tan(a), a has the density cos(a)^(degrees-1)."""

    def area(angle: float) -> float:  # under that density, from 0, by the reduction formula
        total = angle if degrees % 2 else sin(angle)
        for power in range(3 - degrees % 2, degrees, 2):
            total = (cos(angle) ** (power - 1) * sin(angle) + (power - 1) * total) / power
        return total

    low, high, wanted = 0.0, pi / 2, 0.95 * area(pi / 2)
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (middle, high) if area(middle) < wanted else (low, middle)
    return sqrt(degrees) * tan(low)
