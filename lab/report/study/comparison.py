"""What `--json` prints of a study, and docs/studies.md explains."""

from typing import Any, TypedDict

from ...log.records import LoggedAbout
from ..run.result import RunResult


class Estimate(TypedDict):
    n: int  # seeds
    mean: float | None
    interval: list[float] | None  # 95%; None on fewer than four seeds, or if all are alike
    by_seed: dict[str, float]


class ArmResult(Estimate):
    """Its own estimate is that of the gain, or under --pool of the share."""

    name: str  # as its runs have it in `arm`
    label: str | None
    game: str
    title: str
    settings: dict[str, Any]  # the fields of `arms.Arm`
    marks: list[str]
    endings: dict[str, int]
    measures: dict[str, Estimate]


class Effect(Estimate):
    """What one setting does to one measure: the runs with `of`, less those with `against`."""

    setting: str
    of: str
    against: str
    model: str | None  # None for all together, and "B minus A" for the difference between two
    covers: str | None  # such as "only cave", if its pairs are not all the arms that could be
    measure: str
    turns: list[int]  # the limits of the arms that it compares


class Pool(TypedDict):
    """Stories that are taken as one game. An arm has its share of each in its `by_seed`."""

    stories: list[str]
    in_every_arm: list[str]
    means: dict[str, float]  # each arm's share, over those


class Comparison(TypedDict):
    """The arms of one game, whose scores mean the same."""

    game: str
    title: str
    about: LoggedAbout
    at_turn: int | None
    arms: list[ArmResult]
    pool: Pool | None
    effects: list[Effect]
    missing: dict[str, list[str]]  # for each arm, the seeds of its fellows on which no run counts
    warnings: list[str]
    notes: dict[str, list[str]]  # each caveat, with the arms whose runs have it


class Report(TypedDict):
    runs: list[RunResult]
    comparisons: list[Comparison]
    cost: float | None  # of every log, those set apart too, with nothing counted twice
    unreadable: list[str]
