"""Each way in which voxam parts from Frotz and Bocfel, in a tiny story."""

import pytest
from helpers import needs, needs_voxam
from inform_helpers import HERE, PROBE, compile_story

from games.inform import Inform

pytestmark = [needs_voxam, needs("inform6"), pytest.mark.slow]
SLIPS = HERE / "slips.inf"
# Each of these stops voxam as it is published.
STOPS = {
    "nothing": "Nothing weighs 0.",
    "long": "11 44 22 2",
    "attribute": "Unset.",
    "far": "Read.",
    "stream": "Closed.",
    "unprintable": "a?b?c",
    "tab": "a   b",
    "null": "Whole.",
    "nowhere": "Gone.",
}


@pytest.fixture
def started(tmp_path):
    games = []

    def start(switch, source=SLIPS, edit=bytes):
        story = compile_story(source, tmp_path / "story", switch)
        story.write_bytes(edit(story.read_bytes()))
        games.append(Inform(story, "voxam"))
        games[-1].start(1)
        return games[-1]

    yield start
    for game in games:
        game.close()


def answer(game, command):
    return game.send(command).screen.removesuffix("\n\n>").split("\n\n")[-1]


@pytest.mark.parametrize("version", ["-v3", "-v5"])
def test_a_slip_is_played_through(started, version):
    game = started(version)
    assert {word: answer(game, word) for word in STOPS} == STOPS


def test_a_slip_on_the_screen_is_played_through(started):
    assert started("-v5").send("screen").screen == "Top\n\nDrawn.\n\n>"


def test_high_memory_may_begin_anywhere(started):
    game = started("-v5", edit=lambda data: data[:4] + b"\0\x40" + data[6:])
    assert answer(game, "hello") == "What?"


@pytest.mark.parametrize("version", ["-v3", "-v5"])
def test_restoring_what_was_never_saved(started, version):
    game = started(version)
    game.send("restore")
    assert answer(game, "never") == "Failed."


@pytest.mark.parametrize("version", ["-v3", "-v5"])
def test_a_word_with_an_accent_can_be_typed(started, version):
    game = started(version)
    words = ["käse", "KÄSE", "kase", "k😀se"]
    assert [answer(game, word) for word in words] == ["Käse!"] * 2 + ["What?"] * 2


def test_a_quote_box_does_not_show_through_the_next(started):
    game = started("-v5")
    boxes = [game.send("quote").screen.splitlines()[0] for _ in range(2)]
    assert boxes == ["A long quotation", "Short"]


def test_the_status_window_grows_to_hold_what_is_drawn_below_it(started):
    assert started("-v5").send("below").screen == "Row 3\n\n>"


def test_a_story_may_ask_for_a_clock_in_its_status_line(started):
    assert answer(started("-v5"), "clock") == "Time."


@pytest.mark.parametrize("version", ["-v3", "-v5"])
def test_a_story_that_restarts_itself_has_ended_a_life(started, version):
    ending = started(version).send("restart")
    assert ending.game_over
    assert ending.screen.endswith("Play again!")


def test_a_glulx_restart_ends_a_life_unless_it_carries_something_over(started):
    assert started("-G", PROBE).send("begin again").game_over
    game = started("-G", PROBE)
    assert [game.send(command).game_over for command in ("keep", "begin again")] == [False, False]
