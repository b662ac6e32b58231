"""The live side of a run: the real models, the files and the terminal, from card to summary."""

import contextlib
import sys
from collections.abc import Callable, Sequence
from types import TracebackType
from typing import TYPE_CHECKING, Self

import tui
from agents import Json
from games import GameError
from harness import Tally

from ..log import writer
from ..log.commands import resume_command
from ..log.endings import ending
from ..log.reader import Log
from ..log.records import TYPES, ModelReply, Record, ResumeRecord, Role, Settings, type_error
from ..log.writer import LockedFile
from . import stopping
from .cards import ShowWithCards
from .invocation import GAME_FLAGS, Invocation
from .run_files import RunFiles

if TYPE_CHECKING:
    from ..api.sender import Sender


class Session:
    """Gives the loop its `send`, `record` and `watch`, and sees that the run gets an ending.

    Use it in a `with` block: open its log, play, and set `end`. However the block is left from
    then on, the ending is logged and shown, and `exit_status` is set.
    """

    def __init__(
        self, invocation: Invocation, settings: Settings, senders: "dict[Role, Sender]"
    ) -> None:
        self.end: Json = {}
        self.exit_status = 0

        self._invocation = invocation
        self._settings = settings
        self._senders = senders
        self._tally = Tally()  # of what is logged, for an ending that the loop never reaches
        self._files: RunFiles | None = None  # a demo keeps none
        self._is_open = False  # whether the run is now owed an ending
        self._game_has_started = False

        self._show = tui.Show(tui.console(invocation.out))  # until there is a run to show

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, traceback: TracebackType | None
    ) -> bool:
        if not self._is_open:
            return False  # nothing was written or paid for, so the error is all there is to say

        with stopping.signals_ignored():
            if error:
                stop = stopping.explain(error)
                self.end = self._tally.end(stop.reason, stop.cause)
                self.exit_status = stop.exit_status
            else:
                self.exit_status = ending(self.end["reason"]).status
            self._finish()
        return True

    def start_log(self, first: Settings, copied: Sequence[Record] = ()) -> None:
        """Open a new log. A fork's begins with what it has copied from its parent."""
        records = [first, *copied]
        flags = self._invocation.flags
        keeps_a_log = "demo" not in flags or "log_dir" in flags

        with stopping.signals_held():
            if keeps_a_log:
                self._files = RunFiles.create(self._invocation.log_folder, first, copied)
            self._begin(first, records)
        self._show_opening(records)

    def continue_log(self, file: LockedFile, log: Log, marker: ResumeRecord) -> None:
        """Go on in an earlier log, after the record that marks this resume."""
        records = [*log.records, marker]
        with stopping.signals_held():
            self._files = RunFiles.reopen(file, log)
            self._files.write(marker)
            self._begin(log.run, records)
        self._show_opening(records)

    def send(self, role: Role, request: Json) -> ModelReply:
        reply = self._senders[role].send(request, self.watch)
        if check := reply.pop("check", None):
            turn = self._tally.turns + 1
            self.record({"type": "check", "turn": turn, **check})
            if error := reply["error"]:  # the check found that history was lost
                error["detail"] = f"at turn {turn}, {error['detail']}"
        return reply

    def recall(self, role: Role, then: Settings, request: Json, reply: ModelReply) -> None:
        """Learn from a logged reply what its own session learned. `then` are its settings."""
        is_same_model = role == "player" or then["friend_model"] == self._settings["friend_model"]
        if role in self._senders and is_same_model:
            self._senders[role].recall(request, reply)

    def read_command(self) -> str:
        """A line from the person at the keyboard. Raises EOFError at Ctrl-D."""
        self._show.pause()
        if sys.stdin.isatty() and self._invocation.out.isatty():
            return _read_at_prompt()
        return input().removesuffix("\r")

    def record(self, record: Json) -> None:
        """Log a record, and then show it."""
        is_from_the_game = record["type"] in ("life", "turn")
        if is_from_the_game and (problem := type_error(record, TYPES[record["type"]])):
            raise GameError(f"the adapter gave what no log can hold: {problem}")

        with stopping.signals_held():
            self._tally.add(record)
            self._game_has_started = True
            if self._files:
                self._files.write(record)
        self._show.record(record)

    def watch(self, kind: str, text: str) -> None:
        stopping.stop_if_signalled()
        self._show.watch(kind, text)

    def _begin(self, first: Settings, records: Sequence[Record]) -> None:
        """Catch up with what the log holds. From here on, the run is owed an ending."""
        self._show = ShowWithCards(tui.console(self._invocation.out), first)
        self._show.shows_scores = first["player"] != "human"
        for record in records:
            self._tally.add(record)
            self._show.follow(record)
        self._game_has_started = any(record["type"] == "life" for record in records)
        self._is_open = True

    def _show_opening(self, records: Sequence[Record]) -> None:
        """The card. After a resume also the last screen, which a person at the keyboard needs."""
        first, *rest = records
        self._show.record(first)
        screens = [record for record in rest if record["type"] in ("life", "turn")]
        if screens:
            self._show.record(screens[-1])
        if rest:
            self._show.record(rest[-1])  # which marks the resume or the fork

    def _finish(self) -> None:
        """Log and show the ending. If the files or the terminal fail, the other is still served."""
        reason = self.end["reason"]
        cause = f"{reason}: {self.end['detail'] or ending(reason).words}"

        steps: list[Callable[[], None]] = [self._log_the_end, self._show_the_end]
        for step in steps:
            try:
                step()
            except (Exception, SystemExit) as error:
                if self.exit_status == 0:
                    stop = stopping.explain(error)
                    self.exit_status = stop.exit_status
                    cause = stop.cause

        # Someone who sends the show to a file must still learn that the run failed, and why.
        if self.exit_status == 1 and not self._invocation.out.isatty():
            stopping.warn(cause)

    def _log_the_end(self) -> None:
        if self._files:
            with contextlib.closing(self._files):
                self._files.write(self.end)

    def _show_the_end(self) -> None:
        self._show.record(self.end)
        if not self._files:
            return

        log = self._files.log.path
        self._show.line(f"transcript: {writer.transcript_path(log)}")
        self._show.line(f"log: {log}")
        if self._is_worth_resuming():
            named = self._invocation.given(*GAME_FLAGS)
            command = resume_command(self._invocation.prog, log, named, self.end["reason"])
            self._show.line(f"resume: {command}")

    def _is_worth_resuming(self) -> bool:
        if self._settings["player"] == "demo" or not self._game_has_started:
            return False
        how = ending(self.end["reason"])
        stopped_early = how.status != 0 or self.end["reason"] == "budget"
        return how.resumable and stopped_early


def _read_at_prompt() -> str:
    with contextlib.suppress(ImportError):
        import readline  # noqa: F401 (it gives `input` line editing)
    try:
        command = input("> ")
    except (EOFError, KeyboardInterrupt):
        print()
        raise
    print("\x1b[A\x1b[2K", end="", flush=True)  # wipe the line: the show draws the command itself
    return command
