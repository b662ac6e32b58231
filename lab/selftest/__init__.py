"""`--selftest`: the real loop, SDK, games and log against the fake API, with no key or network."""

import sys
from collections.abc import Callable
from contextlib import closing
from functools import partial
from importlib.util import find_spec

import agents
import tui
from games import Game, SetupError
from games.catalogue import GAMES
from games.inform.interpreters import engine_at_hand
from games.process import Deadline

from ..run.game import game_name, open_game
from ..run.invocation import GAME_FLAGS, Flags
from ..run.stopping import warn
from . import rule, trial
from .rule import Failed, require

_Checks = dict[str, Callable[[], None]]


class _Skipped(Exception):
    """What the check needs is not installed."""


def selftest(flags: Flags) -> int:
    """Print a line for each check, and return the exit status."""
    if "log_dir" in flags:
        warn("--log-dir is ignored: the selftest keeps no log.")

    checks = _of_the_loop() | _of_the_games(flags)
    passed = [_run(name, check) for name, check in checks.items()]
    return 0 if all(passed) else 1


def _run(name: str, check: Callable[[], None]) -> bool:
    """Run a check, print its line, and return False if it failed."""
    try:
        check()
        line = f"ok      {name}"
    except _Skipped as why:
        line = f"skipped {name}: {why}"
    except Failed as why:
        line = f"FAILED  {name}: {why}"
    except Exception as error:
        line = f"FAILED  {name}: {error!r}"
    print(tui.harmless(line), flush=True)
    return not line.startswith("FAILED")


def _of_the_loop() -> _Checks:
    trials = trial.play_all()

    def on_every_trial(check: Callable[[trial.Trial], None]) -> None:
        for played in trials:
            check(played)

    return {name: partial(on_every_trial, check) for name, check in rule.CHECKS.items()}


def _of_the_games(flags: Flags) -> _Checks:
    checks: _Checks = {}
    for name, entry in GAMES.items():
        title = f"{name} answers" if entry.quick else f"{name} is found"
        checks[title] = partial(_answers_if_installed, name)

    was_asked_for = any(name in flags for name in ("game", *GAME_FLAGS))
    if was_asked_for:  # then it may not be skipped
        checks[f"{game_name(flags)} answers"] = lambda: _answers(open_game(flags | {"seed": 1}))
    checks["the terminal driver answers"] = _terminal_driver_answers
    return checks


def _answers_if_installed(name: str) -> None:
    flags: Flags = {"game": name, "seed": 1}
    if name == "inform":  # or a checkout would download an engine
        flags["interpreter"] = engine_at_hand()
    try:
        game = open_game(flags)
    except SetupError as error:
        raise _Skipped(str(error)) from None
    if GAMES[name].quick:
        _answers(game)


def _answers(game: Game) -> None:
    with closing(game):
        rule.require_blind(agents.prompts(game.keyboard))
        require(game.start(1).strip(), "its opening screen is blank")
        require(game.send("i").screen.strip(), "it printed nothing")


def _terminal_driver_answers() -> None:
    if not find_spec("pyte"):
        raise _Skipped("it needs the 'cdda' extra")
    from games.keyed.terminal import Terminal

    shouter = [sys.executable, "-I", "-c", "print(input().upper()); input()"]
    with closing(Terminal(shouter)) as terminal:
        for key in (b"o", b"k", b"\r"):
            terminal.press(key)
        require(terminal.settle(Deadline(30)), "the program never came to rest")
        require(terminal.text() == "ok\nOK", f"the screen reads {terminal.text()!r}")
