"""Chance that gives a seed the same deal on every version of Python."""

from collections.abc import Sequence
from random import Random
from typing import TypeVar

_T = TypeVar("_T")


class Dice:
    """Draws on `Random.random()` alone, the one method whose sequence Python promises to keep."""

    def __init__(self, seed: int) -> None:
        self._draw = Random(seed).random

    def pick(self, options: Sequence[_T]) -> _T:
        """One of the options, for one draw."""
        return options[int(self._draw() * len(options))]

    def shuffled(self, options: Sequence[_T]) -> list[_T]:
        """The options in a random order, for one draw each."""
        return sorted(options, key=lambda _option: self._draw())
