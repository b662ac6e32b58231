"""The main job, from the command line through the real SDK to the fake API."""

import json
import re
from importlib.resources import files

import pytest
from helpers import DEATH, KEY, in_turn

from games import Reply
from lab.selftest.fake_api import Model, error, move, playing, replies_in, text

PLAYER, FRIEND = "claude-sonnet-4-6", "claude-haiku-4-5"


def asked(server, model=PLAYER):
    return [request for request in server.requests if request["model"] == model]


def last_result(request):
    return [block["text"] for block in request["messages"][-1]["content"][0]["content"]]


@pytest.mark.slow
def test_the_recorded_playthrough_scores_350_and_is_nearly_all_cache_reads(run, server):
    recording = (files("adventure") / "tests" / "walkthrough2.txt").read_text()
    steps = re.findall(r"^>>> (\w+(?:\(\w+\))?)\n((?:(?!>>>).*\n)*)", recording, re.MULTILINE)
    server.player = playing([" ".join(re.findall(r"\w+", command)) for command, _ in steps])
    result = run("--seed", 2, "--turns", 400, "--no-restart")
    screens = [screen.replace("<BLANKLINE>", "").rstrip() for _, screen in steps]
    assert [turn["screen"].rstrip() for turn in result.turns] == screens
    assert (result.status, result.end["reason"]) == (0, "game_over")
    assert (result.end["score"], result.end["gain"]) == (350, 314)
    usage = [call["reply"]["usage"] for call in result.of("call", role="player")[:200]]
    read = sum(u.get("cache_read_input_tokens", 0) for u in usage)
    assert read >= 0.98 * sum(n for u in usage for k, n in u.items() if "input" in k)


def test_the_aside_is_a_second_block_and_a_restart_keeps_all(run, server):
    result = run("--seed", 2, "--turns", 6)
    requests, turns = asked(server), result.turns
    aside = "[Your friend says] A scripted aside.\n"
    assert last_result(requests[1]) == [turns[0]["screen"], aside]
    opening = "WELCOME TO ADVENTURE!!  WOULD YOU LIKE INSTRUCTIONS?\n\n"
    again = "[The game has started again.]\n"
    assert last_result(requests[5]) == [turns[4]["screen"], aside, again, opening]
    assert len(requests[5]["messages"]) == 11
    assert [(t["life"], t["game_over"]) for t in turns[3:]] == [(1, False), (1, True), (2, False)]
    assert len(asked(server, FRIEND)) == 6


def test_the_log_holds_every_request_in_full(run, server):
    server.models[FRIEND] = Model(("disabled",), (), window=700)
    result = run("--seed", 2, "--turns", 12)
    first, history, rebuilt = result.records[0], {"player": [], "friend": []}, []
    for call in result.of("call"):
        role = call["role"]
        history[role] = history[role][call["forgot"] :] + call["sent"]
        fixed = {"system": first["prompts"][role], "stream": True}
        fixed |= {"tools": [first["prompts"]["tool"]]} if role == "player" else {}
        rebuilt.append({**first["seats"][role]["options"], **fixed, "messages": history[role]})
    assert rebuilt == server.requests


def test_the_friend_forgets_half_near_its_window(run, server):
    server.models[FRIEND] = Model(("disabled",), (), window=1500)
    result = run("--seed", 2, "--turns", 40)
    assert all(turn["aside"] for turn in result.turns)
    at, call = next((n, c) for n, c in enumerate(result.of("call", role="friend")) if c["forgot"])
    assert abs(call["forgot"] - len(asked(server, FRIEND)[at - 1]["messages"]) / 2) <= 2
    assert "the friend forgot its oldest" in result.transcript.read_text()
    assert not any(call["forgot"] for call in result.of("call", role="player"))


def test_a_friend_whose_window_is_smaller_than_told_recovers(run, server):
    full = error(400, "exceed_context_size_error", "too much")
    server.friend = lambda request: full if len(request["messages"]) > 8 else [text("Hm.")]
    asides = [turn["aside"] for turn in run("--turns", 6).turns]
    assert asides == ["Hm."] * 4 + [None, "Hm."]


def test_the_friend_gets_no_prose_and_keeps_text_only(run, server):
    server.player = lambda request: [text("private prose"), *move("no", "private thought")]
    server.friend = lambda request: [{"type": "thinking", "thinking": "its own"}, text("Hm.")]
    run("--turns", 3)
    assert not re.search("private|its own", json.dumps(asked(server, FRIEND)))
    assert "its own" not in json.dumps(asked(server))


def test_solo_never_mentions_a_friend(run, server):
    result = run("--solo", "--turns", 2)
    assert "friend" not in json.dumps(server.requests).lower()
    assert [turn["aside"] for turn in result.turns] == [None, None]


def test_forget_starts_each_life_with_the_opening_screen_alone(run, server):
    server.player = playing(["no", "save foo", "quit", "y"])
    result = run("--forget", "--turns", 7)
    assert asked(server)[4] == asked(server)[0]
    assert asked(server, FRIEND)[4]["messages"][0]["content"][:2] == [
        text(result.of("life")[1]["screen"]),
        text("[Typed] no\n"),
    ]
    assert len(asked(server, FRIEND)[4]["messages"]) == 1
    assert run("audit", result.log).status == 0


def test_a_goal_is_one_line_and_is_marked_everywhere(run, server):
    result = run("--goal", "Find the gold.", "--turns", 1)
    assert asked(server)[0]["system"].endswith("\nFind the gold.")
    assert result.records[0]["blind"] is False
    shown = [run(command, result.log).out for command in ("replay", "audit", "report")]
    for output in (result.out, result.transcript.read_text(), *shown):
        assert "not blind" in output.lower()


CALL = {"type": "tool_use", "name": "game", "input": {"command": "xyzzy"}}
NO_MOVE, NOT_TYPED = "[No move was made.", "[That was not typed.]"


@pytest.mark.parametrize(
    ("reply", "kept", "notice"),
    [
        ([text("I shall rest.")], True, NO_MOVE),
        ([], False, NO_MOVE),
        ([text(" \n")], False, NO_MOVE),
        ([{"type": "thinking", "thinking": "Hm."}], False, NO_MOVE),
        ({"content": [CALL], "stop_reason": "max_tokens"}, False, NO_MOVE),
        ({"content": [CALL], "stop_reason": "something_new"}, False, NO_MOVE),
        ([CALL | {"input": ["xyzzy"]}], False, NO_MOVE),
        ([CALL | {"name": "map"}, CALL], True, NOT_TYPED),
        ([CALL | {"input": {"command": 7}}], True, NOT_TYPED),
        ([CALL | {"input": {}}], True, NOT_TYPED),
    ],
)
def test_a_reply_that_makes_no_move_is_billed_and_never_typed(run, server, reply, kept, notice):
    server.player = in_turn(reply)
    result = run("--solo", "--turns", 1)
    assert [turn["command"] for turn in result.turns] == ["no"]
    assert replies_in(server.requests[1]) == kept
    assert notice in json.dumps(server.requests[1]["messages"][-1])
    assert [call["reply"]["cost"] > 0 for call in result.of("call")] == [True, True]
    assert result.end["usage"]["player"]["calls"] == 2
    assert "no move was made" in result.out


def test_only_misses_in_a_row_stall(run, server):
    prose = [text("Hm.")]
    server.player = in_turn(*[prose] * 3, move("no"), *[prose] * 4)
    result = run("--solo")
    assert (result.status, result.end["reason"], len(result.turns)) == (1, "stalled", 1)
    assert len(server.requests) == 8


def test_a_stalled_run_says_what_was_wrong_with_the_replies(run, server):
    number = [CALL | {"input": {"command": 2}}]
    server.player = in_turn(number, [text("Hm.")], number, [CALL | {"name": "map"}])
    assert run("--solo").end["detail"] == (
        "4 replies in a row made no move: in 2, its command was no string; "
        "in 1, it did not call the tool; in 1, it called a tool other than game"
    )


def test_only_the_first_of_several_calls_is_typed(run, server):
    server.player = in_turn([text(""), *move("no"), CALL])
    result = run("--solo", "--turns", 2)
    assert [turn["command"] for turn in result.turns] == ["no", "no"]
    assert server.requests[1]["messages"][-1]["content"][1]["content"] == [text(NOT_TYPED + "\n")]


def test_a_command_that_prints_nothing_gets_the_notice(run, server):
    server.player = playing(["", "no"])
    result = run("--solo", "--turns", 2)
    assert result.turns[0]["screen"] == ""
    assert last_result(server.requests[1]) == ["[Nothing was printed.]\n"]


def test_half_a_surrogate_pair_does_not_poison_the_history(run, server):
    server.friend = lambda request: [text("oh \ud83d")]
    assert [turn["aside"] for turn in run("--turns", 2).turns] == ["oh ?"] * 2


@pytest.mark.parametrize(
    ("reply", "shown"),
    [
        ([], "said nothing"),
        (error(500, "api_error", "boom"), "boom"),
        (error(400, "invalid_request_error", "filtered"), "filtered"),
        ({"content": [text("I can")], "stop_reason": "refusal"}, "refusal"),
        ({"content": [text("I can")], "stop_reason": "max_tokens"}, "cut off"),
    ],
)
def test_a_failing_friend_costs_only_its_aside(run, server, pauses, reply, shown):
    server.friend = lambda request: reply if len(asked(server)) == 1 else [text("Hm.")]
    result = run("--turns", 2)
    assert (result.status, [turn["aside"] for turn in result.turns]) == (0, [None, "Hm."])
    assert ("[Typed] no" in json.dumps(asked(server, FRIEND)[-1])) == (shown != "refusal")
    for output in (result.out, result.transcript.read_text()):
        assert re.search(f"no aside: .*{shown}", " ".join(output.split()))
    assert "asides 1" in result.out
    assert "the friend failed or said nothing: 1\n" in run("audit", result.log).out


def test_the_budget_counts_both_models_at_list_price(run, server):
    result = run("--max-cost", 0.01)
    spent = [turn["spent"] for turn in result.turns]
    assert (result.status, result.end["reason"]) == (0, "budget")
    assert spent[-2] < 0.01 <= spent[-1]
    player, friend = (call["reply"]["usage"] for call in result.of("call", turn=1))
    dollars = 3 * player["input_tokens"] + 15 * player["output_tokens"]
    dollars += friend["input_tokens"] + 5 * friend["output_tokens"]
    assert spent[0] == pytest.approx(dollars / 1e6)


def test_an_unknown_price_stops_only_a_budget(run, server):
    refused = run("--model", "scripted", "--max-cost", 1)
    assert (refused.status, refused.log) == (2, None)
    assert "price of scripted is unknown" in refused.err
    result = run("--model", "scripted", "--turns", 1)
    assert (result.status, result.end["cost"]) == (0, None)
    assert "cost unknown" in result.out


def test_lives_of_neighbouring_seeds_differ_and_zero_is_a_seed(run):
    seeds = [
        [life["seed"] for life in run("--seed", n, script=["no", "quit", "y"] * 3).of("life")]
        for n in (0, 1, 0)
    ]
    assert (seeds[0][0], seeds[1][0], seeds[0]) == (0, 1, seeds[2])
    assert len({*seeds[0], *seeds[1]}) == 8


def test_no_key_reaches_a_log_even_if_the_server_quotes_it(run, server):
    server.player = in_turn(move("no"), error(401, "authentication_error", f"bad key {KEY}"))
    result = run()
    written = result.log.read_text() + result.transcript.read_text() + result.out + result.err
    assert "bad key [key]" in written
    assert KEY not in written


def test_a_script_may_have_a_friend(run, server):
    result = run("--friend-model", FRIEND, "--seed", 2, "--no-restart", script=DEATH)
    assert result.end["reason"] == "game_over"
    assert len(server.requests) == sum(bool(turn["aside"]) for turn in result.turns) == 5


def test_half_a_surrogate_pair_on_a_screen_is_sent_as_a_question_mark(run, server, monkeypatch):
    monkeypatch.setattr("games.cave.Cave.send", lambda cave, command: Reply("oh \ud83d"))
    assert run("--turns", 2, "--solo").status == 0
    assert last_result(server.requests[1]) == ["oh ?\n"]


@pytest.mark.parametrize(
    ("blocks", "aside"),
    [
        (["<think>Try xyzzy.</think> Look inside?"], "Look inside?"),
        (["<think>\nTry\n", "xyzzy.\n</think>\n\nLook inside?"], "Look inside?"),
        (["Try xyzzy.</think>Look inside?"], "Look inside?"),  # the server's template opened it
        (["Look inside? <THINKING>Try xyzzy."], "Look inside?"),
        (["<think>xyzzy</think>Look.<think>xyzzy</think>Inside?"], "Look.\n\nInside?"),
        (["<think>Try xyzzy.</think>"], None),
    ],
)
def test_the_friends_reasoning_in_tags_never_reaches_the_player(run, server, blocks, aside):
    server.player = playing(["no"])
    server.friend = lambda request: [text(block) for block in blocks]
    result = run("--turns", 2)
    assert [turn["aside"] for turn in result.turns] == [aside, aside]
    assert "xyzzy" not in json.dumps(server.requests) + result.transcript.read_text()


def test_the_players_reasoning_in_tags_is_thinking_and_stays_in_its_history(run, server):
    written = text("<think>A question.</think>I decline.")
    server.player = lambda request: [written, move("no")[1]]
    result = run("--solo", "--turns", 2)
    assert result.turns[0]["thinking"] == "A question."
    assert "1 thinks: A question.\n1 says: I decline.\n" in result.transcript.read_text()
    assert server.requests[1]["messages"][1]["content"][0] == written
