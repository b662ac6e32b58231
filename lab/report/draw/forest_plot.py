"""Where the parts of a forest plot go. These pixels match the frame in forest.svg."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from .axes import Axis, round_numbers
from .text import KEY_SIZE, Label, wrapped

_TEXT_WIDTH = 460
_NAME_WIDTH = 150
_NAME_SIZE = 12
_ACROSS = (186, 372)
_FROM_TITLE_TO_ROWS = 44
_BETWEEN_ROWS = 25  # from the last line of a name to the first of the next
_FROM_ROWS_TO_AXIS = 12
_FROM_AXIS_TO_KEY = 58


class Entry(NamedTuple):
    name: str
    is_main: bool  # or else a part of the entry above it
    values: list[float]  # of each seed
    mean: float
    interval: list[float]  # its two ends, or nothing
    mean_in_words: str


@dataclass(frozen=True)
class Row:
    entry: Entry
    name: list[Label]
    y: float
    dots: list[float]
    mean: float
    bar: list[float]


@dataclass(frozen=True)
class ForestPlot:
    template: ClassVar[str] = "forest.svg"
    title: str
    heading: list[Label]
    across_name: str
    across: list[Label]
    zero: float
    counted: str  # what the dots are, such as "seeds"
    rows: list[Row]
    axis_height: float
    key: list[Label]


def forest_plot(
    title: str, across_name: str, counted: str, entries: Sequence[Entry], key: str
) -> ForestPlot:
    ticks = round_numbers([value for entry in entries for value in entry.values + entry.interval])
    x = Axis((ticks[0], ticks[-1]), _ACROSS)
    heading = wrapped(title, _TEXT_WIDTH)

    rows = []
    top = heading[-1].at + _FROM_TITLE_TO_ROWS
    for entry in entries:
        name = wrapped(entry.name, _NAME_WIDTH, top, _NAME_SIZE)
        row = Row(
            entry=entry,
            name=name,
            y=(name[0].at + name[-1].at) / 2,
            dots=[x.at(value) for value in entry.values],
            mean=x.at(entry.mean),
            bar=[x.at(end) for end in entry.interval],
        )
        rows.append(row)
        top = name[-1].at + _BETWEEN_ROWS

    axis_height = rows[-1].name[-1].at + _FROM_ROWS_TO_AXIS
    return ForestPlot(
        title=title,
        heading=heading,
        across_name=across_name,
        across=x.labels(ticks),
        zero=x.at(0),
        counted=counted,
        rows=rows,
        axis_height=axis_height,
        key=wrapped(key, _TEXT_WIDTH, axis_height + _FROM_AXIS_TO_KEY, KEY_SIZE),
    )
