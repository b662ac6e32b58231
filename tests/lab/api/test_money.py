"""Caching, prices, and faults that no retry mends."""

import json
import os

import httpx2
import pytest
from helpers import in_turn, tamper

from lab.api.prices import price
from lab.selftest.fake_api import error, move, text


def refusing(server, is_refused, complaint):
    handle = server.handle

    def picky(http):
        if http.method == "POST" and is_refused(json.loads(http.content)):
            return error(400, "invalid_request_error", complaint)
        return handle(http)

    server.handle = picky


def test_the_last_block_is_marked_where_the_request_may_not_be(run, server):
    refusing(
        server, lambda r: "cache_control" in r, "cache_control: Extra inputs are not permitted"
    )
    server.player = lambda request: move("x" * 9000)
    result = run("--resume", run("--solo", "--turns", 3).log, "--turns", 6)
    assert [json.dumps(request).count("cache_control") for request in server.requests] == [1] * 6
    assert all("cache_control" in r["messages"][-1]["content"][-1] for r in server.requests)
    assert result.of("call")[-1]["reply"]["usage"]["cache_read_input_tokens"] > 9000
    assert "cache_control" not in json.dumps([call["sent"] for call in result.of("call")])
    assert "rejects" not in result.out and "reads no history" not in result.out


def test_a_long_history_that_is_never_cached_gets_one_warning(run, server):
    refusing(server, lambda r: "cache_control" in json.dumps(r), "messages.0: no cache_control")
    server.player = lambda request: move("x" * 9000)
    assert "reads no history" not in run("--solo", "--turns", 3).out
    result = run("--solo", "--turns", 10)
    assert (result.status, result.out.count("reads no history")) == (0, 1)


def coded(status, kind, code):
    details = {"type": kind, "message": "No.", "details": {"error_code": code}}
    return httpx2.Response(
        status, json={"type": "error", "error": details}, headers={"retry-after": "9"}
    )


LASTING = {
    "credit balance": error(400, "invalid_request_error", "Your credit balance is too low"),
    "usage limits": error(400, "invalid_request_error", "You have reached your API usage limits"),
    "billing_error": error(402, "billing_error", "pay up"),
    "authentication_error": error(401, "authentication_error", "invalid key"),
    "not_found_error": error(404, "not_found_error", "model: retired"),
    "insufficient_quota": error(429, "insufficient_quota", "No."),
    **{
        code: coded(status, "rate_limit_error", code)
        for status, whose in ((429, "enforced"), (429, "contract"), (400, "linked_organization"))
        for code in [f"{whose}_spend_limit_reached"]
    },
}


@pytest.mark.parametrize("role", ["player", "friend"])
@pytest.mark.parametrize("name", LASTING)
def test_a_lasting_fault_ends_the_run_by_name_and_costs_no_aside(run, server, pauses, name, role):
    speaker = getattr(server, role)
    setattr(server, role, lambda request: LASTING[name])
    result = run("--turns", 1)
    assert (result.status, result.end["reason"], pauses) == (1, "api_error", [])
    assert name in result.err and role in result.err and "--resume" in result.out
    setattr(server, role, speaker)
    resumed = run("--resume", result.log)
    assert (resumed.status, resumed.end["asides"], len(server.requests)) == (0, 1, 3)
    assert server.requests[1] in (server.requests[0], server.requests[2])
    assert run("audit", result.log).status == 0


@pytest.mark.parametrize(
    "reply",
    [
        error(400, "invalid_request_error", "who knows why"),
        error(429, "rate_limit_error", "Slow down, or add credits."),
        {"content": [text("I")], "stop_reason": "refusal"},
        {"content": [text("I")], "stop_reason": "max_tokens"},
        [],
        [{"type": "thinking", "thinking": "Nothing to add."}],
    ],
)
def test_a_friend_that_fails_turn_after_turn_ends_the_run(run, server, pauses, reply):
    server.friend = lambda request: reply
    result = run()
    assert (result.end["reason"], result.end["turns"]) == ("api_error", 9)
    assert run("audit", result.log).status == 0


def test_a_size_limit_is_read_from_its_code(run, server):
    too_many = coded(400, "invalid_request_error", "request_json_values_limit_exceeded")
    server.player = in_turn(move("no"), too_many)
    assert run().end["reason"] == "context_full"


def test_a_retired_model_is_refused_before_anything_is_paid_for(run, server):
    retired = lambda response: httpx2.Response(200, json=response.json() | {"lifecycle": "retired"})  # noqa: E731
    tamper(server, retired, "GET", times=9)
    result = run("--friend-model", "claude-haiku-4-5", script=["no"])
    assert (result.status, "claude-haiku-4-5 has been retired" in result.err) == (2, True)


@pytest.mark.parametrize(
    ("model", "url", "dollars"),
    [
        ("claude-haiku-4-5", "https://api.anthropic.com", 1 + 5),
        ("anthropic/claude-haiku-4.5", "https://openrouter.ai/api/", 1 + 5),
        ("gpt-4o", "http://127.0.0.1:4000", 2.5 + 10),
        ("openai/gpt-4o", "http://127.0.0.1:4000", 2.5 + 10),
        ("anthropic/claude-haiku-4.5", "http://127.0.0.1:4000", 1 + 5),
        ("bedrock/us.anthropic.claude-haiku-4-5-20251001-v1:0", "http://127.0.0.1:4000", 1 + 5),
        ("claude-sonnet-5-6", "https://api.anthropic.com", 2 + 10),
        ("llama-3.3-70b-versatile", "https://api.groq.com", 0.59 + 0.79),
        ("local", "http://127.0.0.1:8080", None),
    ],
)
def test_a_seller_prices_its_own_address_and_a_maker_its_closed_models(model, url, dollars):
    found = price(
        model, url, {"content": [], "usage": {"input_tokens": 1000, "output_tokens": 1000}}
    )
    assert found == (dollars and pytest.approx(dollars / 1000))


def test_the_card_names_another_server_and_a_model_that_thinks_once(run, server):
    assert "only on its first move" not in run("--turns", 1).out
    card = run("--turns", 1, "--model", "claude-haiku-4-5").out.split("╰")[0]
    assert "only on its first move" in card and os.environ["ANTHROPIC_BASE_URL"] in card


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("ALL_PROXY", "socks5://me:hunter2@127.0.0.1:0"),
        ("https_proxy", "gopher://me:hunter2@127.0.0.1:0"),
        ("HTTP_PROXY", "http://127.0.0.1:port"),
        ("SSL_CERT_FILE", "/absent.pem"),
        ("SSL_CERT_FILE", __file__),
    ],
)
def test_a_network_variable_that_cannot_work_is_named(run, server, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    result = run()
    assert (result.status, result.log, result.err.count("\n")) == (2, None, 1)
    assert name in result.err and "hunter2" not in result.err


def test_a_proxy_is_used(run, server, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", os.environ["ANTHROPIC_BASE_URL"])
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "http://127.0.0.1:0")
    assert run("--turns", 1).end["asides"] == 1


def test_a_base_url_that_ends_in_v1_is_told_the_cure(run, server, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", os.environ["ANTHROPIC_BASE_URL"] + "/v1")
    result = run()
    assert (result.status, "Take /v1 off the end" in result.err) == (1, True)


def test_a_server_that_has_never_answered_gets_over_a_minute(run, server, pauses, monkeypatch):
    waits, send = [], httpx2.HTTPTransport.handle_request

    def slow_to_wake(transport, request):
        waits.append((request.method, request.extensions["timeout"]["read"]))
        if request.method == "GET":
            raise httpx2.ReadTimeout("loading")
        return send(transport, request)

    monkeypatch.setattr(httpx2.HTTPTransport, "handle_request", slow_to_wake)
    assert run("--turns", 1).end["asides"] == 1
    assert min(wait for method, wait in waits if method == "POST") > 60


@pytest.mark.parametrize(
    "model",
    [
        "llama-3.3-70b",
        "meta-llama/llama-3.3-70b-instruct",
        "gemma-3-27b-it",
        "openai/gpt-oss-120b",
        "deepseek-r1",
        "mistral-7b",
        "kimi-k2",
        "glm-4.5",
        "qwen3-claude-opus-4-5-distill",
    ],
)
def test_an_open_model_on_a_server_of_your_own_has_no_price(model):
    message = {"content": [], "usage": {"input_tokens": 1000, "output_tokens": 1000}}
    assert price(model, "http://127.0.0.1:4000", message) is None


@pytest.mark.parametrize(
    ("model", "makers"),
    [("gemini-2.5-pro", "generativelanguage.googleapis.com"), ("grok-3", "api.x.ai")],
)
def test_a_closed_model_costs_the_same_behind_a_gateway(model, makers):
    message = {"content": [], "usage": {"input_tokens": 1000, "output_tokens": 1000}}
    behind = price(f"route/{model}", "http://127.0.0.1:4000", message)
    assert behind == price(model, f"https://{makers}", message) > 0


def test_a_missing_cache_gets_no_warning_where_it_costs_nothing(run, server):
    server.models["llama-3.3-70b"] = server.models["scripted"]._replace(least_cached=10**9)
    server.player = lambda request: move("x" * 9000)
    result = run("--solo", "--turns", 10, "--model", "llama-3.3-70b")
    assert (result.end["cost"], "reads no history" in result.out) == (None, False)


def test_a_refusal_that_quotes_the_request_does_not_shorten_the_replies(run, server):
    refusing(server, lambda r: "cache_control" in r, "bad: {max_tokens: 9, cache_control: {}}")
    assert run("--solo", "--turns", 1).status == 0
    assert server.requests[0]["max_tokens"] == 64_000


def test_a_refusal_that_echoes_the_request_changes_no_later_one(run, server):
    def friend(request):
        if len(request["messages"]) == 1:
            return error(400, "invalid_request_error", f"content filtered: {json.dumps(request)}")
        return [text("Hm.")]

    server.friend = friend
    assert run("--turns", 2).end["asides"] == 1
    _, first, _, second = server.requests
    assert first | {"messages": 0} == second | {"messages": 0}
