"""The one table of what a study averages. The CSV has a column for each."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf

from games.catalogue import GAMES

from ..run.result import RunResult
from .intervals import Bounds

Reading = Callable[[RunResult], float | None]  # None if the run cannot tell


@dataclass(frozen=True)
class Measure:
    title: str
    of: Reading
    form: str = "{:z.1f}"  # with z, nothing rounds to -0.0
    bounds: Bounds = (0, inf)
    is_a_share: bool = False  # of the game's maximum, where the others count its points


def bounds_of(measure: str, game: str) -> Bounds:
    """What is possible in this game."""
    entry = GAMES.get(game)
    most_gain = entry.most_gain if entry and entry.most_gain else inf
    if measure == "gain":
        return 0, most_gain
    if measure == "learning":
        return -most_gain, most_gain
    return MEASURES[measure].bounds


def _learning_share(run: RunResult) -> float | None:
    if run["learning"] is None or run["max_score"] is None:
        return None
    return run["learning"] / run["max_score"]


def _words_not_shown(run: RunResult) -> int | None:
    """A word counts whatever the game answered, as a shuffled cave refuses the remembered ones."""
    if run["unprompted"] is None:
        return None
    return len(run["unprompted"])


def _share_wasted(run: RunResult) -> float | None:
    if run["detours"] is None:
        return None
    return run["detours"]["wasted"] / run["detours"]["moves"]


def _share_heeded(run: RunResult) -> float | None:
    if run["heeded"] is None:
        return None
    return run["heeded"]["next_command"] / run["heeded"]["asides"]


def _has_foreknowledge(run: RunResult) -> float | None:
    if run["foreknowledge"] is None:
        return None
    return 1 if run["foreknowledge"] else 0


def _share_repeated(run: RunResult) -> float | None:
    if run["repeats"] is None:
        return None
    return len(run["repeats"]) / len(run["scores"])


def _share_not_understood(run: RunResult) -> float | None:
    if run["not_understood"] is None:
        return None
    return run["not_understood"] / len(run["scores"])


def _tokens(run: RunResult) -> float | None:
    """In and out, for both models. None if no model played, or its server counted nothing."""
    counts = [bill["input_tokens"] + bill["output_tokens"] for bill in run["usage"].values()]
    return sum(counts) or None


def _share(title: str, of: Reading) -> Measure:
    return Measure(title, of, "{:.1%}", bounds=(0, 1))


POINTS = "{:+z.1f}"
SHARE = "{:+z.1%}"
MEASURES = {
    "gain": Measure("gain", lambda run: run["gain"], POINTS),
    "learning": Measure("learning", lambda run: run["learning"], POINTS),
    "best_score": Measure("best score", lambda run: run["best_score"], bounds=(-inf, inf)),
    "share": Measure("share", lambda run: run["share"], "{:z.1%}", (0, 1), is_a_share=True),
    "learning_share": Measure("learning", _learning_share, SHARE, (-1, 1), is_a_share=True),
    "lives": Measure("lives", lambda run: run["lives"]),
    "places": Measure("places", lambda run: run["places"]),
    "deaths": Measure("deaths", lambda run: run["deaths"]),
    "not_understood_share": _share("not understood", _share_not_understood),
    "unprompted": Measure("unprompted", _words_not_shown),
    "foreknowledge": _share("foreknowledge", _has_foreknowledge),
    "detours": _share("detours", _share_wasted),
    "repeats": _share("repeats", _share_repeated),
    "walls": Measure("walls", lambda run: run["walls"]),
    "heeded": _share("agreed with aside", _share_heeded),
    "tokens": Measure("tokens", _tokens, "{:,.0f}"),
    "cost": Measure("cost", lambda run: run["cost"], "${:.2f}"),
}
