"""Runs a Terminal Survival from --game-path, apart from the harness and the user's save."""

import importlib
import json
import os
import select
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from games import GameError

PACKAGE = "terminal_survival"
_PATIENCE = 30.0  # seconds that another copy of the game may take to answer
_FLOOD = 1_000_000


class Guest:
    """Somebody else's copy of the game, in a process of its own.

    Its home, its working folder and its own files are all scratch, so wherever it is in the habit
    of saving, it does not meet the user's save. Nor does it inherit the user's keys.
    """

    def __init__(self, folder: Path) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="survival-", ignore_cleanup_errors=True)
        home = self._scratch.name
        package = folder / PACKAGE
        shutil.copytree(package, Path(home, PACKAGE), copy_function=partial(_copy, package))
        env = {name: os.environ[name] for name in ("PATH", "LD_LIBRARY_PATH") if name in os.environ}
        env |= {"HOME": home, "TMPDIR": home, "PYTHONPATH": str(Path(__file__).parent.parent)}
        self._process = subprocess.Popen(
            [sys.executable, "-B", "-X", "utf8", "-m", "games._survival_guest"],
            cwd=home,
            env=env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # Ctrl-C is for the harness
        )

    def ask(self, command: str | None) -> dict[str, Any]:
        requests, answers = self._process.stdin, self._process.stdout
        assert requests and answers
        requests.write(json.dumps(command).encode() + b"\n")
        requests.flush()
        if not select.select([answers], [], [], _PATIENCE)[0]:
            raise GameError(f"Terminal Survival gave no answer in {_PATIENCE:g} seconds.")
        line = answers.readline(_FLOOD)
        if len(line) == _FLOOD:
            raise GameError(f"Terminal Survival flooded the screen with {_FLOOD:,} bytes or more.")
        answer: dict[str, Any] = json.loads(line or "{}")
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


def _serve() -> None:
    """The guest's side: a line of JSON in, a line of JSON out."""
    from games.survival import _answer, _as_game_error  # here, as that module imports this one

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
                    session = importlib.import_module(f"{PACKAGE}.game").GameSession.placeholder()
                answer = _answer(session, json.loads(line))
        except GameError as error:
            answer = {"error": str(error)}
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    _serve()
