"""The tables of a report on many runs."""

import textwrap
from collections.abc import Mapping
from pathlib import Path

from tui import figure

from ...log.describe import out_of
from ..plurals import counted
from ..run.result import RunResult
from ..study.averages import MEASURES, POINTS, SHARE
from ..study.comparison import ArmResult, Comparison, Effect, Estimate, Report
from ..study.intervals import FEWEST_SEEDS
from .sections import (
    Cell,
    Command,
    Indented,
    Link,
    Paragraph,
    Part,
    Section,
    Table,
    evidence,
    marked,
    note,
    table_of,
    warning,
)

_OTHER_MEASURES = [
    "places",
    "deaths",
    "not_understood_share",
    "unprompted",
    "detours",
    "heeded",
    "tokens",
    "cost",
]
_MOST_ARMS_NAMED = 2  # beside a note
_LONGEST_LIST = 160  # characters, of the runs that are missing


def sections(found: Report) -> list[Section]:
    every = [_set_apart(found)]
    for comparison in found["comparisons"]:
        every += [_arms(comparison), _stories(comparison), *_effects(comparison)]
        every += [_means(comparison), _notes(comparison)]

    stories = [one for one in found["comparisons"] if one["about"]["sha256"]]
    if len(stories) > 1:
        hint = note("To average them by their share of each story's maximum, give --pool.")
        every.append(Section(f"{len(stories)} stories", [hint]))
    if any(bill["calls"] for run in found["runs"] for bill in run["usage"].values()):
        total = Paragraph(figure(found["cost"], "${:.2f}"))
        every.append(Section("Total cost, with any runs that were set apart", [total]))
    return [section for section in every if section]


def terms(found: Report) -> str:
    """What the page's two main measures are."""
    if any(comparison["pool"] for comparison in found["comparisons"]):
        first = "Share is a run's best score as a part of its story's maximum."
    else:
        first = "Gain is a run's best score, less the score that it started with."
    return f"{first} Learning is the mean gain of its later lives, less that of its first."


def _set_apart(found: Report) -> Section | None:
    runs = [run for run in found["runs"] if run["set_apart"]]
    parts: list[Part] = []
    if runs:
        rows = [[Path(run["log"]).name, str(run["seed"]), str(run["set_apart"])] for run in runs]
        parts.append(Table(["run", "seed", "why"], rows))
    parts += [warning(f"left out: {error}") for error in found["unreadable"]]
    if commands := [Command(run["resume"]) for run in runs if run["resume"]]:
        parts += [note("To resume what was cut off:"), *commands]
    return Section("Set apart", parts, "chapter") if parts else None


def _arms(comparison: Comparison) -> Section:
    arms = comparison["arms"]
    columns: dict[str, list[Cell]] = {
        "arm": [marked(arm["name"], arm["marks"]) for arm in arms],
        units(comparison): [str(arm["n"] or arm["measures"]["lives"]["n"]) for arm in arms],
    }
    if comparison["pool"]:
        columns["share"] = _column("share", arms)
        columns["learning"] = _column("learning_share", arms)
    else:
        columns["gain"] = _column("gain", arms)
        if not all(arm["n"] for arm in arms):
            columns["best score"] = _column("best_score", arms)
        columns["learning"] = _column("learning", arms)
    columns["ended early"] = [_early_endings(arm) for arm in arms]

    title = comparison["title"]
    limits = [arm["settings"]["turns"] for arm in arms]
    if len(set(limits)) == 1:
        title += f", by turn {limits[0]}"
    else:
        columns["by turn"] = [str(limit) for limit in limits]

    warnings = [*_missing(comparison["missing"]), *comparison["warnings"]]
    return Section(title, [table_of(columns), *map(warning, warnings)], "chapter")


def units(comparison: Comparison) -> str:
    """What its means are taken over."""
    return "stories" if comparison["pool"] else "seeds"


def _stories(comparison: Comparison) -> Section | None:
    pool = comparison["pool"]
    if not pool:
        return None
    foot = "mean"
    if pool["in_every_arm"] != pool["stories"]:
        foot = f"mean of the {len(pool['in_every_arm'])} in every arm"

    arms = comparison["arms"]
    rows = [
        [story, *(_share(arm["by_seed"].get(story)) for arm in arms)] for story in pool["stories"]
    ]
    rows.append([foot, *(_share(pool["means"].get(arm["name"])) for arm in arms)])
    header = ["story", *(marked(arm["name"], arm["marks"]) for arm in arms)]
    return Section("Best score as a share of each story's maximum", [Table(header, rows)])


def _share(value: float | None) -> str:
    return "" if value is None else MEASURES["share"].form.format(value)


def _missing(seeds_of: dict[str, list[str]]) -> list[str]:
    if not seeds_of:
        return []
    runs = counted(sum(map(len, seeds_of.values())), "run")
    listed = "; ".join(f"{name} on {', '.join(seeds)}" for name, seeds in seeds_of.items())
    short = textwrap.shorten(listed, _LONGEST_LIST, placeholder=" … (--json lists them all)")
    return [f"The design lacks {runs}: {short}."]


def _column(measure: str, arms: list[ArmResult]) -> list[Cell]:
    means = [arm["measures"][measure]["mean"] for arm in arms]
    return ["" if mean is None else MEASURES[measure].form.format(mean) for mean in means]


def _early_endings(arm: ArmResult) -> str:
    early = {reason: count for reason, count in arm["endings"].items() if reason != "turns"}
    return ", ".join(f"{reason}: {count}" for reason, count in early.items())


def effects_by_measure(comparison: Comparison) -> dict[str, list[Effect]]:
    found: dict[str, list[Effect]] = {}
    for effect in comparison["effects"]:
        found.setdefault(effect["measure"], []).append(effect)
    return found


def effect_name(effect: Effect) -> str:
    """A model's row stands under the row for all models, and needs no other name."""
    name = effect["model"] or f"{effect['of']} minus {effect['against']}"
    if effect["covers"]:
        return f"{name} ({effect['covers']})"
    return name


def effect_form(measure: str) -> str:
    return SHARE if MEASURES[measure].is_a_share else POINTS


def _effects(comparison: Comparison) -> list[Section]:
    found = []
    for measure, effects in effects_by_measure(comparison).items():
        form = effect_form(measure)
        rows: list[list[Cell]] = []
        for effect in effects:
            name = Indented(effect_name(effect)) if effect["model"] else effect_name(effect)
            rows.append(
                [name, str(effect["n"]), figure(effect["mean"], form), _spread(effect, form)]
            )

        last_column = "95% interval"
        if all(effect["n"] < FEWEST_SEEDS for effect in effects):
            last_column = "each story" if comparison["pool"] else "each seed"
        table = Table(["effect", units(comparison), "mean", last_column], rows)
        found.append(Section(f"Effects on {MEASURES[measure].title}", [table]))
    return found


def _spread(estimate: Estimate, form: str) -> str:
    if estimate["interval"]:
        return " to ".join(form.format(end) for end in estimate["interval"])
    if estimate["n"] >= FEWEST_SEEDS:
        return "all seeds alike"
    values = estimate["by_seed"].items()
    return ", ".join(f"{form.format(value)} on {seed}" for seed, value in values)


def _means(comparison: Comparison) -> Section | None:
    arms = comparison["arms"]
    columns = {MEASURES[name].title: _column(name, arms) for name in _OTHER_MEASURES}
    if not any(arm["measures"]["cost"]["mean"] for arm in arms):
        del columns["cost"]
    if not any(map(any, columns.values())):
        return None
    names: list[Cell] = [marked(arm["name"], arm["marks"]) for arm in arms]
    return Section("Means of the other measures", [table_of({"arm": names, **columns})])


def _notes(comparison: Comparison) -> Section | None:
    if not comparison["notes"]:
        return None
    marks = {arm["name"]: arm["marks"] for arm in comparison["arms"]}
    whose: list[Cell] = []
    for names in comparison["notes"].values():
        if len(names) == len(comparison["arms"]):
            whose.append("every arm")
        elif len(names) > _MOST_ARMS_NAMED:
            whose.append(f"{len(names)} arms")
        else:
            whose.append("; ".join(marked(name, marks[name]) for name in names))
    return Section("Notes", [evidence({"in": whose, "note": list(comparison["notes"])})])


def runs_section(runs: list[RunResult], pages: Mapping[str, str]) -> Section:
    """For the page alone. `pages` has the address of each run's own page, under its log."""
    runs = sorted(runs, key=lambda run: (run["arm"] is None, run["arm"] or "", run["seed"]))
    columns: dict[str, list[Cell]] = {
        "arm": [
            Link(marked(run["arm"] or "set apart", run["marks"]), pages[run["log"]]) for run in runs
        ],
        "game": [run["about"]["title"] for run in runs],
        "seed": [str(run["seed"]) for run in runs],
        "turns": [str(run["turns"]) for run in runs],
        "lives": [str(run["lives"]) for run in runs],
        "gain": [figure(run["gain"], "{:+}") for run in runs],
        "best score": [out_of(run["best_score"], run["max_score"]) for run in runs],
        "ended": [run["ending"] or "" for run in runs],
    }
    return Section("The runs", [table_of(columns)], "chapter")
