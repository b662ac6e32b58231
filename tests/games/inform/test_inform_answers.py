"""What a story's stock answers tell of a command."""

from contextlib import closing

import pytest
from helpers import needs_voxam

from games.inform import Inform
from games.inform._answers import stock_verdict


@pytest.mark.parametrize(
    "answer",
    [
        "You can't see any troll here!",
        "You need to be holding the key before you can put it into something else.",
        "This dangerous act would achieve little.",
        "Cutting that up would achieve little.",
        "Digging would achieve nothing here.",
        "I don't think much is to be achieved by that.",
        "(first taking the key)\nIt seems to be locked.",
        "You can't, since the door is in the way.",
        "You would have to get off the chair first.",
        "It isn't something you can open.",
        "He's not something you can close.",
        "The lamp is already here.",
        "The cook might not like that.",
        "No, you can't set that to anything.",
        "You have to open the screen door first.",
        "Can only cook food.",
    ],
)
def test_a_refusal_was_understood_and_failed(answer):
    assert stock_verdict(f"\n{answer}\n\n>") == (True, True)


@pytest.mark.parametrize(
    ("answer", "understood"),
    [
        ("That's not a verb I recognise.", False),
        ('[I don\'t know the word "frob."]', False),
        ("There seems to be a noun missing in that sentence!", False),
        ("You can't use multiple objects with that verb.", False),
        ("You can't see any such thing.", None),
    ],
)
def test_the_parsers_complaints_failed(answer, understood):
    assert stock_verdict(f"\n{answer}\n\n>") == (understood, True)


@pytest.mark.parametrize(
    "answer",
    [
        "You can't make out much, but it is a ship.",
        "A sign reads:\nYou can't go that way.",
        "The door is closed.",
        "The crane swings north. The cook might not like that.",
        "It is already dark outside, and the road is long.",
        "What do you want to unlock it with?",
        "Time passes.",
    ],
)
def test_an_answer_that_may_be_no_refusal_tells_nothing(answer):
    assert stock_verdict(f"\n{answer}\n\n>") is None


@pytest.mark.slow
@needs_voxam
def test_the_librarys_own_refusals_are_known():
    commands = """burn lantern, cut lantern, climb lantern, dig lantern, attack lantern,
        drink lantern, eat lantern, wear lantern, open lantern, close lantern, enter lantern,
        switch on lantern, lock lantern with me, blow lantern, swing lantern, tie lantern,
        rub lantern, buy lantern, set lantern, take lantern, take me, take cook, push cook,
        kiss cook, wake cook, go, swim, sleep, empty lantern, fill lantern"""
    with closing(Inform()) as game:
        game.start(1)
        game.send("")
        game.send("take lantern")
        missed = []
        for command in commands.split(","):
            screen = game.send(command.strip()).screen
            if not (game.measure().failed and game.measure().understood):
                missed.append((command, screen))
    assert missed == []
