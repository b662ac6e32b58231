"""Each question has a control, and its answer is the effect of that control.

Rule 3: a row compares like with like. On each seed it averages the differences of the same pairs of
arms, and its name says so if those are not all the arms. The interval is over the seeds.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from . import names
from .arms import Arm, what_varies
from .averages import MEASURES, bounds_of
from .comparison import Effect
from .counting import Group, by_seed
from .intervals import Bounds, bounds_of_a_gap, estimate, gaps
from .pairs import Contrast, Pair, had_nothing_to_forget, two_at_a_time


class _Difference(NamedTuple):
    """Between two arms, or between two such differences."""

    arms: tuple[Arm, ...]
    by_seed: dict[str, float]


def effects(pairs: list[Pair], measure: str, design: list[Group]) -> list[Effect]:
    """One contrast's effect for all models together, then for each, then between them."""
    if had_nothing_to_forget(pairs):
        return []
    rows = _Rows(pairs[0].contrast, measure, {group.arm: group.name for group in design})
    bounds = bounds_of_a_gap(bounds_of(measure, pairs[0].of.arm.real_game))

    differences = [_difference(pair, measure) for pair in pairs]
    differences = [one for one in differences if one.by_seed]
    found = rows.of(differences, [], bounds)

    of_model = defaultdict(list)
    for difference in differences:
        of_model[difference.arms[0].model].append(difference)
    if len(of_model) < 2 or rows.contrast.setting == "model":
        return found

    for model in sorted(of_model):
        found += rows.of(of_model[model], [model], bounds)
    for against, of in two_at_a_time(of_model):
        between = list(_between_models(of_model[of], of_model[against]))
        found += rows.of(between, [of, against], bounds_of_a_gap(bounds))
    return found


def _difference(pair: Pair, measure: str) -> _Difference:
    read = MEASURES[measure].of
    values = gaps(by_seed(pair.of.runs, read), by_seed(pair.against.runs, read))
    return _Difference((pair.of.arm, pair.against.arm), values)


def _between_models(of: list[_Difference], against: list[_Difference]) -> Iterator[_Difference]:
    """Each of one model's differences, less the other model's in the same settings."""
    for ours in of:
        for theirs in against:
            twins = zip(ours.arms, theirs.arms, strict=True)
            values = gaps(ours.by_seed, theirs.by_seed)
            if values and all(what_varies(both) == ["model"] for both in twins):
                yield _Difference(ours.arms + theirs.arms, values)


@dataclass(frozen=True)
class _Rows:
    """Makes the rows of one contrast."""

    contrast: Contrast
    measure: str
    name_of: dict[Arm, str]  # every arm of the design, even if none of its runs counts

    def of(self, differences: list[_Difference], models: list[str], bounds: Bounds) -> list[Effect]:
        """One row, or one for each difference if no seed has them all. No `models` means all."""
        if not differences:
            return []
        seeds = [seed for seed in differences[0].by_seed if _all_have(differences, seed)]
        if not seeds:
            return [row for one in differences for row in self.of([one], models, bounds)]

        means = {seed: fmean(one.by_seed[seed] for one in differences) for seed in seeds}
        covered = {arm for one in differences for arm in one.arms}
        row: Effect = {
            "setting": self.contrast.setting,
            "of": self.contrast.of.words,
            "against": self.contrast.against.words,
            "model": " minus ".join(models) or None,
            "covers": names.of_a_part(covered, self._could_cover(models), self.name_of),
            "measure": self.measure,
            "turns": sorted({arm.turns for arm in covered}),
            **estimate(means, bounds),
        }
        return [row]

    def _could_cover(self, models: list[str]) -> list[Arm]:
        arms = [arm for arm in self.name_of if self.contrast.applies_to(arm)]
        return [arm for arm in arms if not models or arm.model in models]


def _all_have(differences: list[_Difference], seed: str) -> bool:
    return all(seed in one.by_seed for one in differences)
