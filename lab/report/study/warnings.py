"""Why a study has no row for a setting, and what else its effects may be due to."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from ..plurals import counted
from ..run.result import RunResult
from .arms import what_varies
from .counting import Group
from .pairs import Pair, had_nothing_to_forget


def of_game(groups: list[Group], contrasts: list[list[Pair]]) -> list[str]:
    found = list(_missing_effects(groups, contrasts))
    for pairs in contrasts:
        found += _between_arms(pairs)
    found += _within_arms(groups)
    return list(dict.fromkeys(found))


def _missing_effects(groups: list[Group], contrasts: list[list[Pair]]) -> Iterator[str]:
    """Why a setting that varies has no row, and what would give it one."""
    if any(map(had_nothing_to_forget, contrasts)):
        yield (
            "No effect of --forget is given, as no run had a second life. "
            "To give them more lives, play with --life-turns N."
        )

    *shorter, longest = sorted({group.arm.turns for group in groups})
    if shorter:
        cures = " or ".join(f"--at-turn {limit}" for limit in shorter)
        yield f"Arms with other limits of turns are not compared. To compare them, give {cures}."

    compared = {name for pairs in contrasts for name in pairs[0].contrast.setting.split(" and ")}
    varying = what_varies([group.arm for group in groups if group.arm.turns == longest])
    if unpaired := " or ".join(setting for setting in varying if setting not in compared):
        yield f"No effect of {unpaired} is given, as no two runs on one seed differ in that alone."


def _between_arms(pairs: list[Pair]) -> Iterator[str]:
    """What else an effect may be due to."""
    for contrast, of, against in pairs:
        ours = _circumstances(of.results)
        theirs = _circumstances(against.results)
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
        for name, values in _circumstances(group.results).items():
            if len(values) > 1:
                mixed[name].append(group.name)
        unknown = sum(one["gain"] is None for one in group.results)
        if 0 < unknown < len(group.runs) and not group.arm.is_pooled:
            yield f"Take care: {group.name} has {counted(unknown, 'run')} whose gain is unknown."
    for name, arms in mixed.items():
        which = arms[0] if len(arms) == 1 else f"each of {len(arms)} arms"
        yield f"Take care: the runs of {which} differ in {name}."


def _circumstances(runs: Iterable[RunResult]) -> dict[str, list[str]]:
    """The values that these runs have of each circumstance, where it applies."""
    seen = defaultdict(set)
    for run in runs:
        for name, value in run["circumstances"].items():
            if value:
                seen[name].add(value)
    return {name: sorted(values) for name, values in seen.items()}
