"""Draws a report's sections as text."""

import math
import sys
from collections.abc import Sequence

import rich.table
from rich.console import Console

import tui

from .sections import (
    Cell,
    Command,
    Facts,
    Indented,
    Link,
    Paragraph,
    Part,
    Section,
    Sparkline,
    Table,
    Turns,
    Words,
    pieces,
)

_WIDTH_IN_A_FILE = 200  # nothing limits it there, and a row is of more use whole
_MOST_ROWS_OF_EVIDENCE = 10
_PADDING = 2  # of a column
_WIDEST_FIGURE = 18  # with its heading and its padding
_MOST_TURNS = 24
_SPARKS = "▁▂▃▄▅▆▇█"
_MOST_SPARKS = 50
_STYLES = {"plain": None, "note": "dim", "warn": "yellow"}
_DRAWN_HERE = Paragraph | Command | Facts | Table | Turns | Sparkline  # the rest needs a page


def show(sections: Sequence[Section]) -> None:
    console = tui.console(sys.stdout, None if sys.stdout.isatty() else _WIDTH_IN_A_FILE)
    for section in sections:
        parts = [part for part in section.parts if isinstance(part, _DRAWN_HERE)]
        if not parts:
            continue
        _print(console, section.title, "bold cyan")
        for part in parts:
            _draw(console, part)
        console.line()


def _draw(console: Console, part: Part) -> None:
    match part:
        case Paragraph():
            _print(console, part.words, _STYLES[part.tone])
        case Command():
            console.print(_text(part.text), soft_wrap=True)
        case Facts():
            _print_rows(console, [], [_texts(row) for row in part.rows.items()])
        case Table():
            _print_table(console, part)
        case Turns():
            _print(console, _turns(part))
        case Sparkline():
            _print(console, f" {_sparkline(part.values)}")


def _text(words: Words) -> str:
    texts = [piece.text if isinstance(piece, Link) else piece for piece in pieces(words)]
    return tui.harmless("".join(texts))


def _texts(row: Sequence[Cell]) -> list[str]:
    return [_text(f"  {cell.text}" if isinstance(cell, Indented) else cell) for cell in row]


def _print(console: Console, words: Words, style: str | None = None) -> None:
    console.print(_text(words), style=style, soft_wrap=not console.is_terminal)


def _print_table(console: Console, table: Table) -> None:
    rows = table.rows
    if table.is_evidence:
        rows = rows[:_MOST_ROWS_OF_EVIDENCE]
    grid = [_texts(row) for row in (table.header, *rows)]
    for header, *body in _in_blocks(grid, console.width):
        _print_rows(console, header, body)
    if left_out := len(table.rows) - len(rows):
        _print(console, f" and {left_out} more, which --html and --json list", "dim")


def _in_blocks(grid: list[list[str]], width: int) -> list[list[list[str]]]:
    """A table of figures that is too wide goes on below, with its first column again."""
    first, *others = [max(map(len, column)) + _PADDING for column in zip(*grid, strict=True)]
    if not others or max(others) > _WIDEST_FIGURE or first + max(others) > width:
        return [grid]  # it holds words, which can be folded

    blocks = [[0]]  # the columns of each
    room = width - first
    for column, needed in enumerate(others, 1):
        if needed > room:
            blocks.append([0])
            room = width - first
        blocks[-1].append(column)
        room -= needed
    return [[[row[column] for column in block] for row in grid] for block in blocks]


def _print_rows(console: Console, header: list[str], rows: list[list[str]]) -> None:
    table = rich.table.Table(box=None, show_header=bool(header), header_style="underline")
    for title in header or rows[0]:
        table.add_column(title, overflow="fold")
    for row in rows:
        table.add_row(*row)
    console.print(table, crop=False)


def _turns(turns: Turns) -> str:
    listed = ", ".join(str(number) for number in turns.numbers[:_MOST_TURNS])
    if len(turns.numbers) > _MOST_TURNS:
        listed += f" and {len(turns.numbers) - _MOST_TURNS} more"
    return f"{turns.opening} {listed}."


def _sparkline(scores: Sequence[int]) -> str:
    """A bar for each few turns, as high as their best score."""
    low = min(scores)
    high = max(scores)
    turns_a_bar = math.ceil(len(scores) / _MOST_SPARKS)
    bars = []
    for start in range(0, len(scores), turns_a_bar):
        best = max(scores[start : start + turns_a_bar])
        bars.append(_SPARKS[(best - low) * (len(_SPARKS) - 1) // max(high - low, 1)])
    return f"{''.join(bars)} ({low} to {high})"
