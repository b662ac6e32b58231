"""Feeds a log through today's loop, a step at a time. Resume, fork and audit all begin this way.

The game is played again for real. Each model's reply comes from the log, and each record that the
loop makes must agree with the log's own.
"""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import fields
from itertools import groupby

import tui
from agents import Json, JsonView
from games import Game, GameError, Measures
from harness import Run, Score, Tally, ends_the_run, messages_of

from ..log.reader import Log
from ..log.records import ModelReply, Record, ResumeRecord, Role, settings_after
from .mismatch import Mismatch, at_turn, compare, difference, require
from .seats import Seats
from .session import Session
from .stopping import stop_if_signalled

# An adapter's guesses, such as `understood`, may be mended at any time. The rule is not about them.
_GUESSES = {field.name for field in fields(Measures)} - {"score", "max_score", "flags"}
_MADE_BY_A_STEP = ("life", "call", "turn")

_Messages = list[Json]


class Playback:
    """Call `play_back`. Then, if `will_play_on`, `hand_over` the run to a live session.

    A log may stop in mid-turn, and nothing that was paid for is asked for again. If it has the
    player's move, that command is the first to be typed live. If it has the friend's aside too,
    only the turn's record is still to be written.
    """

    def __init__(self, log: Log, game: Game, will_play_on: bool) -> None:
        self._log = log
        self._will_play_on = will_play_on
        self._settings = log.run
        self._seats = Seats(log.run, self)
        self._spinner = tui.Show(tui.console(sys.stderr))
        self._step: list[Record] = []  # what the log has for the step that is being played
        self._untyped_command: str | None = None
        self._unlogged: list[JsonView] = []  # the record of a turn that lacks nothing else

        self.run = Run(
            game,
            self._seats.player,
            self._seats.friend,
            log.run,
            record=self._keep_an_empty_closing,
            watch=lambda kind, text: None,
            check=lambda run: None,
        )

    def play_back(self) -> None:
        """Play the whole log. Raises at the first thing that differs; see `at_turn`."""
        turns = len(self._log.turns)
        for records in _steps(self._log.rest):
            stop_if_signalled()
            turn = self.run.tally.turns + 1
            self._spinner.watch("wait", f"replaying turn {turn} of {turns}")

            self._step = [record for record in records if record["type"] in _MADE_BY_A_STEP]
            to_make, failed_requests = self._pass_what_is_not_played(records)
            if self._step:
                with at_turn(turn, self._settings, self.run.game):
                    self._play_step(to_make, failed_requests)
        self._spinner.watch("done", "")

        with at_turn(turns, self._settings, self.run.game):
            logged = _scores_by_life([*self._log.rest, *self._unlogged])
            require(logged == _scores_by_life(self.run.records), "a life's starting score differs")

    def hand_over(self, marker: ResumeRecord, session: Session) -> Run:
        """Go live under the settings in the marker, and finish any turn that was under way."""
        self._pass(marker)
        self._seats.change(self._settings, session)
        self.run.record = session.record
        self.run.watch = session.watch
        self.run.check = session.check

        for record in self._unlogged:
            session.record(record)
        has_a_turn_left = self.run.tally.turns < self._settings["turns"]
        if self._untyped_command is not None and has_a_turn_left:
            try:
                self.run.turn(self._untyped_command)  # even if choosing it has spent the budget
            except GameError as error:
                self.run.finish("game_error", str(error))
        return self.run

    def close(self) -> None:
        self._spinner.watch("done", "")
        self.run.close()

    def send(self, role: Role, request: Json) -> ModelReply:
        """A model's reply, from the log."""
        for record in self._step[::-1]:  # a request that failed comes before the one that did not
            if record["type"] == "call" and record["role"] == role:
                return record["reply"]
        raise Mismatch(f"the {role}'s reply is missing or out of place")

    def read_command(self) -> str:
        """What the person typed, from the log."""
        return str(self._step[-1].get("command") or "")

    def _pass_what_is_not_played(
        self, records: list[Record]
    ) -> tuple[list[Record], list[_Messages]]:
        """A step is played as if it had never been broken off, so its breaks are passed first.

        Those are endings, resumes, forks, checks on the server, and requests to the friend that
        failed for good and are made again. Returns the other records, and those requests.
        """
        to_make = []
        failed_requests = []
        for record in records:
            if record["type"] not in _MADE_BY_A_STEP:
                self._pass(record)
            elif self._is_asked_again(record):
                self._pass(record)
                failed_requests.append(self.run.messages["friend"])
            else:
                to_make.append(record)
        return to_make, failed_requests

    def _is_asked_again(self, record: Record) -> bool:
        if record["type"] != "call" or record["role"] != "friend" or not ends_the_run(record):
            return False
        return self._will_play_on or record is not self._step[-1]

    def _keep_an_empty_closing(self, made: Json) -> None:
        """A life's closing measure that told nothing stays so, as a busy machine can spoil one.

        The loop shows us each record before it counts it, so this changes the record in place.
        """
        logged = self._step[-1]
        if made["type"] != "turn" or logged["type"] != "turn":
            return
        closing = logged["closing"]
        if closing and "error" in closing and closing["score"] is None and not closing["counts"]:
            made["closing"] = closing
        if closing is None and made["closing"] and made["closing"]["score"] is None:
            made["closing"] = None  # until format 5, nobody asked for the maximum alone

    def _pass(self, record: Record) -> None:
        self.run.add(record)
        if record["type"] == "resume" or record["type"] == "fork":
            self._settings = settings_after(self._settings, record)
            self.run.settings = self._settings
            self._seats.change(self._settings, self)

    def _play_step(self, to_make: list[Record], failed_requests: list[_Messages]) -> None:
        messages_before = self.run.messages.copy()
        records_before = len(self.run.records)
        has_only_a_move = all(_is_the_players(record) for record in to_make)
        try:
            if has_only_a_move:
                self._untyped_command = self.run.ask_player()
            else:
                self.run.step()
        except GameError as error:
            what = f"the log goes on, but the replay ends here (game_error: {error})"
            raise Mismatch(what) from None
        made = self.run.records[records_before:]

        # From the last, since a screen that differs is plainer to read than the friend's request.
        for logged, replayed in reversed(list(zip(to_make, made, strict=False))):
            compare(logged, replayed, but={*_GUESSES, "fault", "forgot", "sent"})
            if logged["type"] == "call" and not _sent_the_same(logged, replayed):
                role = logged["role"]
                self._compare_messages(role, messages_of(logged, messages_before[role]))
        if not has_only_a_move:
            for messages in failed_requests:
                self._compare_messages("friend", messages)

        require(len(made) >= len(to_make), "the log has more than the replay makes")
        self._unlogged = made[len(to_make) :]

    def _compare_messages(self, role: Role, logged: _Messages) -> None:
        replayed = self.run.messages[role]
        if logged != replayed:
            what = f"what the {role} was sent differs from the replay"
            raise Mismatch(f"{what}\n{difference(logged, replayed)}")


def _steps(records: list[Record]) -> Iterator[list[Record]]:
    """The records of each step of the loop. Only the last step can be unfinished."""
    step = []
    for record in records:
        step.append(record)
        is_a_miss = _is_the_players(record) and record.get("command") is None
        if is_a_miss or record["type"] in ("life", "turn"):
            yield step
            step = []
    yield step


def _sent_the_same(logged: JsonView, replayed: JsonView) -> bool:
    """If so, the whole histories need no comparing, which on every turn would be slow."""
    return all(logged[name] == replayed[name] for name in ("forgot", "sent"))


def _is_the_players(record: Record) -> bool:
    return record["type"] == "call" and record["role"] == "player"


def _scores_by_life(records: Sequence[JsonView]) -> list[Score]:
    screens = [record for record in records if record["type"] in ("life", "turn")]
    return [Tally.of(life).score for _, life in groupby(screens, lambda record: record["life"])]
