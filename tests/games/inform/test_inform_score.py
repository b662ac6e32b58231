"""A score that a story states in its prose, and the one that it tells when a run is over."""

from contextlib import closing

import pytest
from helpers import needs_voxam
from hypothesis import given
from hypothesis import strategies as st
from inform_helpers import FERRY, on_each_engine

from games import CanBeAsked, ClosingMeasure
from games.inform import Inform
from games.inform._meter import Meter
from games.inform._page import Page

BOAST = "You have so far scored 250 out of a possible 250."


def measured(meter, prose, line="look", status=(), game_over=False):
    meter.read(Page(list(status), [prose], "line"), line, game_over)
    return meter.measures.score


@pytest.fixture
def meter():
    return Meter(debug_build=False)


@pytest.mark.parametrize(
    ("prose", "score"),
    [
        ("You scored 10 points out of a maximum of 250.", 10),
        ("If you quit now you will have scored 20 points out of a maximum of 250.", 20),
        ("You have so far scored 0 out of a possible 90, in 7 turns.", 0),
        ("In that game you scored\n-5 out of a possible 30.", -5),
        ("I have so far scored 100 out of a possible 100.", 100),
        ("[Your score is 1 point out of 100, in 10 moves.]", 1),
        ("Your score would be 400 (total of 400 points).", 400),
        ("(Your score just went up by 3 points! Your total score is 95 out of 100.)", 95),
        ("In 196 turns, you have achieved a score of 25 out of 25 points.", 25),
        ("Your score is 3. You fall. Your score is now 2.", 2),
        ("You have scored 5 points!", None),
        ("[Your score has just gone up by 5 points.]", None),
        ("In that game you scored 0 out of a possible 0, in 59 turns.", None),
        ("The door opens when your score is 50.", None),
        ("If you score 350 out of 350, you are a master.", None),
        ("Your score is 1,500.", None),
        ("Your score is 12.5, and your score was 40% once.", None),
        ("The troll's score is 9. He scored 3 out of 4.", None),
        ("There is no score in this story.", None),
    ],
)
def test_only_a_statement_of_the_whole_score_counts(meter, prose, score):
    assert measured(meter, prose) == score


@pytest.mark.parametrize(
    ("pages", "start"),
    [
        ([("", "Title", False), ("Score: 36", "Hall", False), ("Score: 40", "Taken.", False)], 36),
        ([("Score: 0", "Hall", False), ("Score: 5", "Ouch.", True), ("", "Title", False)], 0),
        ([("", "Title", False), ("Score: 5", "Ouch.", True), ("Score: 5", "Hall", False)], None),
        ([("", "Your score is 5.", False), ("Score: 5", "Hall", False)], None),
    ],
    ids=["behind a title page", "in a later life", "first at an ending", "first in prose"],
)
def test_the_starting_score_is_given_only_if_it_cannot_have_been_earned(meter, pages, start):
    for status, prose, game_over in pages:
        measured(meter, prose, status=[status], game_over=game_over)
    assert meter.measures.start_score == start


def test_in_play_the_status_line_outranks_the_prose(meter):
    assert measured(meter, "Pinball! Your score is 900.", status=["Hall  Score: 4"]) == 4


def test_the_players_own_words_are_no_score_now_or_later(meter):
    assert measured(meter, f'"{BOAST}", you say.', f"say {BOAST}") is None
    measured(meter, "Written.", "write your score is 99 in the book")
    assert measured(meter, "It reads: your score is 99") is None
    assert measured(meter, "Your score is 9") is None  # a story may cut a line short
    assert measured(meter, "Your score is 7.", "score") == 7


def test_a_name_that_was_typed_key_by_key_is_no_score(meter):
    for key in BOAST:
        meter.note_key(key)
    assert measured(meter, f"Here lies {BOAST}", game_over=True) is None


@pytest.mark.parametrize(
    "line",
    [
        "turn dial to 20",
        "set pointer to 20",
        "take 20 coins out of box",
        "learn spell 20",
        "feed scorpion 20 flies",
        "say my score is 120",
    ],
)
def test_a_number_that_was_typed_for_another_purpose_spoils_no_score(meter, line):
    assert measured(meter, "Click. Your score is now 20.", line) == 20


@given(st.text(max_size=20), st.integers(-999, 10**6), st.sampled_from([str, str.upper, str.lower]))
def test_no_line_that_a_story_repeats_gives_a_score(before, number, case):
    meter = Meter(debug_build=False)
    line = f"{before} You scored {number} out of 9. Your score is {number}."
    assert measured(meter, f"You say: {case(line)}", line) is None


@pytest.mark.slow
@needs_voxam
def test_a_story_at_its_prompt_is_asked_for_its_score():
    with closing(Inform(FERRY, "voxam")) as game:
        assert isinstance(game, CanBeAsked)
        assert game.closing_measure() is None  # it has not started
        game.start(1)
        assert game.closing_measure() == ClosingMeasure(None, max_score=9)  # it waits for a key
        game.start(1)
        for command in ("", "fish", "keep", "mine"):
            game.send(command)
        assert game.measure().score is None
        answer = " Jetty\n\nYou have so far scored 1 out of a possible 9.\n\n>"
        assert game.closing_measure() == ClosingMeasure(1, screen=answer, max_score=9)
        assert game.send("dive").game_over
        assert game.closing_measure() is None


@on_each_engine("ulx")
@pytest.mark.slow
def test_a_life_may_start_in_mid_life_and_after_a_closing_measure(kind, interpreter):
    def life():
        opening = game.start(1)
        return [opening, game.measure()] + [(game.send(line), game.measure()) for line in commands]

    commands = ["", "fish", "north"]
    with closing(Inform(FERRY, interpreter)) as game:
        first = life()
        assert life() == first
        assert game.closing_measure().score == 1
        assert repr(life()) == repr(first).replace("max_score=None", "max_score=9")


@pytest.mark.slow
@needs_voxam
def test_a_score_in_prose_sets_the_best_and_never_the_start(run):
    script = ["", "fish", "score", "fish", "dive"]
    end = run("--game-path", FERRY, "--interpreter", "voxam", script=script).end
    assert (end["best_score"], end["start_score"], end["gain"]) == (2, None, None)


@pytest.mark.parametrize(
    ("prose", "maximum"),
    [
        ("You have so far scored 10 out of a possible 30, in 13 turns.", 30),
        ("Your score is 0 of a possible 200, in 12 turns.", 200),
        ("Your score is 0 points out of\n150, in 7 moves.", 150),
        ("You will have scored 20 points out of a maximum of 250.", 250),
        ("Your score would be 0 (out of 80 points).", 80),
        ("Your score is 15 (total of 350 points), in 12 moves.", 350),
        ("You have achieved a score of 5 out of 25 points.", 25),
        ("You have achieved a score of 5, a total of 3 more than before.", None),
        ("Your score is 5. You have found 5 out of 12 treasures.", None),
        ("You scored 0 out of a possible 0, in 59 turns.", None),
        ("Your score is 5 out of 1,000.", None),
        ("If you scored 9 out of 10, you would pass.", None),
        ("The judge gives it 9 out of 10.", None),
    ],
)
def test_a_maximum_is_one_that_follows_a_stated_score(meter, prose, maximum):
    measured(meter, prose)
    assert meter.measures.max_score == maximum


@pytest.mark.parametrize(
    ("prose", "line", "maximum"),
    [
        ("Grunk have 1 out of 7 so far.", "score", 7),
        ("Your potential is 1 of a possible 7, in 12 moves.", "SCORE", 7),
        ("Grunk have 1 out of 7 so far.", "count pigs", None),
        ("Grunk have 2 out of 7 so far.", "score", None),
        ("You have 1 out of 7 keys.", "score", None),
        ("Wit: 1 out of 7. Charm: 1 out of 9.", "score", None),
    ],
)
def test_other_words_count_only_beside_the_known_score_when_asked(meter, prose, line, maximum):
    measured(meter, prose, line, status=["Field   Score: 1"])
    assert meter.measures.max_score == maximum


@given(st.integers(1, 999), st.integers(1, 999))
def test_no_maximum_that_the_player_dictates_counts(score, maximum):
    meter = Meter(debug_build=False)
    line = f"write your score is {score} out of {maximum}"
    measured(meter, "Written.", line, status=[f"Field   Score: {score}"])
    measured(meter, line, "score", status=[f"Field   Score: {score}"])
    assert meter.measures.max_score is None
