"""Which runs count, and in which arm: rules 1, 2 and 4 of a study."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

from ...log.endings import had_its_chance
from ..run.result import RunResult
from . import arms, names
from .arms import POOLED, Arm
from .averages import Reading


@dataclass(frozen=True)
class Run:
    arm: Arm
    result: RunResult
    seed: str  # what runs are paired by. Under --pool it is a story's name

    @property
    def lacks_a_share(self) -> bool:
        """Rule 4: stories are pooled by their share of the maximum, and never by points."""
        return self.arm.is_pooled and self.result["share"] is None

    @property
    def family(self) -> tuple[str, int]:
        """The same for a run, its copies and its forks."""
        return self.result["began"], self.result["seed"]


@dataclass(frozen=True)
class Group:
    """An arm of the design, and the runs that count in it. There may be none."""

    arm: Arm
    name: str
    runs: list[Run]
    seeds_tried: set[str]  # by those that were set apart too

    @property
    def results(self) -> list[RunResult]:
        return [run.result for run in self.runs]

    @property
    def seeds(self) -> set[str]:
        return {run.seed for run in self.runs}

    @property
    def marks(self) -> list[str]:
        return sorted({mark for one in self.results for mark in one["marks"]})


def by_game(results: list[RunResult], at_turn: int | None, pool: bool) -> list[list[Group]]:
    """The arms of each game, with its control. Each result is told its arm, or why it has none."""
    story_names = names.of_stories(result["about"] for result in results) if pool else {}
    runs = [_run(result, at_turn, story_names) for result in results]
    for run in runs:
        run.result["set_apart"] = _why_it_had_no_chance(run.result, at_turn) or _why_no_share(run)

    tried_in = defaultdict(list)
    for run in _one_log_for_each_run(runs):
        tried_in[run.arm].append(run)

    games = defaultdict(list)
    in_order = sorted(tried_in, key=_order)
    for arm, name in names.of_arms(in_order).items():
        counted = [run for run in tried_in[arm] if not run.result["set_apart"]]
        for run in counted:
            run.result["arm"] = name
        seeds = {run.seed for run in tried_in[arm] if not run.lacks_a_share}
        games[arm.real_game, arm.edition].append(Group(arm, name, counted, seeds))
    return [games[game] for game in sorted(games) if any(group.runs for group in games[game])]


def _run(result: RunResult, at_turn: int | None, story_names: dict[str, str]) -> Run:
    arm = arms.of_run(result, at_turn)
    if arm.edition in story_names:
        return Run(replace(arm, edition=POOLED, title="Stories"), result, story_names[arm.edition])
    return Run(arm, result, str(result["seed"]))


def _order(arm: Arm) -> tuple[object, ...]:
    return arm.label or "", -arm.turns, list(arm.choices.items()), arm.edition


def _why_it_had_no_chance(run: RunResult, at_turn: int | None) -> str | None:
    """Rule 2: a run counts if it reached its limit, or its own play ended it."""
    turns = run["turns"]
    if at_turn and run["turn_limit"] < at_turn:
        return f"its limit was turn {run['turn_limit']}"
    if run["lost_history"]:
        return "the server dropped old messages, so its last turns were not the experiment"
    if run["ending"] == "script_end" and not turns:
        return "no command was given"
    if had_its_chance(run["ending"]):
        return None

    if run["ending"] is None and run["being_written"]:
        return "it is still being played"
    if run["ending"] == "budget":
        return f"its budget stopped it after turn {turns}"
    return f"it was cut off after turn {turns} ({run['ending'] or 'with no ending'})"


def _why_no_share(run: Run) -> str | None:
    if not run.lacks_a_share:
        return None
    return f"{run.seed} told no {'score' if run.result['max_score'] else 'maximum'}"


def _one_log_for_each_run(runs: list[Run]) -> list[Run]:
    """Rule 1: one run counts once. Its copies, backups and forks that changed nothing do not."""
    logs_of = defaultdict(list)
    for run in runs:
        whatever_its_limit = replace(run.arm, turns=0)
        logs_of[run.family, run.seed, whatever_its_limit].append(run)

    standing = []
    for logs in logs_of.values():
        furthest, *others = sorted(logs, key=_furthest_first)
        standing.append(furthest)
        for other in others:
            other.result["set_apart"] = f"{Path(furthest.result['log']).name} stands for this run"
            if other.result["turns"] <= furthest.result["turns"]:
                other.result["resume"] = None  # which would pay for the same turns again
    return standing


def _furthest_first(run: Run) -> tuple[object, ...]:
    result = run.result
    is_set_apart = result["set_apart"] is not None
    name = (len(result["log"]), result["log"])  # a copy's is usually the longer
    return is_set_apart, -result["turns"], result["made"], -result["turn_limit"], name


def by_seed(runs: Iterable[Run], read: Reading) -> dict[str, float]:
    """The mean on each seed that can tell."""
    values = defaultdict(list)
    for run in runs:
        if (value := read(run.result)) is not None:
            values[run.seed].append(value)
    return {seed: fmean(values[seed]) for seed in in_seed_order(values)}


def in_seed_order(seeds: Iterable[str]) -> list[str]:
    """9 comes before 10, and stories go by the alphabet."""
    return sorted(seeds, key=lambda seed: (len(seed) if seed.isdigit() else 0, seed.lower(), seed))
