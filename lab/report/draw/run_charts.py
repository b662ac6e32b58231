"""A run's charts, and the words that let each of its pictures stand alone."""

from itertools import chain, repeat

from ..plurals import counted
from ..run.result import RunResult
from .line_chart import FOR_THE_REST, PENS, Line, LineChart, line_chart
from .sections import marked


def subject(run: RunResult) -> str:
    return marked(f"{run['about']['title']}, seed {run['seed']}", run["marks"])


def key(run: RunResult) -> str:
    """What tells this run from the others on its seed."""
    player = run["model"] or run["player"]
    arm = f" Arm: {run['arm']}." if run["arm"] not in (None, player) else ""
    return f"{counted(run['turns'], 'turn')}, played by {player}.{arm}"


def by_turn(run: RunResult, scores: dict[int, int]) -> LineChart:
    line = Line("score", PENS[0], scores, is_stepped=True)
    return line_chart(f"Score by turn: {subject(run)}", "Turn", "Score (points)", [line], key(run))


def by_life(run: RunResult, top: float = 0) -> LineChart | None:
    """Each life's gain against the turn within that life. The axis reaches at least to `top`."""
    pens = chain(PENS, repeat(FOR_THE_REST))
    lines = []
    for life in run["by_life"]:
        if life["gain"] is None:
            continue
        gains = enumerate([0, *life["gains"][:-1], life["gain"]])
        known = {turn: gain for turn, gain in gains if gain is not None}
        name = f"life {life['life']}: {life['gain']:+}"
        if life["cut_short"]:
            name += " (cut short)"
        lines.append(Line(name, next(pens), known, is_stepped=True))
    if len(lines) < 2:
        return None
    memory = "wiped" if run["forget"] else "kept"
    title = f"Gain in each life: {subject(run)}, with its memory {memory}"
    return line_chart(title, "Turn within the life", "Gain (points)", lines, key(run), top)
