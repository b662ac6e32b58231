"""Terminal Survival, through its published interface: our own game, or a copy in a folder."""

import importlib
import json
import os
import re
import select
import shutil
import signal
import subprocess
import sys
import tempfile
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from games import About, GameError, Measures, Reply, SetupError, terminal_survival
from games.terminal_survival.game import GameSession

_PACKAGE = "terminal_survival"
_PATIENCE = 30.0  # seconds that another copy of the game may take to answer
_FLOOD = 1_000_000
_NOTE = "Our own implementation of Terminal Survival: scores do not compare with the original's."
# Any word that begins with these letters, whatever is put between them: another parser may drop
# quotes or invisible characters, or split a line into several commands.
_ADMIN = re.compile("(?<![a-z])" + "[^a-z]*".join("admin"))

_Answer = dict[str, Any]


class Survival:
    keyboard = ""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = None if folder is None else folder.absolute()
        self._guest: _Guest | None = None
        self._session: GameSession | None = None
        self._ask: Callable[[str | None], _Answer] | None = None
        self._measures = Measures()
        if folder is None:
            self.about = About("Terminal Survival", terminal_survival.__version__, note=_NOTE)
        else:
            self.about = About("Terminal Survival", "unknown", seeded=False)
            self._try_out(folder)

    def start(self, seed: int) -> str:
        self.close()
        with _as_game_error():
            if self._folder is None:
                self._session = GameSession.placeholder(seed)
                self._ask = partial(_answer, self._session)
            else:
                self._guest = _Guest(self._folder)
                self._ask = self._guest.ask
        return self._play(None).screen

    def send(self, command: str) -> Reply:
        if _ADMIN.search(unicodedata.normalize("NFKD", command).upper().lower()):
            self._measures = replace(self._measures, understood=None)
            return Reply("", notice="not_typed")
        return self._play(command)

    def measure(self) -> Measures:
        return self._measures

    def close(self) -> None:
        if self._guest is not None:
            self._guest.close()
        self._guest = self._session = self._ask = None

    def _play(self, command: str | None) -> Reply:
        if self._ask is None:
            raise GameError("Terminal Survival is not running.")
        with _as_game_error():
            answer = self._ask(command)
            understood = self._session.understood if self._session and command is not None else None
            self._measures = Measures(
                score=answer["score"],
                place=_encodable(answer["place"]),
                deaths=answer["deaths"],
                understood=understood,
                counts=answer["counts"],
            )
            return Reply(_encodable(answer["screen"]), answer["over"])

    def _try_out(self, folder: Path) -> None:
        """Find a wrong folder now, before a log is made or a model is paid."""
        if not os.path.isdir(folder / _PACKAGE):
            raise SetupError(
                f"There is no {_PACKAGE} package in {folder}. Give --game-path the folder that "
                f"holds {_PACKAGE}/, or leave it out to play our own game."
            )
        try:
            self.start(0)
        except GameError as error:
            raise SetupError(
                f"The game in {folder} does not start. {error} Mend that copy, "
                "or leave out --game-path to play our own game."
            ) from error
        finally:
            self.close()


class _Guest:
    """Somebody else's copy of the game, in a process of its own.

    Its home, its working folder and its own files are all scratch, so wherever it is in the habit
    of saving, it does not meet the user's save. Nor does it inherit the user's keys.
    """

    def __init__(self, folder: Path) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="survival-", ignore_cleanup_errors=True)
        home = self._scratch.name
        package = folder / _PACKAGE
        shutil.copytree(package, Path(home, _PACKAGE), copy_function=partial(_copy, package))
        env = {name: os.environ[name] for name in ("PATH", "LD_LIBRARY_PATH") if name in os.environ}
        env |= {"HOME": home, "TMPDIR": home, "PYTHONPATH": str(Path(__file__).parent.parent)}
        self._process = subprocess.Popen(
            [sys.executable, "-B", "-X", "utf8", "-m", "games.survival"],
            cwd=home,
            env=env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # Ctrl-C is for the harness
        )

    def ask(self, command: str | None) -> _Answer:
        requests, answers = self._process.stdin, self._process.stdout
        assert requests and answers
        requests.write(json.dumps(command).encode() + b"\n")
        requests.flush()
        if not select.select([answers], [], [], _PATIENCE)[0]:
            raise GameError(f"Terminal Survival gave no answer in {_PATIENCE:g} seconds.")
        line = answers.readline(_FLOOD)
        if len(line) == _FLOOD:
            raise GameError(f"Terminal Survival flooded the screen with {_FLOOD:,} bytes or more.")
        answer: _Answer = json.loads(line or "{}")
        if "screen" not in answer:
            raise GameError(answer.get("error", "Terminal Survival's process ended unexpectedly."))
        return answer

    def close(self) -> None:
        with suppress(OSError), self._process:
            os.killpg(self._process.pid, signal.SIGKILL)
        self._scratch.cleanup()


def _copy(package: Path, source: str, target: str) -> None:
    """Copy a file, unless it looks like a save that the game keeps beside its code."""
    if source.endswith(".py") or "save" not in os.path.relpath(source, package).lower():
        shutil.copyfile(source, target)


def _answer(session: Any, command: str | None) -> _Answer:
    """Type a command, or with None begin the game. Uses the published names only."""
    if command is None:
        session.save.started_at = 1
    result = None if command is None else session.process_command(command)
    state = session.export_state()
    player, location, game = state["player"], state["location"], state["game_state"]
    died = bool(game["is_game_over"] if result is None else result.game_over)
    won = bool(game["is_victory"] if result is None else result.victory)
    counts = {name: int(player[name]) for name in ("health", "hunger", "thirst", "kills")}
    return {
        "screen": "\n".join(state["messages"] if result is None else result.messages),
        "over": died or won or bool(result and result.should_exit),
        "score": int(player["farthest_distance"]),
        "place": f"{location['kind']} ({location['x']}, {location['y']})",
        "deaths": int(died),
        "counts": counts | {"victory": int(won)},
    }


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()


@contextmanager
def _as_game_error() -> Iterator[None]:
    try:
        yield
    except GameError:
        raise
    except (Exception, SystemExit) as error:
        raise GameError(f"Terminal Survival failed with {error!r}.") from error


def _serve() -> None:
    """The guest's side: a line of JSON in, a line of JSON out."""
    requests, answers = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    # The game may print or prompt on its own account. That must not reach our pipes.
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    session = None
    for line in requests:
        try:
            with _as_game_error():
                if session is None:
                    session = importlib.import_module(f"{_PACKAGE}.game").GameSession.placeholder()
                answer = _answer(session, json.loads(line))
        except GameError as error:
            answer = {"error": str(error)}
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    _serve()
