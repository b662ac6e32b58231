"""The sections of a report on many runs."""

import math
from collections.abc import Mapping
from pathlib import Path

from tui import figure

from . import charts, figures, overview
from .arms import marked
from .compare import MOST_ARMS
from .measures import MEASURES, Measure
from .one_run import resume_section
from .results import Arm, Comparison, Difference, Estimate, Report, RunResult
from .sections import Cell, Figure, Link, Part, Section, Table, note, warning
from .settings import INCIDENTAL


def sections(found: Report, pages: Mapping[str, str]) -> list[Section]:
    """`pages` has the address of each run's page under its log, if pages are being written."""
    every: list[Section | None] = [overview.section(found["comparisons"])]
    for number, comparison in enumerate(found["comparisons"], 1):
        every.append(_arms(comparison))
        every.append(_gain_by_turn(comparison, f"gain-{number}.svg"))
        every += [_measure(comparison, key) for key in MEASURES]
        every.append(_what_differs(comparison))
    every.append(_runs(found, pages))
    every.append(resume_section(found["runs"]))
    return [section for section in every if section]


def _title(comparison: Comparison) -> str:
    return f"{comparison['about']['title']} ({overview.edition(comparison)})"


def _arms(comparison: Comparison) -> Section:
    rows = []
    for arm in comparison["arms"]:
        endings = ", ".join(f"{reason}: {count}" for reason, count in arm["endings"].items())
        runs = sum(arm["endings"].values())
        cost = figure(arm["spent"], "${:.2f}")
        rows.append([arm["name"], str(runs), str(arm["second_life"]), endings, cost])
    parts: list[Part] = [
        Table(["arm", "runs", "with a second life", "endings", "total cost"], rows)
    ]

    for arm in comparison["arms"]:
        parts += map(warning, _warnings_of_arm(arm))
    for difference in comparison["differences"]:
        parts += map(warning, _warnings_of_difference(difference))
    if comparison["cut_by"]:
        cause = f"Longer runs are cut to the length of {Path(comparison['cut_by']).name}."
        cure = "To choose the turn and set shorter runs apart, give --at-turn N."
        parts.append(warning(f"{cause} {cure}"))
    parts += map(note, _notes(comparison))
    return Section(f"{_title(comparison)}, by turn {comparison['at_turn']}", parts, "chapter")


def _warnings_of_arm(arm: Arm) -> list[str]:
    name = arm["name"]
    found = []
    if arm["mixed"]:
        found.append(f"Take care: the runs of {name} differ in {', '.join(arm['mixed'])}.")
    counts = {
        "number of runs set apart, as they stopped before this turn": arm["set_apart"],
        "runs whose gain is unknown": arm["gain_unknown"],
        "copies or forks, averaged with the run that they come from": arm["merged"],
        "turns on which the friend failed or said nothing": arm["lost_asides"],
    }
    found += [f"{name}: {what}: {count}." for what, count in counts.items() if count]
    for log in arm["replaced"]:
        found.append(f"{name}: a fork that rescued {Path(log).name} takes that run's place.")
    return found


def _warnings_of_difference(difference: Difference) -> list[str]:
    name = difference["name"]
    settings = [setting for setting in difference["differs_in"] if setting in INCIDENTAL]
    if not settings:
        return []
    return [f"Take care: in {name}, the arms also differ in {', '.join(settings)}."]


def _notes(comparison: Comparison) -> list[str]:
    arms = comparison["arms"]
    found = []
    if len(comparison["differences"]) < math.comb(len(arms), 2):
        found.append("Two arms get a difference only if they differ in at most one thing.")
    if len(arms) > MOST_ARMS:
        found.append("Where that makes too many, each is set against the first such arm alone.")
    for text, names in comparison["notes"].items():
        if len(arms) == 1:
            found.append(f"Note: {text}")
        elif len(names) == len(arms):
            found.append(f"Every arm: {text}")
        else:
            found.append(f"{'; '.join(names)}: {text}")
    return found


def _gain_by_turn(comparison: Comparison, file_name: str) -> Section | None:
    lines = []
    for arm in comparison["arms"]:
        if arm["curve"]:
            gains = dict(enumerate([0, *arm["curve"]]))
            lines.append(figures.Line(f"{arm['name']}, n = {arm['n']}", gains))
    if not lines:
        return None
    chart = figures.line_chart(_title(comparison), "Turn", "Mean gain (points)", lines)
    return Section("Mean gain by turn", [Figure(chart, file_name)])


def _measure(comparison: Comparison, key: str) -> Section | None:
    """A row for each arm, and then for each difference. None if no run can tell."""
    measure = MEASURES[key]
    arms = comparison["arms"]
    if not any(arm["measures"][key]["n"] for arm in arms):
        return None
    if key == "best_score" and not any(arm["gain_unknown"] for arm in arms):
        return None  # the gain says it better
    compared = [*arms, *comparison["differences"]]
    if key != "gain":  # that table has said already which rows have no seed to count
        compared = [row for row in compared if row["measures"][key]["n"]]
    estimates = [row["measures"][key] for row in compared]
    axis, plots = charts.interval_plots(estimates, measure.finest_tick, "%" in measure.form)

    rows: list[list[Cell]] = []
    for row, estimate, plot in zip(compared, estimates, plots, strict=True):
        cells = _figures(estimate, measure, is_difference="minus" in row)
        rows.append([row["name"], *cells, plot])
    header: list[Cell] = ["arm or difference", "seeds", "mean", "95% interval", axis]
    return Section(measure.title, [Table(header, rows)])


def _figures(estimate: Estimate, measure: Measure, is_difference: bool) -> list[str]:
    """The number of seeds, the mean and its interval."""
    sign = "+" if is_difference or measure.is_signed else ""
    form = f"{{:{sign}z{measure.form}}}"  # with z, nothing rounds to -0.0
    if estimate["interval"]:
        interval = " to ".join(form.format(end) for end in estimate["interval"])
    else:
        interval = f"none: {estimate['no_interval']}"
    return [str(estimate["n"]), figure(estimate["mean"], form), interval]


def _what_differs(comparison: Comparison) -> Section | None:
    rows = {}
    for difference in comparison["differences"]:
        lines = [f"{setting}: {values}" for setting, values in difference["differs_in"].items()]
        rows[difference["name"]] = "\n".join(lines) or "no setting"
    if not rows:
        return None
    return Section(
        "What sets the arms apart", [Table(["difference", "settings"], list(rows.items()))]
    )


def _runs(found: Report, pages: Mapping[str, str]) -> Section:
    runs = sorted(found["runs"], key=lambda run: (run["game"], run["arm"], run["seed"]))
    header = ["arm", "game", "seed", "turns", "lives", "gain", "ended", "cost"]
    parts: list[Part] = [Table(header, [_run_row(run, pages) for run in runs])]
    parts += [warning(f"left out: {error}") for error in found["unreadable"]]
    return Section(f"The runs, at their full length: {len(runs)}", parts, "chapter")


def _run_row(run: RunResult, pages: Mapping[str, str]) -> list[Cell]:
    name = marked(run["arm"], run["marks"])
    return [
        Link(name, pages[run["log"]]) if pages else name,
        run["about"]["title"] if run["about"]["sha256"] else run["game"],
        str(run["seed"]),
        str(run["turns"]),
        str(run["lives"]),
        _gain(run),
        _ending(run),
        figure(run["cost"], "${:.2f}"),
    ]


def _gain(run: RunResult) -> str:
    if run["gain"] is None and run["best_score"] is not None:
        return f"best score {run['best_score']}"
    return figure(run["gain"], "{:+}")


def _ending(run: RunResult) -> str:
    if run["replaced_by"]:
        return f"{run['ending']}, replaced by its fork"
    if run["being_written"]:
        return "still being played"
    return run["ending"] or "cut off"
