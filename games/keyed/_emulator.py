"""The pyte emulator, mended where it draws other than a person's terminal would."""

import codecs
import re
import unicodedata
from itertools import groupby

import pyte
from wcwidth import wcwidth

# Sequences that draw nothing on the Linux console. pyte prints their tails, or misreads them.
_INVISIBLE = re.compile(
    r"""
      \x1b \] P [0-9a-fA-F]{7}                     # sets a colour of the palette
    | \x1b [P_^] [^\x1b\a]{0,4096} (\x1b\\ | \a)   # a message for some other terminal
    | \x1b \[ [<=>] [0-9;]* [@-~]                  # some other terminal's setting
    | \x1b \[ [0-9;]* : [0-9;:]* m                 # a style that is written with colons
    """,
    re.VERBOSE,
)
# The start of such a sequence, at the end of what has come so far.
_UNFINISHED = re.compile(
    r"""
    \x1b ( \] (P [0-9a-fA-F]{0,6})?
         | [P_^] [^\x1b\a]{0,4096} \x1b?
         | \[ [0-9;:<=>]{0,4096}
         )? \Z
    """,
    re.VERBOSE,
)


class Grid(pyte.Screen):
    """pyte drops the rest of a text at most characters that take no room. This goes on."""

    def draw(self, data: str) -> None:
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


class Stream:
    """Turns a program's output into drawing, wherever that output was cut into pieces."""

    def __init__(self, grid: Grid) -> None:
        self._decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        self._held_back = ""
        self._parser = pyte.Stream(grid)
        # The text is decoded already. With this flag on, pyte would ignore the switch to the
        # line-drawing characters, and a wall would come out as `lqqk`.
        self._parser.use_utf8 = False

    def feed(self, output: bytes) -> None:
        text = self._held_back + self._decoder.decode(output)
        text = _INVISIBLE.sub("", text)
        unfinished = _UNFINISHED.search(text)
        self._held_back = unfinished[0] if unfinished else ""
        self._parser.feed(text.removesuffix(self._held_back))
