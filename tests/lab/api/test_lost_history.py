"""A server that drops old messages in silence ends the run. An honest one never does."""

import itertools
import json
import random

import httpx2
import pytest
from helpers import KEY, STREAM, read_records, write_records

from lab.selftest.fake_api import FakeApi, _events, error, move, playing, text

MODEL = "claude-sonnet-4-6"
SYSTEM = 180  # tokens


def whole(messages):
    return SYSTEM + sum(len(json.dumps(message)) // 4 for message in messages)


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


def undescribed(server):
    """As with Ollama and llama.cpp, the Models API tells nothing."""
    server._describe = lambda name: error(404, "not_found_error", "Not found")


def questions(server):
    return [request for request in server.requests if request["max_tokens"] == 1]


def play(run, turns, *flags):
    return run("--solo", "--seed", 2, "--turns", turns, *flags)


def first_dropped(server, window):
    """The turn of the first request that did not fit."""
    real = [request for request in server.requests if request["max_tokens"] > 1]
    return next(n for n, request in enumerate(real, 1) if whole(request["messages"]) > window)


DICE = random.Random(0)
HONEST = {
    "a change of provider": lambda m: whole(m) if len(m) < 49 else whole(m) * 9 // 10,
    "swings of 6%": lambda m: whole(m) * DICE.choice([94, 100, 106]) // 100,
    "rounded": lambda m: round(whole(m), -3) or 1,
    "made up": lambda m: 7,
    "only uncached": only_uncached(),
    "nothing that it writes to its cache": lambda m: whole(m) if whole(m) < 1024 else 3,
}


@pytest.mark.parametrize("count", HONEST)
def test_an_honest_server_plays_on_and_is_asked_rarely(run, server, count):
    server.player = counting(lambda messages: int(HONEST[count](messages)))
    result = play(run, 60)
    assert (result.end["reason"], result.end["turns"]) == ("turns", 60)
    assert 1 <= len(result.of("check")) <= 4


@pytest.mark.parametrize("count", [whole, lambda m: 0, lambda m: whole(m) * (len(m) % 4 == 1)])
def test_a_described_model_whose_count_grows_or_is_missing_is_never_questioned(run, server, count):
    server.player = counting(count)
    assert (play(run, 12).end["reason"], questions(server)) == ("turns", [])


def test_a_window_that_only_just_holds_the_run_is_no_fault(run, server):
    server.player = counting(whole)
    play(run, 9)
    server.player = counting(dropping(whole(server.requests[-1]["messages"])))
    undescribed(server)
    result = play(run, 9)
    assert (result.end["reason"], [c["dropped"] for c in result.of("check")]) == ("turns", [False])


@pytest.mark.parametrize("window", [1024, 1500, 4096])
def test_a_server_that_drops_is_found_out_within_a_few_turns(run, server, window):
    server.player = counting(dropping(window))
    end = play(run, 99).end
    assert end["reason"] == "context_full"
    assert 0 <= end["turns"] - first_dropped(server, window) < 5


def test_a_run_that_ends_while_the_count_still_creeps_up_is_found_out(run, server):
    undescribed(server)
    server.player = counting(lambda m: whole(m) if len(m) < 11 else whole(m[1:]))
    result = play(run, 8)
    assert (result.end["reason"], result.end["turns"]) == ("context_full", 8)
    assert run("audit", result.log).status == 0


def test_so_is_one_that_had_room_for_the_short_message_and_not_the_real_one(run, server):
    server.player = counting(whole)
    play(run, 9)
    server.player = counting(dropping(whole(server.requests[-1]["messages"]) - 1))
    undescribed(server)
    (check,) = play(run, 9).of("check")
    assert check["dropped"] and check["usage"]["input_tokens"] > check["count"]


def dipping_then(count):
    """Harmless doubts on turns 3 and 5, and from turn 8 this count."""

    def with_dips(messages):
        if len(messages) in (5, 9):
            return whole(messages) // 3
        return count(messages) if len(messages) >= 15 else whole(messages)

    return counting(with_dips)


@pytest.mark.parametrize(("flags", "found_at"), [([], 23), (["--turns", 12], 12)])
def test_harmless_doubts_leave_no_later_one_unsettled(run, server, flags, found_at):
    server.player = dipping_then(lambda messages: whole(messages[-8:]))
    result = play(run, 99, *flags)
    found = [(check["turn"], check["dropped"]) for check in result.of("check")]
    assert (found, result.end["reason"]) == ([(3, False), (found_at, True)], "context_full")


def test_it_is_asked_before_a_history_is_forgotten(run, server):
    server.player = dipping_then(lambda messages: whole(messages[-8:]))
    end = play(run, 30, "--life-turns", 10, "--forget").end
    assert (end["reason"], end["turns"]) == ("context_full", 10)


def test_lost_history_is_logged_billed_and_set_apart(run, server):
    server.player = counting(dropping(1500))
    result = run("--seed", 2)
    (check,) = result.of("check")
    assert (result.status, result.end["reason"]) == (0, "context_full")
    assert f"by turn {len(result.turns)}, " in result.end["detail"]

    asked = [r for r in server.requests if "tools" in r and r["max_tokens"] > 1][-1]
    question = questions(server)[0]
    assert question["messages"] == [
        {"role": "user", "content": [text(".")]},
        *asked["messages"][1:],
    ]
    for name in ("model", "system", "tools", "thinking", "tool_choice"):
        assert question[name] == asked[name]
    assert "Thrown" not in result.out + result.log.read_text()

    dollars = sum(
        3 * usage["input_tokens"] + 15 * usage["output_tokens"] for usage in check["billed"]
    )
    assert result.end["cost"] == pytest.approx(result.turns[-1]["spent"] + dollars / 1e6)
    for command in ("replay", "audit", "report"):
        shown = run(command, result.log)
        assert (shown.status, "guessed" in shown.out) == (0, False)
    for cut in ([], ["--at-turn", len(result.turns) - 1]):
        (found,) = json.loads(run("report", result.log, "--json", *cut).out)["runs"]
        assert (found["arm"], "dropped" in found["set_apart"]) == (None, True)
    assert "for good" in run("--resume", result.log, "--turns", len(result.turns)).err


def dips(messages):
    return whole(messages) // 3 if len(messages) == 9 else whole(messages)


@pytest.mark.parametrize(
    "answer",
    [
        error(400, "invalid_request_error", "prompt is too long"),
        error(529, "overloaded_error", "busy"),
        httpx2.Response(200, html="<p>Welcome</p>"),
        counting(lambda messages: 0)({"messages": [], "max_tokens": 1}),
    ],
)
def test_a_question_that_fails_has_not_been_asked(run, server, pauses, answer):
    player = counting(dips)
    server.player = lambda request: answer if request["max_tokens"] == 1 else player(request)
    result = play(run, 7)
    assert (result.end["reason"], [c["turn"] for c in result.of("check")]) == ("turns", [5, 6, 7])
    assert "not known whether the server dropped" in run("report", result.log).out

    server.player = player
    resumed = run("--resume", result.log, "--turns", 9)
    assert [check["failure"] for check in resumed.of("check")[3:]] == [None]
    assert server.requests[-1]["messages"][0] == server.requests[0]["messages"][0]
    assert server.requests[-1]["max_tokens"] == 64_000
    audit = run("audit", result.log)
    assert (audit.status, "not known whether" in audit.out) == (0, False)


@pytest.mark.parametrize("turns", [5, 6])
def test_a_signal_during_the_question_loses_no_reply(run, server, monkeypatch, turns):
    def interrupt(*args):
        raise KeyboardInterrupt

    server.player = counting(dips)
    with monkeypatch.context() as patched:
        patched.setattr("lab.api.sender.Sender.count", interrupt)
        result = play(run, turns)
    assert (result.end["reason"], len(result.of("call"))) == ("interrupted", 5)

    resumed = run("--resume", result.log)
    assert (resumed.end["reason"], len(questions(server))) == ("turns", 1)
    assert (len(server.requests), run("audit", result.log).status) == (turns + 1, 0)


@pytest.mark.parametrize("spare", [-0.0001, 0.0001])
def test_no_question_passes_the_budget(run, server, spare):
    server.player = counting(dips)
    spent = play(run, 5).turns[-1]["spent"]
    server.requests.clear()
    end = play(run, 9, "--max-cost", spent + spare).end
    assert (end["reason"], questions(server)) == ("budget", [])


def test_a_model_that_needs_a_thinking_budget_can_be_asked(run, server):
    server.player = counting(dropping(1024))
    assert play(run, 99, "--model", "claude-haiku-4-5").end["reason"] == "context_full"


def test_anthropics_own_server_is_never_asked(run, monkeypatch):
    api = FakeApi(counting(dips))
    monkeypatch.setattr(httpx2.HTTPTransport, "handle_request", lambda _, http: api.handle(http))
    monkeypatch.delenv("ANTHROPIC_BASE_URL")
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    assert (run("--solo", "--turns", 7).end["reason"], questions(api)) == ("turns", [])


def test_forgetting_is_not_taken_for_dropping(run, server):
    result = run("--solo", "--seed", 2, "--turns", 30, "--forget")
    assert (result.end["lives"] > 1, questions(server)) == (True, [])


def test_an_old_log_keeps_its_mark(run, server):
    server.player = playing(["no"])
    log = run("--solo", "--turns", 1).log
    records = read_records(log)
    records[2]["reply"]["warnings"] = ["history_dropped"]
    write_records(log, records)
    for command in ("replay", "replay --brief", "audit", "report"):
        assert "OLLAMA_CONTEXT_LENGTH" in run(*command.split(), log).out
