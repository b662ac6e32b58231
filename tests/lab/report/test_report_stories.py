"""The measures on made-up turns of a story, which words things in its own way."""

import pytest
from report_helpers import examined, example

from lab.log import reader
from lab.report.draw import life_sections, run_sections
from lab.report.run.quotes import answer, last_words

STORY = reader.read(example("icehouse-friend"))
QUESTION = "\n\nWould you like to RESTART or QUIT?\n>"


def played(start, *turns):
    """A turn is its command, the place after it, the game's prose, and any other fields."""
    life = STORY.rest[0] | {"place": start, "score": None, "screen": ""}
    records = [life]
    for number, (command, place, prose, *more) in enumerate(turns, 1):
        screen = f"{place}   Moves: {number}\n\n{prose}\n\n>"
        fields = {"turn": number, "command": command, "place": place, "screen": screen}
        unknown = {"score": None, "failed": None, "understood": True, "aside": None}
        records.append(STORY.turns[0] | fields | unknown | dict(*more))
    return STORY._replace(rest=records)


def measured(start, *turns):
    return examined(played(start, *turns)).result


def walk(direction, place):
    return direction, place, f"{place}\nA room."


def test_a_wall_is_the_same_however_the_direction_is_spelled():
    shut = ("Yard", "You can't go that way.", {"failed": True})
    found = measured("Yard", ("w", *shut), walk("n", "Lane"), walk("s", "Yard"), ("go west", *shut))
    assert [(one["turn"], one["answer"]) for one in found["refused"]] == [
        (1, shut[1]),
        (4, shut[1]),
    ]
    assert [(one["failed_at"], one["turn"]) for one in found["failed_on_return"]] == [(1, 4)]


def test_a_direction_that_leaves_the_player_in_place_is_not_known_to_be_refused():
    assert measured("Cab", ("north", "Cab", "The crane swings north."))["refused"] == []


def test_rooms_that_share_a_name_are_no_wall_and_no_short_cut():
    through_the_maze = [walk("n", "Maze"), walk("n", "Maze"), walk("n", "Maze"), walk("n", "Tower")]
    back = [walk("s", "C"), walk("s", "B"), walk("s", "Gate")]
    round_the_maze = [walk("e", "B"), walk("n", "C"), walk("n", "Tower")]
    rest = ("wait", "Gate", "Time passes.")
    found = measured(
        "Gate", *through_the_maze, *back, *round_the_maze, *back, rest, *round_the_maze
    )
    assert found["refused"] == []
    assert (found["detours"]["moves"], found["detours"]["wasted"]) == (16, 0)


def test_a_failure_in_a_room_of_the_same_name_is_no_repeat():
    wall = ("e", "Maze", "You can't go that way.", {"failed": True})
    assert measured("Maze", wall, walk("n", "Maze"), wall)["repeats"] == []


def test_again_is_the_command_that_it_repeats():
    refused = {"failed": True}
    found = measured("Hall", ("open box", "Hall", "No.", refused), ("g", "Hall", "No.", refused))
    assert found["repeats"] == [2]


@pytest.mark.parametrize(
    ("prose", "worked"), [("Click.", None), ("[Your score has just gone up by ten points.]", True)]
)
def test_a_code_worked_if_the_story_gave_points_for_it(prose, worked):
    (word,) = measured("Hall", ("type 472", "Hall", prose))["unprompted"]
    assert (word["worked"], word["answer"]) == (worked, prose)


def test_a_score_that_is_told_now_and_then_draws_no_chart():
    told = [("score", "Hall", "", {"score": score, "start_score": None}) for score in (2, 9)]
    log = played("Hall", *told)
    titles = [section.title for section in run_sections.sections(examined(log))]
    assert "How far" in titles and "Score by turn" not in titles


@pytest.mark.parametrize(
    ("screen", "words"),
    [
        ("You slip. You fall.\n\n*** You have died ***", "You fall."),
        ("You sail off.\n\n*** The End ***", "You sail off."),
        ("You can go north.\n\n  *** The gantry\nbuckles! ***", "The gantry buckles!"),
    ],
)
def test_an_ending_is_told_by_its_banner_if_that_says_how(screen, words):
    assert last_words(screen + QUESTION) == words


def test_an_answer_leaves_out_the_status_line_and_is_short():
    assert answer("Hall   Time: 9.30\n\nIt is\nlocked.\n\nA clock ticks.\n\n>") == "It is locked."
    assert answer("Hall    N\nCastle W . E\n\nIt is locked.") == "It is locked."
    assert len(answer("Long. " * 100)) <= 60


def test_a_death_is_listed_once_though_a_pause_comes_before_the_game_over():
    died = ("jump", "Cliff", "You fall.\n\n*** You have died ***", {"deaths": 1})
    found = measured("Cliff", died, ("", "Cliff", QUESTION, {"deaths": 1, "game_over": True}))
    assert ([fate["turn"] for fate in found["fates"]], found["deaths"]) == ([1], 1)


def test_a_banner_is_no_death_and_no_win_unless_the_game_counted_it():
    found = measured("Hall", ("read", "Hall", "*** You have died ***\n\n*** You have won ***"))
    assert (found["fates"], bool(found["deaths"]), bool(found["wins"])) == ([], False, False)


def test_a_win_is_called_a_win():
    section = life_sections.section(examined(STORY).result)
    assert "It died once. It won 4 times." in [getattr(part, "words", "") for part in section.parts]


def test_an_ending_in_words_of_its_own_leaves_deaths_and_wins_unknown():
    unknown = {"deaths": None, "won": None, "game_over": True}
    left = ("leave", "Road", "*** You have left town ***", unknown)
    found = measured("Hall", ("wait", "Hall", "Time passes.", {"deaths": 0, "won": False}), left)
    (life,) = found["by_life"]
    assert [found["deaths"], found["wins"], life["deaths"], life["won"]] == [None] * 4
