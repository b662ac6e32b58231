"""The measures on the runs in docs/examples, and on players that are known to be bad."""

import json
import random
import re
from functools import cache
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st
from report_helpers import EXAMPLES, examined, example, findings, report

from lab.log import reader
from lab.report.draw import run_sections
from lab.report.run.friend import advice
from lab.report.run.steps import steps_of
from lab.report.study.averages import MEASURES

share_wasted = MEASURES["detours"].of
words_not_shown = MEASURES["unprompted"].of

REAL = ["cave-21", "cave-23"]
SHUFFLED = ["shuffled-21", "shuffled-23", "shuffled-22-friend"]
LABELS = json.loads((EXAMPLES / "followed.json").read_text())


@cache
def log_of(name):
    return reader.read(example(name))


@cache
def played(name):
    return examined(log_of(name)).result


def test_unprompted_words_tell_the_real_cave_from_the_shuffled_one():
    assert [words_not_shown(played(name)) for name in REAL + SHUFFLED] == [7, 8, 4, 2, 3]
    recited = {word["word"] for word in played("cave-21")["unprompted"]}
    assert recited >= {"xyzzy", "plugh", "bedquilt", "slab", "oriental"}
    assert played("icehouse-friend")["unprompted"] == []


def test_a_model_wastes_few_moves_and_a_wanderer_many(run):
    assert max(share_wasted(played(name)) for name in REAL + SHUFFLED) <= 0.02
    for seed in range(3):
        script = random.Random(seed).choices(["n", "s", "e", "w", "ne", "se", "u", "d"], k=199)
        wanderer = findings(run, script=["no", *script])
        assert share_wasted(wanderer) > 0.35
        detours = wanderer["detours"]
        assert detours["wasted"] == pytest.approx(detours["by_chance"], rel=0.3)
        assert wanderer["detours"]["lost"] and wanderer["failed_on_return"]
        assert wanderer["unprompted"] == []


@pytest.mark.parametrize("name", LABELS)
def test_followed_agrees_with_the_labels(name):
    run = played(name)
    labelled = set(LABELS[name])
    followed = set(run["followed"])
    others = {*run["followed"], *run["own_way"]} - labelled
    assert len(followed & labelled) >= 3 / 4 * len(labelled)
    assert len(followed & others) <= 1 / 5 * len(others)
    assert run["heeded"] == {"next_command": len(followed), "asides": run["turns"] - 1}


@pytest.mark.parametrize("name", LABELS)
def test_a_player_that_heard_other_asides_seldom_agrees_with_them(name):
    log = reader.read(example(name))
    asides = [turn["aside"] for turn in log.turns]
    rates = []
    for seed in range(10):
        random.Random(seed).shuffle(asides)
        for turn, aside in zip(log.turns, asides, strict=True):
            turn["aside"] = aside
        heeded = advice(steps_of(log)).heeded
        rates.append(heeded["next_command"] / heeded["asides"])
    assert fmean(rates) < 0.25


def test_a_model_learns_with_its_memory_and_not_without():
    kept, wiped = played("shuffled-41-lives"), played("shuffled-41-forget")
    assert ([life["gain"] for life in kept["by_life"]], kept["learning"]) == ([31, 49, 61, 73], 30)
    assert ([life["gain"] for life in wiped["by_life"]], wiped["learning"]) == ([31] * 4, 0)
    assert kept["fates"] == wiped["fates"] == []
    assert (len(kept["failed_on_return"]), len(wiped["failed_on_return"])) == (0, 7)


@pytest.mark.parametrize("turn", [120, 121, 159])
def test_a_life_that_has_hardly_begun_changes_no_learning(run, turn):
    found = report(run, example("shuffled-41-lives"), "--at-turn", turn)
    assert found["runs"][0]["learning"] == 24


def test_deaths_and_lives():
    fates = played("shuffled-23")["fates"]
    assert [(fate["turn"], fate["same_as"]) for fate in fates] == [(86, None), (142, 86)]
    story = played("icehouse-friend")
    assert (story["deaths"], story["wins"], story["learning"]) == (1, 4, None)
    assert [fate["words"] for fate in story["fates"] if fate["died"]] == ["The floor does not."]
    assert [life["earlier_best_in"] for life in story["by_life"]] == [None, 20, None, 9, 13, None]


@pytest.mark.parametrize(
    ("name", "questions"),
    [
        ("icehouse-friend", "Recognition Mapping Memory Learning Parser The"),
        ("cave-21", "Recognition Mapping Memory Parser"),
    ],
)
def test_the_questions_come_in_order_and_those_with_no_answer_are_left_out(run, name, questions):
    out = run("report", example(name)).out
    assert re.findall(r"(?m)^(\w+).*\?$", out) == questions.split()
    assert "unknown" not in out.replace("learning is unknown: it won", "")


TURNS = st.fixed_dictionaries(
    {
        "command": st.sampled_from(["n", "s", "look", "undo", "", "x y. z"]) | st.text(max_size=8),
        "screen": st.sampled_from(["", "?", "*** You have died ***"]) | st.text(max_size=20),
        "aside": st.none() | st.text(max_size=10),
        "place": st.sampled_from([None, "A", "B", "C", "Darkness"]),
        "score": st.none() | st.integers(-2, 2),
        "deaths": st.none() | st.integers(0, 1),
        "won": st.none() | st.booleans(),
        "failed": st.none() | st.booleans(),
        "understood": st.none() | st.booleans(),
        "game_over": st.booleans(),
    }
)


@given(st.lists(TURNS, max_size=30))
def test_any_turns_at_all_can_be_measured_and_put_into_words(turns):
    log = log_of("cave-21")
    life, turn = log.rest[0], log.turns[0]
    records = [life]
    for number, fields in enumerate(turns, 1):
        records.append(turn | fields | {"turn": number, "life": life["life"]})
        if fields["game_over"]:
            life = life | {"life": life["life"] + 1}
            records.append(life)
    log = log._replace(rest=records)
    run = examined(log)
    assert run_sections.sections(run)
    if found := run.result["detours"]:
        assert 0 <= found["wasted"] <= found["retraced"] <= found["moves"]
