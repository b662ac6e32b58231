"""The default engine, throwing the dice that Frotz throws: `python _frotz_dice.py LAUNCHER...`."""

import runpy
import sys

from voxam.zmachine import machine, rng


class _Dice(rng.Randomizer):
    """Frotz's linear congruential generator. voxam counts, for a small seed, as Frotz does."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self._first = self._state = seed

    def seed(self, value: int) -> None:
        super().seed(value)
        self._state = value

    def randomize(self) -> None:
        self._sequence_limit, self._state = None, self._first

    def _next(self) -> int:
        self._state = (0x015A4E35 * self._state + 1) % 2**32
        return self._state >> 16 & 0x7FFF


if __name__ == "__main__":
    vars(machine)["Randomizer"] = _Dice
    del sys.argv[0]
    runpy.run_path(sys.argv[0], run_name="__main__")
