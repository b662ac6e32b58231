"""`report --csv`: one flat row for each run."""

import csv
import sys
from collections.abc import Sized

from tui import harmless

from ..run.result import RunResult
from ..study.averages import MEASURES

# A spreadsheet runs a cell as a formula if it begins with one of these, or their wide forms.
_FORMULA_STARTS = ("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")
_CIRCUMSTANCES = ["release", "engine", "interpreter", "server", "friend_server", "thinking_mode"]


def show(runs: list[RunResult]) -> None:
    rows = [_row(run) for run in runs]
    writer = csv.writer(sys.stdout, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerow(rows[0])
    for row in rows:
        writer.writerow(_as_text(value) for value in row.values())


def _row(run: RunResult) -> dict[str, object]:
    return {
        "log": run["log"],
        "label": run["label"],
        "arm": run["arm"],
        "set_apart": run["set_apart"],
        "game": run["game"],
        "title": run["about"]["title"],
        "sha256": run["about"]["sha256"],
        "player": run["player"],
        "model": run["model"],
        "effort": (run["effort"] or "default") if run["player"] == "model" else None,
        "thinking": run["thinking"],
        "friend": run["friend"],
        "friend_model": run["friend_model"],
        "goal": run["goal"],
        "forget": run["forget"],
        "restart": run["restart"],
        "prompts": run["prompts"] and f"#{run['prompts']}",  # or 12e45678 would be a number
        "blind": run["blind"],
        **{name: run["circumstances"][name] for name in _CIRCUMSTANCES},
        "seed": run["seed"],
        "turn_limit": run["turn_limit"],
        "life_turns": run["life_turns"],
        "ending": run["ending"],
        "marks": "; ".join(run["marks"]),
        "forked_from": run["forked_from"],
        "forked_at": run["forked_at"],
        "turns": run["turns"],
        "wins": run["wins"],
        "start_score": run["start_score"],
        "max_score": run["max_score"],
        "final_score": run["final_score"],
        **{name: measure.of(run) for name, measure in MEASURES.items()},
        "refused": _count(run["refused"]),
        "loops": _count(run["loops"]),
        "not_understood": run["not_understood"],
        "thinking_share": run["thinking_share"],
    }


def _count(found: Sized | None) -> int | None:
    return None if found is None else len(found)


def _as_text(value: object) -> object:
    """A leading apostrophe tells a spreadsheet that a cell is text."""
    if not isinstance(value, str):
        return value
    text = harmless(value)
    if text.lstrip().startswith(_FORMULA_STARTS):
        return f"'{text}"
    return text
