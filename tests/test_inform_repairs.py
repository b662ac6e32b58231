"""Each way in which voxam parts from Frotz and Bocfel, in a tiny story, under each revision."""

import pytest
from helpers import ROOT, needs, needs_voxam
from test_inform import compile_story

from games.catalogue import open_game

pytestmark = [needs_voxam, needs("inform6"), pytest.mark.slow]
SLIPS = ROOT / "tests/inform/slips.inf"
# These stopped the released engine, so playing on spoils no log of revision 1.
ONCE_STOPS = {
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

    def start(switch, revision, source=SLIPS, edit=bytes):
        story = compile_story(source, tmp_path / "story", switch)
        story.write_bytes(edit(story.read_bytes()))
        options = {"game_path": story, "interpreter": "voxam"}
        games.append(open_game("inform", options, revision))
        assert games[-1].about.revision == revision
        games[-1].start(1)
        return games[-1]

    yield start
    for game in games:
        game.close()


def answer(game, command):
    return game.send(command).screen.removesuffix("\n\n>").split("\n\n")[-1]


@pytest.mark.parametrize("revision", [1, 2])
@pytest.mark.parametrize("version", ["-v3", "-v5"])
def test_a_slip_is_played_through(started, version, revision):
    game = started(version, revision)
    assert {word: answer(game, word) for word in ONCE_STOPS} == ONCE_STOPS


@pytest.mark.parametrize("revision", [1, 2])
def test_a_slip_on_the_screen_is_played_through(started, revision):
    assert started("-v5", revision).send("screen").screen == "Top\n\nDrawn.\n\n>"


@pytest.mark.parametrize("revision", [1, 2])
def test_high_memory_may_begin_anywhere(started, revision):
    game = started("-v5", revision, edit=lambda data: data[:4] + b"\0\x40" + data[6:])
    assert answer(game, "hello") == "What?"


@pytest.mark.parametrize(
    ("version", "revision", "said"),
    [("-v3", 1, "Ok."), ("-v3", 2, "Failed."), ("-v5", 1, "Failed."), ("-v5", 2, "Failed.")],
)
def test_restoring_what_was_never_saved(started, version, revision, said):
    game = started(version, revision)
    game.send("restore")
    assert answer(game, "never") == said


@pytest.mark.parametrize("version", ["-v3", "-v5"])
def test_a_word_with_an_accent_can_be_typed(started, version):
    game = started(version, 2)
    words = ["käse", "KÄSE", "kase", "k😀se"]
    assert [answer(game, word) for word in words] == ["Käse!"] * 2 + ["What?"] * 2
    assert answer(started(version, 1), "käse") == "What?"


@pytest.mark.parametrize(("revision", "second"), [(1, "Shortg quotation"), (2, "Short")])
def test_a_quote_box_does_not_show_through_the_next(started, revision, second):
    game = started("-v5", revision)
    boxes = [game.send("quote").screen.splitlines()[0] for _ in range(2)]
    assert boxes == ["A long quotation", second]


def test_the_status_window_grows_to_hold_what_is_drawn_below_it(started):
    screens = [started("-v5", revision).send("below").screen for revision in (1, 2)]
    assert screens == [">", "Row 3\n\n>"]


def test_a_story_may_ask_for_a_clock_in_its_status_line(started):
    assert [answer(started("-v5", revision), "clock") for revision in (1, 2)] == ["Moves.", "Time."]


@pytest.mark.parametrize("version", ["-v3", "-v5"])
def test_a_story_that_restarts_itself_has_ended_a_life(started, version):
    ending = started(version, 2).send("restart")
    assert ending.game_over
    assert ending.screen.endswith("Play again!")
    released = started(version, 1).send("restart")
    assert not released.game_over
    assert released.screen.endswith("Play again!\nCell\n\n>")


def test_a_glulx_restart_ends_a_life_unless_it_carries_something_over(started):
    probe = ROOT / "tests/inform/probe.inf"
    assert started("-G", 2, probe).send("begin again").game_over
    assert not started("-G", 1, probe).send("begin again").game_over
    game = started("-G", 2, probe)
    assert [game.send(command).game_over for command in ("keep", "begin again")] == [False, False]
