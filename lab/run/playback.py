"""Feeds a log through today's loop, a step at a time. Resume, fork and audit all begin this way.

The game is played again for real. Each model's reply comes from the log, and each record that the
loop makes must agree with the log's own.
"""

import sys
from collections.abc import Iterator
from dataclasses import fields

import tui
from agents import Json, JsonView
from games import Game, GameError, Measures
from harness import Run, Tally, ends_the_run

from ..log.reader import Log
from ..log.records import ModelReply, Record, ResumeRecord, Role, settings_after
from .mismatch import Mismatch, at_turn, compare, difference, require
from .seats import ModelPlayer, Seats
from .session import Session
from .stopping import stop_if_signalled

# An adapter's guesses, such as `understood`, may be mended at any time. The rule is not about them.
_GUESSES = {field.name for field in fields(Measures)} - {"score", "flags"}


class Playback:
    """Call `play_back`. Then, to play on, `hand_over` the run to a live session."""

    def __init__(self, log: Log, game: Game) -> None:
        self._log = log
        self._settings = log.run
        self._seats = Seats(log.run, self)
        self._spinner = tui.Show(tui.console(sys.stderr))
        self._step: list[Record] = []  # what the log has for the step that is being played
        self._unlogged: list[JsonView] = []  # a turn that was over, but for its record

        self.run = Run(
            game,
            self._seats.player,
            self._seats.friend,
            log.run,
            record=self._keep_a_failure_to_ask,
            watch=lambda kind, text: None,
        )

    def play_back(self) -> None:
        """Play the whole log. Raises at the first thing that differs; see `at_turn`."""
        turns = len(self._log.turns)
        for records in _steps(self._log.rest):
            stop_if_signalled()
            turn = self.run.tally.turns + 1
            self._spinner.watch("wait", f"replaying turn {turn} of {turns}")

            self._step = [record for record in records if not _is_a_break(record)]
            for record in records:
                if _is_a_break(record):
                    self._pass(record)
            if self._step:
                with at_turn(turn, self._settings, self.run.game):
                    self._play_step()
        self._spinner.pause()

        with at_turn(turns, self._settings, self.run.game):
            logged = Tally.of([*self._log.rest, *self._unlogged]).score
            require(logged.start == self.run.tally.score.start, "the starting score differs")

    def hand_over(self, marker: ResumeRecord, session: Session) -> Run:
        """The run, ready to play on live under the settings in the marker."""
        self._pass(marker)
        self._seats.change(self._settings, session)
        self.run.record = session.record
        self.run.watch = session.watch
        for record in self._unlogged:
            session.record(record)
        return self.run

    def close(self) -> None:
        self._spinner.pause()
        self.run.close()

    def send(self, role: Role, request: Json) -> ModelReply:
        """A model's reply, from the log."""
        for record in self._step:
            if record["type"] == "call" and record["role"] == role:
                return record["reply"]
        raise Mismatch(f"the {role}'s reply is missing or out of place")

    def read_command(self) -> str:
        """What the person typed, from the log."""
        return str(self._step[-1].get("command") or "")

    def _keep_a_failure_to_ask(self, made: Json) -> None:
        """A busy machine can spoil a life's closing measure. That score stays unknown."""
        logged = self._step[-1]
        if made["type"] != "turn" or logged["type"] != "turn":
            return
        closing = logged["closing"]
        if closing and "error" in closing and closing["score"] is None and not closing["counts"]:
            made["closing"] = closing

    def _pass(self, record: Record) -> None:
        """Go past a break, so that the loop does not stop where it once did."""
        self.run.add(record)
        if record["type"] == "resume" or record["type"] == "fork":
            self._settings = settings_after(self._settings, record)
            self.run.settings = self._settings
            self._seats.change(self._settings, self)

    def _play_step(self) -> None:
        messages_before = self.run.messages.copy()
        records_before = len(self.run.records)
        try:
            self._make_step()
        except GameError as error:
            what = f"the log goes on, but the replay ends here (game_error: {error})"
            raise Mismatch(what) from None
        made = self.run.records[records_before:]

        # From the last, since a screen that differs is plainer to read than the friend's request.
        for logged, replayed in reversed(list(zip(self._step, made, strict=False))):
            compare(logged, replayed, but={*_GUESSES, "fault", "forgot", "sent"})
            if logged["type"] == "call":
                self._compare_messages(logged, replayed, messages_before.get(logged["role"], []))
        require(len(made) >= len(self._step), "the log has more than the replay makes")
        self._unlogged = made[len(self._step) :]

    def _make_step(self) -> None:
        """If the log stops just after the player's move, leave that move to be typed live."""
        player = self._seats.player
        last = self._step[-1]
        is_only_a_move = last["type"] == "call" and last["role"] == "player"
        if is_only_a_move and isinstance(player, ModelPlayer):
            player.paid_for = self.run.ask_player()
        else:
            self.run.step()

    def _compare_messages(self, logged: JsonView, replayed: JsonView, before: list[Json]) -> None:
        role = logged["role"]
        if before[logged["forgot"] :] + logged["sent"] != self.run.messages[role]:
            sides = [[call["forgot"], call["sent"]] for call in (logged, replayed)]
            what = f"what the {role} was sent differs from the replay"
            raise Mismatch(f"{what}\n{difference(sides[0], sides[1])}")


def _steps(records: list[Record]) -> Iterator[list[Record]]:
    """The records of each step of the loop. The last step may be unfinished."""
    step = []
    for record in records:
        step.append(record)
        if _ends_a_step(record):
            yield step
            step = []
    yield step


def _ends_a_step(record: Record) -> bool:
    if record["type"] == "call":
        return record["command"] is None  # the player's reply made no move
    return record["type"] in ("life", "turn")


def _is_a_break(record: Record) -> bool:
    """Whether an unbroken run would lack this record, or the loop did not make it."""
    if record["type"] == "call":
        return record["role"] == "friend" and ends_the_run(record)
    return record["type"] not in ("life", "turn")
