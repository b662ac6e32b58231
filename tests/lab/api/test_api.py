"""Faults, capabilities and other servers."""

import socket

import httpx2
import pytest
from helpers import STREAM, in_turn, tamper

from lab.selftest.fake_api import error, move, replies_in, text

OVERLOADED = b'event: error\ndata: {"type":"error","error":{"type":"overloaded_error"}}\n\n'


def cut(keep, then=b""):
    def change(response):
        def chunks():
            yield from list(response.iter_bytes())[:keep]
            if then is None:
                raise ConnectionResetError
            yield from filter(None, [then])

        return httpx2.Response(200, headers=STREAM, content=chunks())

    return change


PASSING = {
    "429": lambda _: error(429, "rate_limit_error", "slow down"),
    "500": lambda _: error(500, "api_error", "boom"),
    "529": lambda _: error(529, "overloaded_error", "busy"),
    "html 502": lambda _: httpx2.Response(502, html="<h1>Bad gateway</h1>"),
    "html 200": lambda _: httpx2.Response(200, html="<h1>Log in</h1>"),
    "empty": cut(0),
    "error in mid-stream": cut(3, OVERLOADED),
    "dropped": cut(3, None),
    "ends inside the call": cut(-4),
    "ends before the stop reason": cut(-2),
    "garbled": cut(3, b"event: content_block_delta\ndata: {oops\n\n"),
}


@pytest.mark.parametrize("fault", PASSING)
def test_a_passing_fault_is_retried_and_leaves_no_trace(run, server, pauses, fault):
    tamper(server, PASSING[fault], times=2)
    result = run("--solo", "--turns", 2)
    assert (result.status, pauses) == (0, [1, 2])
    assert server.requests[0] == server.requests[1] == server.requests[2]
    assert len(server.requests[3]["messages"]) == 3
    assert "retrying in 2 s" in " ".join(result.out.split())
    assert len(result.of("call")[0]["reply"]["retries"]) == 2


def test_an_outage_is_waited_out_for_minutes(run, server, pauses):
    tamper(server, PASSING["529"], times=99)
    result = run()
    assert (result.status, result.end["reason"]) == (1, "api_error")
    assert 300 <= sum(pauses) <= 600
    assert f"resume: honest-adventure --resume logs/{result.log.name}" in result.out


@pytest.mark.parametrize(
    ("asked", "pause"),
    [
        ("7", 7),
        ("2.5", 2.5),
        ("900", 900),
        ("9" * 400, 1800),
        ("Fri, 01 Jan 2100 00:00:00 GMT", 1800),
        ("Thu, 01 Jan 1970 00:00:00 GMT", 1),
        *((nonsense, 1) for nonsense in ("-5", "nan", "soon")),
    ],
)
def test_retry_after_is_obeyed_up_to_the_limit_and_shown(run, server, pauses, asked, pause):
    tamper(server, lambda _: httpx2.Response(429, headers={"retry-after": asked}))
    result = run("--turns", 1)
    assert (result.status, pauses) == (0, [pause])
    assert f"retrying in {pause} s" in " ".join(result.out.split())


def answering_as(name):
    def change(response):
        body = response.read().replace(b'"claude-sonnet-4-6"', f'"{name}"'.encode())
        return httpx2.Response(200, headers=STREAM, content=body)

    return change


@pytest.mark.parametrize(
    ("name", "share", "warnings"),
    [
        ("claude-haiku-4-5", 1 / 3, 1),
        ("somebodys-model", None, 1),
        ("claude-sonnet-4-6-20260217", 1, 0),
        ("anthropic/claude-sonnet-4-6", 1, 0),
    ],
)
def test_a_reply_is_priced_as_the_model_that_it_names(run, server, name, share, warnings):
    flags = ["--solo", "--seed", 2, "--turns", 3]
    usual = run(*flags).end["cost"]
    tamper(server, answering_as(name), times=9)
    result = run(*flags)
    assert result.end["cost"] == (share and pytest.approx(usual * share, rel=0.001))
    assert result.out.count("was answered by") == warnings
    assert "was answered by" not in run("--resume", result.log, "--turns", 4).out


def test_a_rejected_tool_choice_is_dropped_like_the_other_options(run, server):
    refusal = error(400, "invalid_request_error", "this model does not support tool_choice")
    server.player = lambda request: refusal if "tool_choice" in request else move("no")
    result = run("--solo", "--turns", 2)
    assert ["tool_choice" in request for request in server.requests] == [True, False, False]
    assert (result.status, "rejects 'tool_choice'" in result.out) == (0, True)
    assert "the server rejected 'tool_choice'" in run("audit", result.log).out


def test_a_server_that_never_answered_fails_at_once_and_is_named(run, pauses, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        monkeypatch.setenv("ANTHROPIC_BASE_URL", f"http://me:hunter2@{address}")
        monkeypatch.setenv("ANTHROPIC_API_KEY", "none")
        result = run()
    assert (result.status, result.end["reason"], pauses) == (1, "api_error", [1])
    assert address in result.end["detail"]
    assert "hunter2" not in result.log.read_text() + result.out + result.err


CAPPED = {"type": "rate_limit_error", "details": {"error_code": "enforced_spend_limit_reached"}}


@pytest.mark.parametrize(
    ("reply", "reason", "status"),
    [
        (error(401, "authentication_error", "invalid key"), "api_error", 1),
        (error(400, "invalid_request_error", "Your credit balance is too low"), "api_error", 1),
        (error(402, "billing_error", "pay up"), "api_error", 1),
        (httpx2.Response(429, json={"type": "error", "error": CAPPED}), "api_error", 1),
        (error(400, "invalid_request_error", "prompt is too long: 9 > 8"), "context_full", 0),
        (error(400, "exceed_context_size_error", "too much"), "context_full", 0),
        (error(413, "request_too_large", "too much"), "context_full", 0),
        ({"content": [], "stop_reason": "model_context_window_exceeded"}, "context_full", 0),
        ({"content": [text("I will")], "stop_reason": "refusal"}, "refused", 1),
    ],
)
def test_a_lasting_fault_ends_at_once_under_its_name(run, server, pauses, reply, reason, status):
    server.player = in_turn(move("no"), reply)
    result = run("--solo")
    assert (result.end["reason"], result.status, len(server.requests)) == (reason, status, 2)
    assert run("audit", result.log).status == 0


def test_unknown_models(run, server):
    friend = run("--friend-model", "claude-typo")
    assert (friend.status, friend.log) == (2, None)
    player = run("--model", "claude-typo")
    assert (player.status, player.end["reason"]) == (1, "api_error")
    assert "claude-typo" in friend.err and "claude-typo" in player.err


@pytest.mark.parametrize(
    ("model", "as_player", "as_friend"),
    [
        ("claude-sonnet-4-6", "adaptive", {"type": "disabled"}),
        ("claude-haiku-4-5", "enabled", {"type": "disabled"}),
        ("claude-opus-5-6", "adaptive", None),
    ],
)
def test_any_model_works_in_either_seat(run, server, model, as_player, as_friend):
    server.models["any-name"] = server.models[model]
    result = run("--model", "any-name", "--friend-model", "any-name", "--turns", 2)
    assert (result.status, server.rejections) == (0, [])
    assert server.requests[0]["thinking"]["type"] == as_player
    assert server.requests[1].get("thinking") == as_friend


def test_effort_is_checked_up_front_and_sent_for_the_player(run, server):
    for flags in (["--effort", "xhigh"], ["--effort", "low", "--model", "claude-haiku-4-5"]):
        result = run(*flags)
        assert (result.status, result.log, server.requests) == (2, None, [])
        assert "has no effort level" in result.err
    run("--effort", "max", "--turns", 1)
    assert [r.get("output_config") for r in server.requests] == [{"effort": "max"}, None]


@pytest.mark.parametrize(
    "answer",
    [
        error(404, "not_found_error", "File Not Found"),
        httpx2.Response(501, html="<p>Unsupported method</p>"),
        httpx2.Response(200, html="<p>Welcome</p>"),
        httpx2.Response(200, json={"id": "x", "capabilities": None, "max_tokens": None}),
        httpx2.Response(200, json={"id": "x", "capabilities": ["chat"], "max_tokens": "lots"}),
    ],
)
def test_without_a_models_api_the_player_still_thinks(run, server, pauses, answer):
    tamper(server, lambda _: answer, "GET", times=9)
    result = run("--turns", 1)
    assert (result.status, bool(result.turns[0]["aside"])) == (0, True)
    assert server.requests[0]["thinking"]["type"] == "adaptive"


@pytest.mark.parametrize(
    "reply",
    [
        error(504, "api_error", "DeadlineExceeded: context deadline exceeded"),
        httpx2.Response(413, html="<h1>Request Entity Too Large</h1>"),
        error(400, "invalid_request_error", "maximum context length is 8192; you requested 16300"),
    ],
)
def test_a_fault_that_can_be_mended_is_not_a_full_context(run, server, pauses, reply):
    server.player = lambda request: reply
    assert run().end["reason"] == "api_error"


def test_a_gateways_full_context_is_one_once_the_history_has_grown(run, server):
    full = error(400, "invalid_request_error", "maximum context length is 8192")
    server.player = lambda request: full if replies_in(request) else move("no")
    assert run().end["reason"] == "context_full"


def test_a_server_that_hangs_up_on_look_ups_still_plays(run, server, pauses):
    def hang_up(response):
        raise ConnectionResetError

    tamper(server, hang_up, "GET", times=9)
    result = run("--turns", 1)
    assert (result.status, "did not describe the model" in result.out) == (0, True)
    assert "the friend's options are a guess" in run("report").out


def test_a_bad_key_stops_a_script_that_wants_a_friend(run, server):
    tamper(server, lambda _: error(401, "authentication_error", "invalid key"), "GET")
    result = run("--friend-model", "claude-haiku-4-5", script=["no"])
    assert (result.status, result.log, "invalid key" in result.err) == (1, None, True)


def test_a_wrong_guess_is_corrected_in_the_open(run, server):
    tamper(server, lambda _: httpx2.Response(404), "GET", times=9)
    result = run("--model", "claude-haiku-4-5", "--solo", "--turns", 2)
    assert ["thinking" in request for request in server.requests] == [True, False, False, False]
    assert result.of("call")[0]["reply"]["without"] == ["thinking"]
    assert "rejects 'thinking'" in result.out
    run("--resume", result.log, "--turns", 3)
    assert ["thinking" in request for request in server.requests[4:]] == [False, False]
    audit = run("audit", result.log).out
    assert "note: the server rejected 'thinking'" in audit

    # Each run's last request asked about lost history, and the signed thinking objected.
    assert [check["failure"] for check in result.of("check")] == [None, None]
    assert "not known whether" not in audit
    server.rejections.clear()


def test_a_connection_that_drops_after_the_stop_reason_costs_nothing(run, server, pauses):
    tamper(server, cut(-1, None))
    assert (run("--solo", "--turns", 1).status, len(server.requests)) == (0, 1)
