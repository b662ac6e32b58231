"""What lab/ adds to the show and the transcript: a card at each end of a run, and warnings."""

import json
from collections.abc import Iterable, Iterator
from typing import IO, cast

import tui
from agents import JsonView, words
from tui import figure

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
from ..log.records import ROLES, ResumeRecord, Settings, settings_after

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


class Narrator:
    """Passes each record on to a show or a transcript, and tells it what only lab/ knows."""

    def __init__(self, file: IO[str], first: Settings, earlier: Iterable[JsonView] = ()) -> None:
        """To begin in mid-run, give the `earlier` records, which are not shown."""
        self.view = tui.view(file, first["prompts"]["notices"])
        self._settings = first
        # The prompts are judged by the first record, as a fork may seat a friend that they do not
        # mention. Its own `blind` is not taken on trust.
        self._why_not_blind = why_not_blind(first)
        self._has_thought = False  # whether the player has shown any thinking

        self._set_up_the_show()
        for record in earlier:
            self.move_past(record)

    def record(self, record: JsonView) -> None:
        kind = record["type"]
        if kind == "turn" and record["turn"] == _SHOULD_THINK_BY and self._never_thinks():
            self.view.say("note", _NO_THINKING)
        self.view.record(record)
        self._note(record)

        if kind == "run":
            self._open()
        elif kind == "end":
            self._end(record)
        elif kind in ("resume", "fork"):
            friend = friend_name(record["settings"])
            self.view.say("note", f"{kind} after turn {record['turn']}; friend: {friend}")
        elif kind == "call":
            for line in warning_lines(record):
                self.view.say("warning", line)

    def move_past(self, record: JsonView) -> None:
        """Take in a record without showing it."""
        self.view.move_past(record)
        self._note(record)

    def watch(self, kind: str, text: str) -> None:
        self.view.watch(kind, text)

    def _note(self, record: JsonView) -> None:
        if record["type"] in ("resume", "fork"):
            self._settings = settings_after(self._settings, cast(ResumeRecord, record))
            self._set_up_the_show()
        elif record.get("role") == "player" and not self._has_thought:
            self._has_thought = bool(words(record["reply"], "thinking"))

    def _set_up_the_show(self) -> None:
        show = self.view
        if not isinstance(show, tui.Show):
            return
        model = self._settings["seats"]["player"]
        show.has_frames = self._settings["about"]["frames"]
        show.turns = self._settings["turns"]
        show.window = model["window"] if model and not model["guessed"] else None
        show.remarks = ["not blind"] if self._why_not_blind else []
        if self._settings["placebo"]:
            show.remarks.append("placebo")

    def _never_thinks(self) -> bool:
        setup = self._settings["seats"]["player"]
        if not setup or self._has_thought:
            return False
        return setup["options"].get("thinking", {}).get("type") in ("adaptive", "enabled")

    def _open(self) -> None:
        rows = _opening(self._settings)
        if isinstance(self.view, tui.Transcript):
            rows |= _fixed_words(self._settings)
        self._card("honest-adventure", rows)

    def _end(self, end: JsonView) -> None:
        # A game that fails says why on one line, and may add its last screen below that.
        cause, _, last_screen = (end["detail"] or "").partition("\n")
        if last_screen:
            self.view.say("screen", last_screen)
            cause = cause.removesuffix(":") + " is above."
        self._card("summary", _summary(self._settings, end, cause))

    def _card(self, title: str, rows: _Rows) -> None:
        rows = {**rows, "NOT BLIND": self._why_not_blind}
        self.view.card(title, {name: value for name, value in rows.items() if value})


def _fixed_words(run: Settings) -> _Rows:
    """The very words that each model was given."""
    prompts = run["prompts"]
    rows: _Rows = {}
    has_a_prompt = run.get("was_prompted", bool(run["model"]))
    if has_a_prompt:
        rows["prompt"] = prompts["player"]
        rows["tool"] = json.dumps(prompts["tool"], ensure_ascii=False)
    if has_a_prompt and run["friend"] != "nobody":
        rows["before each aside"] = prompts["labels"]["aside"]
    if run["friend_model"]:
        rows["friend's prompt"] = prompts["friend"]
    return rows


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
    rows["turns"] = f"{run['turns']} at most"
    rows["budget"] = None if run["max_cost"] is None else f"${run['max_cost']:g}"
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
