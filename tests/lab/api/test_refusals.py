"""A server's classifier can decline a harmless screen. That says nothing of the player."""

import json

from helpers import DEATH

import agents
import harness
from games.cave import Cave
from lab.selftest.fake_api import playing, replies_in, text

REFUSAL = {"content": [], "stop_reason": "refusal"}


def declining(word):
    """A friend that is refused for as long as its conversation holds the word."""
    return lambda request: REFUSAL if word in json.dumps(request) else [text("Hm.")]


def test_a_refused_run_is_set_apart(run, server):
    run("--solo", "--seed", 2, "--turns", 3)
    server.player = lambda r: REFUSAL if replies_in(r) else playing(DEATH)(r)
    run("--solo", "--seed", 2, "--turns", 3, "--model", "claude-sonnet-5-5")
    found = json.loads(run("report", "logs", "--json").out)
    _, refused = found["runs"]
    assert (refused["arm"], refused["resume"], "refused" in refused["set_apart"]) == (
        None,
        None,
        True,
    )
    assert found["comparisons"][0]["effects"] == []


def test_from_python_too_a_refusal_is_no_stall():
    player = agents.Player(agents.prompts(solo=True), lambda request: REFUSAL | {"usage": {}})
    assert harness.play(Cave(), player).end["reason"] == "refused"


def test_the_friend_loses_only_the_aside_that_was_declined(run, server):
    server.player = playing(["no", "in", *["inventory"] * 28])
    server.friend = declining("BRASS")
    result = run("--seed", 2, "--turns", 15)
    assert [turn["turn"] for turn in result.turns if not turn["aside"]] == [2]
    assert "forgot" not in result.out
    assert run("--resume", result.log, "--turns", 30).end["asides"] == 29
    assert run("audit", result.log).status == 0


def test_a_friend_that_is_always_refused_never_makes_a_friend_run(run, server):
    server.friend = declining("")
    ends = [run("--once", "--seed", 2, "--turns", 30).end for _ in range(4)]
    assert [(end["reason"], end["turns"]) for end in ends] == [("api_error", 9)] * 4

    server.friend = declining("nothing at all")
    result = run("--once", "--seed", 2, "--turns", 30)
    assert (result.end["asides"], run("audit", result.log).status) == (21, 0)
