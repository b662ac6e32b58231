"""The player remembers everything, or the run ends as context_full."""

import json
import random

import httpx2
import pytest
from helpers import STREAM, in_turn, tamper

from games import Measures, Reply
from lab.api.window import Gauge
from lab.fake_api import error, move, playing, text

SYSTEM = 180


def first_alarm(count, thinks=0, misses=0.0, seed=0, turns=300):
    """Play against a way of counting. `count` gets each message's tokens: visible and thinking."""
    dice, gauge, messages, sizes = random.Random(seed), Gauge(), [], []
    for turn in range(1, turns + 1):
        words = dice.choice([1, 5, 20, 30, 60, 120])
        block, is_plain = text("word " * words), turn == 1 or dice.random() < misses
        result = block if is_plain else {"type": "tool_result", "content": [block]}
        messages.append({"role": "user", "content": [result]})
        sizes.append((words * 4 // 3 + 10, 0, is_plain))
        thought = dice.randint(0, 2 * thinks)
        content = move("look")[not thought :]
        usage = {"input_tokens": count(sizes, dice), "output_tokens": thought + 20}
        reply = {"content": content, "usage": usage, "stop_reason": "tool_use"}
        if gauge.is_full(messages, reply):
            return turn, whole(sizes)
        messages.append({"role": "assistant", "content": content})
        sizes.append((20, thought, False))
    return None


def visible(sizes, dice=None):
    return SYSTEM + sum(size[0] for size in sizes)


def whole(sizes, dice=None):
    return visible(sizes) + sum(size[1] for size in sizes)


def this_tool_loop(sizes, dice):
    start = max(n for n, size in enumerate(sizes) if size[2])
    return visible(sizes) + sum(size[1] for size in sizes[start:])


HONEST = {
    "all": whole,
    "no thinking": visible,
    "the newest thinking": lambda s, _: visible(s) + next((x[1] for x in s[::-1] if x[1]), 0),
    "the last reply's thinking": lambda s, _: visible(s) + sum(size[1] for size in s[-2:]),
    "thinking since the last plain message": this_tool_loop,
    "a change of provider": lambda s, _: whole(s) if len(s) < 99 else visible(s) * 9 // 10,
    "two providers": lambda s, dice: dice.choice([whole(s), visible(s) * 9 // 10]),
    "three providers": lambda s, dice: whole(s) * dice.choice([100, 97, 94]) // 100,
    "rounded": lambda s, _: round(whole(s), -2),
    "none": lambda s, _: 0,
    "a constant": lambda s, _: 5000,
    "sometimes none": lambda s, dice: whole(s) * dice.randrange(2),
    "only what was not cached": lambda s, _: whole(s) if whole(s) < 4096 else visible(s[-2:]) - 150,
}


@pytest.mark.parametrize("count", HONEST)
def test_no_honest_count_trips_it(count):
    for seed, (thinks, misses) in enumerate([(0, 0), (30, 0.1), (300, 0), (3000, 0.05)] * 2):
        assert first_alarm(HONEST[count], thinks, misses, seed, turns=150) is None


def dropping(window, count):
    return lambda s, _: next(count(s[n:]) for n in range(len(s)) if count(s[n:]) <= window)


@pytest.mark.parametrize(("thinks", "late"), [(0, 1.5), (200, 4)])
@pytest.mark.parametrize("count", [whole, visible])
def test_a_server_that_drops_old_messages_is_found_out(count, thinks, late):
    for seed in range(5):
        turn, _ = first_alarm(dropping(4096, count), thinks, seed=seed)
        full_at = 4096 / (82 + thinks * (count is whole))
        assert 0.6 * full_at < turn < late * full_at + 10


def test_the_run_ends_and_names_the_cure_even_across_a_resume(run, server):
    def cap(response):
        first, *rest = response.iter_bytes()
        event = json.loads(first.split(b"data: ")[1])
        usage = event["message"]["usage"]
        event["message"]["usage"] = {"input_tokens": min(sum(usage.values()), 1500)}
        first = f"event: message_start\ndata: {json.dumps(event)}\n\n".encode()
        return httpx2.Response(200, headers=STREAM, content=iter([first, *rest]))

    server.player = lambda request: playing(["no", "look", "look"])(request)[1:]
    tamper(server, cap, times=999)
    unbroken = run("--solo", "--seed", 2)
    assert (unbroken.status, unbroken.end["reason"]) == (0, "context_full")
    assert "OLLAMA_CONTEXT_LENGTH" in unbroken.end["detail"]
    first = run("--solo", "--seed", 2, "--turns", unbroken.end["turns"] - 1)
    assert run("--resume", first.log, "--turns", 200).end["turns"] == unbroken.end["turns"]
    assert run("audit", first.log).status == 0


@pytest.mark.parametrize(
    "complaint",
    [
        "This model's maximum context length is 8192 tokens. However, you requested more.",
        "input length and `max_tokens` exceed context limit",
    ],
)
@pytest.mark.parametrize("model", ["claude-sonnet-4-6", "claude-haiku-4-5"])
def test_it_asks_for_less_until_the_window_is_full(run, server, complaint, model):
    def small_window(request):
        size = len(json.dumps(request["messages"])) // 4 + request["max_tokens"]
        return error(400, "invalid_request_error", complaint) if size > 8192 else move("x" * 1500)

    server.player = small_window
    result = run("--solo", "--model", model)
    assert (result.status, result.end["reason"], server.rejections) == (0, "context_full", [])
    asked = [call["reply"]["max_tokens"] for call in result.of("call")]
    assert asked[0] == 8000 and asked == sorted(asked, reverse=True) and len(result.turns) > 10
    assert len(server.requests) <= len(asked) + 10  # what it has learned, it keeps


def test_a_friend_asks_for_less_too(run, server):
    full = error(400, "invalid_request_error", "maximum context length is 900 tokens")
    server.friend = lambda request: full if request["max_tokens"] > 500 else [text("Hm.")]
    assert run("--turns", 2).end["asides"] == 2


def cut(characters):
    return {"content": [text("x" * characters)], "stop_reason": "max_tokens"}


@pytest.mark.parametrize(
    ("replies", "reason"),
    [([cut(9)] * 3, "turns"), ([cut(9)] * 4, "context_full"), ([cut(3000)] * 4, "stalled")],
)
def test_reply_after_reply_cut_far_short_is_a_full_window(run, server, replies, reason):
    server.models["small"] = server.models["claude-sonnet-4-6"]._replace(max_tokens=1000)
    server.player = in_turn(*replies)
    assert run("--solo", "--turns", 1, "--model", "small").end["reason"] == reason


def test_blocks_that_a_server_joins_stay_on_their_own_lines(run, server, monkeypatch):
    monkeypatch.setattr("games.cave.Cave.start", lambda cave, seed: "Well?\n>")
    monkeypatch.setattr("games.cave.Cave.measure", lambda cave: Measures())
    monkeypatch.setattr("games.cave.Cave.send", lambda *_: Reply("No.\n>"))
    run("--turns", 2)
    _, friend, player, _ = (request["messages"][-1]["content"] for request in server.requests)
    assert "".join(block["text"] for block in friend) == "Well?\n>\n[Typed] no\nNo.\n>\n"
    assert "".join(b["text"] for b in player[0]["content"]).startswith("No.\n>\n[Your friend")


def test_a_server_that_drops_half_at_once_is_found_out():
    turn, _ = first_alarm(lambda s, _: whole(s) if len(s) < 199 else whole(s[100:]))
    assert turn == 102


def test_a_servers_own_cap_on_replies_is_no_full_window():
    reply = {"content": [], "stop_reason": "max_tokens", "max_tokens": 16_000}
    gauge, reply["usage"] = Gauge(), {"output_tokens": 4096}
    assert not any(gauge.is_full([], reply) for _ in range(9))
