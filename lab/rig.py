"""Wires up the one loop. A log's replies go through it first, and then the live ones.

Each record that the loop makes from recorded replies must equal the log's own. That one check
is resume, fork and audit; a new run is just a log with nothing in it yet.
"""

import difflib
import json
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Protocol

from agents import Friend, Json, Move, Player
from games import Game
from harness import Run, Tally

from . import shapes, signals


class Mismatch(Exception):
    """The log says something other than what the loop did."""


class Live(Protocol):
    """The world, once the log has run out."""

    def begin(self) -> None: ...
    def open_show(self) -> None: ...
    def send(self, role: str, seat: Json, request: Json) -> Json: ...
    def ask(self) -> str: ...
    def write(self, record: Json) -> None: ...
    def draw(self, record: Json) -> None: ...
    def watch(self, kind: str, text: str) -> None: ...


class _Keyless:
    """A script or a person at the keyboard. Neither needs to be told anything."""

    def __init__(self, next_command: Callable[[], str]) -> None:
        self._next_command = next_command

    def see(self, screen: str, notice: str | None = None) -> None: ...
    def hear(self, aside: str) -> None: ...
    def forget(self) -> None: ...

    def move(self) -> Move:
        return Move(self._next_command())


class _Replayed(Exception):
    """The log has run out, and there is no live world to go on in."""


class Rig:
    def __init__(self, records: list[Json], game: Game, on_replay: Callable[[Json], None]) -> None:
        """`on_replay` is told of each of the log's records, once the loop has reached it."""
        self.settings, self.tally = dict(records[0]), Tally()
        self.is_live = False
        self._tape, self._on_replay = deque(records[1:]), on_replay
        self._turns = [record for record in records if record["type"] == "turn"]
        self._friend = Friend(self.settings["prompts"])
        player: Player | _Keyless = _Keyless(self._next_command)
        if self.settings["player"] in ("model", "demo"):
            player = Player(self.settings["prompts"], partial(self._send, "player"))
        self._run = Run(
            game, player, self._friend, self.settings, self.tally, self._record, self._watch
        )

    def play(self, live: Live | None) -> Json | None:
        """Return the new `end` record; or with no live world, None when the log has run out."""
        self._world = live
        try:
            self._seat_friend()
            self._pass_markers()
            end = self._run.play()
        except _Replayed:
            return None
        if not self.is_live:
            why = f"{end['reason']}: {end['detail']}" if end["detail"] else end["reason"]
            raise self.mismatch(f"the log goes on, but the replay ends here ({why})")
        return end

    def mismatch(self, what: str) -> Mismatch:
        if not self.settings["about"]["seeded"]:
            what += "\nThis game is unseeded, so it cannot be replayed exactly."
        return Mismatch(f"turn {self.tally.turns + 1}: {what}")

    def compare(self, logged: Json, replayed: Json) -> None:
        replayed = json.loads(json.dumps(replayed))
        if "failed" not in logged:
            replayed.pop("failed", None)
        if logged["type"] != replayed["type"]:
            raise self.mismatch(f"a {replayed['type']} record is missing or out of place")
        for name in [*replayed, *sorted(logged.keys() - replayed.keys() - {"time"})]:
            if logged.get(name) != replayed.get(name):
                difference = _difference(logged.get(name), replayed.get(name))
                what = f"'{name}' in the {logged['type']} record differs from the replay"
                raise self.mismatch(f"{what}\n{difference}")

    @property
    def _live(self) -> Live:
        assert self._world
        return self._world

    def _seat_friend(self) -> None:
        seat = self.settings["seats"]["friend"]
        send = partial(self._send, "friend") if seat else None
        self._friend.join(send, seat["window"] if seat else 0)

    def _pass_markers(self) -> None:
        """Pass the records that lie between sittings, so that the loop never stops at them."""
        while self._tape and self._tape[0]["type"] in ("end", "resume", "fork"):
            marker = self._tape.popleft()
            self._on_replay(marker)
            self.tally.add(marker)
            if marker["type"] != "end":
                self.settings.update(shapes.changeable(marker["settings"]))
                self._seat_friend()
        if not self._tape:
            if self._world is None:
                raise _Replayed
            with signals.held():
                self._world.begin()
                self.is_live = True
            self._world.open_show()

    def _record(self, record: Json) -> None:
        if self.is_live:
            with signals.held():
                self.tally.add(record)
                self._live.write(record)
            self._live.draw(record)
            return
        logged = self._tape.popleft()
        self.compare(logged, record)
        self.tally.add(record)
        self._on_replay(logged)
        self._pass_markers()

    def _watch(self, kind: str, text: str) -> None:
        if self.is_live:
            self._live.watch(kind, text)
        elif kind in ("command", "screen") and (turn := self._logged_turn()):
            # Otherwise a screen that differs would first show up in what the friend was sent.
            self.compare({"type": "turn", kind: turn[kind]}, {"type": "turn", kind: text})

    def _logged_turn(self) -> Json | None:
        if self.tally.turns >= len(self._turns):
            return None
        turn = self._turns[self.tally.turns]
        if turn["turn"] != self.tally.turns + 1:
            raise self.mismatch(f"the log has turn {turn['turn']} in its place")
        return turn

    def _send(self, role: str, request: Json) -> Json:
        if self.is_live:
            return self._live.send(role, self.settings["seats"][role], request)
        if self._tape[0]["type"] != "call" or self._tape[0]["role"] != role:
            raise self.mismatch(f"the {role}'s reply is missing or out of place")
        return dict(self._tape[0]["reply"])

    def _next_command(self) -> str:
        if self.settings["player"] == "script":
            script = self.settings["script"] or []
            if self.tally.turns >= len(script):
                raise EOFError
            return str(script[self.tally.turns])
        return self._live.ask() if self.is_live else self._tape[0].get("command") or ""


def _difference(logged: object, replayed: object) -> str:
    def lines(value: object) -> list[str]:
        return (value if isinstance(value, str) else json.dumps(value, indent=1)).split("\n")

    diff = difflib.unified_diff(lines(logged), lines(replayed), "log", "replay", lineterm="", n=1)
    return "\n".join(line[:300] for line in list(diff)[:40])
