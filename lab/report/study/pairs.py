"""Which arms are compared: two that differ in one setting, or a fork and its parent."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple, TypeVar

from .arms import FRIEND, PLACEBO, SOLO, Arm, Choice, what_varies
from .counting import Group

_MOST_VALUES = 5  # of one setting; with more, each is set against the first alone
_FIRST_ROWS = {"game": 0, "friend": 1, "forget": 2, "model": 3}  # the other settings follow
_Value = TypeVar("_Value", str, Choice)


class Contrast(NamedTuple):
    """Such as friend minus solo."""

    setting: str  # or "friend and forget", for a fork that changed both
    of: Choice
    against: Choice

    def applies_to(self, arm: Arm) -> bool:
        return _choice(self.setting, arm) in (self.of, self.against)


class Pair(NamedTuple):
    contrast: Contrast
    of: Group
    against: Group


def by_contrast(groups: list[Group]) -> list[list[Pair]]:
    """The pairs of each row, in the order of the table.

    Pairs with another limit of turns have a row of their own, and so have pairs of forks.
    """
    alike = _within_a_label_where_possible(list(_alike_but_for_one(groups)))
    pairs = [*_worth_a_row(list(alike)), *_forks_and_parents(groups)]
    found = defaultdict(list)
    for pair in pairs:
        place = _FIRST_ROWS.get(pair.contrast.setting, len(_FIRST_ROWS))
        both_forked_at = min(_fork_turns(pair.of), _fork_turns(pair.against))
        found[place, pair.contrast, -pair.of.arm.turns, both_forked_at].append(pair)
    return [found[row] for row in sorted(found)]


def _fork_turns(group: Group) -> tuple[int, ...]:
    return tuple(fork.turn for fork in group.arm.forks)


def _within_a_label_where_possible(pairs: list[Pair]) -> Iterator[Pair]:
    """Labels keep no pair apart, unless either arm has a partner with its own label."""
    within = [pair for pair in pairs if pair.of.arm.label == pair.against.arm.label]
    taken = {(pair.contrast, group.arm) for pair in within for group in (pair.of, pair.against)}
    yield from within
    for contrast, of, against in pairs:
        if taken.isdisjoint([(contrast, of.arm), (contrast, against.arm)]):
            yield Pair(contrast, of, against)


def _alike_but_for_one(groups: list[Group]) -> Iterator[Pair]:
    seeds = {group.arm: group.seeds for group in groups}
    for a, b in combinations(groups, 2):
        if a.arm.turns != b.arm.turns or seeds[a.arm].isdisjoint(seeds[b.arm]):
            continue
        settings = what_varies([a.arm, b.arm])
        if not settings and a.arm.label != b.arm.label:
            settings = ["label"]
        if len(settings) != 1:
            continue

        pair = _pair(settings[0], a, b)
        if pair.contrast.of.since == pair.contrast.against.since:  # both chose at the same turn
            yield pair


def _forks_and_parents(groups: list[Group]) -> Iterator[Pair]:
    """A fork shares its first turns with its parent, so no other run is as good a control."""
    with_any_label = defaultdict(list)
    for group in groups:
        with_any_label[replace(group.arm, label=None)].append(group)

    for fork in groups:
        if fork.arm.parent is None:
            continue
        families = {run.family for run in fork.runs}
        for group in with_any_label[replace(fork.arm.parent, label=None)]:
            parents = [run for run in group.runs if run.family in families]
            if parents:
                setting = " and ".join(what_varies([fork.arm, group.arm]))
                yield _pair(setting, fork, replace(group, runs=parents))


def _pair(setting: str, a: Group, b: Group) -> Pair:
    against, of = sorted([a, b], key=lambda group: _choice(setting, group.arm))
    contrast = Contrast(setting, _choice(setting, of.arm), _choice(setting, against.arm))
    return Pair(contrast, of, against)


def _choice(setting: str, arm: Arm) -> Choice:
    if setting == "label":
        return Choice(arm.label is not None, arm.traits["label"])
    if setting in arm.choices:
        return arm.choices[setting]
    each = [arm.choices[name] for name in setting.split(" and ") if name in arm.choices]
    return Choice(sum(one.rank for one in each), " and ".join(one.words for one in each))


def _worth_a_row(pairs: list[Pair]) -> list[Pair]:
    choices: dict[tuple[str, int | None], set[Choice]] = defaultdict(set)
    for contrast, _of, _against in pairs:
        choices[contrast.setting, contrast.of.since] |= {contrast.of, contrast.against}

    rows: set[Contrast] = set()
    for (setting, _since), values in choices.items():
        rows.update(Contrast(setting, of, against) for against, of in two_at_a_time(values))
    if FRIEND in choices["friend", None]:  # its two controls are set against it, and not each other
        rows.discard(Contrast("friend", PLACEBO, SOLO))
    return [pair for pair in pairs if pair.contrast in rows]


def two_at_a_time(values: Collection[_Value]) -> list[tuple[_Value, _Value]]:
    """The values to set against each other, the lesser first."""
    in_order = sorted(values)
    if len(in_order) > _MOST_VALUES:
        return [(in_order[0], other) for other in in_order[1:]]
    return list(combinations(in_order, 2))


def had_nothing_to_forget(pairs: list[Pair]) -> bool:
    """Whether --forget is the difference, and no run had a second life."""
    if pairs[0].contrast.setting != "forget":
        return False
    runs = [run for pair in pairs for run in pair.of.runs + pair.against.runs]
    return all(run.result["lives"] < 2 for run in runs)
