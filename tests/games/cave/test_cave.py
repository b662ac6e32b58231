import adventure
import pytest
from adventure.game import Game
from hypothesis import example, given, settings
from hypothesis import strategies as st

from games.cave import Cave


def started(*commands):
    cave = Cave()
    cave.start(2)
    for command in commands:
        cave.send(command)
    return cave


def test_a_line_is_read_as_the_games_own_prompt_reads_it():
    plain = started("no").send("enter building")
    assert started("No!").send("  ENTER,\nBuilding. 🙂") == plain
    assert "WELL HOUSE" in plain.screen


def test_the_score_starts_at_36_and_instructions_cost_5():
    assert started().measure().score == 36
    assert started("eh").measure().score == 36
    assert started("no").measure().score == 36
    assert started("yes").measure().score == 31


def test_measuring_changes_nothing():
    measured = started()
    untouched = started()
    for command in ["no", "in", "xyzzy", "blah", "w", "yes", "blah", "out"]:
        measured.measure()
        assert measured.send(command) == untouched.send(command)


def test_every_room_that_one_can_stand_in_has_a_name_of_its_own():
    cave = started("no")
    places = []
    for room in cave._game.rooms.values():
        if not room.is_forced:
            cave._game.loc = room
            places.append(cave.measure().place)
    assert "Hall of Mists (15)" in places and len(set(places)) == len(places) == 129
    assert [place for place in places if place.startswith("room")] == []


def test_steps_into_a_wall_are_counted_for_each_life():
    cave = started("no", "in", "north", "blah", "get bird", "fork", "up", "xyzzy", "south")
    assert cave.measure().counts == {"walls": 3}
    cave.start(2)
    assert cave.measure().counts == {"walls": 0}


@pytest.mark.parametrize(
    ("commands", "failed"),
    [
        ("", None),
        ("maybe", True),
        ("no", False),
        *((f"no, in, {last}", True) for last in ("blah", "!", "north", "left", "fork", "lamp")),
        *((f"no, in, {last}", True) for last in ("get bird", "drop lamp", "wave", "downstream")),
        *((f"no, in, {last}", False) for last in ("get lamp", "look", "inventory", "help", "out")),
        ("no, xyzzy", True),
        ("no, depression, down", True),
        ("no, depression, open grate", True),
        ("no, in, get lamp, get lamp", True),
        ("no, in, north, xyzzy", False),
        ("no, in, get lamp, on, xyzzy, pit, west", True),
        ("no, in, get lamp, on, xyzzy, pit, down, down, north", True),
    ],
)
def test_a_command_has_failed_when_the_game_turns_it_down(commands, failed):
    assert started(*filter(None, commands.split(", "))).measure().failed is failed


def test_a_revival_is_part_of_the_same_life():
    cave = started("no", "in", "xyzzy")
    assert [cave.send(command).game_over for command in ("west", "yes")] == [False, False]
    assert cave.measure().deaths == 1


def test_saving_answers_as_the_game_does_and_touches_no_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cave = started("no", "in")
    for command in ("save foo", "save ../" + "x" * 5000, "pause lamp"):
        assert cave.send(command).screen == "GAME SAVED\n"
    assert "REFUSE TO OVERWRITE" in cave.send("save foo").screen
    assert list(tmp_path.iterdir()) == []


def test_the_lines_that_the_adapter_prints_are_the_engines_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    engine = Game(2)
    adventure.load_advent_dat(engine)
    engine.start()
    engine.do_command(["no"])
    cave = started("no")
    for _first_and_again in range(2):
        assert cave.send("save mine").screen == engine.do_command(["save", "mine"])


def test_a_fault_in_the_package_is_flagged_and_survived(monkeypatch):
    cave = started("no")
    monkeypatch.setattr("adventure.game.Game.i_hours", lambda *args: 1 / 0)
    assert (cave.send("hours").screen, cave.measure().flags) == ("", ("game_fault",))
    assert "WELL HOUSE" in cave.send("in").screen
    assert cave.measure().flags == ()


@settings(max_examples=40)
@given(st.text())
@example("x" * 5000)
def test_any_command_is_answered_unless_it_has_no_word(command):
    cave = started("no")
    has_word = any(char.isalnum() or char == "_" for char in command)
    assert bool(cave.send(command).screen) == has_word
    assert cave.measure().flags == ()
