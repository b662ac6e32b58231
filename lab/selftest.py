"""`--selftest`: the real loop, SDK, game and log against the stand-in, with no key or network."""

import contextlib
import io
import json
import re
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import agents
import tui
from agents import Json
from games import Game, SetupError
from games.catalogue import GAMES

from . import audit, demo
from .log import reader
from .run.launch import Launch
from .run.settings import GAME_FLAGS, Flags, game_name, open_game
from .run.stopping import warn

_TELLING = re.compile(
    r"\b(adventure|colossal|cave|zork|inform|interactive fiction|cataclysm|surviv\w*|zombie\w*|"
    r"treasure\w*|score|points|win|goal|explore|north|inventory|lamp|xyzzy|verb|noun|parser)\b",
    re.IGNORECASE,
)


class _Failed(Exception):
    pass


class _Skipped(Exception):
    pass


class _Trial(NamedTuple):
    player: list[Json]  # the requests, as the stand-in received them
    friend: list[Json]
    log: reader.Log
    transcript: str


def _require(holds: object, otherwise: str) -> None:
    if not holds:
        raise _Failed(otherwise)


def _play(folder: Path) -> _Trial:
    fake_api, flags = demo.fake_api(), {"seed": demo.SEED, "turns": demo.TURNS, "log_dir": folder}
    Launch(flags, client=fake_api.client(), out=io.StringIO()).play()
    log = reader.read(reader.logs_in(folder)[0])
    player = [request for request in fake_api.requests if request["model"] == log.run["model"]]
    friend = [request for request in fake_api.requests if request["model"] != log.run["model"]]
    return _Trial(player, friend, log, next(folder.glob("*.log")).read_text(encoding="utf-8"))


def _holds(request: Json, text: str) -> bool:
    return json.dumps(text)[1:-1] in json.dumps(request)


def _requests_are_valid(trial: _Trial) -> None:
    _require(len(trial.player) == len(trial.friend) == demo.TURNS, "some requests were not made")
    for call in trial.log.calls:
        _require(not call["reply"]["error"], f"one was refused: {call['reply']['error']}")


def _one_tool(trial: _Trial) -> None:
    for request in trial.player:
        tools = [(t["name"], list(t["input_schema"]["properties"])) for t in request["tools"]]
        _require(tools == [("game", ["command"])], f"the player has {tools}")
    _require(not any("tools" in request for request in trial.friend), "the friend has a tool")


def _require_blind(*texts: object) -> None:
    telling = _TELLING.search(json.dumps(texts).replace("\\n", " "))
    _require(not telling, f"a prompt says {telling and telling[0]!r}")


def _blind_prompts(trial: _Trial) -> None:
    _require_blind(trial.log.run["prompts"])
    for request in trial.player + trial.friend:
        _require_blind(request["system"], request.get("tools"))


def _screens_only(trial: _Trial) -> None:
    prompts = trial.log.run["prompts"]
    allowed = {*prompts["notices"].values(), *(r.get("screen") for r in trial.log.rest)}
    allowed |= {f"{prompts['labels']['aside']}{turn['aside']}" for turn in trial.log.turns}
    received = [m["content"] for m in trial.player[-1]["messages"] if m["role"] == "user"]
    for block in (block for blocks in received for block in blocks):
        for part in block.get("content", [block]):
            sent = part["text"]
            _require(allowed & {sent, sent.removesuffix("\n")}, f"it was also sent {sent!r}")


def _friend_sees_no_thinking(trial: _Trial) -> None:
    for turn in trial.log.turns:
        _require(turn["thinking"], "the player's thinking was lost")
        _require(not any(_holds(r, turn["thinking"]) for r in trial.friend), "it was sent some")


def _append_only(trial: _Trial) -> None:
    for before, after in (*pairwise(trial.player), *pairwise(trial.friend)):
        kept = after | {"messages": after["messages"][: len(before["messages"])]}
        _require(kept == before, "a request does not begin with the one before it")


def _restart_keeps_context(trial: _Trial) -> None:
    _require(trial.log.tally().lives == 2, "the game did not start again")
    notice = trial.log.run["prompts"]["notices"]["restarted"]
    for text in (notice, *(turn["screen"] for turn in trial.log.turns if turn["life"] == 1)):
        _require(_holds(trial.player[-1], text), f"the second life lacks {text[:40]!r}")


def _logs_read_back(trial: _Trial) -> None:
    for role, requests in (("player", trial.player), ("friend", trial.friend)):
        sent = [m for call in trial.log.calls if call["role"] == role for m in call["sent"]]
        _require(sent == requests[-1]["messages"], f"the log is not what the {role} was sent")
    for turn in trial.log.turns:
        _require(f"> {turn['command']}\n" in trial.transcript, "the transcript lacks a turn")
    audit.Audit(trial.log, open_game({})).check()


def _answers(game: Game) -> None:
    with contextlib.closing(game):
        _require_blind(agents.prompts(game.keyboard, solo=False, goal=None))
        _require(game.start(1).strip(), "its opening screen is blank")
        _require(game.send("i").screen.strip(), "it printed nothing")


def _answers_if_installed(name: str) -> None:
    try:
        game = open_game({"game": name, "seed": 1})
    except SetupError as error:
        raise _Skipped(str(error)) from None
    if GAMES[name].quick:
        _answers(game)


def _terminal_driver_answers() -> None:
    if not find_spec("pyte"):
        raise _Skipped("it needs the 'cdda' extra")
    from games.terminal import Terminal

    shouter = [sys.executable, "-I", "-c", "print(input().upper()); input()"]
    with contextlib.closing(Terminal(shouter)) as terminal:
        for key in (b"o", b"k", b"\r"):
            terminal.press(key)
        _require(terminal.settle(30), "the program never came to rest")
        _require(terminal.text() == "ok\nOK", f"the screen reads {terminal.text()!r}")


def _report(name: str, check: Callable[[], object]) -> bool:
    verdict, why = "ok", ""
    try:
        check()
    except _Skipped as skipped:
        verdict, why = "skipped", f": {skipped}"
    except Exception as error:
        verdict, why = "FAILED", f": {error if isinstance(error, _Failed) else repr(error)}"
    print(tui.harmless(f"{verdict:8}{name}{why}"), flush=True)
    return verdict != "FAILED"


_OF_THE_LOOP = {
    "every request is valid": _requests_are_valid,
    "one tool": _one_tool,
    "blind prompts": _blind_prompts,
    "the player gets only screens, asides and notices": _screens_only,
    "the friend sees no thinking": _friend_sees_no_thinking,
    "append-only history": _append_only,
    "restart keeps context": _restart_keeps_context,
    "logs read back": _logs_read_back,
}


def _of_the_games(flags: Flags) -> dict[str, Callable[[], None]]:
    checks: dict[str, Callable[[], None]] = {
        f"{name} {'answers' if entry.quick else 'is found'}": partial(_answers_if_installed, name)
        for name, entry in GAMES.items()
    }
    if flags.keys() & {"game", *GAME_FLAGS}:  # a game that was asked for must answer
        checks[f"{game_name(flags)} answers"] = lambda: _answers(open_game(flags | {"seed": 1}))
    return checks | {"the terminal driver answers": _terminal_driver_answers}


def selftest(flags: Flags) -> int:
    if "log_dir" in flags:
        warn("--log-dir is ignored: the selftest keeps no log.")
    with tempfile.TemporaryDirectory() as folder:
        trial = _play(Path(folder))
    checks = {name: partial(check, trial) for name, check in _OF_THE_LOOP.items()}
    passed = [_report(name, check) for name, check in (checks | _of_the_games(flags)).items()]
    return 0 if all(passed) else 1
