"""A server that says that its window is full."""

import json

import httpx2
import pytest
from helpers import STREAM, in_turn, read_records, write_records

from games import Measures, Reply
from lab.selftest.fake_api import error, move, playing, replies_in, text

FULL = [
    "prompt is too long: 9000 tokens > 8192 maximum",
    "no user query found in messages",
    "the request exceeds the available context size, try increasing it",
    "Context size has been exceeded.",
    "This model's maximum context length is 8192 tokens. However, you requested 9000 tokens.",
    "The decoder prompt (length 9000) is longer than the maximum model length of 8192.",
    "The input token count (1,200,000) exceeds the maximum number of tokens allowed (1048576).",
    "prompt tokens (9000) exceed model maximum (8192)",
    "Input is too long for requested model.",
]


def in_mid_reply(words):
    event = {"type": "error", "error": {"type": "api_error", "message": words}}
    return httpx2.Response(200, headers=STREAM, text=f"event: error\ndata: {json.dumps(event)}\n\n")


@pytest.mark.parametrize("status", [200, 400, 422, 500])
@pytest.mark.parametrize("words", FULL)
def test_a_full_window_is_known_whatever_its_status(run, server, pauses, words, status):
    full = in_mid_reply(words) if status == 200 else error(status, "api_error", words)
    server.player = lambda request: full if replies_in(request) else move("no")
    result = run("--solo")
    assert (result.status, result.end["reason"], pauses) == (0, "context_full", [])
    assert words in result.end["detail"]


@pytest.mark.parametrize("words", FULL)
def test_on_the_first_request_it_is_a_mistake_in_the_set_up(run, server, pauses, words):
    server.player = lambda request: error(500, "api_error", words)
    result = run("--solo")
    assert (result.status, result.end["reason"], pauses) == (1, "api_error", [])
    assert "cannot hold even the first screen" in result.err
    assert server.requests[-1]["max_tokens"] == 125

    server.player = playing(["no"])
    assert run("--resume", result.log, "--turns", 1).end["reason"] == "turns"
    assert server.requests[-1]["max_tokens"] == 64_000


def test_so_is_a_window_that_fills_in_the_first_reply(run, server):
    server.player = in_turn({"content": [], "stop_reason": "model_context_window_exceeded"})
    assert run("--solo").end["reason"] == "api_error"


def test_a_500_that_a_shorter_reply_cures_is_not_waited_out(run, server, pauses):
    full = error(500, "api_error", "maximum context length is 8192 tokens")
    server.player = lambda request: full if request["max_tokens"] > 8000 else move("no")
    assert (run("--solo", "--turns", 2).end["reason"], pauses) == ("turns", [])


TELLTALE = (
    "Is the prompt is too long? My maximum context length may be exceeded, or no credit left."
)


@pytest.mark.parametrize("quote", [json.dumps, repr, lambda request: f"'{TELLTALE}'"])
def test_a_refusal_that_only_quotes_the_request_is_no_full_context(run, server, quote):
    def player(request):
        if not replies_in(request):
            return move("no", f"Hm.\n{TELLTALE}")
        return error(400, "invalid_request_error", f"Unknown field in {quote(request)}")

    server.player = player
    result = run("--solo")
    assert result.end["reason"] == "api_error"
    assert "lasting" not in result.of("call")[-1]["reply"]["error"]


def test_the_servers_own_word_counts_though_the_player_once_said_the_same(run, server):
    full = error(400, "invalid_request_error", "prompt is too long: 9 tokens > 8 maximum")
    server.player = in_turn(move("no", TELLTALE), full)
    assert run("--solo").end["reason"] == "context_full"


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


def allowing(longest, speaker):
    full = error(400, "invalid_request_error", "maximum context length is 8192 tokens")
    return lambda request: full if request["max_tokens"] > longest else speaker(request)


@pytest.mark.parametrize("ended_by_an_outage", [False, True])
def test_a_resume_remembers_that_it_asked_for_less(run, server, pauses, ended_by_an_outage):
    outage = [error(529, "overloaded_error", "busy")] * 12 * ended_by_an_outage
    server.player = allowing(8000, in_turn(move("no"), *outage))
    server.friend = allowing(500, server.friend)
    log = run("--turns", 1 + ended_by_an_outage).log
    server.requests.clear()
    resumed = run("--resume", log, "--turns", 2)
    assert [request["max_tokens"] for request in server.requests] == [8000, 500]
    assert "short of room" not in resumed.out


def test_replies_grow_again_once_the_window_has(run, server):
    server.player = allowing(125, playing(["no"]))
    log = run("--solo", "--turns", 1).log
    server.player = lambda request: cut(9) if request["max_tokens"] < 1000 else move("no")
    assert run("--resume", log, "--turns", 2).end["reason"] == "turns"


def test_a_friend_asks_for_less_too(run, server):
    full = error(400, "invalid_request_error", "maximum context length is 900 tokens")
    server.friend = lambda request: full if request["max_tokens"] > 500 else [text("Hm.")]
    assert run("--turns", 2).end["asides"] == 2


def cut(characters):
    return {"content": [text("x" * characters)], "stop_reason": "max_tokens"}


@pytest.mark.parametrize("characters", [9, 2048])
def test_replies_that_keep_being_cut_off_stall_the_run_with_both_causes(run, server, characters):
    server.player = in_turn(*[cut(characters)] * 3, move("no"), *[cut(characters)] * 4)
    result = run("--solo", "--turns", 2)
    assert (result.end["reason"], result.end["turns"]) == ("stalled", 1)
    assert "window is full, or the server caps" in result.end["detail"]
    assert "replies were cut off" in run("report", result.log).out
    assert run("--resume", result.log).end["reason"] == "turns"
    assert run("audit", result.log).status == 0


def test_a_run_that_stalled_under_the_old_rules_keeps_its_words(run, server):
    server.player = lambda request: cut(9)
    log = run("--solo").log
    *records, end = read_records(log)
    for call in records[2:]:
        call["reply"]["rules"] = 2
    write_records(log, [*records, end | {"detail": "4 replies in a row made no move"}])
    assert run("audit", log).status == 0


def test_blocks_that_a_server_joins_stay_on_their_own_lines(run, server, monkeypatch):
    monkeypatch.setattr("games.cave.Cave.start", lambda cave, seed: "Well?\n>")
    monkeypatch.setattr("games.cave.Cave.measure", lambda cave: Measures())
    monkeypatch.setattr("games.cave.Cave.send", lambda *_: Reply("No.\n>"))
    run("--turns", 2)
    _, friend, player, _ = (request["messages"][-1]["content"] for request in server.requests)
    assert "".join(block["text"] for block in friend) == "Well?\n>\n[Typed] no\nNo.\n>\n"
    assert "".join(b["text"] for b in player[0]["content"]).startswith("No.\n>\n[Your friend")
