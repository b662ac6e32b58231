"""A run that `harness.Run.save` wrote."""

import json
import math
import os
from dataclasses import replace

import pytest
from helpers import DEATH, turns_in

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
    assert len(turns_in(replayed)) == 7 and "Doomed, from Python" in replayed
    assert "prompt" not in replayed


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


class Numpy:
    """Stands for one of numpy's whole numbers, which is no int."""

    def __init__(self, number):
        self.number = number

    def __index__(self):
        return self.number

    __int__ = __index__

    def __eq__(self, other):
        return self.number == other


class Scoring(Cave):
    def __init__(self, score):
        super().__init__()
        self.score = score

    def measure(self):
        return replace(super().measure(), score=self.score)


@pytest.mark.parametrize("whole", [Numpy, float])
def test_what_plainly_means_a_whole_number_is_taken(run, whole):
    settings = {"turns": whole(4), "life_turns": whole(3), "seed": whole(2), "max_cost": math.inf}
    harness.play(Scoring(whole(7)), Doomed(), **settings).save("run.jsonl")
    found = reported(run, "run.jsonl")
    names = ["turns", "life_turns", "seed", "best_score"]
    assert [repr(found[name]) for name in names] == ["4", "3", "2", "7"]
    assert catalogue.open_game("shuffled", {"seed": whole(2)}).about.deal == 2


@pytest.mark.parametrize(
    ("name", "value"),
    [("turns", 2.5), ("turns", math.inf), ("seed", None), ("seed", 2**64), ("max_cost", math.nan)],
)
def test_any_other_setting_is_refused_before_a_turn(name, value):
    with pytest.raises(ValueError, match=name):
        harness.play(None, None, **{name: value})


def test_any_other_score_or_label_is_refused_before_a_turn_or_the_file(run, tmp_path):
    played = harness.play(Scoring(2.5), Doomed())
    assert (played.end["detail"], played.records) == ("the adapter gave 2.5 as its 'score'", [])
    with pytest.raises(TypeError, match="label"):
        played.save("run.jsonl", label=3)
    assert not (tmp_path / "run.jsonl").exists()


def test_runs_on_different_deals_never_share_a_seed(run):
    for deal in (1, 2, 3):
        game = catalogue.open_game("shuffled", {"seed": deal})
        harness.play(game, Doomed(), turns=2).save(f"logs/turns-{deal}.jsonl")
    (comparison,) = json.loads(run("report", "logs", "--json").out)["comparisons"]
    assert list(comparison["arms"][0]["by_seed"]) == ["1", "2", "3"]


def test_the_newest_run_is_not_the_last_name(run):
    harness.play(Cave(), Doomed(), turns=2).save("logs/turns-wanderer-1.jsonl")
    os.utime("logs/turns-wanderer-1.jsonl", (0, 0))
    run("--label", "later", script=DEATH)
    assert json.loads(run("report", "--json").out)["runs"][0]["label"] == "later"
