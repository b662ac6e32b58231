"""A fault is laid at the right door, and the run can go on once it is mended."""

import pytest
from helpers import DEATH

from games import GameError, Measures


def raising(error):
    def broken(*args):
        raise error

    return broken


@pytest.mark.parametrize("error", [KeyError("x"), EOFError(), OSError("disk"), SystemExit(0)])
@pytest.mark.parametrize("method", ["send", "measure"])
def test_an_adapters_exception_is_the_games(run, monkeypatch, method, error):
    log = run("--turns", 1, script=DEATH).log
    with monkeypatch.context() as patched:
        patched.setattr(f"games.cave.Cave.{method}", raising(error))
        result = run(script=DEATH)
        assert "the replay ends here (game_error" in run("--resume", log, "--turns", 2).err
    assert (result.status, result.end["reason"]) == (1, "game_error")
    assert type(error).__name__ in result.end["detail"]
    assert ("> no" in result.out) == (method == "send")  # the command that it failed on
    assert run("--resume", result.log).end["turns"] == 5


def test_a_measure_that_no_log_can_hold_is_the_games_too(run, monkeypatch):
    monkeypatch.setattr("games.cave.Cave.measure", lambda cave: Measures(score="high"))
    result = run(script=DEATH)
    assert (result.end["reason"], "'score'" in result.end["detail"]) == ("game_error", True)
    assert run("replay", result.log).status == 0


def test_a_game_that_cannot_start_gets_no_resume_hint(run, server, monkeypatch):
    monkeypatch.setattr("games.cave.Cave.start", raising(GameError("no")))
    result = run()
    assert (result.status, "--resume" in result.out, server.requests) == (1, False, [])


@pytest.mark.parametrize("error", [TypeError, KeyError, ValueError])
def test_a_bug_in_the_display_is_ours_and_is_not_retried(run, server, pauses, monkeypatch, error):
    with monkeypatch.context() as patched:
        patched.setattr("tui.Story._of_a_reply", raising(error("oops")))
        result = run("--turns", 2)
    assert (result.status, result.end["reason"], pauses) == (1, "harness_error", [])
    assert "a bug in honest-adventure" in result.err and "--resume" in result.out
    assert run("--resume", result.log).end["reason"] == "turns"
    assert run("audit", result.log).status == 0


def test_an_adapter_that_fails_to_open_or_to_close(run, monkeypatch):
    monkeypatch.setattr("games.cave.Cave.close", raising(KeyError("x")))
    result = run(script=DEATH)
    assert (result.status, result.end["reason"]) == (0, "script_end")
    monkeypatch.setattr("games.cave.Cave.__init__", raising(KeyError("x")))
    result = run(script=DEATH)
    assert (result.status, "the cave adapter failed" in result.err) == (2, True)
