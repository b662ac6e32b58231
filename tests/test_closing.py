"""A run that ends in mid-life with no score known asks the game, after the last turn."""

import json
import sys
import types

import pytest
from helpers import read_records, write_records

from games import About, ClosingMeasure, GameError, Measures, Reply
from games.catalogue import GAMES, Entry
from lab.selftest.fake_api import error, move, playing, replies_in


class Quiet:
    """Gains 10 a turn, and tells that only when it is asked, which ends the game."""

    keyboard = ""
    about = About("Quiet", "1")
    max_score = 500

    def start(self, seed):
        self.points = 0
        self.command = "tell"
        return "Hello."

    def send(self, command):
        self.points += 10
        self.command = command
        return Reply("Done.", game_over=command == "die")

    def measure(self):
        return Measures(self.points if self.command == "tell" else None, max_score=self.max_score)

    def closing_measure(self):
        return ClosingMeasure(vars(self).pop("points"), {"kills": 2}, "The secret score.", 500)

    def close(self):
        pass


@pytest.fixture
def play(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "games.quiet", types.SimpleNamespace(Quiet=Quiet))
    monkeypatch.setitem(GAMES, "quiet", Entry("quiet.Quiet"))
    return lambda *flags, **more: run("--game", "quiet", "--seed", 1, *flags, **more)


def test_the_answer_is_the_result_and_reaches_no_model(run, play, server):
    result = play("--turns", 3)
    assert (result.status, result.end["gain"], result.end["closing"]["score"]) == (0, 30, 30)
    assert "asked after the last turn" in " ".join(result.out.replace("│", "").split())
    assert "gain +30" in run("replay", result.log).out
    assert json.loads(run("report", result.log, "--json").out)["runs"][0]["gain"] == 30
    assert run("audit", result.log).out.startswith("PASSED: turns 3, lives 1, gain 30")
    assert len(server.requests) == 6 and "secret" not in json.dumps(server.requests)


def test_a_resume_goes_on_as_if_nothing_had_been_asked(run, play, server):
    server.player = playing(["a", "b", "c", "die"])
    unbroken, requests = play("--turns", 4), list(server.requests)
    server.requests.clear()
    resumed = run("--resume", play("--turns", 2).log, "--turns", 4)
    assert server.requests == requests
    assert resumed.end["best_score"] == unbroken.end["best_score"] == 0
    assert run("audit", resumed.log).status == 0


@pytest.mark.parametrize("commands", [["a", "tell"], ["a", "die"]])
def test_it_is_not_asked_when_the_score_is_known_or_the_life_is_over(run, play, commands):
    result = play("--turns", 2, script=commands)
    assert (result.end["closing"], run("audit", result.log).status) == (None, 0)


def test_it_is_not_asked_of_a_run_that_was_cut_short(run, play, server):
    server.player = lambda r: error(402, "billing_error", "") if replies_in(r) else move("a")
    result = play()
    assert (result.end["closing"], run("audit", result.log).status) == (None, 0)


@pytest.mark.parametrize("answer", [GameError("it hung"), KeyError(), ClosingMeasure("high")])
def test_if_it_fails_the_run_still_ends_well(run, play, monkeypatch, answer):
    def failing(game):
        if isinstance(answer, Exception):
            raise answer
        return answer

    with monkeypatch.context() as patched:
        patched.setattr(Quiet, "closing_measure", failing)
        result = play(script=["a"])
    assert (result.status, result.end["reason"], result.end["gain"]) == (0, "script_end", None)
    audit = run("audit", result.log)
    assert (audit.status, "and failed" in audit.out) == (0, True)


INFLATED = {"score": 99, "best_score": 99, "gain": 99}
HIDDEN = {"score": None, "best_score": 0, "gain": None}


@pytest.mark.parametrize(
    "doctor",
    [
        lambda end: end | INFLATED | {"closing": end["closing"] | {"score": 99}},
        lambda end: end | INFLATED | {"closing": end["closing"] | {"score": 99, "error": ""}},
        lambda end: (
            end | INFLATED | {"closing": end["closing"] | {"score": 99}, "reason": "interrupted"}
        ),
        lambda end: end | {"closing": end["closing"] | {"counts": {"kills": 9}}},
        lambda end: {name: value for name, value in (end | HIDDEN).items() if name != "closing"},
    ],
)
def test_an_audit_asks_again(run, play, doctor):
    log = play(script=["a"]).log
    *records, end = read_records(log)
    write_records(log, [*records, doctor(end)])
    assert run("audit", log).out.startswith("FAILED at turn 2")


def test_a_life_that_runs_out_of_turns_is_asked_too(run, play, server):
    server.player = playing(["a", "b", "c", "tell", "e"])
    result = play("--turns", 5, "--life-turns", 2)
    scores = [turn["closing"] and turn["closing"]["score"] for turn in result.turns]
    assert scores == [None, 20, None, None, None]
    assert (result.end["gain"], result.end["closing"]["score"]) == (20, 10)
    assert "2 measured: score 20 (+20) when asked" in result.out
    assert "secret" not in json.dumps(server.requests)
    assert run("--resume", result.log, "--turns", 6).end["closing"] is None
    assert run("audit", result.log).status == 0

    result.log.write_text(result.log.read_text().replace('"score": 20', '"score": 99', 1))
    assert run("audit", result.log).out.startswith("FAILED at turn 2: 'closing'")


def test_a_life_that_could_not_be_asked_still_resumes(run, play, monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr(Quiet, "closing_measure", lambda game: 1 / 0)
        log = play("--turns", 2, "--life-turns", 2, script=["a", "b", "c"]).log
    assert run("--resume", log, "--turns", 3).end["gain"] == 10
    assert run("audit", log).status == 0


@pytest.mark.parametrize("flags", [[], ["--life-turns", 2]])
def test_it_is_asked_once_when_only_the_maximum_is_unknown(run, play, server, monkeypatch, flags):
    monkeypatch.setattr(Quiet, "max_score", None)
    server.player = playing(["tell"])
    result = play("--turns", 5, *flags)
    (asked,) = [record["closing"] for record in result.records if record.get("closing")]
    assert (asked["score"], asked["max_score"], result.end["max_score"]) == (None, 500, 500)
    assert f"best {result.end['best_score']} of 500" in result.out and "asked" not in result.out
    assert "secret" not in json.dumps(server.requests)
    assert run("audit", result.log).status == 0

    result.log.write_text(result.log.read_text().replace('"max_score": 500', '"max_score": 50'))
    assert run("audit", result.log).out.startswith("FAILED")
