"""The pyte emulator, mended where it draws other than a person's terminal would."""

import unicodedata
from collections.abc import Iterable
from itertools import groupby
from typing import Any

import pyte
from pyte.screens import Char, StaticDefaultDict
from wcwidth import wcwidth

# Which part of a row, or of the screen, is erased.
_FROM_THE_CURSOR = 0
_TO_THE_CURSOR = 1
_ALL = 2


class Grid(pyte.Screen):
    """Whatever is erased, or opens up as text moves, is painted in the current background colour.

    pyte leaves most such cells black. It drops a row that has scrolled away or been deleted, so
    every row is kept in `buffer` here, and one that is missing is known to be new.
    """

    def reset(self) -> None:
        super().reset()
        self._paint_new_rows()

    def index(self) -> None:
        super().index()
        self._paint_new_rows()

    def reverse_index(self) -> None:
        super().reverse_index()
        self._paint_new_rows()

    def insert_lines(self, count: int | None = None) -> None:
        super().insert_lines(count)
        self._paint_new_rows()

    def delete_lines(self, count: int | None = None) -> None:
        super().delete_lines(count)
        self._paint_new_rows()

    def insert_characters(self, count: int | None = None) -> None:
        super().insert_characters(count)
        self.erase_characters(count)

    def delete_characters(self, count: int | None = None) -> None:
        super().delete_characters(count)
        first_new = self.columns - (count or 1)
        self._paint_cells(max(first_new, self.cursor.x), self.columns)

    def erase_characters(self, count: int | None = None) -> None:
        self._paint_cells(self.cursor.x, self.cursor.x + (count or 1))

    def erase_in_line(self, how: int = 0, private: bool = False) -> None:
        if how in (_FROM_THE_CURSOR, _ALL):
            self._paint_cells(self.cursor.x, self.columns)
        if how in (_TO_THE_CURSOR, _ALL):
            self._paint_cells(0, self.cursor.x + 1)

    def erase_in_display(self, how: int = 0, *args: Any, **kwargs: Any) -> None:
        self.erase_in_line(how)
        if how in (_FROM_THE_CURSOR, _ALL):
            self._paint_rows(range(self.cursor.y + 1, self.lines))
        if how in (_TO_THE_CURSOR, _ALL):
            self._paint_rows(range(self.cursor.y))

    def cursor_to_line(self, line: int | None = None) -> None:
        """pyte's own fails if rows count from a region that was never set."""
        self.cursor_position(line, self.cursor.x + 1)

    def save_cursor(self) -> None:
        """A terminal keeps one saved cursor, to be restored any number of times, and no stack."""
        self.savepoints.clear()
        super().save_cursor()

    def restore_cursor(self) -> None:
        super().restore_cursor()
        self.save_cursor()

    def draw(self, data: str) -> None:
        """pyte drops the rest of a text at most characters that take no room. This goes on."""
        if data.isascii() and data.isprintable():  # nearly always, and quicker
            super().draw(data)
            return
        for width, characters in groupby(data, wcwidth):
            text = "".join(characters)
            if width > 0:
                super().draw(text)
            elif width == 0:
                self._add_to_last_cell(text)
            # What is left are control characters, which draw nothing.

    def _add_to_last_cell(self, marks: str) -> None:
        """An accent, or a mark such as the one that makes a heart an emoji."""
        if self.cursor.x == 0:
            return
        row = self.buffer[self.cursor.y]
        cell = row[self.cursor.x - 1]
        marked = unicodedata.normalize("NFC", cell.data + marks)
        row[self.cursor.x - 1] = cell._replace(data=marked)
        self.dirty.add(self.cursor.y)

    def _paint_new_rows(self) -> None:
        self._paint_rows([y for y in range(self.lines) if y not in self.buffer])

    def _paint_rows(self, rows: Iterable[int]) -> None:
        for y in rows:
            self.buffer[y] = StaticDefaultDict(self._blank())
            self.dirty.add(y)

    def _paint_cells(self, start: int, end: int) -> None:
        """In the cursor's row."""
        row = self.buffer[self.cursor.y]
        blank = self._blank()
        for x in range(start, min(end, self.columns)):
            row[x] = blank
        self.dirty.add(self.cursor.y)

    def _blank(self) -> Char:
        return self.cursor.attrs._replace(reverse=False)
