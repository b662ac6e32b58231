"""`--selftest`: the real loop, SDK, game and log against the stand-in, with no key or network."""

import contextlib
import io
import json
import re
import sys
import tempfile
from collections.abc import Callable, Mapping
from functools import partial
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import agents
import tui
from agents import Json
from games import Game, SetupError

from . import audit, catalogue, demo, logs
from .api import Api
from .launch import run_record, seats
from .session import Session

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
    log: logs.Log
    transcript: str


def _require(holds: object, otherwise: str) -> None:
    if not holds:
        raise _Failed(otherwise)


def _play(folder: Path) -> _Trial:
    stand_in, game = demo.stand_in(), catalogue.open_game("cave")
    api = Api(stand_in.client(), print, price=lambda *_: 0)
    run = run_record({"seed": demo.SEED, "turns": demo.TURNS}, game)
    run |= seats(run, api)
    session = Session([run], api, partial(logs.Writer.create, folder), out=io.StringIO())
    session.play(game)
    assert session.writer
    player = [request for request in stand_in.requests if request["model"] == run["model"]]
    friend = [request for request in stand_in.requests if request["model"] != run["model"]]
    transcript = session.writer.transcript.read_text(encoding="utf-8")
    return _Trial(player, friend, logs.read(session.writer.path), transcript)


def _holds(request: Json, text: str) -> bool:
    return json.dumps(text)[1:-1] in json.dumps(request)


def _requests_are_valid(trial: _Trial) -> None:
    _require(len(trial.player) == len(trial.friend) == demo.TURNS, "some requests were not made")
    for call in trial.log.of("call"):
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
    _require_blind(trial.log.records[0]["prompts"])
    for request in trial.player + trial.friend:
        _require_blind(request["system"], request.get("tools"))


def _screens_only(trial: _Trial) -> None:
    prompts = trial.log.records[0]["prompts"]
    allowed = {*prompts["notices"].values(), *(r["screen"] for r in trial.log.of("life", "turn"))}
    allowed |= {f"{prompts['labels']['aside']}{turn['aside']}" for turn in trial.log.of("turn")}
    received = [m["content"] for m in trial.player[-1]["messages"] if m["role"] == "user"]
    for block in (block for blocks in received for block in blocks):
        for part in block.get("content", [block]):
            _require(part["text"] in allowed, f"it was also sent {part['text']!r}")


def _friend_sees_no_thinking(trial: _Trial) -> None:
    for turn in trial.log.of("turn"):
        _require(turn["thinking"], "the player's thinking was lost")
        _require(not any(_holds(r, turn["thinking"]) for r in trial.friend), "it was sent some")


def _append_only(trial: _Trial) -> None:
    for before, after in (*pairwise(trial.player), *pairwise(trial.friend)):
        kept = after | {"messages": after["messages"][: len(before["messages"])]}
        _require(kept == before, "a request does not begin with the one before it")


def _restart_keeps_context(trial: _Trial) -> None:
    _require(len(trial.log.of("life")) == 2, "the game did not start again")
    notice = trial.log.records[0]["prompts"]["notices"]["restarted"]
    for text in (notice, *(turn["screen"] for turn in trial.log.of("turn") if turn["life"] == 1)):
        _require(_holds(trial.player[-1], text), f"the second life lacks {text[:40]!r}")


def _logs_read_back(trial: _Trial) -> None:
    for role, requests in (("player", trial.player), ("friend", trial.friend)):
        sent = [m for call in trial.log.of("call") if call["role"] == role for m in call["sent"]]
        _require(sent == requests[-1]["messages"], f"the log is not what the {role} was sent")
    for turn in trial.log.of("turn"):
        _require(f"> {turn['command']}\n" in trial.transcript, "the transcript lacks a turn")
    audit.check(trial.log, catalogue.open_game("cave"))


def _needs(extra: str, *modules: str) -> None:
    if not all(map(find_spec, modules)):
        raise _Skipped(f"it needs {extra}")


def _answers(open_game: Callable[[], Game]) -> None:
    with contextlib.closing(open_game()) as game:
        _require_blind(agents.prompts(game.keyboard, solo=False, goal=None))
        _require(game.start(1).strip(), "its opening screen is blank")
        _require(game.send("i").screen.strip(), "it printed nothing")


def _inform_answers() -> None:
    _needs("the 'inform' extra, on Python 3.12 or newer", "voxam")
    _answers(partial(catalogue.open_game, "inform"))


def _terminal_driver_answers() -> None:
    _needs("the 'cdda' extra", "pyte", "psutil")
    from games.terminal import Terminal

    shouter = [sys.executable, "-I", "-c", "print(input().upper()); input()"]
    with contextlib.closing(Terminal(shouter)) as terminal:
        for key in (b"o", b"k", b"\r"):
            terminal.press(key)
        _require(terminal.settle(30), "the program never came to rest")
        _require(terminal.text() == "ok\nOK", f"the screen reads {terminal.text()!r}")


def _cdda_is_found() -> None:
    try:
        catalogue.open_game("cdda")
    except SetupError as error:
        raise _Skipped(str(error)) from None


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
_OF_THE_GAMES: dict[str, Callable[[], None]] = {
    "cave answers": partial(_answers, partial(catalogue.open_game, "cave")),
    "inform answers": _inform_answers,
    "survival answers": partial(_answers, partial(catalogue.open_game, "survival")),
    "the terminal driver answers": _terminal_driver_answers,
    "cdda is found": _cdda_is_found,
}


def selftest(chosen: Mapping[str, Callable[[], Game]]) -> int:
    """`chosen` names and opens any game that the user asked for, which must then answer."""
    with tempfile.TemporaryDirectory() as folder:
        trial = _play(Path(folder))
    checks = {name: partial(check, trial) for name, check in _OF_THE_LOOP.items()} | _OF_THE_GAMES
    checks |= {f"{name} answers": partial(_answers, opener) for name, opener in chosen.items()}
    passed = [_report(name, check) for name, check in checks.items()]
    return 0 if all(passed) else 1
