"""The charts that open a study's page: the effects, then each arm's gain by turn and by life."""

from collections import defaultdict
from collections.abc import Callable

from ..study import curves, title_of
from ..study.averages import MEASURES
from ..study.comparison import Comparison
from ..study.counting import Group
from ..study.curves import Curve
from ..study.intervals import FEWEST_SEEDS
from .chart_layout import PENS, Chart, Line, highest, interval_chart, line_chart
from .sections import Figures, Section, marked, note
from .study_sections import effect_name, effects_by_measure

_DOTS = "Small dots are seeds, the large dot is their mean, and the bar is its 95% interval."
_BANDS = f"A band is the 95% interval of the mean, where there are {FEWEST_SEEDS} seeds or more."
_LIVES = "Each mean is over the seeds on which that life was played to its end."


def sections(games: list[list[Group]], comparisons: list[Comparison]) -> list[Section]:
    effects = [chart for comparison in comparisons for chart in _effects(comparison)]
    by_turn = [chart for groups in games for chart in _charts(groups, "turn", curves.by_turn)]
    by_life = [chart for groups in games for chart in _charts(groups, "life", curves.by_life)]
    every = [
        _section("Effects", "effects", effects, _DOTS),
        _section("Gain by turn", "gain-by-turn", by_turn, _BANDS),
        _section("Gain by life", "gain-by-life", by_life, f"{_BANDS} {_LIVES}"),
    ]
    return [section for section in every if section]


def _section(title: str, file_stem: str, charts: list[Chart], key: str) -> Section | None:
    if not charts:
        return None
    files = [f"{file_stem}-{number}.svg" for number in range(1, len(charts) + 1)]
    return Section(title, [Figures(charts, files), note(key)])


def _effects(comparison: Comparison) -> list[Chart]:
    charts: list[Chart] = []
    for measure, effects in effects_by_measure(comparison).items():
        rows = [(effect_name(effect), effect["model"] is None, effect) for effect in effects]
        title = f"Effects on {MEASURES[measure].title}: {comparison['title']}"
        charts.append(interval_chart(title, rows))
    return charts


def _charts(groups: list[Group], unit: str, curve_of: Callable[[Group], Curve]) -> list[Chart]:
    """A few arms on each chart, and all the charts on one scale."""
    groups = [group for group in groups if group.runs]
    lines = {group.arm: _line(group, curve_of(group)) for group in groups}
    drawn = [group for group in groups if len(lines[group.arm].values) > 1]
    top = max((highest(lines[group.arm]) for group in drawn), default=0)

    charts: list[Chart] = []
    for few in _in_handfuls(drawn):
        title = f"Mean gain by {unit}: {title_of(few)}"
        its_lines = [lines[group.arm] for group in few]
        charts.append(line_chart(title, unit.capitalize(), "Mean gain (points)", its_lines, top))
    return charts


def _in_handfuls(groups: list[Group]) -> list[list[Group]]:
    """All together if there are pens enough, and otherwise those of one model in one game."""
    alike = defaultdict(list)
    for group in groups:
        key = (group.arm.model, group.arm.game) if len(groups) > len(PENS) else None
        alike[key].append(group)

    handfuls = []
    for same in alike.values():
        handfuls += [same[start : start + len(PENS)] for start in range(0, len(same), len(PENS))]
    return handfuls


def _line(group: Group, curve: Curve) -> Line:
    return Line(f"{marked(group.name, group.marks)}, n = {curve.seeds}", curve.means, curve.band)
