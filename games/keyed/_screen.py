"""What a terminal shows, put into words: its text, its highlights and its colours."""

from itertools import groupby

import pyte
from pyte.screens import Char

from games.highlights import Highlight, cursor_line
from games.keyed._colours import hue_of_paper, ink_and_paper
from games.keyed._emulator import Grid
from games.keyed._sequences import Sieve

# The words that `<colours>` adds to a screen.
COLOURS_HEADING = "[colours, row by row]"
COLOUR_MARK = "[{ink}]"
COLOUR_MARK_WITH_PAPER = "[{ink} on {paper}]"
HIDDEN_CURSOR_LINE = "[cursor: hidden]"


class Screen:
    """A grid of cells, which a program's output draws on."""

    def __init__(self, columns: int, rows: int) -> None:
        self._grid = Grid(columns, rows)
        self._sieve = Sieve()
        self._parser = pyte.Stream(self._grid)
        # The text is decoded already. With this flag on, pyte would ignore the switch to the
        # line-drawing characters, and a wall would come out as `lqqk`.
        self._parser.use_utf8 = False
        self._rows: list[list[Char]] = [[] for _ in range(rows)]

    def draw(self, output: bytes) -> None:
        self._parser.feed(self._sieve.sift(output))

    def rows(self) -> list[list[Char]]:
        """The cells of each row. Only the rows that have changed are read again."""
        # Not pyte's own `display`, which is slower and fails on a half-overwritten wide character.
        while self._grid.dirty:
            y = self._grid.dirty.pop()
            row = self._grid.buffer[y]
            self._rows[y] = [row[x] for x in range(self._grid.columns)]
        return self._rows

    def text(self) -> str:
        """The screen, without trailing blanks."""
        lines = [_text_of(row).rstrip() for row in self.rows()]
        return "\n".join(lines).rstrip()

    def highlights(self, background: str) -> list[Highlight]:
        """Each stretch of a row that has this background colour, in reading order."""
        found = []
        for y, row in enumerate(self.rows()):
            x = 0
            for colour, stretch in groupby(row, hue_of_paper):
                cells = list(stretch)
                if colour == background:
                    found.append(Highlight(_text_of(cells), y, x))
                x += len(cells)
        return found

    def in_colour(self) -> str:
        """The rows again, numbered and with their colours named, and then the cursor."""
        lines = [COLOURS_HEADING]
        for number, row in enumerate(self.rows(), start=1):
            lines.append(f"{number:2} {_with_colours_named(row)}".rstrip())
        lines.append(self._cursor_line())
        return "\n".join(lines)

    def _cursor_line(self) -> str:
        """Where the cursor is, unless it is hidden from a person too."""
        cursor = self._grid.cursor
        if cursor.hidden:
            return HIDDEN_CURSOR_LINE
        x = min(cursor.x, self._grid.columns - 1)  # pyte lets it pass the edge
        return cursor_line(cursor.y, x)


def _text_of(cells: list[Char]) -> str:
    return "".join([cell.data for cell in cells])


def _with_colours_named(row: list[Char]) -> str:
    """The text, with a name such as `[red]` or `[white on blue]` wherever its colour changes."""
    text = ""
    named_ink = ""
    named_paper = "black"
    for cell in row:
        ink, paper = ink_and_paper(cell)
        shows_ink = bool(cell.data.strip())
        if paper != named_paper or (shows_ink and ink != named_ink):
            mark = COLOUR_MARK if paper == "black" else COLOUR_MARK_WITH_PAPER
            text += mark.format(ink=ink, paper=paper)
            named_ink = ink
            named_paper = paper
        text += cell.data
    return text
