"""--human: a person is a fair baseline only if they are told just what a model is."""

import io
import json
import re

import pytest
from helpers import DEATH, write_records

from lab.selftest.fake_api import error, playing

SHUFFLED = ["--game", "shuffled", "--seed", 2, "--life-turns", 4, "--turns", 7]
FRIEND = ["--friend-model", "claude-haiku-4-5"]


@pytest.fixture
def as_a_person(run, monkeypatch):
    """The result, the words that were shown while the run lasted, and what came after."""

    def play(lines, *flags):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in lines)))
        result = run("--human", *flags)
        during, after = result.out.split("honest-adventure", 1)
        return result, words(during), after

    return play


def words(text):
    return set(re.findall(r"[A-Za-z]+|\d+", text))


def test_a_person_is_shown_what_a_model_is_sent_and_no_more(run, server, as_a_person):
    lines = [*DEATH, "in", "look"]
    server.player = playing(lines)
    run(*SHUFFLED, "--turns", 8)
    request = [request for request in server.requests if "tools" in request][-1]
    sent = words(json.dumps(request).replace("\\n", " "))

    _, during, after = as_a_person(lines, *SHUFFLED, *FRIEND)
    assert during - sent == words("typing line Enter Ctrl D ends run")
    assert words("The game has started again. A friend is watching. A scripted aside.") <= during
    for held_back in ("Shuffled Cave", "dealt by the seed", "4 turns at most", "best 36"):
        assert held_back in after


def test_a_person_is_given_the_goal_and_not_the_friends_failures(as_a_person, server, pauses):
    server.friend = lambda request: error(529, "overloaded_error", "busy")
    _, during, _ = as_a_person(["no"], "--goal", "Find gold.", *FRIEND)
    assert "gold" in during and not during & {"retrying", "failed", "overloaded"}


def test_a_replay_of_a_persons_run_shows_everything(run, as_a_person):
    result, _, _ = as_a_person(DEATH, "--seed", 2)
    assert "died" in run("replay", result.log).out


def test_a_person_who_has_seen_the_cards_is_not_called_blind(run, as_a_person):
    def is_blind(log):
        return json.loads(run("report", log, "--json").out)["runs"][0]["blind"]

    result, _, _ = as_a_person(["no"], *SHUFFLED)
    first, *rest = result.records
    assert is_blind(result.log)

    _, during, _ = as_a_person(["in"], "--resume", result.log)
    assert "ROAD" in during and not during & {"Shuffled", "resume", "7"}
    assert not is_blind(result.log)

    write_records(result.log, [first | {"format": 4}, *rest])
    assert not is_blind(result.log)
