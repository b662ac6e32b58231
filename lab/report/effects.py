"""Each question has a control, and its answer is the effect of that control.

Two arms that differ in one setting are a pair. The differences of all such pairs are averaged
within each seed, and the interval is over the seeds.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import combinations
from statistics import fmean
from typing import NamedTuple, TypeVar

from .arms import FRIEND, PLACEBO, SOLO, Arm, Choice, what_varies
from .groups import Group, by_seed
from .measures import MEASURES, bounds_of
from .results import Effect
from .stats import Bounds, bounds_of_a_gap, estimate, gaps

_MOST_VALUES = 5  # of one setting; with more, each is set against the first alone
_FIRST_ROWS = {"game": 0, "friend": 1, "forget": 2, "model": 3}  # the other settings follow
_Value = TypeVar("_Value", str, Choice)


class Contrast(NamedTuple):
    """One row of the table, such as friend minus solo."""

    setting: str
    of: Choice
    against: Choice


class Pair(NamedTuple):
    contrast: Contrast
    of: Group
    against: Group


def contrasts(groups: list[Group]) -> list[list[Pair]]:
    """The pairs of each contrast that these arms hold, in the order of the table."""
    pairs = [*_worth_a_row(list(_alike_but_for_one(groups))), *_forks_and_parents(groups)]
    found = defaultdict(list)
    for pair in _apart_by_limit(pairs):
        place = _FIRST_ROWS.get(pair.contrast.setting, len(_FIRST_ROWS))
        found[place, pair.contrast].append(pair)
    return [found[row] for row in sorted(found)]


def _alike_but_for_one(groups: list[Group]) -> Iterator[Pair]:
    for a, b in combinations(groups, 2):
        if a.arm.turns != b.arm.turns or a.arm.forks != b.arm.forks or a.seeds.isdisjoint(b.seeds):
            continue
        settings = what_varies([a.arm, b.arm])
        if len(settings) == 1:
            yield _pair(settings[0], a, b)
        elif not settings and a.arm.label != b.arm.label:
            yield _pair("label", a, b)


def _forks_and_parents(groups: list[Group]) -> Iterator[Pair]:
    """A fork shares its first turns with its parent, so no other run is as good a control."""
    for fork in [group for group in groups if group.arm.forks]:
        families = {run.family for run in fork.runs}
        for other in groups:
            parents = [run for run in other.runs if run.family in families]
            if parents and other.arm == replace(fork.arm.parent, label=other.arm.label):
                yield _pair_with_parent(fork, replace(other, runs=parents))


def _pair_with_parent(fork: Group, parent: Group) -> Pair:
    settings = what_varies([fork.arm, parent.arm])
    if len(settings) == 1:
        return _pair(settings[0], fork, parent)
    changes = " and ".join(fork.arm.choices[setting].words for setting in settings)
    of = Choice(1, f"{changes or 'a fork'} after turn {fork.arm.forks[-1].turn}")
    return Pair(Contrast("fork", of, Choice(0, "its parent")), fork, parent)


def _pair(setting: str, a: Group, b: Group) -> Pair:
    against, of = sorted([a, b], key=lambda group: _choice(setting, group.arm))
    contrast = Contrast(setting, _choice(setting, of.arm), _choice(setting, against.arm))
    return Pair(contrast, of, against)


def _choice(setting: str, arm: Arm) -> Choice:
    """Such as "solo", or "solo after turn 40" if a fork made that choice."""
    if setting == "label":
        return Choice(arm.label is not None, arm.label or "no label")
    choice = arm.choices[setting]
    if not arm.forks:
        return choice
    if choice == arm.parent.choices.get(setting):
        return _choice(setting, arm.parent)
    return Choice(choice.rank, f"{choice.words} after turn {arm.forks[-1].turn}")


def _worth_a_row(pairs: list[Pair]) -> list[Pair]:
    choices: dict[str, set[Choice]] = defaultdict(set)
    for pair in pairs:
        choices[pair.contrast.setting] |= {pair.contrast.of, pair.contrast.against}

    rows: set[Contrast] = set()
    for setting, values in choices.items():
        rows.update(Contrast(setting, of, against) for against, of in _two_at_a_time(values))
    if FRIEND in choices["friend"]:  # its two controls are set against it, and not each other
        rows.discard(Contrast("friend", PLACEBO, SOLO))
    return [pair for pair in pairs if pair.contrast in rows]


def _apart_by_limit(pairs: list[Pair]) -> Iterator[Pair]:
    """A contrast has a row for each limit of turns. All but the longest name their limit."""
    longest: dict[Contrast, int] = defaultdict(int)
    for pair in pairs:
        longest[pair.contrast] = max(longest[pair.contrast], pair.of.arm.turns)

    for contrast, of, against in pairs:
        if of.arm.turns < longest[contrast]:
            words = f"{contrast.against.words}, by turn {of.arm.turns}"
            contrast = contrast._replace(against=Choice(contrast.against.rank, words))
        yield Pair(contrast, of, against)


def _two_at_a_time(values: Collection[_Value]) -> list[tuple[_Value, _Value]]:
    """The values to set against each other, the lesser first."""
    in_order = sorted(values)
    if len(in_order) > _MOST_VALUES:
        return [(in_order[0], other) for other in in_order[1:]]
    return list(combinations(in_order, 2))


def had_nothing_to_forget(pairs: list[Pair]) -> bool:
    """Whether --forget is the difference, and no run had a second life."""
    lives = [run.result["lives"] for pair in pairs for run in pair.of.runs + pair.against.runs]
    return pairs[0].contrast.setting == "forget" and max(lives) < 2


def effects(pairs: list[Pair], measure: str, models_vary: bool) -> list[Effect]:
    """One contrast's effect for all models together, then for each, then between them."""
    contrast = pairs[0].contrast
    bounds = bounds_of_a_gap(bounds_of(measure, pairs[0].of.arm.real_game))

    def effect(model: str | None, values: dict[str, float], bounds: Bounds) -> Effect:
        return {
            "setting": contrast.setting,
            "of": contrast.of.words,
            "against": contrast.against.words,
            "model": model,
            "measure": measure,
            **estimate(values, bounds),
        }

    found = [effect(None, _mean_gaps(pairs, measure), bounds)]
    if models_vary and contrast.setting != "model":
        of_model = _mean_gaps_by_model(pairs, measure)
        found += [effect(model, values, bounds) for model, values in of_model.items()]
        for against, of in _two_at_a_time(of_model):
            between = gaps(of_model[of], of_model[against])
            found.append(effect(f"{of} minus {against}", between, bounds_of_a_gap(bounds)))
    return [one for one in found if one["n"]]


def _mean_gaps_by_model(pairs: list[Pair], measure: str) -> dict[str, dict[str, float]]:
    found = {}
    for model in sorted({pair.of.arm.model for pair in pairs}):
        its_pairs = [pair for pair in pairs if pair.of.arm.model == model]
        if values := _mean_gaps(its_pairs, measure):
            found[model] = values
    return found


def _mean_gaps(pairs: list[Pair], measure: str) -> dict[str, float]:
    """The mean of the pairs' differences on each seed."""
    if had_nothing_to_forget(pairs):
        return {}
    read = MEASURES[measure].of
    on_seed = defaultdict(list)
    for pair in pairs:
        of = by_seed(pair.of.runs, read)
        against = by_seed(pair.against.runs, read)
        for seed, gap in gaps(of, against).items():
            on_seed[seed].append(gap)
    return {seed: fmean(values) for seed, values in on_seed.items()}
