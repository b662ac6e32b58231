"""Numbers along a chart's axis, in pixels."""

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from .text import Label

_MOST_TICK_STEPS = 5


@dataclass(frozen=True)
class Axis:
    values: tuple[float, float]  # at its two ends
    pixels: tuple[int, int]

    def at(self, value: float) -> float:
        least, most = self.values
        start, end = self.pixels
        return round(start + (end - start) * (value - least) / (most - least), 1)

    def labels(self, ticks: Iterable[int]) -> list[Label]:
        return [Label(str(tick), self.at(tick)) for tick in ticks]


def round_numbers(values: Sequence[float]) -> list[int]:
    """The ticks of an axis that holds these values and zero."""
    low = min([0, *values])
    high = max([0, *values])
    steps = (digit * 10**power for power in itertools.count() for digit in (1, 2, 5))
    step = next(step for step in steps if high - low <= _MOST_TICK_STEPS * step)
    first = math.floor(low / step)
    last = max(math.ceil(high / step), first + 1)
    return [n * step for n in range(first, last + 1)]
