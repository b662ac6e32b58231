"""One sitting of a run: the display, the log files and the API, from the start to the summary."""

import contextlib
import shlex
import signal
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, TYPE_CHECKING

from rich.progress import MofNCompleteColumn, Progress

import tui
from agents import Json
from games import Game

from . import cards, signals
from .logs import Log, Writer
from .rig import Rig

if TYPE_CHECKING:
    from .api import Api

_FAILURES = ("stalled", "refused", "api_error", "game_error")
_RESUMABLE = ("stalled", "api_error", "game_error", "interrupted", "budget")


def resume_command(prog: str, path: Path, run: Json) -> str:
    words = [prog, "--resume", str(path)]
    if run["interpreter"]:
        words += ["--interpreter", run["interpreter"]]
    if run["game_path"]:
        words += ["--game-path", run["game_path"]]
    return shlex.join(words)


@contextlib.contextmanager
def progress(records: list[Json]) -> Iterator[tuple[Callable[[Json], None], Callable[[], None]]]:
    """A bar for a replay of these records: a function that moves it on, and one that ends it."""
    turns = sum(record["type"] == "turn" for record in records)
    columns = (*Progress.get_default_columns()[:2], MofNCompleteColumn())
    hidden = not (turns and sys.stderr.isatty())
    bar = Progress(
        *columns, console=tui.console(sys.stderr), transient=True, disable=hidden,
        redirect_stdout=False, redirect_stderr=False,
    )  # fmt: skip
    task = bar.add_task("replaying", total=turns)
    bar.start()
    try:
        yield lambda record: bar.advance(task, record["type"] == "turn"), bar.live.stop
    finally:
        bar.live.stop()


class Session:
    """Plays `records` through the rig, and is the live world for it from there on."""

    def __init__(
        self,
        records: list[Json],
        api: "Api | None",
        open_log: Callable[[], Writer] | None,
        old: Log | None = None,  # the records that are in that log already
        out: IO[str] | None = None,
    ) -> None:
        self._records, self._api, self._open_log, self._old = records, api, open_log, old
        self._console = tui.console(out or sys.stdout)
        self._show = tui.Show(self._console, records[0])
        self.watch = self._show.watch
        if api:
            api.watch = self.watch
        self.writer: Writer | None = None

    def play(self, game: Game, resume_hint: Callable[[Path], str] | None = None) -> int:
        """Play to an ending, whatever brings it, and return the exit status."""
        with progress(self._records) as (advance, self._end_progress), contextlib.closing(game):
            rig = Rig(self._records, game, advance)
            try:
                end = rig.play(self)
                assert end
                status = int(end["reason"] in _FAILURES)
            except BaseException as error:
                if not rig.is_live:
                    raise
                status, detail = _explain(error)
                end = rig.tally.end("interrupted", detail)
            with signals.held(drop=True):
                return self._finish(end, status, resume_hint)

    def _finish(self, end: Json, status: int, hint: Callable[[Path], str] | None) -> int:
        # Whichever of the log, the transcript and the terminal has failed, the others are served.
        steps: list[Callable[[], None]] = [lambda: self.write(end), lambda: self.draw(end)]
        if writer := self.writer:
            lines = [f"transcript: {writer.transcript}", f"log: {writer.path}"]
            if hint and end["reason"] in _RESUMABLE:
                more = " --max-cost USD" if end["reason"] == "budget" else ""
                lines.append(f"resume: {hint(writer.path)}{more}")
            steps += [lambda: self._show.line("\n".join(lines)), writer.close]
        failure = None
        for step in steps:
            try:
                step()
            except (OSError, SystemExit) as error:
                failure = error
        if failure and not status:
            status, end["detail"] = _explain(failure)
        # Someone who sends the show to a file must still learn that the run failed, and why.
        if status == 1 and not self._console.is_terminal:
            print(tui.harmless(f"{end['reason']}: {end['detail']}"), file=sys.stderr)
        return status

    def begin(self) -> None:
        self._end_progress()
        if self._open_log:
            self.writer = self._open_log()
            self.writer.begin(self._records[0], self._old)
        for record in self._records[len(self._old.records) if self._old else 0 :]:
            self.write(record)

    def open_show(self) -> None:
        self.draw(self._records[0])
        if len(self._records) > 1:
            # Enough to pick up the thread, which a person at the keyboard needs.
            screens = [record for record in self._records if record["type"] in ("life", "turn")]
            for record in (*screens[-1:], self._records[-1]):
                self.draw(record)

    def send(self, role: str, seat: Json, request: Json) -> Json:
        assert self._api
        return self._api.send(role, seat, request)

    def ask(self) -> str:
        self._show.pause()
        if not (sys.stdin.isatty() and self._console.is_terminal):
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

    def write(self, record: Json) -> None:
        if self.writer:
            self.writer.write(record)
            self.writer.transcribe(record)

    def draw(self, record: Json) -> None:
        cards.draw(self._show, record)


def _explain(error: BaseException) -> tuple[int, str]:
    """The exit status and the cause, for a run that something outside the loop has stopped."""
    if isinstance(error, KeyboardInterrupt):
        status = signals.status(error)
        return status, "Ctrl-C" if status == 130 else signal.Signals(status - 128).name
    if isinstance(error, SystemExit | BrokenPipeError):  # rich exits when its pipe is closed
        return 128 + signal.SIGPIPE, "the output was closed"
    if isinstance(error, OSError):
        return 1, f"could not write or read a file: {error}"
    return 1, f"a fault in honest-adventure: {error!r}"
