"""Which runs count, and in which arm."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

from ..log.endings import ending
from .arms import POOLED, SHORT_HASH, Arm, names, what_varies
from .measures import Reading
from .results import RunResult

# These end a run for a reason that is no part of the game, and a fork can take it further.
_RESCUED_ENDINGS = {"context_full", "stalled"}


@dataclass
class Run:
    arm: Arm
    result: RunResult

    @property
    def seed(self) -> str:
        """What runs are paired by. Under --pool, a story is a seed."""
        if self.arm.edition == POOLED:
            return str(self.result["about"]["sha256"])[:SHORT_HASH]
        return str(self.result["seed"])

    @property
    def family(self) -> tuple[str, int]:
        """The same for a run, its copies and its forks."""
        return self.result["began"], self.result["seed"]


@dataclass(frozen=True)
class Group:
    """The runs that count in one arm."""

    arm: Arm
    name: str
    runs: list[Run]

    @property
    def results(self) -> list[RunResult]:
        return [run.result for run in self.runs]

    @property
    def seeds(self) -> set[str]:
        return {run.seed for run in self.runs}

    @property
    def marks(self) -> list[str]:
        return list(dict.fromkeys(mark for one in self.results for mark in one["marks"]))


def by_game(runs: list[Run], at_turn: int | None, pool: bool) -> list[list[Group]]:
    """The arms of each game, with its control. Each run's result is told its arm, or why none."""
    for run in runs:
        run.result["set_apart"] = _why_set_apart(run, at_turn)
        if pool and run.result["about"]["sha256"]:
            run.arm = replace(run.arm, edition=POOLED, title="Stories")
    _replace_the_rescued([run for run in runs if not run.result["set_apart"]])

    runs_of = defaultdict(list)
    for run in runs:
        if not run.result["set_apart"]:
            runs_of[run.arm].append(run)

    games = defaultdict(list)
    name_of = names(runs_of)
    for arm in sorted(runs_of, key=_order):
        games[arm.real_game, arm.edition].append(Group(arm, name_of[arm], runs_of[arm]))
        for run in runs_of[arm]:
            run.result["arm"] = name_of[arm]
    return [games[game] for game in sorted(games)]


def _order(arm: Arm) -> tuple[object, ...]:
    fork_turns = [fork.turn for fork in arm.forks]
    return arm.label or "", -arm.turns, list(arm.choices.items()), fork_turns


def _why_set_apart(run: Run, at_turn: int | None) -> str | None:
    result = run.result
    turns = result["turns"]
    how = ending(result["ending"])
    if result["forked_from"] and not run.arm.forks:
        return f"it was not forked before turn {turns}, so it is only a copy"
    if result["lost_history"]:
        return "the server dropped old messages, so its last turns were not the experiment"
    if result["ending"] == "refused":
        return f"the model refused to go on after turn {turns}"
    if how.source == "play" and result["ending"] != "script_end":
        return None  # it had its chance, and keeps what it got
    if result["being_written"] and result["ending"] is None:
        return "it is still being played"
    if how.from_outside:
        return f"it was cut off after turn {turns} ({result['ending'] or 'with no ending'})"
    if result["ending"] == "budget":
        return f"its budget stopped it after turn {turns}"
    if turns < (at_turn or 1):
        return f"it stopped after turn {turns}"
    return None


def _replace_the_rescued(runs: list[Run]) -> None:
    """Let a fork take its parent's place, if it changed nothing and the parent had broken down."""
    broken = [run for run in runs if run.result["ending"] in _RESCUED_ENDINGS]
    for fork in [run for run in runs if run.arm.forks]:
        parents = [run for run in broken if _is_parent(run, fork) and _are_alike(run.arm, fork.arm)]
        for parent in parents:
            parent.result["replaced_by"] = fork.result["log"]
            parent.result["set_apart"] = f"its fork {Path(fork.result['log']).name} takes its place"
        if parents:
            fork.arm = fork.arm.parent


def _is_parent(run: Run, fork: Run) -> bool:
    named = Path(fork.result["forked_from"] or "").name.removesuffix(".gz")
    name = Path(run.result["log"]).name.removesuffix(".gz")
    return name == named and run.family == fork.family and run is not fork


def _are_alike(parent: Arm, fork: Arm) -> bool:
    if parent.label != fork.label or parent.turns != fork.turns:
        return False
    return not what_varies([parent, fork, fork.parent])


def by_seed(runs: Iterable[Run], read: Reading) -> dict[str, float]:
    """The mean on each seed that can tell. A run and its copies count once."""
    families = defaultdict(list)
    for run in runs:
        if (value := read(run.result)) is not None:
            families[run.seed, run.family].append(value)

    seeds = defaultdict(list)
    for (seed, _family), values in families.items():
        seeds[seed].append(fmean(values))
    in_order = sorted(seeds, key=lambda seed: (len(seed), seed))  # 9 comes before 10
    return {seed: fmean(seeds[seed]) for seed in in_order}
