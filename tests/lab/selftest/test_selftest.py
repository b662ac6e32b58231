"""Each check of --selftest is shown to fail, by breaking the product on purpose."""

import signal
import sys

import pytest
from helpers import needs, needs_voxam

import agents
import harness
from games import Reply
from games.catalogue import GAMES
from lab import selftest
from lab.run.run_files import RunFiles
from lab.selftest import rule, trial


def failed(result):
    return {line[8:].split(":")[0] for line in result.out.splitlines() if line.startswith("FAILED")}


def before(monkeypatch, owner, name, sabotage):
    original = getattr(owner, name)

    def broken(self, *args, **kwargs):
        sabotage(self, *args, **kwargs)
        return original(self, *args, **kwargs)

    monkeypatch.setattr(owner, name, broken)


@pytest.mark.slow
@needs("cataclysm")
@needs_voxam
def test_it_passes_and_leaves_no_log(run, tmp_path):
    result = run("--selftest")
    assert (result.status, list(tmp_path.iterdir())) == (0, [])
    assert [line.split()[0] for line in result.out.splitlines()] == ["ok"] * (9 + len(GAMES))


MAP = {"name": "map", "input_schema": {"properties": {}}}
PLAYER = "the player gets only screens, asides and notices"
FRIEND = "the friend gets only screens, commands and notices"


def tell_the_score(seat, after_turn):
    def sabotage(run, command):
        if run.tally.turns >= after_turn:
            getattr(run, seat).see(f"{run.game.measure().score}")

    return sabotage


BREAKS = [
    ("every request is valid", agents.Player, "move", lambda p: p._open_calls.clear()),
    ("one tool", agents.Player, "_ask", lambda p, send, system, tools: tools.append(MAP)),
    ("blind prompts", agents.Friend, "speak", lambda f: f.prompts.update(friend="Win at Zork.")),
    (PLAYER, harness.Run, "turn", tell_the_score("player", 0)),
    (PLAYER, harness.Run, "turn", lambda run, _: run.player.hear("Go on.")),
    (FRIEND, harness.Run, "turn", tell_the_score("friend", 12)),
    (FRIEND, harness.Run, "turn", lambda run, _: run.friend.see(run._thinking[-1])),
    (FRIEND, harness.Run, "_start_life", lambda run: setattr(run.friend, "forget", lambda: None)),
    ("append-only history", agents.Friend, "speak", lambda f: f._history.clear()),
    ("restart keeps context", harness.Run, "_start_life", lambda run: run.player.forget()),
    ("logs read back", RunFiles, "write", lambda _, record: record.get("sent", []).clear()),
]


@pytest.fixture
def loop_only(monkeypatch):
    monkeypatch.setattr(selftest, "_of_the_games", lambda flags: {})


@pytest.fixture
def short(monkeypatch):
    monkeypatch.setattr(trial, "_RUNS", [{"turns": 14}, {"turns": 14, "forget": True}])


@pytest.mark.parametrize(("check", "owner", "method", "sabotage"), BREAKS)
def test_a_check_of_the_loop_can_fail(
    run, monkeypatch, loop_only, short, check, owner, method, sabotage
):
    before(monkeypatch, owner, method, sabotage)
    result = run("--selftest")
    assert result.status == 1
    assert check in failed(result)


def test_every_check_of_the_loop_is_broken_above_and_passes_unbroken(run, loop_only, short):
    assert {check for check, *_ in BREAKS} == set(rule.CHECKS)
    assert run("--selftest").status == 0


@pytest.mark.slow
def test_a_leak_on_the_last_turn_of_a_default_run_is_caught(run, monkeypatch, loop_only):
    before(monkeypatch, harness.Run, "turn", tell_the_score("friend", 199))
    assert failed(run("--selftest")) == {FRIEND}


@pytest.mark.slow
@needs_voxam
def test_each_check_of_a_game_can_fail(run, monkeypatch, short):
    for adapter in ("cave.Cave", "inform.Inform", "survival.Survival"):
        monkeypatch.setattr(f"games.{adapter}.send", lambda *args: Reply(""))
    monkeypatch.setattr("games.keyed.terminal.Terminal.press", lambda *args: None)
    result = run("--selftest")
    names = {f"{name} answers" for name in ("cave", "inform", "survival", "the terminal driver")}
    assert (result.status, failed(result) >= names) == (1, True)


def test_what_is_missing_is_skipped_unless_it_was_asked_for(run, monkeypatch, short):
    monkeypatch.setattr(selftest, "find_spec", lambda name: None)
    monkeypatch.setitem(sys.modules, "games.inform", None)
    monkeypatch.setenv("CDDA_PATH", "absent")
    result = run("--selftest")
    assert (result.status, result.out.count("skipped")) == (0, 3)
    asked = run("--selftest", "--game", "cdda")
    assert (asked.status, failed(asked)) == (1, {"cdda answers"})


def test_ctrl_c_stops_the_selftest_and_fails_no_check(run, monkeypatch):
    before(monkeypatch, harness.Run, "turn", lambda *_: signal.raise_signal(signal.SIGINT))
    result = run("--selftest")
    assert (result.status, result.out) == (130, "")
