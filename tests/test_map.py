"""The map of a run: the walk read from its log, the layout, and the picture."""

import pytest

from lab.report.directions import direction_of, spell_out


@pytest.mark.parametrize(
    ("command", "direction"),
    [
        ("n", "north"),
        (" North. ", "north"),
        ("go SW", "southwest"),
        ("walk to the north-east", "northeast"),
        ("climb down", "down"),
        ("enter", "in"),
        ("look north", None),
        ("n. e", None),
        ("enter building", None),
        ("climb", None),
        ("", None),
    ],
)
def test_a_command_has_a_direction_only_if_it_is_one_move_that_way(command, direction):
    assert direction_of(command) == direction


def test_only_directions_are_spelled_out():
    assert [spell_out(word) for word in ("w", "west", "axe")] == ["west", "west", "axe"]
