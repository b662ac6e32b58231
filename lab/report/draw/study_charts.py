"""The charts that open a study's page: the effects, then each arm's mean by turn and by life."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from ..study import curves
from ..study.arms import Arm
from ..study.averages import MEASURES
from ..study.comparison import Comparison, Effect
from ..study.counting import Group
from ..study.curves import Curve
from ..study.intervals import FEWEST_SEEDS
from .forest_plot import Entry, forest_plot
from .line_chart import PENS, Line, Pen, highest, line_chart
from .sections import Chart, Figures, Section, marked
from .study_sections import effect_form, effect_name, effects_by_measure, units

_PERCENT = 100
_DOTS = "A dot is a {unit}, and a square the mean. On {fewest} or more, a bar is its 95% interval."
_BANDS = "A line is the mean over n {units}. On {fewest} or more, a band is its 95% interval."
_LIVES = "A life counts only if it was played to its end."


def sections(games: list[list[Group]], comparisons: list[Comparison]) -> list[Section]:
    effects: list[Chart] = []
    by_turn: list[Chart] = []
    by_life: list[Chart] = []
    for groups, comparison in zip(games, comparisons, strict=True):
        effects += _effects(comparison)
        by_turn += _line_charts(groups, comparison, "turn", curves.by_turn)
        by_life += _line_charts(groups, comparison, "life", curves.by_life)

    every = {"Effects": effects, "By turn": by_turn, "By life": by_life}
    return [Section(title, [Figures(charts)]) for title, charts in every.items() if charts]


def _limits(turns: Iterable[int]) -> str:
    """Such as "200", or "160 or 200"."""
    return " or ".join(str(limit) for limit in sorted(set(turns)))


# Effects


def _effects(comparison: Comparison) -> list[Chart]:
    is_pooled = comparison["pool"] is not None
    across_name = "Percent of the maximum" if is_pooled else "Points"
    unit = "story" if is_pooled else "seed"

    charts: list[Chart] = []
    for measure, effects in effects_by_measure(comparison).items():
        title = f"Effects on {MEASURES[measure].title}: {comparison['title']}"
        limits = _limits(limit for effect in effects for limit in effect["turns"])
        entries = [_entry(effect, _PERCENT if is_pooled else 1, limits) for effect in effects]
        key = f"The limit was turn {limits}. {_DOTS.format(unit=unit, fewest=FEWEST_SEEDS)}"
        charts.append(forest_plot(title, across_name, units(comparison), entries, key))
    return charts


def _entry(effect: Effect, scale: int, limits_of_all: str) -> Entry:
    name = effect_name(effect)
    if _limits(effect["turns"]) != limits_of_all:
        name += f", by turn {_limits(effect['turns'])}"
    mean = effect["mean"] or 0
    return Entry(
        name=name,
        is_main=effect["model"] is None,
        values=[value * scale for value in effect["by_seed"].values()],
        mean=mean * scale,
        interval=[end * scale for end in effect["interval"] or []],
        mean_in_words=effect_form(effect["measure"]).format(mean),
    )


# Means by turn and by life


def _line_charts(
    design: list[Group], comparison: Comparison, across: str, curve_of: Callable[[Group], Curve]
) -> list[Chart]:
    """A few arms on each chart, and all the charts on one scale."""
    is_pooled = design[0].arm.is_pooled
    measure = "share" if is_pooled else "gain"
    up_name = "Mean share of the maximum (%)" if is_pooled else "Mean gain (points)"
    signs = _BANDS.format(units=units(comparison), fewest=FEWEST_SEEDS)
    if across == "life":
        signs += f" {_LIVES}"

    # Pens are dealt to the whole design, so an arm has the same one whichever others are drawn.
    handfuls = _in_handfuls(design, comparison["title"])
    lines = {}
    for few in handfuls.values():
        for group, pen in zip(few, PENS, strict=False):
            curve = curve_of(group) if group.runs else None
            if curve and len(curve.means) > 1:
                lines[group.arm] = _line(group, curve, pen)
    top = max(map(highest, lines.values()), default=0)

    charts: list[Chart] = []
    for subject, few in handfuls.items():
        arms = [group.arm for group in few if group.arm in lines]
        if not arms:
            continue
        key = f"The limit was turn {_limits(arm.turns for arm in arms)}. {signs}"
        its_title = f"Mean {measure} by {across}: {subject}"
        its_lines = [lines[arm] for arm in arms]
        charts.append(line_chart(its_title, across.capitalize(), up_name, its_lines, key, top))
    return charts


def _in_handfuls(design: list[Group], title: str) -> dict[str, list[Group]]:
    """The arms of each chart, under its subject.

    They go together if there are pens enough, and otherwise by game and model.
    """
    if len(design) <= len(PENS):
        return {title: design}

    alike = defaultdict(list)
    for group in design:
        game = _its_game(group.arm, title)
        alike[f"{game}, {group.arm.model}"].append(group)

    handfuls = {}
    for subject, groups in alike.items():
        starts = range(0, len(groups), len(PENS))
        for number, start in enumerate(starts, 1):
            part = f", part {number}" if len(starts) > 1 else ""
            handfuls[subject + part] = groups[start : start + len(PENS)]
    return handfuls


def _its_game(arm: Arm, title: str) -> str:
    """The part of a title such as "Colossal Cave and Shuffled Cave" that names this arm's game."""
    for name in (arm.title_and_edition, arm.title):
        if name in title:
            return name
    return title


def _line(group: Group, curve: Curve, pen: Pen) -> Line:
    scale = _PERCENT if group.arm.is_pooled else 1
    means = {at: mean * scale for at, mean in curve.means.items()}
    band = {at: [end * scale for end in ends] for at, ends in curve.band.items()}
    count = f"n = {curve.seeds}".replace(" ", "\N{NO-BREAK SPACE}")
    return Line(f"{marked(group.name, group.marks)}, {count}", pen, means, band)
