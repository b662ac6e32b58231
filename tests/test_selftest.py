"""Each check of --selftest is shown to fail, by breaking the product on purpose."""

import sys

import pytest
from helpers import needs, needs_voxam

import agents
import harness
from games import Reply
from games.catalogue import GAMES
from lab import selftest
from lab.log.writer import Writer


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
BREAKS = {
    "every request is valid": (agents.Player, "move", lambda p: p._open_calls.clear()),
    "one tool": (agents.Player, "_ask", lambda p, send, system, tools: tools.append(MAP)),
    "blind prompts": (agents.Friend, "speak", lambda f: f._prompts.update(friend="Win at Zork.")),
    "the player gets only screens, asides and notices": (
        harness.Run, "_turn", lambda run, _: run.player.see(f"{run.game.measure()}"),
    ),
    "the friend sees no thinking": (
        harness.Run, "_turn", lambda run, _: run.friend.see(run._thinking[-1]),
    ),
    "append-only history": (agents.Friend, "speak", lambda friend: friend._drop(2)),
    "restart keeps context": (harness.Run, "_start_life", lambda run: run.player.forget()),
    "logs read back": (Writer, "write", lambda _, record: record.get("sent", []).clear()),
}  # fmt: skip


@pytest.mark.parametrize("check", BREAKS)
def test_a_check_of_the_loop_can_fail(run, monkeypatch, check):
    monkeypatch.setattr(selftest, "_of_the_games", lambda flags: {})
    before(monkeypatch, *BREAKS[check])
    result = run("--selftest")
    assert result.status == 1
    assert check in failed(result)


@pytest.mark.slow
@needs_voxam
def test_each_check_of_a_game_can_fail(run, monkeypatch):
    for adapter in ("cave.Cave", "inform.Inform", "survival.Survival"):
        monkeypatch.setattr(f"games.{adapter}.send", lambda *args: Reply(""))
    monkeypatch.setattr("games.terminal.Terminal.press", lambda *args: None)
    result = run("--selftest")
    names = {f"{name} answers" for name in ("cave", "inform", "survival", "the terminal driver")}
    assert (result.status, failed(result) >= names) == (1, True)


def test_what_is_missing_is_skipped_unless_it_was_asked_for(run, monkeypatch):
    monkeypatch.setattr(selftest, "find_spec", lambda name: None)
    monkeypatch.setitem(sys.modules, "games.inform", None)
    monkeypatch.setenv("CDDA_PATH", "absent")
    result = run("--selftest")
    assert (result.status, result.out.count("skipped")) == (0, 3)
    asked = run("--selftest", "--game", "cdda")
    assert (asked.status, failed(asked)) == (1, {"cdda answers"})
