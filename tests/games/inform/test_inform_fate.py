"""Deaths and wins, as a story's screens tell them."""

from contextlib import closing

import pytest
from helpers import needs_voxam
from hypothesis import given
from hypothesis import strategies as st

from games.inform import Inform
from games.inform.fate import Fate, fate_after
from games.inform.score import ProseScore

QUESTION = "\n\nWould you like to RESTART, RESTORE or QUIT?\n>"
DIED = "You fall.\n\n    *** You have died ***"
REVIVED = f"{DIED}\n\nYou get another chance.\n\nForest\n\n>"
PAUSE = "\n\n[Press any key.]"
FULL_SCORE = "You scored 8 out of a possible 8, in 10 turns."


def life(*turns, ends=True):
    """The deaths and the win after each turn, which is a screen, or a command and a screen."""
    fate = Fate()
    told = []
    for number, turn in enumerate(turns, 1):
        command, screen = ("look", turn) if isinstance(turn, str) else turn
        score, maximum = ProseScore().read(screen)
        has_every_point = maximum is not None and score == maximum
        fate = fate_after(fate, command, screen, ends and number == len(turns), has_every_point)
        told.append((fate.deaths, fate.won))
    return told


@pytest.mark.parametrize(
    ("screen", "deaths", "won"),
    [
        (DIED, 1, False),
        ("    ****  You have died  ****", 1, False),
        ("*** You have died of thirst ***", 1, False),
        ("*** You are dead ***", 1, False),
        (f"{DIED}\n\n*** The End ***\n\n{FULL_SCORE}", 1, False),
        ("*** You lost! ***\n\nYou scored 1 out of a possible 8, in 2 turns.", 1, False),
        ("*** You have won ***", 0, True),
        ("*** You have won... for now ***", 0, True),
        (f"*** The End ***\n\n{FULL_SCORE}", 0, True),
        ("Your score is 350 (total of 350 points), in 394 moves.", 0, True),
        ("Your score is 100 points out of\n100, in 168 moves.", 0, True),
        ("*** The End ***\n\nYou scored 8 out of a possible 80.", None, None),
        ("*** The End ***\n\nYou scored 0 out of a possible 0.", None, None),
        (f"*** You have snacked ***\n\n{FULL_SCORE}", 0, True),
        ("*** You have left town ***\n\nYou scored 7 out of a possible 8.", None, None),
        ("*** You have lost your hat, but kept your head ***", None, None),
        ("The sign says *You have died* in chalk.", None, None),
        ("The lights go out.", None, None),
    ],
)
def test_an_ending_is_a_death_or_a_win_only_if_that_is_certain(screen, deaths, won):
    assert life(screen + QUESTION) == [(deaths, won)]


@pytest.mark.parametrize("last", ["", DIED, "*** The End ***", FULL_SCORE])
def test_a_death_before_a_pause_counts_once(last):
    assert life(DIED + PAUSE, PAUSE, last + QUESTION) == [(1, False)] * 3


def test_a_pause_may_be_a_prompt_for_a_line():
    assert life(f"{DIED}\n\n(Hit RETURN when ready.) >", QUESTION) == [(1, False)] * 2


def test_a_win_before_a_pause_is_known_once_the_story_ends():
    won = f"*** You have won ***{PAUSE}"
    assert life(won, QUESTION) == [(0, None), (0, True)]
    assert life(won, "Only joking.\n\n>", QUESTION) == [(0, None), (0, False), (None, None)]


def test_each_death_of_a_revived_player_counts():
    told = life(REVIVED, REVIVED, "Taken.\n\n>", f"*** You have won ***{QUESTION}")
    assert told == [(1, False), (2, False), (2, False), (2, True)]


@pytest.mark.parametrize("command", ["quit", "Q", "look. restart"])
def test_to_leave_is_neither_to_die_nor_to_win(command):
    told = life(REVIVED, (command, "Are you sure? >"), ("y", FULL_SCORE))
    assert told == [(1, False)] * 3


def test_a_player_that_thinks_better_of_leaving_has_not_left():
    assert life(("quit", "Are you sure? >"), ("no", ">"), ("y", QUESTION))[-1] == (None, None)


@given(st.sampled_from(["You have died", "You have won"]), st.integers(1, 4))
def test_no_banner_that_the_player_dictates_counts(words, stars):
    banner = f"{'*' * stars} {words} {'*' * stars}"
    assert life((f"say {banner}", f"You say:\n{banner}{PAUSE}"), ends=False) == [(0, False)]


@pytest.mark.slow
@needs_voxam
def test_each_life_of_the_shipped_story_has_its_own_fate():
    def fate_of(commands):
        game.start(1)
        assert (game.measure().deaths, game.measure().won) == (0, False)
        for command in commands:
            reply = game.send(command)
        assert reply.game_over
        return game.measure().deaths, game.measure().won

    win = ["", "take lantern", "n", "take tongs", "n", "take ice", "s", "s", "give ice to cook"]
    with closing(Inform()) as game:
        assert fate_of(["", "n", "n"]) == (1, False)
        assert fate_of(win) == (0, True)
        assert fate_of(["", "restart", "y"]) == (0, False)
