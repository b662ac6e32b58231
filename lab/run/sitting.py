"""One sitting of a run: a replay of what is logged, and then live play up to the summary."""

import contextlib
import io
import sys
from collections.abc import Callable
from pathlib import Path
from typing import IO, TYPE_CHECKING

import tui
from agents import Json
from games import Game, GameError

from ..log.endings import ending
from ..log.reader import Log
from ..log.records import TYPES, ModelReply, Record, Role, Settings, type_error
from ..log.writer import Writer
from . import stopping
from .display import Display
from .rig import Rig

if TYPE_CHECKING:
    from ..api.sender import Api

_Hint = Callable[[Path, str], str]  # from a log and its ending


class Sitting(Rig):
    def __init__(
        self,
        run: Settings,
        rest: list[Record],
        game: Game,
        api: "Api | None",
        open_log: Callable[[], Writer] | None,
        out: IO[str],
        old: Log | None = None,  # the records that are in that log already
    ) -> None:
        super().__init__(run, rest, game)
        self._records, self._api, self._open_log, self._old = [run, *rest], api, open_log, old
        self._out, self._text = out, io.StringIO()
        self._show = Display(tui.console(out), run)
        self._transcript = Display(tui.console(self._text, width=100), run)
        self._show.shows_scores = run["player"] != "human"  # as a model is shown none
        self._writer: Writer | None = None
        self._is_live, self._has_begun = False, any(record["type"] == "life" for record in rest)
        if api:
            api.watch = self._show.watch

    def play(self, resume_command: _Hint) -> int:
        """Play to an ending, whatever brings it, and return the exit status."""
        try:
            end = self._play()
            status = ending(end["reason"]).status
        except BaseException as error:
            if not self._is_live:
                raise
            status, reason, detail = stopping.explain(error)
            end = self.tally.end(reason, detail)
        with stopping.held(drop=True):
            return self._finish(end, status, resume_command)

    def _finish(self, end: Json, status: int, resume_command: _Hint) -> int:
        # Whichever of the log, the transcript and the terminal has failed, the others are served.
        steps: list[Callable[[], None]] = [lambda: self._write(end), lambda: self._show.record(end)]
        reason, how = end["reason"], ending(end["reason"])
        if writer := self._writer:
            lines = [f"transcript: {writer.transcript}", f"log: {writer.path}"]
            is_hopeless = self.settings["player"] == "demo" or not self._has_begun
            if how.resumable and (how.status or reason == "budget") and not is_hopeless:
                lines.append(f"resume: {resume_command(writer.path, reason)}")
            steps += [lambda: self._show.line("\n".join(lines)), writer.close]
        cause = f"{reason}: {end['detail'] or how.words}"
        for step in steps:
            try:
                step()
            except (Exception, SystemExit) as error:
                if not status:
                    status, _, cause = stopping.explain(error)
        # Someone who sends the show to a file must still learn that the run failed, and why.
        if status == 1 and not self._out.isatty():
            stopping.warn(cause)
        return status

    def _at_end_of_log(self) -> None:
        with stopping.held():
            self._open_files()
            self._is_live = True
        for record in self._records:
            self._show.follow(record)
        # The card, and enough to pick up the thread, which a person at the keyboard needs.
        screens = [record for record in self._records if record["type"] in ("life", "turn")]
        for record in (self._records[0], *screens[-1:], *self._records[1:][-1:]):
            self._show.record(record)

    def _open_files(self) -> None:
        kept = self._old.records if self._old else []
        if self._open_log:
            self._writer = self._open_log()
            is_lost = not self._writer.transcript.exists()
            self._writer.begin(self._old.size if self._old else 0)
            for record in kept:
                (self._transcript.record if is_lost else self._transcript.follow)(record)
        for record in self._records[len(kept) :]:
            self._write({**record})

    def _write(self, record: Json) -> None:
        if self._writer:
            self._writer.write(record)
            self._transcript.record(record)
            self._writer.transcribe(self._text.getvalue())
            self._text.truncate(self._text.seek(0))

    def _record(self, made: Json) -> None:
        if self._tape:
            super()._record(made)
            return
        if made["type"] != "call" and (found := type_error(made, TYPES[made["type"]])):
            raise GameError(f"the adapter gave what no log can hold: {found}")
        with stopping.held():
            self.tally.add(made)
            self._has_begun = True
            self._write(made)
        self._show.record(made)

    def _watch(self, kind: str, text: str) -> None:
        (super()._watch if self._tape else self._show.watch)(kind, text)

    def _send(self, role: Role, request: Json) -> ModelReply:
        seat = self.settings["seats"][role]
        if not self._tape:
            assert self._api and seat
            return self._api.send(role, seat, request)
        reply = super()._send(role, request)
        if self._api and seat:
            self._api.recall(role, seat, request, reply)
        return reply

    def _next_command(self) -> str:
        if self._tape or self.settings["player"] == "script":
            return super()._next_command()
        self._show.pause()
        if not (sys.stdin.isatty() and self._out.isatty()):
            return input().removesuffix("\r")
        with contextlib.suppress(ImportError):
            import readline  # noqa: F401 (it gives `input` line editing)
        try:
            command = input("> ")
        except (EOFError, KeyboardInterrupt):
            print()
            raise
        print("\x1b[A\x1b[2K", end="", flush=True)  # the show draws the command itself
        return command
