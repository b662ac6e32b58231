"""Replies that are billed, though the run stops before any of them is whole."""

import json
import signal

import httpx2
import pytest
from helpers import STREAM

from lab.api import voices

START = {"type": "message_start", "message": {"usage": {"input_tokens": 100_000}}}  # $0.30


def breaks_off(request):
    event = f"event: message_start\ndata: {json.dumps(START)}\n\n"
    return httpx2.Response(200, headers=STREAM, content=event)


def test_retries_stop_once_they_have_used_up_the_budget(run, server, pauses):
    speaks, server.player = server.player, breaks_off
    result = run("--solo", "--max-cost", 0.5)
    assert (len(server.requests), result.end["cost"]) == (2, pytest.approx(0.6))
    assert result.end["reason"] == "budget"
    assert "higher --max-cost" in run("--resume", result.log).out

    server.player = speaks
    assert run("--resume", result.log, "--max-cost", 1, "--turns", 1).end["reason"] == "turns"
    assert run("audit", result.log).status == 0


def test_a_signal_between_retries_loses_no_bill(run, server, monkeypatch):
    speaks, server.player = server.player, breaks_off
    monkeypatch.setattr("lab.api.server.sleep", lambda _: signal.raise_signal(signal.SIGTERM))
    result = run("--solo", "--turns", 1)
    assert (result.status, result.end["reason"]) == (143, "interrupted")
    assert result.end["cost"] == pytest.approx(0.3)

    server.player = speaks
    assert run("--resume", result.log).end["cost"] > 0.3
    assert run("audit", result.log).status == 0


@pytest.mark.parametrize(("role", "replies_before"), [("player", 0), ("friend", 1)])
def test_ctrl_c_in_mid_reply_loses_neither_its_bill_nor_its_turn(
    run, server, monkeypatch, role, replies_before
):
    show = voices.Voices.show

    def interrupted(self, pieces, watch):
        if len(server.requests) > replies_before:
            next(iter(pieces))
            signal.raise_signal(signal.SIGINT)
        show(self, pieces, watch)

    with monkeypatch.context() as patched:
        patched.setattr(voices.Voices, "show", interrupted)
        result = run("--turns", 1)
    assert (result.status, result.end["turns"]) == (130, 0)
    assert result.end["usage"][role]["cost"] > 0
    assert run("audit", result.log).status == 0

    assert run("--resume", result.log).turns[0]["aside"] == "A scripted aside."
    assert (len(server.requests), server.requests[replies_before + 1]) == (
        3,
        server.requests[replies_before],
    )
    assert run("audit", result.log).status == 0
