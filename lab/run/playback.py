"""Feeds a log through the very loop that made it. Resume, fork and audit are all this one check.

The game is played again for real. Each model's reply comes from the log, and each record that the
loop makes must equal the log's own.
"""

import difflib
import json
import sys
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

import tui
from agents import Json, JsonView
from games import Game
from harness import Run, Tally

from ..log.records import (
    ROLES,
    EndRecord,
    ModelReply,
    Options,
    Record,
    ResumeRecord,
    Role,
    Settings,
    changeable,
)
from . import seats
from .session import Session
from .stopping import stop_if_signalled

# The API's own words, for thinking, tool choice, effort and caching. Only ever added to.
_OPTION_WORDS = """
    type adaptive enabled disabled between_tools display summarized omitted budget_tokens auto
    disable_parallel_tool_use effort low medium high xhigh max ephemeral ttl 5m 1h
""".split()  # noqa: SIM905

_LONGEST_DIFFERENCE = 40  # lines
_WIDEST_DIFFERENCE = 600  # characters


class Mismatch(Exception):
    """The log says something other than what the loop did."""


class Playback:
    """Answers the loop from a log. Once the log has run out, it passes all on to `live`."""

    def __init__(
        self,
        first: Settings,
        rest: list[Record],
        game: Game,
        *,
        at_end_of_log: Callable[[], None],
        live: Session | None = None,  # an audit has none, and raises at the end of the log
        at_break: Callable[[EndRecord | ResumeRecord], None] = lambda record: None,
    ) -> None:
        self._unplayed = deque(record for record in rest if record["type"] != "check")
        self._turns = [record for record in rest if record["type"] == "turn"]
        self._at_end_of_log = at_end_of_log  # where a resume or a fork opens its files
        self._live = live
        self._at_break = at_break  # is shown each ending, resume and fork before it takes effect
        self._spinner = tui.Show(tui.console(sys.stderr))

        self.settings = first.copy()  # each resume or fork in the log changes these in place
        self.tally = Tally()
        self.run = Run(
            game,
            seats.player(self.settings, self),
            seats.friend(self.settings, self),
            self.settings,
            self.tally,
            self.record,
            self.watch,
        )

    def play(self) -> Json:
        """Play the log back, then play on, and return the run's `end` record."""
        self._move_on()
        end = self.run.play()
        if self._unplayed:
            why = end["reason"]
            if end["detail"]:
                why += f": {end['detail']}"
            raise self.mismatch(f"the log goes on, but the replay ends here ({why})")
        return self.run.with_closing_measure(end)

    def close(self) -> None:
        self._spinner.pause()
        with suppress(Exception):  # a game that fails to tidy up must not cost the result
            self.run.game.close()

    def send(self, role: Role, request: Json) -> ModelReply:
        if self._live and not self._unplayed:
            return self._live.send(role, request)

        call = self._unplayed[0]
        if call["type"] != "call" or call["role"] != role:
            raise self.mismatch(f"the {role}'s reply is missing or out of place")
        if self._live:
            self._live.recall(role, self.settings, request, call["reply"])
        return call["reply"]

    def read_command(self) -> str:
        """What a person types next. The log has it in the friend's call, or else in the turn."""
        if self._live and not self._unplayed:
            return self._live.read_command()
        return str(self._unplayed[0].get("command") or "")

    def record(self, record: Json) -> None:
        if self._live and not self._unplayed:
            self._live.record(record)
            return

        self.compare(self._unplayed.popleft(), record)
        self.tally.add(record)
        self._move_on()

    def watch(self, kind: str, text: str) -> None:
        stop_if_signalled()
        if self._live and not self._unplayed:
            self._live.watch(kind, text)
        elif kind in ("command", "screen") and self.tally.turns < len(self._turns):
            self._compare_early(kind, text)

    def compare(self, logged: JsonView, replayed: JsonView) -> None:
        """Raise `Mismatch` unless each field in the log is as the replay made it.

        A field that only the replay has was added after the log was written.
        """
        if logged["type"] != replayed["type"]:
            raise self.mismatch(f"a {replayed['type']} record is missing or out of place")

        replayed = json.loads(json.dumps(replayed))  # as a log would give it back
        for name in logged:
            if name != "time" and logged[name] != replayed.get(name):
                what = f"'{name}' in the {logged['type']} record differs from the replay"
                raise self.mismatch(f"{what}\n{difference(logged[name], replayed.get(name))}")

    def mismatch(self, what: str) -> Mismatch:
        if not self.settings["about"]["seeded"]:
            what += "\nThis game is unseeded, so it cannot be replayed exactly."
        return Mismatch(f"turn {self.tally.turns + 1}: {what}")

    def _compare_early(self, field: str, text: str) -> None:
        """Check a command or a screen at once, or it would first differ in the friend's call."""
        turn: JsonView = self._turns[self.tally.turns]
        self._spinner.watch("wait", f"replaying turn {turn['turn']} of {len(self._turns)}")
        if turn["turn"] != self.tally.turns + 1:
            raise self.mismatch(f"the log has turn {turn['turn']} in its place")
        self.compare({"type": "turn", field: turn[field]}, {"type": "turn", field: text})

    def _move_on(self) -> None:
        """Get ready for the loop's next step, which is the log's next record or else live."""
        while self._unplayed and self._unplayed[0]["type"] in ("end", "resume", "fork"):
            self._step_over(cast(EndRecord | ResumeRecord, self._unplayed.popleft()))

        if not self._unplayed:
            self._spinner.pause()
            self._at_end_of_log()

    def _step_over(self, record: EndRecord | ResumeRecord) -> None:
        """Pass a break in the run, so that the loop does not stop where an earlier session did."""
        self._at_break(record)
        self.tally.add(record)
        if record["type"] != "end":
            self.settings.update(cast(Any, changeable(record["settings"])))


def check_options(settings: Settings) -> None:
    """A log's request options are sent as they stand, so none may hold words for a model."""
    for role in ROLES:
        setup = settings["seats"][role]
        if not setup:
            continue
        for name, value in setup["options"].items():
            if name not in Options.__annotations__ or _has_other_words(value):
                raise Mismatch(f"turn 1: the request option '{name}' is none that we would send")


def _has_other_words(option: object) -> bool:
    if not isinstance(option, dict):
        return False
    parts = [*option.keys(), *option.values()]
    return any(part not in _OPTION_WORDS for part in parts if not isinstance(part, int))


def difference(logged: object, other: object, other_name: str = "replay") -> str:
    """A short diff of two values."""
    diff = difflib.unified_diff(_lines(logged), _lines(other), "log", other_name, lineterm="", n=1)
    shown = list(diff)[:_LONGEST_DIFFERENCE]
    return "\n".join(line[:_WIDEST_DIFFERENCE] for line in shown)


def _lines(value: object) -> list[str]:
    if isinstance(value, str):
        return value.split("\n")
    return json.dumps(value, indent=1, sort_keys=True).split("\n")
