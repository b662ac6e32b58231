"""One game's arms side by side: their means, their effects, and what to take care of."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import asdict

from . import circumstances, effects
from .arms import POOLED, what_varies
from .effects import Pair
from .groups import Group, by_seed
from .measures import MEASURES, bounds_of
from .results import ArmResult, Comparison
from .sections import counted
from .stats import estimate


def comparison(groups: list[Group], at_turn: int | None) -> Comparison:
    contrasts = effects.contrasts(groups)
    models_vary = len({group.arm.model for group in groups}) > 1
    found = []
    for measure in _measures_compared(groups):
        for pairs in contrasts:
            found += effects.effects(pairs, measure, models_vary)

    warnings = list(_missing_effects(groups, contrasts))
    for pairs in contrasts:
        warnings += _between_arms(pairs)
    warnings += _within_arms(groups)

    notes = defaultdict(list)
    for group in groups:
        for note in dict.fromkeys(note for one in group.results for note in one["notes"]):
            notes[note].append(group.name)

    first = min(groups, key=lambda group: group.arm.choices["game"])
    return Comparison(
        game=first.arm.real_game,
        title=title_of(groups),
        about=first.results[0]["about"],
        at_turn=at_turn,
        arms=[_arm(group) for group in groups],
        effects=found,
        warnings=list(dict.fromkeys(warnings)),
        notes=notes,
    )


def title_of(groups: list[Group]) -> str:
    """Every game that these arms played, such as "Colossal Cave and Shuffled Cave"."""
    if groups[0].arm.edition == POOLED:
        stories = {seed for group in groups for seed in group.seeds}
        return counted(len(stories), "story", "stories")
    if groups[0].results[0]["about"]["sha256"]:
        return groups[0].arm.title_and_edition
    return " and ".join(sorted({group.arm.title for group in groups}))


def _measures_compared(groups: list[Group]) -> list[str]:
    """Where a game tells no starting score, the best score stands in for the gain."""
    results = [one for group in groups for one in group.results]
    if any(one["gain"] is None and one["best_score"] is not None for one in results):
        return ["gain", "best_score", "learning"]
    return ["gain", "learning"]


def _arm(group: Group) -> ArmResult:
    measures = {}
    for name, measure in MEASURES.items():
        values = by_seed(group.runs, measure.of)
        measures[name] = estimate(values, bounds_of(name, group.arm.real_game))
    return {
        "name": group.name,
        "label": group.arm.label,
        "game": group.arm.game,
        "title": group.arm.title,
        "settings": asdict(group.arm),
        "marks": group.marks,
        "endings": dict(Counter(str(one["ending"]) for one in group.results)),
        **measures["gain"],
        "measures": measures,
    }


def _missing_effects(groups: list[Group], contrasts: list[list[Pair]]) -> Iterator[str]:
    """Why a setting that varies has no row, and what would give it one."""
    if any(map(effects.had_nothing_to_forget, contrasts)):
        yield (
            "No effect of --forget is given, as no run had a second life. "
            "To give them more lives, play with --life-turns N."
        )

    *shorter, longest = sorted({group.arm.turns for group in groups})
    if shorter:
        cures = " or ".join(f"--at-turn {limit}" for limit in shorter)
        yield f"Arms with other limits of turns are not compared. To compare them, give {cures}."

    compared = {pairs[0].contrast.setting for pairs in contrasts}
    varying = what_varies([group.arm for group in groups if group.arm.turns == longest])
    if unpaired := " or ".join(setting for setting in varying if setting not in compared):
        yield f"No effect of {unpaired} is given, as no two runs on one seed differ in that alone."


def _between_arms(pairs: list[Pair]) -> Iterator[str]:
    """What else an effect may be due to."""
    for contrast, of, against in pairs:
        ours = circumstances.among(of.results)
        theirs = circumstances.among(against.results)
        for name in sorted(ours.keys() & theirs.keys()):
            is_the_setting_itself = (contrast.setting, name) == ("thinking", "thinking_mode")
            if ours[name] == theirs[name] or is_the_setting_itself:
                continue
            how = ""
            if name.endswith("thinking_mode"):
                how = f": {' or '.join(ours[name])} against {' or '.join(theirs[name])}"
            arms = f"{contrast.of.words} and {contrast.against.words}"
            yield f"Take care: {arms} also differ in {name}{how}."


def _within_arms(groups: list[Group]) -> Iterator[str]:
    mixed = defaultdict(list)  # the arms whose runs differ in each circumstance
    for group in groups:
        for name, values in circumstances.among(group.results).items():
            if len(values) > 1:
                mixed[name].append(group.name)
        unknown = sum(one["gain"] is None for one in group.results)
        if 0 < unknown < len(group.runs):
            yield f"Take care: {group.name} has {counted(unknown, 'run')} whose gain is unknown."
    for name, arms in mixed.items():
        which = arms[0] if len(arms) == 1 else f"each of {len(arms)} arms"
        yield f"Take care: the runs of {which} differ in {name}."
