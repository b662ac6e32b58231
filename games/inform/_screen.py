"""A page as the player's screen: its text, and in words what a person sees besides the letters."""

from games.highlights import Highlight, cursor_line, highlight_line
from games.inform._page import COLUMNS, Page

FILE_PROMPT = "File name:"  # the protocol leaves this dialog to the display

_HALF_THE_WIDTH = COLUMNS // 2


def screen_of(page: Page) -> str:
    """The status window and then each text window, with a blank line between them."""
    status = "\n".join(page.status).rstrip()
    top = _blank_rows_above(status)
    if page.cursor:
        top = min(top, page.cursor[0])
    rows = status.split("\n")[top:] if status else []
    selections = _moved_down(_selected_in_status(page), -top)

    for number, prose in enumerate(page.prose):
        text = prose.rstrip().lstrip("\n")
        if text and rows:
            rows.append("")
        if page.wants == "char":  # with no menu up, reverse video in prose is only emphasis
            selected = _outside_boxes(page.reversed_in_prose.get(number, []))
            selections += _moved_down(selected, len(rows) - _blank_rows_above(prose))
        if text:
            rows += text.split("\n")

    screen = "\n".join(rows)
    if page.wants == "file":
        rows += ["", FILE_PROMPT] if rows else [FILE_PROMPT]
    if selections:
        rows.append(highlight_line(selections, screen))
    if page.cursor:
        row, column = page.cursor
        rows.append(cursor_line(row - top, column))
    return "\n".join(rows)


def _blank_rows_above(text: str) -> int:
    return len(text) - len(text.lstrip("\n"))


def _moved_down(marks: list[Highlight], rows: int) -> list[Highlight]:
    return [mark._replace(row=mark.row + rows) for mark in marks]


def _selected_in_status(page: Page) -> list[Highlight]:
    """What stands out below the status bar, which is the top rows that are reversed all over."""
    for row in range(len(page.status)):
        if not _is_reversed_all_over(page, row):
            return [mark for mark in _outside_boxes(page.reversed_in_status) if mark.row >= row]
    return []


def _is_reversed_all_over(page: Page, row: int) -> bool:
    reversed_text = "".join(mark.text for mark in page.reversed_in_status if mark.row == row)
    is_wide = len(reversed_text) > _HALF_THE_WIDTH
    return is_wide and reversed_text.split() == page.status[row].split()


def _outside_boxes(marks: list[Highlight]) -> list[Highlight]:
    """The marks that pick out some text. In a quote box, each is just like the one next to it."""
    shapes = {(mark.row, mark.column, len(mark.text)) for mark in marks}
    picked = []
    for mark in marks:
        neighbours = {(row, mark.column, len(mark.text)) for row in (mark.row - 1, mark.row + 1)}
        if mark.text.strip() and shapes.isdisjoint(neighbours):
            picked.append(mark)
    return picked
