"""The sections of a report on many runs."""

from collections.abc import Mapping
from pathlib import Path

from tui import figure

from . import charts, compare
from .measures import MEASURES, Measure
from .one_run import player_name, resume_section
from .results import Arm, Comparison, Difference, Estimate, Report, RunResult
from .sections import Cell, Link, Part, Section, Table, note, warning


def sections(found: Report, pages: Mapping[str, str]) -> list[Section]:
    """`pages` has the address of each run's page under its log, if pages are being written."""
    every: list[Section | None] = []
    for number, comparison in enumerate(found["comparisons"], 1):
        every.append(_arms(comparison))
        every.append(_gain_by_turn(comparison, f"gain-{number}.svg"))
        every += [_measure(comparison, key) for key in MEASURES]
        every.append(_what_differs(comparison))
    every.append(_runs(found, pages))
    every.append(resume_section(found["runs"]))
    return [section for section in every if section]


def _title(comparison: Comparison) -> str:
    about = comparison["about"]
    edition = about["sha256"][:8] if about["sha256"] else about["version"]
    return f"{about['title']} ({edition})"


def _arms(comparison: Comparison) -> Section:
    rows = []
    for arm in comparison["arms"]:
        endings = ", ".join(f"{reason}: {count}" for reason, count in arm["endings"].items())
        runs = sum(arm["endings"].values())
        cost = figure(arm["spent"], "${:.2f}")
        rows.append([arm["name"], str(runs), str(arm["second_life"]), endings, cost])
    parts: list[Part] = [Table(["arm", "runs", "second life", "endings", "total cost"], rows)]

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
        "runs set apart, as they stopped before this turn": arm["set_apart"],
        "runs whose gain is unknown": arm["gain_unknown"],
        "copies or forks, averaged with the run that they come from": arm["merged"],
        "turns on which the friend failed or said nothing": arm["lost_asides"],
    }
    found += [f"{name}: {what}: {count}." for what, count in counts.items() if count]
    return found


def _warnings_of_difference(difference: Difference) -> list[str]:
    name = difference["name"]
    settings = difference["differs_in"]
    found = []
    if len(settings) > 1:
        found.append(f"Take care: in {name}, more than one setting differs: {', '.join(settings)}.")
    if any(setting.endswith("revision") for setting in settings):
        found.append(
            f"Take care: {name} spans revisions of the game's adapter, "
            "whose scores may be on different scales."
        )
    return found


def _notes(comparison: Comparison) -> list[str]:
    arms = comparison["arms"]
    found = []
    if len(arms) > compare.MOST_ARMS:
        found.append(
            f"With more than {compare.MOST_ARMS} arms, "
            f"each is compared with the first alone, {arms[0]['name']}."
        )
    for text, names in comparison["notes"].items():
        if len(arms) > 1 and len(names) == len(arms):
            found.append(f"Every arm: {text}")
        else:
            found.append(f"{'; '.join(names)}: {text}")
    return found


def _gain_by_turn(comparison: Comparison, file_name: str) -> Section | None:
    arms = comparison["arms"]
    chart = charts.gain_chart(_title(comparison), file_name, arms, comparison["at_turn"])
    if chart is None:
        return None
    if len(arms) > charts.MOST_CURVES:
        return Section(f"Mean gain by turn, for the first {charts.MOST_CURVES} arms", [chart])
    return Section("Mean gain by turn", [chart])


def _measure(comparison: Comparison, key: str) -> Section | None:
    """A row for each arm, and then for each difference. None if no run can tell."""
    measure = MEASURES[key]
    arms = comparison["arms"]
    if not any(arm["measures"][key]["n"] for arm in arms):
        return None
    compared = [*arms, *comparison["differences"]]
    estimates = [row["measures"][key] for row in compared]
    axis, plots = charts.interval_plots(estimates, measure.finest_tick, "%" in measure.form)

    rows: list[list[Cell]] = []
    for row, estimate, plot in zip(compared, estimates, plots, strict=True):
        figures = _figures(estimate, measure, is_difference="minus" in row)
        rows.append([row["name"], *figures, plot])
    header: list[Cell] = ["arm or difference", "seeds", "mean", "95% interval", axis]
    parts: list[Part] = [Table(header, rows)]
    if key == "learning":
        parts += _turns_compared(arms)
    return Section(measure.title, parts)


def _turns_compared(arms: list[Arm]) -> list[Part]:
    """A short first life leaves few turns over which to compare the later ones."""
    lengths = [
        f"{arm['turns_compared']:.0f} in {arm['name']}" for arm in arms if arm["turns_compared"]
    ]
    return [note(f"Turns over which two lives were compared, on average: {'; '.join(lengths)}.")]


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
    runs = sorted(found["runs"], key=lambda run: (run["game"], run["label"] or "", run["seed"]))
    header = ["label", "game", "player", "seed", "turns", "lives", "gain", "ended", "cost"]
    parts: list[Part] = [Table(header, [_run_row(run, pages) for run in runs])]
    parts += [warning(f"left out: {error}") for error in found["unreadable"]]
    return Section(f"The runs, at their full length: {len(runs)}", parts, "chapter")


def _run_row(run: RunResult, pages: Mapping[str, str]) -> list[Cell]:
    name = compare.name([run])
    return [
        Link(name, pages[run["log"]]) if pages else name,
        run["game"],
        player_name(run),
        str(run["seed"]),
        str(run["turns"]),
        str(run["lives"]),
        figure(run["gain"], "{:+}"),
        run["ending"] or "no ending",
        figure(run["cost"], "${:.2f}"),
    ]
