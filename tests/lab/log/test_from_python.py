"""A run that `harness.Run.save` wrote."""

import json

import pytest
from helpers import DEATH

import agents
import harness
from games import catalogue
from games.cave import Cave


class Doomed(harness.Typist):
    def __init__(self):
        self.commands = iter(DEATH * 2)

    def move(self):
        return agents.Move(next(self.commands))


class OwnCave(Cave):
    pass


def reported(run, path):
    (result,) = json.loads(run("report", path, "--json", "--html", "page.html").out)["runs"]
    return result


def test_a_saved_run_is_reported_as_the_same_script_is(run):
    harness.play(Cave(), Doomed(), turns=7, seed=2).save("mine/run.jsonl", label="mine")
    saved = reported(run, "mine/run.jsonl")
    scripted = reported(run, run("--seed", 2, "--turns", 7, script=DEATH * 2).log)

    names = ["game", "seed", "turns", "lives", "gain", "deaths", "places", "unprompted", "by_life"]
    assert [saved[name] for name in names] == [scripted[name] for name in names]
    assert (saved["label"], saved["deaths"], saved["ending"]) == ("mine", 1, "turns")
    replayed = run("replay", "mine/run.jsonl").out
    assert replayed.count(" · score ") == 7 and "Doomed, from Python" in replayed


@pytest.mark.parametrize(
    "command", [["audit"], ["--turns", 9, "--resume"], ["--at-turn", 1, "--fork"]]
)
def test_a_saved_run_cannot_be_checked_or_played_on(run, command):
    harness.play(Cave(), Doomed(), turns=3).save("run.jsonl")
    result = run(*command, "run.jsonl")
    assert result.status == 2 and "only that program can check it" in result.out + result.err


def test_the_game_is_known_by_its_adapter(run):
    games = {
        "shuffled": catalogue.open_game("shuffled", {"seed": 1}),
        f"{__name__}.OwnCave": OwnCave(),
    }
    for name, game in games.items():
        harness.play(game, Doomed(), turns=2, seed=1).save("run.jsonl")
        assert reported(run, "run.jsonl")["game"] == name


@pytest.mark.parametrize("goal", [None, "Find the gold."])
def test_models_on_the_bare_sdk_are_named_by_their_replies(run, server, goal):
    def model(name):
        create = server.client().messages.create
        return lambda request: create(model=name, max_tokens=99, **request).to_dict()

    prompts = agents.prompts(goal=goal)
    player = agents.Player(prompts, model("claude-sonnet-4-6"))
    friend = agents.Friend(prompts, model("claude-haiku-4-5"))
    harness.play(Cave(), player, friend, turns=3).save("run.jsonl")

    result = reported(run, "run.jsonl")
    assert (result["cost"], result["blind"]) == (None, not goal)
    replayed = run("replay", "run.jsonl").out
    assert "claude-sonnet-4-6, from Python" in replayed and "claude-haiku-4-5" in replayed
    assert replayed.count("friend: A scripted aside.") == 3 and "latency" not in replayed
