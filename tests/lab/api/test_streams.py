"""A whole reply is never thrown away or left unbilled, however a server streams it."""

import itertools
import json

import anthropic
import httpx2
import pytest
from helpers import STREAM, in_turn, tamper
from hypothesis import given
from hypothesis import strategies as st

from lab.api import sender, stream
from lab.api.encoder import Encoder
from lab.log import records
from lab.selftest.fake_api import _events, move, text


def encoded(events):
    return [
        e if isinstance(e, bytes) else f"event: {e['type']}\ndata: {json.dumps(e)}\n\n".encode()
        for e in events
    ]


def rewrite(server, edit, times=99):
    """Pass the events of each response through `edit`."""

    def change(response):
        events = [json.loads(chunk.split(b"data: ")[1]) for chunk in response.iter_bytes()]
        return httpx2.Response(200, headers=STREAM, content=iter(encoded(edit(events))))

    tamper(server, change, times=times)


def without(*names):
    def strip(value):
        if isinstance(value, dict):
            return {name: strip(part) for name, part in value.items() if name not in names}
        return [strip(part) for part in value] if isinstance(value, list) else value

    return strip


def lacking(*kinds):
    return lambda events: [event for event in events if event["type"] not in kinds]


def usage_at_the_end(events):
    counts, events[0]["message"]["usage"] = events[0]["message"]["usage"], {"input_tokens": 0}
    events[-2]["usage"] = counts | events[-2]["usage"]
    return events


def zeros(events, first=True):
    events[-2]["usage"] = {"input_tokens": 0, "output_tokens": 0 if first else 9}
    if first:
        events[0]["message"]["usage"] = events[-2]["usage"]
    return events


BILLED = {
    "[DONE] at the end": lambda events: [*events, b"event: data\ndata: [DONE]\n\n"],
    "junk at the end": lambda events: [*events[:-1], b"event: data\ndata: {oops\n\n"],
    "comments and pings": lambda events: [b": hold on\n\n", {"type": "ping"}, *events],
    "events with no names": lambda events: [f"data: {json.dumps(e)}\n\n".encode() for e in events],
    "no message_stop": lacking("message_stop", "content_block_stop"),
    "no optional field": without("id", "role", "model", "content", "index", "input"),
    "usage only at the end": usage_at_the_end,
    "zeros after a count": lambda events: zeros(events, first=False),
}
UNBILLED = {
    "no usage": without("usage"),
    "zeros": zeros,
    "no closing usage": lambda events: [events[0], *without("usage")(events[1:])],
    "no opening": lacking("message_start"),
    "no message_delta": lacking("message_delta"),
    "no output counted": lambda e: [*e[:-2], e[-2] | {"usage": {"output_tokens": 0}}, e[-1]],
    "a count below zero": lambda e: [*e[:-2], e[-2] | {"usage": {"output_tokens": -1}}, e[-1]],
    "usage in words": lambda e: [*e[:-2], e[-2] | {"usage": {"output_tokens": "few"}}, e[-1]],
}


@pytest.mark.parametrize("habit", BILLED | UNBILLED)
def test_the_move_is_played(run, server, pauses, habit):
    rewrite(server, (BILLED | UNBILLED)[habit])
    result = run("--turns", 2, "--seed", 2)
    assert (result.status, pauses, len(server.requests)) == (0, [], 4)
    assert [turn["command"] for turn in result.turns if turn["aside"]] == ["no", "enter building"]
    assert result.end["cost"] > 0 if habit in BILLED else result.end["cost"] is None


def test_a_server_that_does_not_stream(run, server):
    call = {"type": "tool_use", "id": "1", "name": "game", "input": {"command": "no"}}
    usage = {"input_tokens": 1000, "output_tokens": 100}
    reply = {"content": [call], "stop_reason": "tool_use", "usage": usage}
    server.player = lambda request: httpx2.Response(200, json=reply)
    result = run("--turns", 1, "--solo")
    assert (result.turns[0]["command"], result.end["cost"]) == ("no", 0.0045)


def test_a_budget_stops_rather_than_run_uncapped(run, server):
    rewrite(server, zeros)
    result = run("--max-cost", 5, "--turns", 3)
    assert (result.status, result.end["reason"], len(result.turns)) == (1, "cost_unknown", 1)
    assert "--max-cost none" in result.out
    assert "--max-cost none" in run("--resume", result.log).err
    assert run("--resume", result.log, "--max-cost", "none").end["turns"] == 3
    assert run("audit", result.log).status == 0


@pytest.mark.parametrize(
    "written", ['{"command": look}', '{"command": "lo', '{"command": "look", "x": NaN}', "[" * 9999]
)
def test_input_that_is_no_json_is_billed_and_makes_no_move(run, server, pauses, written):
    def garble(events):
        pieces = [e["delta"] for e in events if "partial_json" in e.get("delta", ())]
        for n, piece in enumerate(pieces):
            piece["partial_json"] = "" if n else written
        return events

    rewrite(server, garble, times=1)
    result = run("--turns", 1, "--solo")
    first, second = result.of("call")
    assert (first["command"], second["command"], pauses) == (None, "no", [])
    assert first["reply"]["content"][-1]["input"] == written
    assert result.end["cost"] > second["reply"]["cost"] > 0


def test_a_blank_block_between_two_thoughts_stays_out_of_the_history(run, server):
    server.player = in_turn([{"type": "thinking", "thinking": "One."}, text(""), *move("xyzzy")])
    result = run("--turns", 1, "--solo")
    assert [call["command"] for call in result.of("call")] == [None, "no"]
    assert "One." not in json.dumps(server.requests[1])
    assert run("audit", result.log).status == 0


def endless(event):
    return lambda request: httpx2.Response(200, headers=STREAM, content=itertools.repeat(event))


def test_a_friend_that_only_pings_loses_its_aside(run, server, pauses, monkeypatch):
    monkeypatch.setitem(sender._DEADLINE, "friend", 0.05)
    server.friend = endless(b"event: ping\ndata: {}\n\n")
    result = run("--turns", 1)
    assert (result.status, result.turns[0]["aside"], pauses) == (0, None, [])
    assert "limit of 0.05 s" in result.of("call")[1]["reply"]["error"]["detail"]


def test_a_line_that_never_ends_passes_the_size_limit(run, server, monkeypatch):
    monkeypatch.setattr(stream, "_LARGEST", 2**20)
    server.player = endless(b"x" * 2**16)
    result = run()
    assert (result.end["reason"], "limit of 1 MB" in result.end["detail"]) == ("api_error", True)


def read(chunks):
    reading = stream.ReplyStream(httpx2.Response(200, headers=STREAM, content=iter(chunks)), 60)
    return list(reading), reading.message()


@given(st.text(st.characters(codec="utf-8")), st.integers(1, 200))
def test_any_words_survive_any_cutting_of_the_stream(words, size):
    data = b"".join(encoded(_events("m", {"content": [text(words), *move(words)]}, {}, "")))
    _, message = read(data[at : at + size] for at in range(0, len(data), size))
    assert (message["content"][0], message["content"][2]["input"]) == (
        text(words),
        {"command": words},
    )


@given(st.randoms(use_true_random=False), st.sampled_from([None, 7, "x", [], [1], {}, {"a": 1}]))
def test_a_garbled_stream_is_broken_or_gives_a_reply_that_a_log_can_hold(dice, odd):
    events = list(_events("m", {"content": [text("Hm."), *move("no")]}, {"input_tokens": 9}, ""))
    chunks, holder = encoded(events), events[at := dice.randrange(len(events))]
    while isinstance(holder[name := dice.choice(list(holder))], dict) and dice.random() < 0.7:
        holder = holder[name] or holder
    holder[name] = odd
    chunks[at] = f"event: x\ndata: {json.dumps(events[at])}\n\n".encode()
    try:
        pieces, message = read(chunks)
    except stream.Broken:
        return
    assert records.type_error(message, records.Message) is None
    assert all(isinstance(piece, str) for _, piece in pieces)


def test_a_whole_reply_is_kept_if_only_its_tail_never_ends(monkeypatch):
    monkeypatch.setattr(stream, "_LARGEST", 2**16)
    events = list(_events("m", {"content": [move("no")[1] | {"name": None}]}, {}, ""))[:-1]
    _, message = read(itertools.chain(encoded(events), itertools.repeat(b": wait\n\n")))
    assert (message["content"][0]["input"], message["content"][0]["name"]) == (
        {"command": "no"},
        "",
    )


def test_a_request_is_the_one_that_the_sdk_would_make(run, server):
    handle, seen = server.handle, []
    server.handle = lambda request: seen.append(request) or handle(request)
    run("--turns", 1, "--solo")
    with anthropic.Anthropic(max_retries=0) as client:
        list(client.messages.create(**server.requests[0], timeout=600))
    ours, sdks = ({**request.headers, "content-length": 0} for request in seen[-2:])
    assert (ours, seen[-2].url, server.requests[0]) == (sdks, seen[-1].url, server.requests[1])


@given(st.lists(st.tuples(st.integers(0, 3), st.text(st.characters(codec="utf-8")))))
def test_a_request_is_encoded_whole_however_its_history_grew_or_was_cut(steps):
    encoder, history = Encoder(), []
    for forgotten, words in steps:
        history = [*history[forgotten:], {"role": "user", "content": [text(words)]}]
        body = {"system": words, "messages": history, "stream": True}
        assert json.loads(encoder.encode(body)) == body


@pytest.mark.parametrize(("place", "times"), [("us", 1.1), ("global", 1), (None, 1)])
def test_inference_in_the_us_only_costs_a_tenth_more(run, server, place, times):
    def served_in(events):
        events[0]["message"]["usage"]["inference_geo"] = place
        return events

    listed = run("--turns", 1, "--seed", 2).end["cost"]
    rewrite(server, served_in)
    assert run("--turns", 1, "--seed", 2).end["cost"] == pytest.approx(listed * times)


OVERLOADED = {"type": "error", "error": {"type": "overloaded_error"}}
BREAKS = {
    "ends early": lambda events: events[:3],
    "an error in mid-reply": lambda events: [*events[:3], OVERLOADED],
    "garbled": lambda events: [*events[:3], b"event: content_block_delta\ndata: {oops\n\n"],
}


def counted(events):
    events[0]["message"]["usage"] = {"input_tokens": 100_000, "output_tokens": 10}
    return events


BROKEN_COST = (100_000 * 3 + 10 * 15) / 1e6


@pytest.mark.parametrize("how", BREAKS)
def test_a_reply_that_breaks_off_counts_against_the_budget(run, server, pauses, how):
    whole = run("--solo", "--seed", 2, "--turns", 1).end
    rewrite(server, lambda events: BREAKS[how](counted(events)), times=2)
    result = run("--solo", "--seed", 2, "--turns", 9, "--max-cost", 2 * BROKEN_COST + 1e-6)
    assert (result.end["reason"], result.end["turns"]) == ("budget", 1)
    assert result.end["cost"] == pytest.approx(whole["cost"] + 2 * BROKEN_COST)
    tokens = [end["usage"]["player"]["input_tokens"] for end in (result.end, whole)]
    assert tokens[0] == tokens[1] + 200_000
    assert run("audit", result.log).status == 0


def test_replies_that_all_break_off_are_all_counted(run, server, pauses):
    rewrite(server, lambda events: counted(events)[:3])
    result = run("--solo")
    assert result.end["reason"] == "api_error"
    assert result.end["cost"] == pytest.approx(len(server.requests) * BROKEN_COST)


def test_a_reply_that_breaks_off_before_any_count_leaves_the_cost_known(run, server, pauses):
    whole = run("--solo", "--seed", 2, "--turns", 1).end
    rewrite(server, lambda events: without("usage")(events)[:3], times=1)
    assert run("--solo", "--seed", 2, "--turns", 1).end["cost"] == whole["cost"]
