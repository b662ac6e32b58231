"""Each question has a control, and its answer is the effect of that control.

Two arms that differ in one setting are a pair. The differences of all such pairs are averaged
within each seed, and the interval is over the seeds.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

from .arms import FRIEND, PLACEBO, SOLO, Arm, Choice, what_varies
from .groups import Group, by_seed
from .measures import MEASURES
from .results import Effect
from .stats import Bounds, bounds_of_a_gap, estimate, gaps

_MOST_CHOICES = 5  # of one setting; with more, each is set against the first alone
_ORDER = ["game", "friend", "forget", "model"]  # the other settings follow these


class Contrast(NamedTuple):
    """One row of the table, such as friend minus solo."""

    setting: str
    of: Choice
    against: Choice


class Pair(NamedTuple):
    of: Group
    against: Group


def contrasts(groups: list[Group]) -> dict[Contrast, list[Pair]]:
    """Each contrast that these arms hold, with its pairs."""
    found = defaultdict(list)
    for a, b in combinations(groups, 2):
        is_alike = (a.arm.turns, a.arm.forks) == (b.arm.turns, b.arm.forks)
        if is_alike and _share_a_seed(a, b) and (setting := _one_difference(a.arm, b.arm)):
            contrast, pair = _in_order(setting, a, b)
            found[contrast].append(pair)
    kept = defaultdict(list, {one: _closest(found[one]) for one in _worth_a_row(list(found))})

    for fork, parent in _forks_and_parents(groups):
        setting = _one_difference(fork.arm, parent.arm)
        if setting in (None, "label"):
            setting = "fork"
        contrast, pair = _in_order(str(setting), fork, parent)
        kept[contrast].append(pair)
    return {contrast: kept[contrast] for contrast in sorted(kept, key=_place_in_table)}


def _share_a_seed(a: Group, b: Group) -> bool:
    return not {run.seed for run in a.runs}.isdisjoint(run.seed for run in b.runs)


def _one_difference(a: Arm, b: Arm) -> str | None:
    """The one setting in which two arms differ. A label counts only if nothing else does."""
    settings = what_varies([a, b])
    if not settings and a.label != b.label:
        return "label"
    return settings[0] if len(settings) == 1 else None


def _in_order(setting: str, a: Group, b: Group) -> tuple[Contrast, Pair]:
    against, of = sorted([a, b], key=lambda group: _choice(setting, group.arm))
    return Contrast(setting, _choice(setting, of.arm), _choice(setting, against.arm)), Pair(
        of, against
    )


def _choice(setting: str, arm: Arm) -> Choice:
    if setting == "label":
        return Choice(arm.label is not None, arm.label or "no label")

    changed = [arm.choices[name] for name in what_varies([arm, arm.parent])]
    since = f"after turn {arm.forks[-1].turn}" if arm.forks else ""
    if setting == "fork":  # it changed nothing, or more than one thing
        words = " and ".join(choice.words for choice in changed) or "a fork"
        return Choice(len(arm.forks), f"{words} {since}" if arm.forks else "its parent")

    choice = arm.choices[setting]
    if choice in changed:
        return Choice(choice.rank, f"{choice.words} {since}")
    return choice


def _closest(pairs: list[Pair]) -> list[Pair]:
    """A label never blocks a pairing. But an arm with a partner of its own label needs no other."""
    matched = [pair for pair in pairs if pair.of.arm.label == pair.against.arm.label]
    taken = {group.arm for pair in matched for group in pair}
    return matched + [pair for pair in pairs if taken.isdisjoint(group.arm for group in pair)]


def _worth_a_row(every: list[Contrast]) -> Iterator[Contrast]:
    choices: dict[str, set[Choice]] = defaultdict(set)
    for contrast in every:
        choices[contrast.setting] |= {contrast.of, contrast.against}

    for contrast in every:
        others = choices[contrast.setting]
        are_both_controls = (contrast.of, contrast.against) == (PLACEBO, SOLO) and FRIEND in others
        is_one_too_many = len(others) > _MOST_CHOICES and contrast.against != min(others)
        if not are_both_controls and not is_one_too_many:
            yield contrast


def _forks_and_parents(groups: list[Group]) -> Iterator[tuple[Group, Group]]:
    """A fork shares its first turns with its parent, so no other run is as good a control."""
    for fork in groups:
        if not fork.arm.forks:
            continue
        families = {run.family for run in fork.runs}
        for other in groups:
            parents = [run for run in other.runs if run.family in families]
            if parents and other.arm == replace(fork.arm.parent, label=other.arm.label):
                yield fork, replace(other, runs=parents)


def _place_in_table(contrast: Contrast) -> tuple[int, Contrast]:
    place = _ORDER.index(contrast.setting) if contrast.setting in _ORDER else len(_ORDER)
    return place, contrast


def says_nothing(contrast: Contrast, pairs: list[Pair]) -> bool:
    """Whether --forget is the difference, and no run had a second life in which to forget."""
    runs = [run for pair in pairs for group in pair for run in group.runs]
    return contrast.setting == "forget" and all(run.result["lives"] < 2 for run in runs)


def effects(
    contrast: Contrast, pairs: list[Pair], measure: str, bounds: Bounds, models: list[str]
) -> list[Effect]:
    """For all models together. If there are several, for each too, and for their differences."""
    bounds = bounds_of_a_gap(bounds)
    rows: dict[str | None, tuple[dict[str, float], Bounds]] = {}
    rows[None] = _mean_gaps(contrast, pairs, measure), bounds

    if len(models) > 1 and contrast.setting != "model":
        of_model = {}
        for model in sorted(models):
            its_pairs = [pair for pair in pairs if pair.of.arm.model == model]
            if found := _mean_gaps(contrast, its_pairs, measure):
                of_model[model] = found
                rows[model] = found, bounds
        for first, second in combinations(of_model, 2):
            if len(of_model) <= _MOST_CHOICES or first == min(of_model):
                between = gaps(of_model[second], of_model[first])
                rows[f"{second} minus {first}"] = between, bounds_of_a_gap(bounds)

    found_effects: list[Effect] = []
    for whose, (values, possible) in rows.items():
        if values:
            effect: Effect = {
                "setting": contrast.setting,
                "of": contrast.of.words,
                "against": contrast.against.words,
                "model": whose,
                "measure": measure,
                **estimate(values, possible),
            }
            found_effects.append(effect)
    return found_effects


def _mean_gaps(contrast: Contrast, pairs: list[Pair], measure: str) -> dict[str, float]:
    """The mean of the pairs' differences on each seed."""
    if says_nothing(contrast, pairs):
        return {}
    read = MEASURES[measure].of
    on_seed = defaultdict(list)
    for of, against in pairs:
        for seed, gap in gaps(by_seed(of.runs, read), by_seed(against.runs, read)).items():
            on_seed[seed].append(gap)
    return {seed: fmean(values) for seed, values in on_seed.items()}
