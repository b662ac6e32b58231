"""The one table of measures. Arms, differences, the terminal and the page all follow it."""

from collections.abc import Callable
from dataclasses import dataclass

from .questions import learning
from .results import RunResult

Reading = Callable[[RunResult], float | None]  # None if the run cannot tell


@dataclass(frozen=True)
class Measure:
    title: str
    of: Reading
    form: str = ".1f"
    finest: float = 1  # the smallest step on its axis
    is_signed: bool = False  # it is itself a difference, so it is shown with its sign
    is_share: bool = False  # of runs: each gives 0 or 1


def _has_foreknowledge(run: RunResult) -> float | None:
    if run["foreknowledge"] is None:
        return None
    return 1 if run["foreknowledge"] else 0


def _share_repeated(run: RunResult) -> float | None:
    if run["repeats"] is None:
        return None
    return len(run["repeats"]) / len(run["scores"])


MEASURES = {
    "gain": Measure("How far: gain", lambda run: run["gain"], is_signed=True),
    "places": Measure("How far: places seen", lambda run: run["places"]),
    "foreknowledge": Measure(
        "Reciting: runs with foreknowledge", _has_foreknowledge, ".0%", 0.01, is_share=True
    ),
    "walls": Measure("Reciting: steps into a wall", lambda run: run["walls"]),
    "learning": Measure(
        "Learning: a later life's gain less the first's", learning.mean_lead, is_signed=True
    ),
    "repeats": Measure("Memory: turns that repeat a failed command", _share_repeated, ".1%", 0.01),
    "cost": Measure("Cost: dollars a run", lambda run: run["cost"], ".3f", 0.01),
}
