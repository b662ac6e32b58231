"""Lives side by side: learning, deaths and wins."""

import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from helpers import DEATH
from report_helpers import DEEP, IDLE, LEARNER, Page, edit, findings, report, rows

QUIT = ["quit", "y"]


def on_turn(number, **fields):
    def change(record):
        is_that_turn = record["type"] == "turn" and record["turn"] == number
        return record | fields if is_that_turn else record

    return change


def charts_on(page):
    found = re.findall(r"(?s)<figure>\s*(<svg.*?</svg>)", Path(page).read_text())
    return [ElementTree.fromstring(svg) for svg in found]


def test_all_that_a_lesson_bought_counts_though_the_first_life_was_short(run):
    run("--seed", 1, script=LEARNER)
    assert report(run)["runs"][0]["learning"] == 27
    assert rows(run)[0]["learning"] == "27.0"
    out = run("report").out
    assert "Its learning is +27.0" in out
    assert re.search(r"\n 1 +1 +15 +\+0 *\n 2 \(cut short\) +16 +\d+ +\+27 +\+27", out)


@pytest.mark.parametrize(
    ("later", "learning"),
    [
        (["no", *QUIT], -25),  # it ended, so it counts whole
        ([*IDLE, "look"], None),  # cut short, one turn before it had played as long as the first
        ([*IDLE, "look", "look"], -25),
        ([*DEEP, *QUIT, "no", *QUIT, *IDLE[:2]], -25 / 2),
    ],
)
def test_a_life_that_the_run_s_end_cut_short_counts_only_if_it_had_as_long(run, later, learning):
    found = findings(run, script=[*DEEP, *QUIT, *later])
    assert found["learning"] == pytest.approx(learning)


@pytest.mark.parametrize(("turn", "learning"), [(5, None), (16, 25)])
def test_after_a_first_life_that_was_won_there_is_nothing_to_learn(run, turn, learning):
    log = run("--seed", 2, script=[*IDLE[:3], *QUIT, *DEEP, *QUIT]).log
    edit(log, on_turn(turn, won=True))
    found = report(run)["runs"][0]
    assert (found["learning"], found["wins"], rows(run)[0]["wins"]) == (learning, 1, "1")
    out = run("report").out
    assert ("nothing to learn" in out) == (learning is None)
    assert "It won once. The game ended once with no known death or win." in out


def test_a_life_that_ran_out_of_turns_is_whole_and_is_no_death_and_no_win(run):
    found = findings(run, "--life-turns", 9, script=[*IDLE, *DEEP, *IDLE[:2]])
    lives = [(life["gain"], life["out_of_turns"], life["cut_short"]) for life in found["by_life"]]
    assert lives == [(0, True, False), (25, True, False), (0, False, True)]
    assert (found["learning"], found["deaths"], found["fates"]) == (25, 0, [])
    assert not found["wins"]
    assert re.search(r"2 \(out of turns\) +10 +9 +\+25", run("report", "--html", "page.html").out)
    assert Page("page.html").text.count("· out of turns") == 2


def test_what_the_game_told_at_the_end_of_such_a_life_counts_in_that_life(run):
    log = run("--life-turns", 3, script=IDLE[:3] * 2).log
    edit(log, lambda record: record | {"score": None} if record["type"] == "turn" else record)
    for turn, score in ((3, 46), (6, 40)):
        closing = {"score": score, "counts": {"kills": turn}, "screen": f"You have {score}."}
        edit(log, on_turn(turn, closing=closing))
    found = report(run, "--html", "page.html")["runs"][0]
    lives = [(life["gain"], life["counts"]["kills"]) for life in found["by_life"]]
    assert (lives, found["gain"], found["learning"]) == ([(10, 3), (4, 6)], 10, -6)
    text = Page("page.html").text
    assert "You have 46." in text and "after a life's last turn, and no model saw it" in text


def test_forget_with_one_life_names_the_flag_that_gives_more(run):
    assert "--life-turns" in " ".join(findings(run, "--forget", script=IDLE)["notes"])
    assert "--life-turns" not in " ".join(findings(run, "--forget", script=DEATH * 2)["notes"])


@pytest.mark.parametrize("lives", [2, 8])
def test_the_page_draws_every_life_on_one_chart(run, lives):
    run("--seed", 2, "--life-turns", 9, script=[*IDLE, *DEEP, *IDLE * (lives - 2)])
    run("report", "--html", "page.html")
    _scores, chart = charts_on("page.html")
    assert {"Turn within the life", "life 1: +0", "life 2: +25"} <= {*chart.itertext()}
    paths = [path.get("d") for path in chart.findall(".//{*}path[@stroke-dasharray]")]
    curves = [path for path in paths if "H" in path]
    assert len(curves) == lives
    assert curves[-2:] == ["M58.0,226.0H341.9V16.0H423.0", "M58.0,226.0H423.0"]  # up at turn 7 of 9


def test_a_score_below_zero_stays_within_its_chart(run):
    log = run(script=IDLE[:2]).log
    edit(log, on_turn(1, score=-20))
    assert "█▁█ (-20 to 36)" in run("report", "--html", "page.html").out
    (chart,) = charts_on("page.html")
    curve = chart.find(".//{*}path[@stroke-dasharray]")
    assert curve.get("d") == "M58.0,30.0H240.5V226.0H423.0V30.0H423.0"  # on an axis to 40


def test_a_life_is_timed_to_the_earlier_best(run):
    dawdling = ["no", "look", "look", *DEEP[1:], *QUIT]
    found = findings(run, script=[*dawdling, *DEEP, *QUIT, *IDLE])
    times = [(life["earlier_best"], life["earlier_best_in"]) for life in found["by_life"]]
    assert times == [(None, None), (61, 7), (61, None)]
    assert [life["best_in"] for life in found["by_life"][:2]] == [9, 7]


def test_dying_in_the_same_way_again_is_noticed(run):
    fall_again = ["yes", "xyzzy", "west", *["east", "west"] * 4]
    found = findings(run, script=DEATH[:4] + fall_again)
    first, second = found["fates"][:2]
    assert first["words"] == "YOU FELL INTO A PIT AND BROKE EVERY BONE IN YOUR BODY!"
    assert (first["same_as"], second["same_as"]) == (None, 4)
