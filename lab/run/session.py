"""The live side of a run: the real models, the files and the terminal, from card to summary."""

import contextlib
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

import tui
from agents import Json, JsonView
from games import GameError
from harness import Run, Tally

from ..log import writer
from ..log.commands import resume_command
from ..log.endings import ending
from ..log.reader import Log
from ..log.records import TYPES, ModelReply, Record, ResumeRecord, Role, Settings, type_error
from ..log.writer import LockedFile
from . import stopping
from .cards import Narrator
from .invocation import GAME_FLAGS, Invocation
from .person import PersonsView
from .run_files import RunFiles

if TYPE_CHECKING:
    from ..api.sender import Sender


class Session:
    """Gives the loop its `send`, `record`, `watch` and `check`, and writes the run's ending.

    Open its log, and play. Then call `finish`, or `stop` with whatever was raised.
    """

    def __init__(
        self, invocation: Invocation, settings: Settings, senders: "dict[Role, Sender]"
    ) -> None:
        self._settings = settings
        self._invocation = invocation
        self._senders = senders
        self._logged: list[JsonView] = []  # once the log holds anything, it is owed an ending
        self._tally = Tally()  # of what is logged
        self._files: RunFiles
        self._first: Settings  # the log's first record
        self._show: Narrator | PersonsView

        self._history_check = None
        if "player" in senders:
            from ..api.window import HistoryCheck  # here, as it needs the SDK

            self._history_check = HistoryCheck(
                senders["player"], settings, self.watch, self._can_pay
            )

    def start_log(self, first: Settings, copied: Sequence[Record] = ()) -> None:
        """Open a new log. A fork's begins with what it has copied from its parent."""
        with stopping.signals_held():
            self._files = RunFiles.create(self._invocation.log_folder, first, copied)
            self._catch_up(first, copied)
        self._show_opening(first, copied)

    def continue_log(self, file: LockedFile, log: Log, marker: ResumeRecord) -> None:
        """Go on in an earlier log, after the record that marks this resume."""
        rest = [*log.rest, marker]
        with stopping.signals_held():
            self._files = RunFiles.reopen(file, log)
            self._files.write(marker)
            self._catch_up(log.run, rest)
        self._show_opening(log.run, rest)

    def send(self, role: Role, request: Json) -> ModelReply:
        return self._senders[role].send(request, self.watch, self._can_pay)

    def check(self, run: Run) -> JsonView | None:
        if self._history_check is None:
            return None
        return self._history_check.ask_if_due(run)

    def read_command(self) -> str:
        """A line from the person at the keyboard. Raises EOFError at Ctrl-D."""
        self._show.watch("done", "")
        if sys.stdin.isatty() and self._invocation.out.isatty():
            return _read_at_prompt()
        return input().removesuffix("\r")

    def record(self, record: JsonView) -> None:
        """Log a record, and then show it."""
        is_from_the_game = record["type"] in ("life", "turn")
        if is_from_the_game and (problem := type_error(record, TYPES[record["type"]])):
            raise GameError(f"the adapter gave what no log can hold: {problem}")

        with stopping.signals_held():
            self._note(record)
            self._files.write(record)
        self._show.record(record)

    def watch(self, kind: str, text: str) -> None:
        if kind != "done":  # a signal that comes once the run is over must not cost its result
            stopping.stop_if_signalled()
        self._show.watch(kind, text)

    def finish(self, end: Json) -> int:
        """End a run as its loop did, and return the exit status."""
        with stopping.signals_ignored():
            return self._end_with(end, ending(end["reason"]).status)

    def stop(self, error: BaseException) -> int:
        """End a run that a signal or a failure has torn from its loop. Return the exit status."""
        if not self._logged:  # nothing was written or paid for, so the error is all there is to say
            raise error

        with stopping.signals_ignored():
            stop = stopping.explain(error)
            end = self._tally.end(stop.reason, stop.cause)
            return self._end_with(end, stop.exit_status)

    def _can_pay(self, dollars: float) -> bool:
        spent = self._tally.cost or 0
        budget = self._settings["max_cost"]
        return budget is None or spent + dollars < budget

    def _catch_up(self, first: Settings, rest: Sequence[Record]) -> None:
        if first["player"] == "human":
            self._show = PersonsView(self._invocation.out, self._settings)
        else:
            self._show = Narrator(self._invocation.out, first, rest)
        self._first = first
        for record in (first, *rest):
            self._note(record)

    def _note(self, record: JsonView) -> None:
        self._logged.append(record)
        self._tally.add(record)
        if self._history_check:
            self._history_check.add(record)

    def _show_opening(self, first: Settings, rest: Sequence[Record]) -> None:
        """The card. After a resume also the last screen, which a person at the keyboard needs."""
        self._show.record(first)
        screens = [record for record in rest if record["type"] in ("life", "turn")]
        if screens:
            self._show.record(screens[-1])
        if rest:
            self._show.record(rest[-1])  # which marks the resume or the fork

    def _end_with(self, end: Json, status: int) -> int:
        """Log and show the ending. If the files or the terminal fail, the other is still served."""
        cause = f"{end['reason']}: {end['detail'] or ending(end['reason']).words}"
        for step in (self._log_the_end, self._show_the_end):
            try:
                step(end)
            except (Exception, SystemExit) as error:
                if status == 0:
                    status, _reason, cause = stopping.explain(error)

        # Someone who sends the show to a file must still learn that the run failed, and why.
        if status in (1, 2) and not self._invocation.out.isatty():
            stopping.warn(f"{self._files.log.path}: {cause}")
        return status

    def _log_the_end(self, end: Json) -> None:
        with contextlib.closing(self._files):
            self._files.write(end)

    def _show_the_end(self, end: Json) -> None:
        self._show.watch("done", "")
        if isinstance(self._show, PersonsView):  # the opening card was held back until now
            self._show = Narrator(self._invocation.out, self._first, self._logged)
            self._show.record(self._first)
        self._show.record(end)

        log = self._files.log.path
        self._print(f"transcript: {writer.transcript_path(log)}")
        self._print(f"log: {log}")
        if self._is_worth_resuming(end["reason"]):
            named = self._invocation.given(*GAME_FLAGS)
            command = resume_command(self._invocation.prog, log, named, end["reason"])
            self._print(f"resume: {command}")

    def _print(self, line: str) -> None:
        """Never wrapped, so that a path or a command can be copied."""
        print(tui.harmless(line), file=self._invocation.out, flush=True)

    def _is_worth_resuming(self, reason: str) -> bool:
        game_has_started = any(record["type"] == "life" for record in self._logged)
        stopped_early = ending(reason).status != 0 or reason == "budget"
        return game_has_started and stopped_early and ending(reason).resumable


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
