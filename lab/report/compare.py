"""Arms side by side. The run is the unit, and each game stands alone."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from functools import cache
from itertools import combinations
from math import cos, pi, sin, sqrt, tan
from statistics import fmean, stdev

from agents import Json

from ..log.endings import ending

_SHOULD_AGREE = ("player", "model", "effort", "friend_model", "goal", "forget", "restart")


def _grouped(runs: list[Json], key: Callable[[Json], Hashable]) -> list[list[Json]]:
    groups = defaultdict(list)
    for run in runs:
        groups[key(run)].append(run)
    return list(groups.values())


def _averaged(runs: list[Json], key: Callable[[Json], Hashable]) -> list[Json]:
    return [
        {"seed": same[0]["seed"], "gain": fmean(run["gain"] for run in same)}
        for same in _grouped(runs, key)
    ]


def by_game(runs: list[Json]) -> list[Json]:
    def game(run: Json) -> Hashable:
        about = run["about"]
        return run["game"], about["sha256"] or (about["title"], about["version"], about["note"])

    return [_compare(group) for group in _grouped(runs, game)]


def _compare(runs: list[Json]) -> Json:
    counted = [run for run in runs if not run["resume"]]
    # A run that never began its first turn must not cut all the others to nothing.
    allowed = {
        r["log"]: r["turns" if ending(r["ending"]).source == "limit" else "turn_limit"]
        for r in counted
    }
    allowed = {log: turns for log, turns in allowed.items() if turns}
    at_turn = min(allowed.values(), default=0)
    is_cut = at_turn < max(allowed.values(), default=0)
    arms = [_arm(group, at_turn) for group in _grouped(runs, lambda run: run["label"])]
    arms.sort(key=lambda arm: arm["label"] or "")
    return {
        "game": runs[0]["game"],
        "about": runs[0]["about"],
        "at_turn": at_turn,
        "cut_by": min(allowed, key=allowed.__getitem__) if is_cut else None,
        "arms": arms,
        "differences": [_difference(a, b) for a, b in combinations(arms, 2)],
    }


def _gain_at(run: Json, turn: int) -> int | None:
    """Gains are the best so far, so the last one holds for a run that ended sooner."""
    gains: list[int | None] = [None if run["start_score"] is None else 0, *run["gains"]]
    return gains[min(turn, len(gains) - 1)]


def _arm(runs: list[Json], at_turn: int) -> Json:
    counted = [run for run in runs if not run["resume"]]
    gains = [run | {"gain": _gain_at(run, at_turn)} for run in counted]
    scored = [run for run in gains if run["gain"] is not None]
    # Copies and forks of one run are not independent, so together they count once.
    known = _averaged(scored, lambda run: (run["seed"], run["began"]))
    estimate = _estimate([gain["gain"] for gain in known], "run")
    if len(known) > 1 and len({gain["seed"] for gain in known}) == 1:
        estimate |= {"interval": None, "no_interval": "every run has the same seed"}
    return {
        "label": runs[0]["label"],
        **estimate,
        "gains": known,
        "gain_unknown": len(gains) - len(scored),
        "merged": len(scored) - len(known),
        "lost_asides": sum(run["lost_asides"] for run in counted),
        "set_apart": len(runs) - len(counted),
        "endings": dict(Counter(run["ending"] for run in counted)),
        "second_life": sum(run["lives"] > 1 for run in counted),
        "blind": all(run["blind"] for run in runs),
        "mixed": [name for name in _SHOULD_AGREE if len({run[name] for run in counted}) > 1],
    }


def _difference(a: Json, b: Json) -> Json:
    """b minus a, on the seeds that both have. Runs of one arm on one seed are averaged first."""
    first, second = (
        {one["seed"]: one["gain"] for one in _averaged(arm["gains"], lambda run: run["seed"])}
        for arm in (a, b)
    )
    gaps = [{"seed": seed, "gain": second[seed] - first[seed]} for seed in first if seed in second]
    estimate = _estimate([gap["gain"] for gap in gaps], "shared seed")
    return {"label": b["label"], "minus": a["label"], **estimate, "gains": gaps}


def _estimate(values: Sequence[float], unit: str) -> Json:
    """The mean with its 95% t interval, or with the reason why there is none."""
    n = len(values)
    found: Json = {"n": n, "mean": fmean(values) if n else None, "interval": None}
    if n < 2:
        return found | {"no_interval": f"only one {unit}" if n else f"no {unit} to count"}
    if stdev(values) < 1e-9:
        return found | {"no_interval": "no variance"}
    margin = _t_975(n - 1) * stdev(values) / n**0.5
    interval = [found["mean"] - margin, found["mean"] + margin]
    return found | {"interval": interval, "no_interval": None}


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
