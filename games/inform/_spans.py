"""Styled text as the GlkOte protocol sends it. Of all its styles, only reverse video is kept."""

import re
from collections.abc import Collection
from itertools import groupby
from typing import Any, NamedTuple

from games.highlights import Highlight
from games.inform._page import COLUMNS

_SURROGATE = re.compile("[\ud800-\udfff]")


class Span(NamedTuple):
    """A stretch of text in one style."""

    text: str
    style: str = "normal"
    is_reversed: bool = False  # against the rest of its window


NEW_LINE = Span("\n")


def reversed_styles(window: dict[str, Any]) -> set[str]:
    """The styles that a window shows in reverse video. The protocol names them as CSS does."""
    styles = window.get("styles") or {}
    return {name.removeprefix(".Style_") for name, look in styles.items() if look.get("reverse")}


def spans_of(line: dict[str, Any], in_reverse: Collection[str]) -> list[Span]:
    """The protocol gives a span as an object, or else as two strings in a row."""
    spans = []
    items = iter(line.get("content") or [])
    for item in items:
        if isinstance(item, str):
            item = {"style": item, "text": next(items, "")}
        style = item.get("style")
        own_look = item.get("css_styles") or {}
        is_reversed = bool(own_look.get("reverse", style in in_reverse))
        text = printable(item.get("text", ""))
        spans.append(Span(text, style, is_reversed != ("normal" in in_reverse)))
    return spans


def printable(text: str) -> str:
    """A lone surrogate could not be written to a log, so it is replaced."""
    return _SURROGATE.sub("\ufffd", text)


def written_over(row: list[Span], column: int, text: str) -> list[Span]:
    """A row of a grid, with this text in place of what stood from that column on."""
    cells = [span._replace(text=character) for span in row for character in span.text]
    while len(cells) < COLUMNS:
        cells.append(Span(" "))
    cells[column : column + len(text)] = [Span(character) for character in text]
    return cells


def text_of(spans: list[Span]) -> str:
    return "".join(span.text for span in spans)


def highlights_in(spans: list[Span]) -> list[Highlight]:
    """Each stretch in reverse video, with its place among the rows that these spans make."""
    found = []
    row = 0
    column = 0
    for is_reversed, stretch in groupby(spans, lambda span: span.is_reversed):
        for number, text in enumerate(text_of(list(stretch)).split("\n")):
            if number > 0:
                row += 1
                column = 0
            if is_reversed:
                found.append(Highlight(text, row, column))
            column += len(text)
    return found
