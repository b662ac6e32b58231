"""A page as the player's screen: its text, and in words what a person sees besides the letters."""

from games.highlights import Highlight, cursor_line, highlight_line
from games.inform._page import COLUMNS, Page
from games.inform.saves import FILE_PROMPT

_HALF_THE_WIDTH = COLUMNS // 2
_FEWEST_MENU_ROWS = 3  # two rows could be a bar, and a plain line under it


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
    """What stands out in the status window. Its top rows, if reversed all over, are only a bar."""
    height = max((number for number, text in enumerate(page.status, 1) if text), default=0)
    other_rows = [row for row in range(height) if not _is_reversed_all_over(page, row)]
    if not other_rows:
        return []
    first = other_rows[0]

    # In a menu that is reversed but for one row, the plain text is what stands out.
    may_be_a_menu = page.wants == "char" and height >= _FEWEST_MENU_ROWS
    if may_be_a_menu and len(other_rows) == 1 and (plain := _plain_text_in(page, first)):
        return [plain]
    return [mark for mark in _outside_boxes(page.reversed_in_status) if mark.row >= first]


def _plain_text_in(page: Page, row: int) -> Highlight | None:
    """The text that is left of a row, without what is in reverse video."""
    cells = list(page.status[row])
    for mark in page.reversed_in_status:
        if mark.row == row:
            cells[mark.column : mark.column + len(mark.text)] = " " * len(mark.text)
    text = "".join(cells)
    if not text.strip():
        return None
    return Highlight(text.strip(), row, column=len(text) - len(text.lstrip()))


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
