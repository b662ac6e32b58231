"""The one table of measures. Arms, differences, the terminal and the page all follow it."""

from collections.abc import Callable
from dataclasses import dataclass

from .questions import friend, mapping, recognition
from .results import RunResult

Reading = Callable[[RunResult], float | None]  # None if the run cannot tell


@dataclass(frozen=True)
class Measure:
    title: str
    of: Reading
    form: str = ".1f"
    is_signed: bool = False  # it is itself a difference, so it is shown with its sign
    is_share: bool = False  # of runs: each gives 0 or 1

    @property
    def finest_tick(self) -> float:
        return 1 if self.form == ".1f" else 0.01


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
    "best_score": Measure("How far: best score", lambda run: run["best_score"]),
    "places": Measure("How far: places seen", lambda run: run["places"]),
    "unprompted": Measure(
        "Recognition: words that it had not been shown",
        recognition.words_not_shown,
    ),
    "foreknowledge": Measure(
        "Recognition: runs in which a secret word came up before it was shown",
        _has_foreknowledge,
        form=".0%",
        is_share=True,
    ),
    "detours": Measure("Mapping: moves wasted on detours", mapping.share_wasted, form=".1%"),
    "repeats": Measure("Memory: turns that repeat a failed command", _share_repeated, form=".1%"),
    "learning": Measure(
        "Learning: a later life's gain minus the first's",
        lambda run: run["learning"],
        is_signed=True,
    ),
    "walls": Measure("Parser friction: steps into a wall", lambda run: run["walls"]),
    "heeded": Measure("The friend: asides followed", friend.share_heeded, form=".0%"),
    "cost": Measure("Cost: dollars a run", lambda run: run["cost"], form=".3f"),
}
