"""A server that drops old messages in silence ends the run. An honest one never does."""

import itertools
import json
import random

import httpx2
import pytest
from helpers import KEY, STREAM, read_records, write_records

from lab.api.sender import Sender
from lab.api.server import Server
from lab.selftest.fake_api import FakeApi, _events, error, move, playing, text

MODEL = "claude-sonnet-4-6"
SYSTEM = 180  # tokens


def whole(messages):
    return SYSTEM + len(json.dumps(messages)) // 4


def dropping(window):
    """As Ollama does: it keeps the newest messages that fit."""

    def count(messages):
        sizes = [len(json.dumps(message)) // 4 for message in reversed(messages)]
        return max(
            total for total in itertools.accumulate(sizes, initial=SYSTEM) if total <= window
        )

    return count


def only_uncached():
    """Counts what follows the longest opening that it has seen before."""
    seen = set()

    def count(messages):
        opening, tokens = 0, 0
        for message in map(json.dumps, messages):
            opening = hash((opening, message))
            if opening not in seen:
                tokens += len(message) // 4
            seen.add(opening)
        return tokens

    return count


def counting(count, commands=("no", "look", "inventory", "help")):
    """A player whose server reports `count(messages)`, after an estimate as Ollama's does."""
    ids = itertools.count()

    def player(request):
        blocks = move(commands[len(request["messages"]) // 2 % len(commands)])[1:]
        if request["max_tokens"] == 1:
            blocks = [text("Thrown")]
        estimate = {"input_tokens": whole(request["messages"])}
        events = list(_events(MODEL, {"content": blocks}, estimate, f"{next(ids):024}"))
        tokens = count(request["messages"])
        events[-2]["usage"]["input_tokens"] = tokens
        if not tokens:
            events[0]["message"]["usage"] = {}
        stream = "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events)
        return httpx2.Response(200, headers=STREAM, text=stream)

    return player


def converse(player, seed=0, turns=200):
    """Returns the replies, up to one that fails, and the history."""
    api = FakeApi(player)
    api._answer = player  # the fake's own checks take long on 200 histories
    setup = {"options": {"model": MODEL, "max_tokens": 1000}, "window": 10**6, "guessed": True}
    sender = Sender(Server(api.client(), "ANTHROPIC_"), "player", setup)
    dice, messages, replies = random.Random(seed), [], []
    for _ in range(turns):
        screen = text("word " * dice.choice([1, 5, 20, 30, 60, 120]))
        messages.append({"role": "user", "content": [screen]})
        replies.append(sender.send({"messages": list(messages)}, lambda kind, words: None))
        if replies[-1]["error"]:
            break
        messages.append({"role": "assistant", "content": replies[-1]["content"]})
    return replies, messages


def swinging_low_when_asked(messages):
    if len(messages[0]["content"]) > 1:
        return whole(messages) * 0.94
    return whole(messages) * (1.06 if len(messages) % 4 == 1 else 1.05)


DICE = random.Random(0)
HONEST = {
    "a change of provider": lambda m: whole(m) if len(m) < 99 else whole(m) * 9 // 10,
    "swings of 6%": lambda m: whole(m) * DICE.choice([94, 100, 106]) // 100,
    "swings against the question": swinging_low_when_asked,
    "rounded": lambda m: round(whole(m), -3) or 1,
    "only uncached": only_uncached(),
    "nothing that it writes to its cache": lambda m: whole(m) if whole(m) < 1024 else 3,
}


@pytest.mark.parametrize("count", HONEST)
def test_an_honest_server_plays_on_and_is_asked_rarely(count):
    replies, _ = converse(counting(lambda messages: int(HONEST[count](messages))))
    assert (len(replies), replies[-1]["error"]) == (200, None)
    assert 1 <= sum("check" in reply for reply in replies) <= 3


@pytest.mark.parametrize(
    "count", [whole, lambda m: 0, lambda m: 7, lambda m: whole(m) * (len(m) % 4 == 1)]
)
def test_a_count_that_grows_or_tells_nothing_is_never_questioned(count):
    replies, _ = converse(counting(count), turns=40)
    assert (len(replies), any("check" in reply for reply in replies)) == (40, False)


@pytest.mark.parametrize("window", [1024, 4096, 8192])
@pytest.mark.parametrize("seed", range(3))
def test_a_server_that_drops_is_found_out_within_a_few_turns(window, seed):
    replies, messages = converse(counting(dropping(window)), seed)
    assert replies[-1]["error"]["reason"] == "context_full"
    assert whole(messages[:-10]) < window < whole(messages)


def test_so_is_one_that_drops_half_at_once():
    replies, _ = converse(counting(lambda m: whole(m) if len(m) < 59 else whole(m[30:])))
    assert (len(replies), replies[-1]["error"]["reason"]) == (30, "context_full")


def test_so_is_one_that_was_honest_when_it_was_first_asked():
    def count(messages):
        return 200 if len(messages) == 9 and not messages[0]["content"][1:] else drops(messages)

    drops = dropping(4096)
    replies, _ = converse(counting(count))
    assert [reply["check"]["dropped"] for reply in replies if "check" in reply] == [False, True]


def extra(requests):
    return [request for request in requests if request["max_tokens"] == 1]


def test_lost_history_ends_the_run_and_is_logged_and_billed(run, server):
    server.player = counting(dropping(1500))
    result = run("--seed", 2)
    (check,) = result.of("check")
    last = result.of("call")[-1]
    assert (result.status, result.end["reason"]) == (0, "context_full")
    assert f"at turn {check['turn']}, " in result.end["detail"]
    assert (check["turn"], check["dropped"], last["command"]) == (len(result.turns) + 1, True, None)

    *_, asked, question = server.requests
    assert extra(server.requests) == [question]
    assert question["messages"][1:] == asked["messages"][1:]
    assert question["messages"][0]["content"][1:] == asked["messages"][0]["content"]
    assert "Thrown" not in result.out + result.log.read_text()

    usages = [last["reply"]["usage"], check["usage"]]
    dollars = sum(3 * usage["input_tokens"] + 15 * usage["output_tokens"] for usage in usages) / 1e6
    assert last["reply"]["cost"] == pytest.approx(dollars)
    for command in ("replay", "audit", "report"):
        shown = run(command, result.log)
        assert (shown.status, "guessed" in shown.out) == (0, False)


def test_a_resume_finds_it_at_the_same_turn(run, server):
    server.player = counting(dropping(1500))
    turns = run("--solo", "--seed", 2).end["turns"]
    log = run("--solo", "--seed", 2, "--turns", turns).log
    end = run("--resume", log, "--turns", 99).end
    assert (end["reason"], end["turns"]) == ("context_full", turns)


def dips(messages):
    return whole(messages) // 3 if len(messages) == 9 else whole(messages)


@pytest.mark.parametrize(
    "answer",
    [
        None,
        error(400, "invalid_request_error", "prompt is too long"),
        error(400, "invalid_request_error", "max_tokens: too small"),
        error(529, "overloaded_error", "busy"),
        httpx2.Response(200, html="<p>Welcome</p>"),
        counting(lambda messages: 0)({"messages": [], "max_tokens": 1}),
    ],
)
def test_if_the_count_rises_or_is_refused_the_run_goes_on_as_it_was(run, server, pauses, answer):
    player = counting(dips)
    server.player = lambda request: (answer if extra([request]) else None) or player(request)
    result = run("--solo", "--seed", 2, "--turns", 7)
    assert (result.end["reason"], len(result.of("check")), pauses) == ("turns", 1, [])
    assert not any(call["reply"]["warnings"] for call in result.of("call"))
    assert server.requests[-1]["messages"][0] == server.requests[0]["messages"][0]
    assert server.requests[-1]["max_tokens"] == 64_000
    assert run("--resume", result.log, "--turns", 8).status == 0
    assert run("audit", result.log).status == 0


def test_anthropics_own_server_is_never_asked(run, monkeypatch):
    api = FakeApi(counting(dips))
    monkeypatch.setattr(httpx2.HTTPTransport, "handle_request", lambda _, http: api.handle(http))
    monkeypatch.delenv("ANTHROPIC_BASE_URL")
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    assert (run("--solo", "--turns", 7).end["reason"], extra(api.requests)) == ("turns", [])


def test_forgetting_is_not_taken_for_dropping(run, server):
    result = run("--solo", "--seed", 2, "--turns", 30, "--forget")
    assert (result.end["lives"] > 1, extra(server.requests)) == (True, [])


def test_an_old_log_keeps_its_mark(run, server):
    server.player = playing(["no"])
    log = run("--solo", "--turns", 1).log
    records = read_records(log)
    records[2]["reply"]["warnings"] = ["history_dropped"]
    write_records(log, records)
    for command in ("replay", "replay --brief", "audit", "report"):
        assert "OLLAMA_CONTEXT_LENGTH" in run(*command.split(), log).out
