"""The sections of a report on one run."""

from pathlib import Path

from tui import figure

from ..log.caveats import bill_line
from ..log.reader import Log
from . import charts, moments
from .questions import friction, friend, learning, memory, recognition
from .results import RunResult
from .sections import Command, Facts, Part, Section, Words, note, with_turn_links


def sections(run: RunResult, log: Log) -> list[Section]:
    every = [
        _the_run(run),
        _how_far(run),
        _score_by_turn(run),
        recognition.section(run),
        memory.section(run),
        learning.section(run),
        friction.section(run),
        friend.section(run),
        _cost(run),
        resume_section([run]),
        moments.section(run, log),
    ]
    return [section for section in every if section]


def player_name(run: RunResult) -> str:
    if run["player"] == "model":
        return str(run["model"])
    return f"no model (--{run['player']})"


def resume_section(runs: list[RunResult]) -> Section | None:
    commands = [Command(run["resume"]) for run in runs if run["resume"]]
    if not commands:
        return None
    return Section("Cut off from outside. To resume:", commands)


def _friend_name(run: RunResult) -> str:
    if run["placebo"]:
        return "a placebo"
    return run["friend_model"] or "none"


def _the_run(run: RunResult) -> Section:
    rows: dict[str, Words] = {"player": player_name(run), "friend": _friend_name(run)}
    if run["label"]:
        rows["label"] = run["label"]
    rows["played"] = f"turns {run['turns']}, lives {run['lives']}"
    rows["ended"] = run["ending"] or "no ending"
    rows["log"] = Path(run["log"]).name
    parts: list[Part] = [Facts(rows)]
    parts += [note(with_turn_links(text)) for text in run["notes"]]
    return Section(f"{run['about']['title']}, seed {run['seed']}", parts, "half")


def _how_far(run: RunResult) -> Section:
    scores = {"start": run["start_score"], "best": run["best_score"], "final": run["final_score"]}
    rows: dict[str, Words] = {
        "gain": figure(run["gain"], "{:+}"),
        "score": ", ".join(f"{name} {figure(score)}" for name, score in scores.items()),
        "places seen": figure(run["places"]),
        "deaths": figure(run["deaths"]),
    }
    return Section("How far", [Facts(rows, leads=True)], "half")


def _score_by_turn(run: RunResult) -> Section | None:
    chart = charts.score_chart(run)
    if chart is None:
        return None
    return Section("Score by turn", [chart])


def _cost(run: RunResult) -> Section | None:
    rows: dict[str, Words] = {}
    for role, bill in run["usage"].items():
        if bill["calls"]:
            rows[role] = bill_line(bill)
    if not rows:
        return None
    rows["total cost"] = figure(run["cost"], "${:.4f}")
    return Section("Cost", [Facts(rows)])
