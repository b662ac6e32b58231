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
_RESCUED_ENDINGS = {"context_full", "refused", "stalled"}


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
    if (
        how.source == "play" or result["ending"] == "life_turns"
    ):  # it had its chance, and keeps what it got
        return None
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
    rescues = [(fork, parent) for parent in broken for fork in runs if _rescues(fork, parent)]
    for fork, parent in rescues:
        parent.result["replaced_by"] = fork.result["log"]
        parent.result["set_apart"] = f"its fork {Path(fork.result['log']).name} takes its place"
    for fork in runs:
        if any(fork is rescuer for rescuer, _parent in rescues):
            fork.arm = fork.arm.parent


def _rescues(fork: Run, parent: Run) -> bool:
    named = fork.result["forked_from"]
    if not named or fork is parent or fork.family != parent.family:
        return False
    if _file_name(named) != _file_name(parent.result["log"]):
        return False
    is_alike = (fork.arm.label, fork.arm.turns) == (parent.arm.label, parent.arm.turns)
    return is_alike and not what_varies([fork.arm, fork.arm.parent, parent.arm])


def _file_name(log: str) -> str:
    return Path(log).name.removesuffix(".gz")


def by_seed(runs: Iterable[Run], read: Reading) -> dict[str, float]:
    """The mean on each seed that can tell. A run and its copies count once."""
    values: dict[str, dict[object, list[float]]] = defaultdict(lambda: defaultdict(list))
    for run in runs:
        value = read(run.result)
        if value is not None:
            values[run.seed][run.family].append(value)
    in_order = sorted(values, key=lambda seed: (len(seed), seed))
    return {seed: fmean(map(fmean, values[seed].values())) for seed in in_order}
