"""voxam, throwing the dice that Frotz throws: `python _frotz_dice.py LAUNCHER...`."""

import runpy
import sys

from voxam.zmachine import machine, rng

_MULTIPLIER = 0x015A4E35
_FIFTEEN_BITS = 0x7FFF


class _Dice(rng.Randomizer):
    """Frotz's linear congruential generator. voxam counts, for a small seed, as Frotz does."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self._first_seed = seed
        self._state = seed

    def seed(self, value: int) -> None:
        super().seed(value)
        self._state = value

    def randomize(self) -> None:
        """Asked for true chance, a seeded Frotz goes back to its seed."""
        self._sequence_limit = None
        self._state = self._first_seed

    def _next(self) -> int:
        self._state = (_MULTIPLIER * self._state + 1) % 2**32
        return (self._state >> 16) & _FIFTEEN_BITS


if __name__ == "__main__":
    vars(machine)["Randomizer"] = _Dice
    del sys.argv[0]
    runpy.run_path(sys.argv[0], run_name="__main__")
