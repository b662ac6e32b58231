"""Turns results into arms and effects. It opens no log.

counting.py decides which runs count, and in which arm. pairs.py sets the arms against each other,
effects.py averages their differences, and intervals.py gives each mean its interval.
"""

from collections import Counter, defaultdict
from dataclasses import asdict
from statistics import fmean

from ..plurals import counted
from ..run.result import RunResult
from . import effects, pairs, warnings
from .averages import MEASURES, bounds_of
from .comparison import ArmResult, Comparison, Pool
from .counting import Group, by_seed, in_seed_order
from .intervals import estimate


def compare(games: list[list[Group]], at_turn: int | None) -> list[Comparison]:
    editions = Counter(design[0].arm.real_game for design in games)
    return [_compare(design, at_turn, editions[design[0].arm.real_game]) for design in games]


def _compare(design: list[Group], at_turn: int | None, editions: int) -> Comparison:
    """One game's arms side by side: their means, their effects, and what to take care of."""
    groups = [group for group in design if group.runs]
    contrasts = pairs.by_contrast(groups)
    found = []
    for measure in _measures_compared(groups):
        for its_pairs in contrasts:
            found += effects.effects(its_pairs, measure, design)

    first = min(groups, key=lambda group: group.arm.choices["game"])
    return Comparison(
        game=first.arm.real_game,
        title=_title(groups, editions),
        about=first.results[0]["about"],
        at_turn=at_turn,
        arms=[_arm(group) for group in groups],
        pool=_pool(groups) if first.arm.is_pooled else None,
        effects=found,
        missing=_missing(design),
        warnings=warnings.of_game(groups, contrasts),
        notes=_notes(groups),
    )


def cost_of(results: list[RunResult]) -> float | None:
    """What all these logs cost. Of the copies of one log, the latest has the whole bill."""
    bills: dict[tuple[str, int], float] = defaultdict(float)
    for result in results:
        if result["paid"] is None:
            return None
        log = (result["made"], result["seed"])
        bills[log] = max(bills[log], result["paid"])
    return round(sum(bills.values()), 8)


def _pool(groups: list[Group]) -> Pool:
    """One number for each arm. They can be compared only if they are over the same stories."""
    in_every_arm = in_seed_order(set.intersection(*(group.seeds for group in groups)))
    means = {}
    for group in groups:
        shares = by_seed(group.runs, MEASURES["share"].of)
        if in_every_arm:
            means[group.name] = fmean(shares[story] for story in in_every_arm)
    every_story = in_seed_order({story for group in groups for story in group.seeds})
    return Pool(stories=every_story, in_every_arm=in_every_arm, means=means)


def _missing(design: list[Group]) -> dict[str, list[str]]:
    """An arm is held to the seeds that were tried under its own limit of turns."""
    tried: dict[int, set[str]] = defaultdict(set)
    for group in design:
        tried[group.arm.turns] |= group.seeds_tried

    found = {}
    for group in design:
        if seeds := tried[group.arm.turns] - group.seeds:
            found[group.name] = in_seed_order(seeds)
    return found


def _notes(groups: list[Group]) -> dict[str, list[str]]:
    found = defaultdict(list)
    for group in groups:
        for note in dict.fromkeys(note for one in group.results for note in one["study_notes"]):
            found[note].append(group.name)
    return found


def _title(groups: list[Group], editions: int) -> str:
    """Every game that these arms played, such as "Colossal Cave and Shuffled Cave"."""
    if groups[0].arm.is_pooled:
        stories = {seed for group in groups for seed in group.seeds}
        return counted(len(stories), "story", "stories")
    if editions > 1 or groups[0].results[0]["about"]["sha256"]:
        return " and ".join(sorted({group.arm.title_and_edition for group in groups}))
    return " and ".join(sorted({group.arm.title for group in groups}))


def _measures_compared(groups: list[Group]) -> list[str]:
    """Where a game tells no starting score, the best score stands in for the gain."""
    if groups[0].arm.is_pooled:
        return ["share", "learning_share"]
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
        "settings": asdict(group.arm) | {"forks": group.results[0]["forks"]},
        "marks": group.marks,
        "endings": dict(Counter(str(one["ending"]) for one in group.results)),
        **measures["share" if group.arm.is_pooled else "gain"],
        "measures": measures,
    }
