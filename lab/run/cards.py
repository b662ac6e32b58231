"""What lab/ adds to the show: a card at each end of a run, its resumes, and warnings."""

from collections.abc import Iterable, Iterator
from typing import cast

from rich.console import Console
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

import tui
from agents import JsonView, words
from tui import Drawing, figure

from ..log.describe import (
    HOSTED,
    SAME_MAP,
    bill_line,
    friend_name,
    out_of,
    warning_lines,
    why_not_blind,
)
from ..log.endings import ending
from ..log.records import ROLES, Settings

_Rows = dict[str, str | None]  # a row with no value is left out

_NOT_A_MODEL = {
    "script": "a script",
    "human": "a person",
    "demo": "lines written in advance, not a model",  # until release 0.4.0
}

_NOTHING_FORGOTTEN = (
    "--forget forgot nothing, as there was no second life. Give --life-turns N, below --turns."
)

_SHOULD_THINK_BY = 10  # the turn by which a model that was asked to think should have
_NO_THINKING = (
    f"the player was asked to think, but has shown no thinking in {_SHOULD_THINK_BY} turns. "
    "A higher --effort may help, or on your own server its setting for reasoning."
)


class ShowWithCards(tui.Show):
    def __init__(self, console: Console, first: Settings, earlier: Iterable[JsonView] = ()) -> None:
        # The prompts are judged by the first record, as a fork may seat a friend that they do not
        # mention. Its own `blind` is not taken on trust.
        self._why_not_blind = why_not_blind(first)
        self._has_thought = False  # whether the player has shown any thinking
        super().__init__(console, {**first, "blind": not self._why_not_blind}, earlier)

    def line(self, text: str) -> None:
        """Print a line that is never wrapped, so that a path or a command can be copied."""
        self._console.print(Text(tui.harmless(text)), soft_wrap=True)

    def _note(self, record: JsonView) -> None:
        super()._note(record)
        if record.get("role") == "player" and words(record["reply"], "thinking"):
            self._has_thought = True

    def _draw(self, record: JsonView) -> Drawing:
        kind = record["type"]
        if kind == "run":
            return self._card("honest-adventure", _opening(cast(Settings, self.run)))
        if kind == "end":
            return self._end(record)
        if kind in ("resume", "fork"):
            return self._resumed(record)
        if kind == "call":
            return super()._draw(record) + self._warnings(record)
        if kind == "turn" and record["turn"] == _SHOULD_THINK_BY and self._never_thinks():
            return self._speech("note", _NO_THINKING) + super()._draw(record)
        return super()._draw(record)

    def _card(self, title: str, rows: _Rows) -> Drawing:
        """A box of names and values."""
        grid = Table.grid(padding=(0, 2))
        grid.add_column(style="bold")
        grid.add_column(overflow="fold")
        for name, value in {**rows, "NOT BLIND": self._why_not_blind}.items():
            if value:
                grid.add_row(name, Text(tui.harmless(value)))

        width = tui.width_of(self._console)
        card = Panel(grid, title=title, title_align="left", border_style="blue", width=width)
        return list(self._console.render(card))

    def _resumed(self, record: JsonView) -> Drawing:
        friend = record["settings"]["friend_model"] or "none"
        if record["settings"]["placebo"]:
            friend = "a placebo"
        title = f"{record['type']} after turn {record['turn']}; friend: {friend}"
        return self._heading(title, "blue")

    def _warnings(self, call: JsonView) -> Drawing:
        drawing = []
        for line in warning_lines(call):
            drawing += self._speech("warning", line)
        return drawing

    def _never_thinks(self) -> bool:
        setup = self.run["seats"]["player"]
        if not setup or self._has_thought:
            return False
        return setup["options"].get("thinking", {}).get("type") in ("adaptive", "enabled")

    def _end(self, end: JsonView) -> Drawing:
        # A game that fails says why on one line, and may add its last screen below that.
        cause, _, last_screen = (end["detail"] or "").partition("\n")
        drawing = []
        if last_screen:
            drawing = self._screen(last_screen)
            cause = cause.removesuffix(":") + " is above."
        return drawing + self._card("summary", _summary(cast(Settings, self.run), end, cause))


def _opening(run: Settings) -> _Rows:
    rows: _Rows = {
        "game": f"{run['about']['title']}, seed {run['seed']}",
        "note": run["about"]["note"],
    }
    if not run["about"]["seeded"]:
        rows["unseeded"] = "this game may not replay exactly"

    rows |= _player_rows(run)
    rows |= _friend_rows(run)
    rows |= _server_rows(run)
    rows["DEPRECATED"] = "; ".join(_deprecations(run))
    if run["life_turns"]:
        rows["lives"] = f"of {run['life_turns']} turns at most, which nobody is told"
    if run["forget"]:
        rows["memory"] = "wiped at each new life"
    rows["label"] = run["label"]
    return rows


def _player_rows(run: Settings) -> _Rows:
    rows: _Rows = {"player": _NOT_A_MODEL.get(run["player"], run["model"])}
    if run["player"] == "python":
        rows["player"] = f"{run['model']}, from Python"
    if run["effort"]:
        rows["player"] = f"{run['model']}, effort {run['effort']}"

    setup = run["seats"]["player"]
    if not setup:
        return rows
    if run["thinking"] == "off":
        rows["thinking"] = "off"
    # A model that needs a budget for its thinking cannot think between tool calls.
    if setup["options"].get("thinking", {}).get("type") == "enabled":
        rows["thinking"] = "this model thinks only on its first move"
    if setup["guessed"]:
        rows["options"] = "guessed, as the server did not describe the model"
    return rows


def _friend_rows(run: Settings) -> _Rows:
    if run["friend"] == "nobody":
        return {}
    rows: _Rows = {"friend": _NOT_A_MODEL.get(run["friend"], friend_name(run))}
    if run["placebo"] and run["placebo"]["same_map"]:
        rows["take care"] = SAME_MAP
    return rows


def _server_rows(run: Settings) -> _Rows:
    if run["friend_endpoint"] not in (None, run["endpoint"]):
        return {"server": run["endpoint"], "friend's server": run["friend_endpoint"]}
    if run["endpoint"] == HOSTED:
        return {}
    return {"server": run["endpoint"]}


def _deprecations(run: Settings) -> Iterator[str]:
    for role in ROLES:
        setup = run["seats"][role]
        if setup and "deprecated" in setup:
            day = setup["deprecated"] or "a day that is not set yet"
            yield f"{setup['options']['model']} is deprecated, and retires on {day}"


def _summary(run: Settings, end: JsonView, cause: str) -> _Rows:
    played = f"turns {end['turns']}, lives {end['lives']}"
    if run["friend"] != "nobody" or end["asides"]:
        played += f", asides {end['asides']}"

    rows: _Rows = {
        "ended": f"{end['reason']}: {ending(end['reason']).words}",
        "cause": cause,
        "played": played,
        "score": _score(end),
    }
    for role, bill in end["usage"].items():
        if bill["calls"]:
            rows[role] = bill_line(bill)
    rows["cost"] = figure(end["cost"], "${:.4f}")
    rows["flagged"] = ", ".join(end["flags"])

    if run["forget"] and end["lives"] < 2:
        rows["memory"] = _NOTHING_FORGOTTEN
    if run["placebo"]:
        rows["PLACEBO"] = "the asides are another run's"
    return rows


def _score(end: JsonView) -> str:
    scores = f"best {out_of(end['best_score'], end.get('max_score'))}, final {figure(end['score'])}"
    closing = end.get("closing")  # an earlier release's ending has none
    if closing and closing["score"] is not None:
        scores += " (asked after the last turn)"
    if end["gain"] is None:
        return f"{scores}; gain unknown"
    return f"gain {end['gain']:+} over the start; {scores}"
