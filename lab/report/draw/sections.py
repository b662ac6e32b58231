"""What a report is made of. terminal.py and pages.py both draw a list of these sections."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from .forest_plot import ForestPlot
from .line_chart import LineChart

_LONGEST_COMMAND = 40  # characters


@dataclass(frozen=True)
class Link:
    """Words that lead somewhere on a page. The terminal shows just the words."""

    text: str
    target: str


Words = str | Link | Sequence[str | Link]


@dataclass(frozen=True)
class Indented:
    """The name of a row that is a part of the row above it."""

    text: str


Cell = Words | Indented


@dataclass(frozen=True)
class Paragraph:
    words: Words
    tone: Literal["plain", "note", "warn"] = "plain"


@dataclass(frozen=True)
class Command:
    """A line to paste into a shell, which must never be wrapped."""

    text: str


@dataclass(frozen=True)
class Facts:
    """Names and their values."""

    rows: dict[str, Words]
    leads: bool = False  # the first value is the report's headline


@dataclass(frozen=True)
class Table:
    header: Sequence[Cell]
    rows: Sequence[Sequence[Cell]]
    is_evidence: bool = False  # it only backs up a sentence, so the terminal may shorten it


@dataclass(frozen=True)
class Turns:
    """A sentence that ends in a list of turns. The terminal may shorten the list."""

    opening: str
    numbers: Sequence[int]


@dataclass(frozen=True)
class Moment:
    link: Link
    text: str
    is_bad: bool = False


@dataclass(frozen=True)
class Moments:
    """An index to the transcript, so only a page shows it."""

    items: Sequence[Moment]


@dataclass(frozen=True)
class Maps:
    """Where a run's maps go. Only a page shows them, so only a page lays them out."""


@dataclass(frozen=True)
class Quotation:
    """A long text, word for word. Only a page shows it."""

    title: str
    text: str


Chart = LineChart | ForestPlot


@dataclass(frozen=True)
class Figures:
    """Charts side by side. Only a page shows them."""

    charts: Sequence[Chart]


@dataclass(frozen=True)
class Sparkline:
    """What the terminal shows in place of a chart."""

    values: Sequence[int]


Part = (
    Paragraph | Command | Facts | Table | Turns | Moments | Maps | Quotation | Figures | Sparkline
)


@dataclass(frozen=True)
class Section:
    title: str
    parts: Sequence[Part]
    size: Literal["half", "full", "chapter"] = "full"  # a chapter heads the sections after it


def note(words: Words) -> Paragraph:
    return Paragraph(words, "note")


def warning(words: Words) -> Paragraph:
    return Paragraph(words, "warn")


def table_of(columns: dict[str, list[Cell]], is_evidence: bool = False) -> Table:
    """A table of these columns, less those that are empty."""
    filled = {title: cells for title, cells in columns.items() if any(cells)}
    return Table(list(filled), list(zip(*filled.values(), strict=True)), is_evidence)


def evidence(columns: dict[str, list[Cell]]) -> Table:
    return table_of(columns, is_evidence=True)


def turn_link(number: int, text: str | None = None) -> Link:
    return Link(text or str(number), f"#turn-{number}")


def turn_range(first: int, last: int) -> list[str | Link]:
    return [turn_link(first), " to ", turn_link(last)]


def with_turn_links(sentence: str) -> list[str | Link]:
    """The sentence, with a link for each number in "turn 3" or "turn 3, 8"."""
    linked: list[str | Link] = []
    for piece in re.split(r"(\bturn \d{1,9}(?:, \d{1,9})*\b)", sentence):
        if not re.fullmatch(r"turn [\d, ]+", piece):
            linked.append(piece)
            continue
        for word in re.split(r"(\d+)", piece):
            linked.append(turn_link(int(word)) if word.isdecimal() else word)
    return linked


def pieces(words: Words) -> Sequence[str | Link]:
    if isinstance(words, str | Link):
        return [words]
    return words


def quoted(command: str) -> str:
    """A command as one short line."""
    line = " ".join(command.split())
    if len(line) > _LONGEST_COMMAND:
        return line[:_LONGEST_COMMAND] + "…"
    return line or "(an empty line)"


def marked(name: str, marks: Sequence[str]) -> str:
    """A name, with what a reader must know wherever it is shown."""
    unsaid = [mark for mark in marks if mark not in name]
    if not unsaid:
        return name
    return f"{name} ({'; '.join(unsaid)})"
