"""Feeds a log's replies through the one loop.

Each record that the loop makes from them must equal the log's own. That one check is resume, fork
and audit; a new run is just a log with nothing in it yet.
"""

import difflib
import json
import sys
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, cast

import tui
from agents import Friend, Json, JsonView, Move, Player
from games import Game
from harness import Run, Tally

from ..log.records import (
    EndRecord,
    ModelReply,
    Options,
    Record,
    ResumeRecord,
    Role,
    Settings,
    changeable,
)

# The API's own, for thinking, tool choice, effort and caching. Only ever added to.
_OPTION_WORDS = """
    type adaptive enabled disabled between_tools display summarized omitted budget_tokens auto
    disable_parallel_tool_use effort low medium high xhigh max ephemeral ttl 5m 1h
""".split()  # noqa: SIM905


class Mismatch(Exception):
    """The log says something other than what the loop did."""


class _Keyless:
    """A script or a person at the keyboard. Neither needs to be told anything."""

    def __init__(self, next_command: Callable[[], str]) -> None:
        self._next_command = next_command

    def see(self, screen: str, notice: str | None = None) -> None: ...
    def hear(self, aside: str) -> None: ...
    def forget(self) -> None: ...

    def move(self) -> Move:
        return Move(self._next_command())


class _FriendOrPlacebo(Friend):
    """A placebo asks no model. It sees the screens all the same, for a friend who joins later."""

    placebo: Callable[[], str | None]

    def speak(self) -> tuple[str | None, Json | None]:
        aside, call = super().speak()
        return self.placebo() or aside, call


class Rig:
    """Replays. A sitting and an audit each say what happens when the log runs out."""

    def __init__(self, run: Settings, rest: list[Record], game: Game) -> None:
        self.settings, self.tally, self._tape = run.copy(), Tally(), deque(rest)
        self._turns = [record for record in rest if record["type"] == "turn"]
        self._spinner = tui.Show(tui.console(sys.stderr), run)
        self._friend = _FriendOrPlacebo(run["prompts"])
        self._friend.placebo = self._placebo_aside
        model = Player(run["prompts"], partial(self._send, "player"))
        player = model if run["model"] else _Keyless(self._next_command)
        self._loop = Run(
            game, player, self._friend, self.settings, self.tally, self._record, self._watch
        )

    def _play(self) -> Json:
        try:
            self._seat_friend()
            self._pass_markers()
            end = self._loop.play()
        finally:
            self._spinner.pause()
            with suppress(Exception):  # an adapter that fails to tidy up must not cost the ending
                self._loop.game.close()
        if self._tape:
            why = f"{end['reason']}: {end['detail']}" if end["detail"] else end["reason"]
            raise self._mismatch(f"the log goes on, but the replay ends here ({why})")
        return end

    def _at_marker(self, marker: ResumeRecord | EndRecord) -> None:
        """Is told of each record that lies between sittings, before it takes effect."""

    def _at_end_of_log(self) -> None:
        raise NotImplementedError

    def _mismatch(self, what: str) -> Mismatch:
        if not self.settings["about"]["seeded"]:
            what += "\nThis game is unseeded, so it cannot be replayed exactly."
        return Mismatch(f"turn {self.tally.turns + 1}: {what}")

    def _compare(self, logged: JsonView, replayed: JsonView) -> None:
        """A field that the log lacks was added since: the reader insists on all the others."""
        if logged["type"] != replayed["type"]:
            raise self._mismatch(f"a {replayed['type']} record is missing or out of place")
        replayed = json.loads(json.dumps(replayed))
        for name in logged:
            if name != "time" and logged[name] != replayed.get(name):
                what = f"'{name}' in the {logged['type']} record differs from the replay"
                raise self._mismatch(f"{what}\n{difference(logged[name], replayed.get(name))}")

    def _seat_friend(self) -> None:
        seat = self.settings["seats"]["friend"]
        send = partial(self._send, "friend") if seat else None
        self._friend.join(send, seat["window"] if seat else 0)

    def _pass_markers(self) -> None:
        """So that the loop never stops where an earlier sitting did."""
        while self._tape and self._tape[0]["type"] in ("end", "resume", "fork"):
            marker = cast(ResumeRecord | EndRecord, self._tape.popleft())
            self._at_marker(marker)
            self.tally.add(marker)
            if marker["type"] != "end":
                self.settings.update(cast(Any, changeable(marker["settings"])))
                self._seat_friend()
        if not self._tape:
            self._spinner.pause()
            self._at_end_of_log()

    def _record(self, made: Json) -> None:
        self._compare(self._tape.popleft(), made)
        self.tally.add(made)
        self._pass_markers()

    def _watch(self, kind: str, text: str) -> None:
        if kind in ("command", "screen") and self.tally.turns < len(self._turns):
            turn: JsonView = self._turns[self.tally.turns]
            self._spinner.watch("wait", f"replaying turn {turn['turn']} of {len(self._turns)}")
            if turn["turn"] != self.tally.turns + 1:
                raise self._mismatch(f"the log has turn {turn['turn']} in its place")
            # Otherwise a screen that differs would first show up in what the friend was sent.
            self._compare({"type": "turn", kind: turn[kind]}, {"type": "turn", kind: text})

    def _send(self, role: Role, request: Json) -> ModelReply:
        call = self._tape[0]
        if call["type"] != "call" or call["role"] != role:
            raise self._mismatch(f"the {role}'s reply is missing or out of place")
        return call["reply"]

    def _placebo_aside(self) -> str | None:
        asides = self.settings["placebo"]["asides"] if self.settings["placebo"] else []
        return asides[self.tally.turns] if self.tally.turns < len(asides) else None

    def _next_command(self) -> str:
        if self.settings["player"] != "script":
            return str(self._tape[0].get("command") or "")
        script = self.settings["script"] or []
        if self.tally.turns >= len(script):
            raise EOFError
        return script[self.tally.turns]


def check_options(settings: Settings) -> None:
    """A log's options are sent as they stand, so none may have room for words to a model."""
    for seat in filter(None, (settings["seats"]["player"], settings["seats"]["friend"])):
        for name, value in seat["options"].items():
            parts = [*value, *value.values()] if isinstance(value, dict) else []
            is_plain = all(isinstance(part, int) or part in _OPTION_WORDS for part in parts)
            if name not in Options.__annotations__ or not is_plain:
                raise Mismatch(f"turn 1: the request option '{name}' is none that we would send")


def difference(logged: object, other: object, name: str = "replay") -> str:
    def lines(value: object) -> list[str]:
        text = value if isinstance(value, str) else json.dumps(value, indent=1, sort_keys=True)
        return text.split("\n")

    diff = difflib.unified_diff(lines(logged), lines(other), "log", name, lineterm="", n=1)
    return "\n".join(line[:600] for line in list(diff)[:40])
