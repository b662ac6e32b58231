"""--pool: a folder of stories as one benchmark, by their share of the maximum."""

import re
import shutil
from pathlib import Path

import pytest
from helpers import LOGS, needs_voxam
from report_helpers import Page, compared, edit, effect_means, example, made_up, report, rows, story

STORIES = {"a": ("short.z5", 30), "b": ("middling.z5", 70), "c": ("long.z5", 360)}


def played(digit, model, *scores, maximum=None, seed=1, title=None):
    """A story that tells no starting score, with a life for each of these scores."""
    its_title, its_maximum = STORIES[digit]

    def as_told(record):
        if "score" not in record:
            return record
        score = record["score"] - 36 if record.get("out_of_turns") else None
        told = {"score": score, "start_score": None, "max_score": maximum or its_maximum}
        return record | told

    settings = story(digit, title or its_title)
    edit(made_up(seed, *scores, model=model, turns=4, **settings), as_told)


@pytest.fixture
def two_players(run):
    for model, scores in {"broad": (30, 45, 10), "narrow": (0, 0, 120)}.items():
        for digit, score in zip(STORIES, scores, strict=True):
            played(digit, model, 0, score)


def test_players_are_ranked_by_share_and_not_by_points(run, two_players):
    game = compared(run, "--pool")
    broad, narrow = (1 + 45 / 70 + 10 / 360) / 3, 120 / 360 / 3
    assert game["pool"]["means"] == pytest.approx({"broad": broad, "narrow": narrow})
    assert [one["mean"] for one in game["arms"]] == pytest.approx([broad, narrow])
    for measure in ("share", "learning_share"):
        assert effect_means(game, measure) == pytest.approx({"narrow minus broad": narrow - broad})
    assert {effect["measure"] for effect in game["effects"]} == {"share", "learning_share"}
    assert [row["max_score"] for row in rows(run, "logs", "--pool")][:3] == ["30", "70", "360"]


def test_the_table_has_a_row_for_each_story_by_name_and_the_mean_at_its_foot(run, two_players):
    out = run("report", "logs", "--pool", "--html", "page.html").out
    table = [line.split() for line in out.split("maximum\n")[1].split("\n\n")[0].splitlines()]
    assert table == [
        ["story", "broad", "narrow"],
        ["long.z5", "2.8%", "33.3%"],
        ["middling.z5", "64.3%", "0.0%"],
        ["short.z5", "100.0%", "0.0%"],
        ["mean", "55.7%", "11.1%"],
    ]
    assert "aaaaaaaa" not in out and "--pool" not in out and "gain" not in out
    assert "55.7%" in Page("page.html").text
    effects = Page("page.html-files/effects-on-share-3-stories.svg").text.split()
    assert {"-44.6%", "-100", "stories"} <= set(effects)
    by_turn = Page("page.html-files/mean-share-by-turn-3-stories.svg").text
    assert "maximum (%)" in by_turn and "60" in by_turn.split()


def test_a_story_with_no_share_is_set_apart_by_name_and_the_foot_stays_fair(run):
    for model in ("x", "y"):
        played("a", model, 15)
        played("b", model, 7, maximum=5)  # which the player has passed, so it was none
    played("c", "x", 360)
    found = report(run, "logs", "--pool")
    assert {one["set_apart"] for one in found["runs"]} == {None, "middling.z5 told no maximum"}
    (game,) = found["comparisons"]
    assert (game["pool"]["means"], game["missing"]) == ({"x": 0.5, "y": 0.5}, {"y": ["long.z5"]})
    assert re.search(
        "mean of the 1 in every arm +50.0% +50.0%", run("report", "logs", "--pool").out
    )


def test_a_story_counts_once_whatever_its_seeds_and_names(run):
    played("a", "x", 30, seed=1)
    played("a", "x", 0, seed=2, title="the same.z5")
    played("b", "x", 7, title="long.z5")
    played("c", "x", 36)
    made_up(1, 99)
    cave, stories = report(run, "logs", "--pool")["comparisons"]
    by_story = {"long.z5 (bbbbbbbb)": 0.1, "long.z5 (cccccccc)": 0.1, "short.z5": 0.5}
    assert (stories["title"], stories["arms"][0]["by_seed"]) == ("3 stories", by_story)
    assert (cave["pool"], cave["arms"][0]["mean"]) == (None, 99)


@pytest.mark.parametrize(
    ("name", "words"), [("shuffled-22-friend", "143 of 350"), ("icehouse-friend", "10 of 10")]
)
def test_a_run_s_own_report_gives_its_maximum_even_from_an_old_log(run, name, words):
    assert f"best {words}" in run("report", example(name)).out


@pytest.mark.slow
@needs_voxam
def test_one_more_turn_gives_an_old_log_its_maximum(run):
    Path("logs").mkdir()
    log = shutil.copyfile(LOGS / "turns-format-4-no-maximum.jsonl", "logs/turns-0.jsonl")
    assert "told no maximum" in run("report", "logs", "--pool", "--at-turn", 4).out
    assert run("audit", log).status == 0

    script = ["", "take lantern", "", "take lantern", "look"]
    run("--once", "--game", "inform", "--seed", 1, "--turns", 5, "--life-turns", 2, script=script)
    assert compared(run, "--pool", "--at-turn", 4)["pool"]["means"] == {"script": 0.2}
    assert run("audit", "logs").status == 0
