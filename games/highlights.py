"""The lines that tell the player what a person sees besides letters: a selection and a cursor."""

from typing import NamedTuple

HIGHLIGHT_LINE = "[highlighted: {selections}]"
PLACED_SELECTION = "{text} (at {position})"
CURSOR_LINE = "[cursor: {position}]"
POSITION = "row {row}, column {column}"  # counted from 1


class Highlight(NamedTuple):
    """A stretch of one row that stands out. Rows and columns count from 0."""

    text: str
    row: int
    column: int


def highlight_line(selections: list[Highlight], screen: str) -> str:
    """The text of each selection, with its position too if that text is on the screen twice."""
    told = []
    for selection in selections:
        text = " ".join(selection.text.split())
        if screen.count(selection.text.strip()) != 1:
            position = _position(selection.row, selection.column)
            text = PLACED_SELECTION.format(text=text, position=position)
        told.append(text)
    return HIGHLIGHT_LINE.format(selections=" | ".join(told))


def cursor_line(row: int, column: int) -> str:
    return CURSOR_LINE.format(position=_position(row, column))


def _position(row: int, column: int) -> str:
    return POSITION.format(row=row + 1, column=column + 1)
