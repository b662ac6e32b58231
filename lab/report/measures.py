"""The one table of measures. Arms, differences, the terminal and the page all follow it."""

from collections.abc import Callable
from statistics import fmean
from typing import NamedTuple

from .results import Run

Reading = Callable[[Run], float | None]


class Measure(NamedTuple):
    title: str
    form: str
    of: Reading
    is_share: bool = False  # of runs: each gives 0 or 1


def _recites(run: Run) -> float | None:
    return None if run["foreknowledge"] is None else bool(run["foreknowledge"])


def _learning(run: Run) -> float | None:
    """Each later life is set against the first, at the last turn that both reached."""
    gains = [life["gains"] for life in run["by_life"]]
    pairs = [list(zip(gains[0], later, strict=False))[-1] for later in gains[1:]]
    gaps = [later - first for first, later in pairs if first is not None and later is not None]
    return fmean(gaps) if gaps else None


def _repeating(run: Run) -> float | None:
    return None if run["repeats"] is None else len(run["repeats"]) / len(run["scores"])


MEASURES = {
    "gain": Measure("How far: gain", ".1f", lambda run: run["gain"]),
    "places": Measure("How far: places seen", ".1f", lambda run: run["places"]),
    "foreknowledge": Measure("Reciting: runs with foreknowledge", ".0%", _recites, is_share=True),
    "walls": Measure("Reciting: steps into a wall", ".1f", lambda run: run["walls"]),
    "learning": Measure("Learning: a later life's gain less the first's", ".1f", _learning),
    "repeats": Measure("Memory: turns that repeat a failed command", ".1%", _repeating),
    "cost": Measure("Cost: dollars a run", ".3f", lambda run: run["cost"]),
}
