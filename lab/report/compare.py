"""One game's arms side by side: their means, their effects, and what to take care of."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from math import inf

from games.catalogue import GAMES

from . import effects
from .arms import POOLED, short_edition, what_varies
from .effects import Contrast, Pair
from .groups import Group, Run, by_seed
from .measures import MEASURES, bounds_of
from .results import ArmResult, Comparison
from .sections import counted
from .stats import estimate

_MOST_LIMITS_NAMED = 3


def comparison(groups: list[Group], at_turn: int | None) -> Comparison:
    contrasts = effects.contrasts(groups)
    models = list({group.arm.model for group in groups})
    found = []
    for measure in _measures_compared(groups):
        bounds = bounds_of(measure, most_gain(groups))
        for contrast, pairs in contrasts.items():
            found += effects.effects(contrast, pairs, measure, bounds, models)

    notes = defaultdict(list)
    for group in groups:
        for note in dict.fromkeys(note for run in group.runs for note in run.result["notes"]):
            notes[note].append(group.name)

    first = min(groups, key=lambda group: group.arm.choices["game"])
    return Comparison(
        game=first.arm.real_game,
        title=title_of(groups),
        about=first.runs[0].result["about"],
        at_turn=at_turn,
        arms=[_arm(group) for group in groups],
        effects=found,
        warnings=list(dict.fromkeys(_warnings(groups, contrasts))),
        notes=notes,
    )


def title_of(groups: list[Group]) -> str:
    """Every game that these arms played, such as "Colossal Cave and Shuffled Cave"."""
    arm = groups[0].arm
    if arm.edition == POOLED:
        stories = {run.seed for group in groups for run in group.runs}
        return counted(len(stories), "story", "stories")
    if groups[0].runs[0].result["about"]["sha256"]:
        return f"{arm.title} ({short_edition(arm)})"
    return " and ".join(sorted({group.arm.title for group in groups}))


def most_gain(groups: list[Group]) -> float:
    entry = GAMES.get(groups[0].arm.real_game)
    if entry is None or entry.most_gain is None:
        return inf
    return entry.most_gain


def _measures_compared(groups: list[Group]) -> list[str]:
    """Where a game tells no starting score, the best score stands in for the gain."""
    results = [run.result for group in groups for run in group.runs]
    if any(one["gain"] is None and one["best_score"] is not None for one in results):
        return ["gain", "best_score", "learning"]
    return ["gain", "learning"]


def _arm(group: Group) -> ArmResult:
    results = [run.result for run in group.runs]
    measures = {}
    for name, measure in MEASURES.items():
        bounds = bounds_of(name, most_gain([group]))
        measures[name] = estimate(by_seed(group.runs, measure.of), bounds)
    return {
        "name": group.name,
        "label": group.arm.label,
        "game": group.arm.game,
        "title": group.arm.title,
        "settings": asdict(group.arm),
        "marks": list(dict.fromkeys(mark for one in results for mark in one["marks"])),
        "endings": dict(Counter(str(one["ending"]) for one in results)),
        **measures["gain"],
        "measures": measures,
    }


def _warnings(groups: list[Group], contrasts: dict[Contrast, list[Pair]]) -> Iterator[str]:
    yield from _missing_effects(groups, contrasts)
    for contrast, pairs in contrasts.items():
        for pair in pairs:
            yield from _also_differ(contrast, pair)

    mixed = defaultdict(list)
    for group in groups:
        for name, values in _circumstances(group.runs).items():
            if len(values) > 1:
                mixed[name].append(group.name)
        unknown = sum(run.result["gain"] is None for run in group.runs)
        if 0 < unknown < len(group.runs):
            yield f"Take care: {group.name} has {counted(unknown, 'run')} whose gain is unknown."
    for name, arms in mixed.items():
        which = arms[0] if len(arms) == 1 else f"each of {len(arms)} arms"
        yield f"Take care: the runs of {which} differ in {name}."


def _missing_effects(groups: list[Group], contrasts: dict[Contrast, list[Pair]]) -> Iterator[str]:
    """Why a setting that varies has no row, and what would give it one."""
    if any(effects.says_nothing(contrast, pairs) for contrast, pairs in contrasts.items()):
        yield (
            "No effect of --forget is given, as no run had a second life. "
            "To give them more lives, play with --life-turns N."
        )

    *shorter, longest = sorted({group.arm.turns for group in groups})
    if shorter:
        limits = ", ".join(map(str, shorter))
        cures = " or ".join(f"--at-turn {limit}" for limit in shorter[-_MOST_LIMITS_NAMED:])
        yield (
            f"No effect is given between arms with other limits of turns ({limits} and {longest}). "
            f"To compare them, give {cures}."
        )

    compared = {contrast.setting for contrast in contrasts}
    varying = what_varies([group.arm for group in groups if group.arm.turns == longest])
    if unpaired := [setting for setting in varying if setting not in compared]:
        yield (
            f"No effect of {' or '.join(unpaired)} is given, "
            "as no two runs on one seed differ in that alone."
        )


def _also_differ(contrast: Contrast, pair: Pair) -> Iterator[str]:
    ours = _circumstances(pair.of.runs)
    theirs = _circumstances(pair.against.runs)
    for name in sorted(ours.keys() & theirs.keys()):
        is_the_setting_itself = (contrast.setting, name) == ("thinking", "thinking_mode")
        if ours[name] != theirs[name] and not is_the_setting_itself:
            values = ""
            if name.endswith("thinking_mode"):
                values = f": {' or '.join(ours[name])} against {' or '.join(theirs[name])}"
            arms = f"{contrast.of.words} and {contrast.against.words}"
            yield f"Take care: {arms} also differ in {name}{values}."


def _circumstances(runs: list[Run]) -> dict[str, list[str]]:
    """The values that these runs have of each, where it applies."""
    seen = defaultdict(set)
    for run in runs:
        for name, value in run.result["circumstances"].items():
            if value:
                seen[name].add(value)
    return {name: sorted(values) for name, values in seen.items()}
