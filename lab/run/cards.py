"""What lab/ adds to the show: a card at each end of a run, and its warnings about a server."""

from collections.abc import Iterator
from typing import cast

from rich.console import Console

import tui
from agents import JsonView
from tui import figure

from ..log import known_prompts
from ..log.describe import HOSTED, SAME_MAP, bill_line, friend_name, warning_line, why_not_blind
from ..log.endings import ending
from ..log.records import ROLES, Settings

_Rows = dict[str, str | None]  # a row with no value is left out

_NOT_A_MODEL = {
    "script": "a script",
    "human": "a person (Ctrl-D ends the run)",
    "demo": "lines written in advance, not a model",
}


class ShowWithCards(tui.Show):
    def __init__(self, console: Console, run: Settings) -> None:
        # Earlier releases logged a run as blind even if its prompts had been edited.
        super().__init__(console, {**run, "blind": known_prompts.is_blind(run)})

    def record(self, record: JsonView) -> None:
        settings = cast(Settings, self.run)
        if record["type"] == "run":
            self.card("honest-adventure", _opening(settings))
        elif record["type"] == "end":
            self._end(settings, record)
        else:
            super().record(record)

        if record["type"] == "call":
            self._warnings(record)

    def _warnings(self, call: JsonView) -> None:
        for warning in call["reply"].get("warnings", []):
            self.watch("warning", warning_line(warning, call["role"]))

    def _end(self, settings: Settings, end: JsonView) -> None:
        # A game that fails says why on one line, and may add its last screen below that.
        cause, _, last_screen = (end["detail"] or "").partition("\n")
        if last_screen:
            self.watch("screen", last_screen)
            cause = cause.removesuffix(":") + " is above."
        self.card("summary", _summary(settings, end, cause))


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
    if run["forget"]:
        rows["memory"] = "wiped at each new life"
    rows["label"] = run["label"]
    rows["NOT BLIND"] = why_not_blind(run)
    return rows


def _player_rows(run: Settings) -> _Rows:
    rows: _Rows = {"player": _NOT_A_MODEL.get(run["player"], run["model"])}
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
    if run["endpoint"] == HOSTED or run["player"] == "demo":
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

    if run["player"] == "demo":
        rows["scripted"] = "no model took part in this demo"
    if run["placebo"]:
        rows["PLACEBO"] = "the asides are another run's"
    rows["NOT BLIND"] = why_not_blind(run)
    return rows


def _score(end: JsonView) -> str:
    scores = f"best {figure(end['best_score'])}, final {figure(end['score'])}"
    closing = end.get("closing")  # an earlier release's ending has none
    if closing and closing["score"] is not None:
        scores += " (asked after the last turn)"
    if end["gain"] is None:
        return f"{scores}; gain unknown"
    return f"gain {end['gain']:+} over the start; {scores}"
