"""A page as the player's screen: its text, and in words what a person sees besides the letters."""

from games.inform._page import COLUMNS, Highlight, Page

# All that the adapter adds to a screen.
FILE_PROMPT = "File name:"  # the protocol leaves this dialog to the display
HIGHLIGHT_LINE = "[highlighted: {selections}]"
PLACED_SELECTION = "{text} (at {position})"
CURSOR_LINE = "[cursor: {position}]"
POSITION = "row {row}, column {column}"  # counted from 1

_BETWEEN_SELECTIONS = " | "
_HALF_THE_WIDTH = COLUMNS // 2


def screen_of(page: Page) -> str:
    """The status window and then each text window, with a blank line between them."""
    rows: list[str] = []
    tops = []  # for each window, the row of the screen on which its row 0 would be
    for number, text in enumerate(["\n".join(page.status), *page.prose]):
        text = text.rstrip()
        left_out = len(text) - len(text.lstrip("\n"))  # its leading blank rows
        if number == 0 and page.cursor:
            left_out = min(left_out, page.cursor[0])
        if text and rows:
            rows.append("")
        tops.append(len(rows) - left_out)
        if text:
            rows += text.split("\n")[left_out:]

    return "\n".join(rows + _added_lines(page, rows, tops))


def _added_lines(page: Page, rows: list[str], tops: list[int]) -> list[str]:
    lines = []
    if page.wants == "file":
        lines += ["", FILE_PROMPT] if rows else [FILE_PROMPT]

    screen = "\n".join(rows)
    selections = [_selection(mark, tops[mark.window], screen) for mark in _selected(page)]
    if selections:
        lines.append(HIGHLIGHT_LINE.format(selections=_BETWEEN_SELECTIONS.join(selections)))

    if page.cursor:
        row, column = page.cursor
        lines.append(CURSOR_LINE.format(position=_position(tops[0] + row, column)))
    return lines


def _selected(page: Page) -> list[Highlight]:
    """The reverse video that picks something out. A status bar or a quote box picks out nothing."""
    bar_rows = _rows_of_the_status_bar(page)
    shapes = {(mark.window, mark.row, mark.column, len(mark.text)) for mark in page.highlights}
    selected = []
    for mark in page.highlights:
        is_in_the_bar = mark.window == 0 and mark.row < bar_rows
        is_in_a_box = any(
            (mark.window, row, mark.column, len(mark.text)) in shapes
            for row in (mark.row - 1, mark.row + 1)
        )
        is_emphasis = mark.window > 0 and page.wants != "char"  # in prose, and with no menu up
        if mark.text.strip() and not (is_in_the_bar or is_in_a_box or is_emphasis):
            selected.append(mark)
    return selected


def _rows_of_the_status_bar(page: Page) -> int:
    """How many rows, from the top, are reversed all over."""
    for number, row in enumerate(page.status):
        marks = [mark for mark in page.highlights if (mark.window, mark.row) == (0, number)]
        reversed_text = "".join(mark.text for mark in marks)
        is_wide = len(reversed_text) > _HALF_THE_WIDTH
        if not is_wide or reversed_text.split() != row.split():
            return number
    return len(page.status)


def _selection(mark: Highlight, top: int, screen: str) -> str:
    """Its text, and its position too if that text is on the screen twice."""
    text = " ".join(mark.text.split())
    if screen.count(mark.text.strip()) == 1:
        return text
    return PLACED_SELECTION.format(text=text, position=_position(top + mark.row, mark.column))


def _position(row: int, column: int) -> str:
    return POSITION.format(row=row + 1, column=column + 1)
