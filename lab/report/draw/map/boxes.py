"""How a place is drawn: a shaded box that holds its name and its marks."""

import re
import textwrap
from collections import Counter
from dataclasses import dataclass

from ...plurals import times
from ..text import printable, width_of
from .paper import Cell
from .routes import BOX, pixels
from .walk import Place, Walk

# From the first places seen to the last. All are pale, so that dark text reads on any of them.
_SHADES = ["#fff8d6", "#e9f3c4", "#c9e9c6", "#a8dcd4", "#92c8e6", "#9db0ec"]
_NAME_SIZE = 12  # in pixels, as are the next three
_MARK_SIZE = 11
_LINE_HEIGHT = 12
_TEXT_WIDTH = BOX.real - 6

_LETTERS_IN_A_LINE = 15
_MOST_LINES = 3
_INSIDE_COORDINATES = re.compile(r"(?<=\d,) ")  # the space in "(2, -1)"
ROOM_NUMBER = re.compile(r"(?<=\S) \(\d+\)$")  # as in "Reservoir (113)"


@dataclass
class Row:
    """One line of text in a box. Each of its parts is a kind, which picks a colour, and a text."""

    parts: list[tuple[str, str]]
    size: int
    at: complex = 0j

    @property
    def width(self) -> float:
        text = " ".join(text for _, text in self.parts)
        return min(width_of(text, self.size), _TEXT_WIDTH)

    @property
    def is_squeezed(self) -> bool:
        return self.width == _TEXT_WIDTH


@dataclass
class Box:
    corner: complex
    shade: str
    outline: str  # the kind of the mark that colours it
    rows: list[Row]
    turn: int
    tooltip: str


def shades_of(walk: Walk) -> dict[int, str]:
    """The turn at which each shade begins. Each shade has about as many places as the others."""
    turns = sorted(place.first_turn for place in walk.places.values())
    shades: dict[int, str] = {}
    for number, shade in enumerate(_SHADES):
        shades.setdefault(turns[number * len(turns) // len(_SHADES)], shade)
    return shades


def names_shown(walk: Walk) -> dict[str, str]:
    """A room's number would pass for a turn, so it stays only where two rooms share a name."""
    bare = {name: ROOM_NUMBER.sub("", name) for name in walk.places}
    uses = Counter(bare.values())
    return {name: short if uses[short] == 1 else name for name, short in bare.items()}


def box_of(place: Place, name: str, cell: Cell, shades: dict[int, str]) -> Box:
    name = _INSIDE_COORDINATES.sub("\N{NO-BREAK SPACE}", printable(name))
    lines = textwrap.wrap(name, _LETTERS_IN_A_LINE, max_lines=_MOST_LINES, placeholder="…")
    rows = [Row([("name", line)], _NAME_SIZE) for line in lines]
    marks = _marks(place)
    if marks:
        rows.append(Row(marks, _MARK_SIZE))

    centre = pixels(cell)
    for number, row in enumerate(rows):
        row.at = centre + (number - (len(rows) - 1) / 2) * _LINE_HEIGHT * 1j

    return Box(
        corner=centre - BOX / 2,
        shade=shades[max(turn for turn in shades if turn <= place.first_turn)],
        outline=_outline(place),
        rows=rows,
        turn=place.first_turn,
        tooltip=_tooltip(place),
    )


def _outline(place: Place) -> str:
    if place.deaths:
        return "death"
    if place.is_start:
        return "start"
    return "plain"


def _marks(place: Place) -> list[tuple[str, str]]:
    marks = []
    if place.is_start:
        marks.append(("start", "start"))
    if place.gain:
        marks.append(("gain", f"+{place.gain}"))
    if place.deaths == 1:
        marks.append(("death", "died"))
    if place.deaths > 1:
        marks.append(("death", f"died \N{MULTIPLICATION SIGN}{place.deaths}"))
    if place.endings:
        marks.append(("end", "end"))
    return marks


def _tooltip(place: Place) -> str:
    lines = [printable(place.name), f"First seen on turn {place.first_turn}"]
    if place.gain:
        lines.append(f"The score rose by {place.gain} here in one life")
    if place.deaths:
        lines.append(f"The player died here {times(place.deaths)}")
    if place.endings:
        lines.append(f"The game ended here {times(place.endings)}")
    return "\n".join(lines)
