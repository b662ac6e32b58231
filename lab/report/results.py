"""What `--json` prints, and docs/findings.md explains. None is whatever the game cannot tell."""

from typing import Any, TypedDict

from ..log.records import LoggedAbout


class Use(TypedDict):
    word: str
    turn: int
    source: str
    where: str


class LifeResult(TypedDict):
    life: int
    first_turn: int
    turns: int
    gains: list[int | None]
    deaths: int | None
    counts: dict[str, Any]
    cut_short: bool


class RunResult(TypedDict):
    log: str
    label: str | None
    game: str
    about: LoggedAbout
    seed: int
    player: str
    model: str | None
    effort: str | None
    friend_model: str | None
    placebo: bool
    blind: bool
    goal: str | None
    forget: bool
    restart: bool
    setup: dict[str, str]
    began: str
    notes: list[str]
    ending: str | None
    resume: str | None
    turn_limit: int
    turns: int
    lives: int
    gain: int | None
    start_score: int | None
    best_score: int | None
    final_score: int | None
    places: int | None
    deaths: int | None
    walls: int | None
    scores: list[int | None]
    gains: list[int | None]
    foreknowledge: list[Use] | None
    telling_names: list[Use] | None
    by_life: list[LifeResult]
    repeats: list[int] | None
    lost_asides: int
    heeded: dict[str, int] | None
    not_understood: int | None
    loops: list[dict[str, int]]
    cost: float | None
    usage: dict[str, dict[str, Any]]


class Estimate(TypedDict):
    n: int
    mean: float | None
    interval: list[float] | None
    no_interval: str | None
    by_seed: dict[int, float]


class Row(Estimate):
    """An arm or a difference. Its own estimate is that of the gain."""

    label: str | None
    name: str
    gains: list[dict[str, float]]
    measures: dict[str, Estimate]


class Arm(Row):
    curve: list[float]
    setup: dict[str, list[str]]
    mixed: list[str]
    blind: bool
    notes: list[str]
    endings: dict[str | None, int]
    second_life: int
    set_apart: int
    gain_unknown: int
    merged: int
    lost_asides: int
    spent: float | None


class Difference(Row):
    minus: str | None
    differs_in: dict[str, str]


class Comparison(TypedDict):
    game: str
    about: LoggedAbout
    at_turn: int
    cut_by: str | None
    notes: dict[str, list[str]]
    arms: list[Arm]
    differences: list[Difference]


class Report(TypedDict):
    runs: list[RunResult]
    comparisons: list[Comparison]
    unreadable: list[str]
