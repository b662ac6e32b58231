"""The sections of a report on one run."""

import json
from pathlib import Path

from tui import figure

from ...log.describe import bill_line, out_of
from ...log.endings import ending
from ...log.reader import Log
from ..plurals import counted
from ..run import Examined
from ..run.result import RunResult
from . import life_sections, moments, question_sections, run_charts
from .life_sections import counts_of
from .sections import (
    Command,
    Facts,
    Figures,
    Part,
    Quotation,
    Section,
    Sparkline,
    Words,
    note,
    warning,
    with_turn_links,
)


def sections(examined: Examined) -> list[Section]:
    log, steps, run, logged_turns = examined
    every = [
        _the_run(run, logged_turns),
        _how_far(run),
        _score_by_turn(run),
        question_sections.recognition(run),
        question_sections.mapping(run),
        question_sections.memory(run),
        life_sections.section(run),
        question_sections.friction(run),
        question_sections.friend(run),
        _cost(run),
        _how_to_resume(run),
        _prompts(log),
        moments.section(run, steps),
    ]
    return [section for section in every if section]


def _player_name(run: RunResult) -> str:
    if run["player"] == "python":
        return f"{run['model']}, from Python"
    if run["player"] != "model":
        return f"no model (--{run['player']})"
    words = [str(run["model"])]
    if run["effort"]:
        words.append(f"effort {run['effort']}")
    if run["thinking"] == "off":
        words.append("thinking off")
    return ", ".join(words)


def _how_to_resume(run: RunResult) -> Section | None:
    if not run["resume"]:
        return None
    return Section("To resume what was cut off", [Command(run["resume"])])


def _friend_name(run: RunResult) -> str:
    if run["placebo"]:
        return "a placebo"
    return run["friend_model"] or "none"


def _the_run(run: RunResult, logged_turns: int) -> Section:
    rows: dict[str, Words] = {}
    if run["arm"]:
        rows["arm"] = run["arm"]
    if run["set_apart"]:
        rows["set apart"] = run["set_apart"]
    rows["player"] = _player_name(run)
    rows["friend"] = _friend_name(run)
    if run["label"]:
        rows["label"] = run["label"]
    rows["played"] = f"{counted(run['turns'], 'turn')}, {counted(run['lives'], 'life', 'lives')}"
    if run["life_turns"]:
        rows["a life"] = f"at most {counted(run['life_turns'], 'turn')}"
    rows["ended"] = _ending(run)
    rows["log"] = Path(run["log"]).name
    parts: list[Part] = [Facts(rows)]
    if run["turns"] < logged_turns:
        cut = f"--at-turn cut this run at turn {run['turns']} of {logged_turns}."
        parts.append(warning(f"{cut} To see it all, report on its log alone."))
    if not run["blind"]:
        parts.append(warning("Take care: this run is not blind."))
    parts += [note(with_turn_links(f"Note: {text}")) for text in run["notes"]]
    return Section(run_charts.subject(run), parts, "half")


def _ending(run: RunResult) -> str:
    if run["being_written"]:
        return "not yet: the run is still being played"
    if run["ending"] is None:
        return "cut off, with no ending in its log"
    return f"{run['ending']}: {ending(run['ending']).words}"


def _how_far(run: RunResult) -> Section:
    rows = _score_rows(run)
    if run["places"] is not None:
        rows["places seen"] = str(run["places"])
    has_an_unknown_ending = any(not (fate["died"] or fate["won"]) for fate in run["fates"])
    if run["deaths"] is not None or has_an_unknown_ending:
        rows["deaths"] = figure(run["deaths"])
    if run["wins"]:
        rows["wins"] = str(run["wins"])
    if run["by_life"] and (counts := counts_of(run["by_life"][-1])):
        rows["at the end"] = ", ".join(f"{name} {count}" for name, count in counts.items())
    return Section("How far", [Facts(rows, leads=True)], "half")


def _score_rows(run: RunResult) -> dict[str, Words]:
    """The first row is the headline: the gain, or failing that the best score."""
    rows: dict[str, Words] = {}
    best = out_of(run["best_score"], run["max_score"])
    if run["gain"] is not None:
        rows["gain"] = f"{run['gain']:+}"
    elif run["best_score"] is None:
        rows["gain"] = "unknown"
    elif run["start_score"] is None:
        rows["best score"] = best
        rows["gain"] = "unknown, as the game told no starting score"
    else:
        rows["best score"] = best
        rows["gain"] = "unknown, as the game told no score after its start"

    scores = {
        "start": figure(run["start_score"]),
        "best": best,
        "final": figure(run["final_score"]),
    }
    known = [f"{name} {score}" for name, score in scores.items() if score != "unknown"]
    if len(known) > 1:
        rows["score"] = ", ".join(known)
    return rows


def _score_by_turn(run: RunResult) -> Section | None:
    """None if there is no line to draw: the score never changed, or was told only now and then."""
    if run["gain"] is None or all(score is None for score in run["scores"]):
        return None
    by_turn = enumerate([run["start_score"], *run["scores"][:-1], run["final_score"]])
    known = {turn: score for turn, score in by_turn if score is not None}
    if len(set(known.values())) < 2:
        return None
    chart = run_charts.by_turn(run, known)
    return Section("Score by turn", [Figures([chart]), Sparkline(list(known.values()))])


def _cost(run: RunResult) -> Section | None:
    if not any(bill["input_tokens"] for bill in run["usage"].values()):
        return None  # no model played, or its server counted nothing
    rows: dict[str, Words] = {}
    for role, bill in run["usage"].items():
        if bill["calls"]:
            rows[role] = bill_line(bill)
    rows["total cost"] = figure(run["cost"], "${:.4f}")
    return Section("Cost", [Facts(rows)])


def _prompts(log: Log) -> Section | None:
    """The fixed words that this run's models were sent, as its log has them."""
    prompts = log.run["prompts"]
    parts = []
    if any(call["role"] == "player" for call in log.calls):
        parts.append(Quotation("The player's prompt", prompts["player"]))
        parts.append(Quotation("Its tool", json.dumps(prompts["tool"], ensure_ascii=False)))
    if any(settings["friend_model"] for settings in log.settings_history):
        parts.append(Quotation("The friend's prompt", prompts["friend"]))
    if not parts:
        return None
    notices = [*prompts["labels"].values(), *prompts["notices"].values()]
    return Section("Prompts", [*parts, Quotation("Labels and notices", "\n".join(notices))])
