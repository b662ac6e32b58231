"""One self-contained page: no script, and nothing fetched. Charts are placed in percentages."""

from collections.abc import Callable, Sequence
from pathlib import Path

import jinja2

import tui
from agents import Json, words

from ..log.reader import Log
from . import tables


def page(found: Json, log: Log | None) -> str:
    """With a log, that run and its transcript; without, the comparison."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        finalize=lambda value: tui.harmless(value) if type(value) is str else value,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"figure": tui.figure, "words": words}
    template = environment.get_template("page.html")
    if log is None:
        charts = [chart for game in found["comparisons"] for chart in _interval_charts(game)]
        return template.render(run=None, sections=tables.of_many(found), charts=charts)
    (run,) = found["runs"]
    sections = tables.of_run(run)
    return template.render(run=run, sections=sections, curve=_curve(run), records=log.records)


def _scale(values: Sequence[float]) -> tuple[Callable[[float], float], list[int]]:
    """From a value to a percentage of the axis, and round numbers to mark along it."""
    low, high = min(values), max(values)
    steps = (digit * 10**power for power in range(21) for digit in (1, 2, 5))
    step = next(step for step in steps if high - low <= 5 * step)
    first, last = int(low // step), -int(-high // step)
    ticks = [n * step for n in range(first, max(last, first + 1) + 1)]
    return lambda value: round(100 * (value - ticks[0]) / (ticks[-1] - ticks[0]), 2), ticks


def _curve(run: Json) -> Json | None:
    scores = [
        (turn, s) for turn, s in enumerate([run["start_score"], *run["scores"]]) if s is not None
    ]
    if not scores:
        return None
    x, turn_ticks = _scale([0, run["turns"]])
    y, score_ticks = _scale([score for _, score in scores])
    steps = "".join(f"H{x(turn)}V{100 - y(score):.2f}" for turn, score in scores)
    return {
        "path": f"M{x(scores[0][0])},{100 - y(scores[0][1]):.2f}{steps}",
        "turns": [(tick, x(tick)) for tick in turn_ticks],
        "scores": [(tick, 100 - y(tick)) for tick in score_ticks],
        "lives": [
            (life["life"], x(life["first_turn"] - 1), x(life["turns"])) for life in run["by_life"]
        ],
    }


def _interval_charts(game: Json) -> list[Json]:
    arms = [(tables.label(arm["label"]), arm) for arm in game["arms"]]
    gaps = [(tables.gap_name(gap), gap) for gap in game["differences"]]
    charts = []
    for what, named in ((f"gain by turn {game['at_turn']}", arms), ("paired by seed", gaps)):
        rows = [
            {"name": name, "dots": [gain["gain"] for gain in found["gains"]], **found}
            for name, found in named
            if found["n"]
        ]
        if rows:
            x, ticks = _scale(
                [0, *(v for row in rows for v in row["dots"] + (row["interval"] or []))]
            )
            title = f"{tables.title(game)}: {what}"
            charts.append({"title": title, "rows": rows, "x": x, "ticks": ticks})
    return charts
