"""The show as a researcher gets it: a card at each end, and a fuller status line."""

from rich.console import Console

import tui
from agents import JsonView, prompt_tokens
from tui import figure

from ..log.caveats import HOSTED, SAME_MAP, bill_line, friend_name
from ..log.endings import ending
from ..log.records import Settings

_KEYLESS = {
    "script": "a script",
    "human": "a person (Ctrl-D ends the run)",
    "demo": "a scripted stand-in, not a model",
}


class Display(tui.Show):
    run: Settings

    def __init__(self, console: Console, run: Settings) -> None:
        super().__init__(console, run)
        self.shows_scores = True
        self._last: JsonView = {}  # the newest measures
        self._tokens = 0  # in the player's newest prompt

    def record(self, record: JsonView) -> None:
        if record["type"] == "run":
            self.card("honest-adventure", _heading(self.run))
        elif record["type"] == "end":
            cause, _, last_screen = (record["detail"] or "").partition("\n")
            if last_screen:
                self.watch("screen", last_screen)
                cause = cause.removesuffix(":") + " is above."
            self.card("summary", _summary(self.run, record, cause))
        else:
            super().record(record)
        self.follow(record)

    def follow(self, record: JsonView) -> None:
        """Take in what the status line needs of a record, without drawing it."""
        if record["type"] in ("resume", "fork"):
            self.run = self.run | record["settings"]
        elif record["type"] in ("life", "turn"):
            self._last = record
        elif record["type"] == "call" and record["role"] == "player":
            self._tokens = prompt_tokens(record["reply"]["usage"])

    def _status(self, turn: JsonView) -> tuple[list[str], str]:
        (number, life, score, *rest), style = super()._status(turn)
        if self._tokens and (seat := self.run["seats"]["player"]):
            share = f"{self._tokens / max(seat['window'], 1):.0%} full"
            rest.insert(0, f"context {f'{self._tokens:,} tokens' if seat['guessed'] else share}")
        before = self._last.get("score")
        if not self.shows_scores:
            score = ""
        elif (turn["deaths"] or 0) > (self._last.get("deaths") or 0):
            score, style = f"{score} ✝ died", "bold red"
        elif None not in (before, turn["score"]) and turn["score"] > before:
            score, style = f"{score} ★ +{turn['score'] - before}", "bold green"
        facts = [f"{number} of {self.run['turns']}", life, score, *rest]
        return list(filter(None, facts)) + ["placebo"] * bool(self.run["placebo"]), style


def _heading(run: Settings) -> dict[str, str | None]:
    player = _KEYLESS.get(run["player"]) or run["model"]
    seat, placebo = run["seats"]["player"], run["placebo"]
    # A model that needs a budget for its thinking cannot think between tool calls.
    thinks_once = seat and seat["options"].get("thinking", {}).get("type") == "enabled"
    return {
        "game": f"{run['about']['title']}, seed {run['seed']}",
        "note": run["about"]["note"],
        "unseeded": None if run["about"]["seeded"] else "this game may not replay exactly",
        "player": f"{player}, effort {run['effort']}" if run["effort"] else player,
        "thinking": "this model thinks only on its first move" if thinks_once else None,
        "friend": {**_KEYLESS, "nobody": None}.get(run["friend"], friend_name(run)),
        "take care": SAME_MAP if placebo and placebo["same_map"] else None,
        "server": None if run["endpoint"] == HOSTED or run["player"] == "demo" else run["endpoint"],
        "guessed": "the server did not describe the model" if seat and seat["guessed"] else None,
        "memory": "wiped at each new life" if run["forget"] else None,
        "label": run["label"],
        "NOT BLIND": run["goal"],
    }


def _summary(run: Settings, end: JsonView, cause: str) -> dict[str, str | None]:
    asides = f", asides {end['asides']}" if run["friend"] != "nobody" or end["asides"] else ""
    return {
        "ended": f"{end['reason']}: {ending(end['reason']).words}",
        "cause": cause,
        "played": f"turns {end['turns']}, lives {end['lives']}{asides}",
        "score": f"gain {figure(end['gain'], '{:+}')} over the start; "
        f"best {figure(end['best_score'])}, final {figure(end['score'])}",
        **{role: bill_line(bill) for role, bill in end["usage"].items() if bill["calls"]},
        "cost": figure(end["cost"], "${:.4f}"),
        "flagged": ", ".join(end["flags"]),
        "scripted": "no model took part in this demo" if run["player"] == "demo" else None,
        "PLACEBO": "the asides are another run's" if run["placebo"] else None,
        "NOT BLIND": run["goal"],
    }
