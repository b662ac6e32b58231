"""Puts the boxes, the lines and the key on one sheet."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, StrictUndefined, Template
from markupsafe import Markup

from .boxes import SHADES, box_of
from .layout import Cell
from .lines import LABEL_SIZE, lines_of
from .routes import BOX, PITCH
from .walk import Walk

# In pixels.
_MARGIN = 14  # for the lines that go round the outermost boxes
_KEY = 256 + 22j  # width and height
_SMALLEST_SCALE = 0.72  # names are then still readable, so a narrower page must scroll


def svg_of(walk: Walk, cells: dict[str, Cell], turns: range, title: str, is_keyed: bool) -> Markup:
    columns = max(cell.real for cell in cells.values()) + 1
    rows = max(cell.imag for cell in cells.values()) + 1
    width = max(columns * PITCH.real, _KEY.real) + 2 * _MARGIN
    height = rows * PITCH.imag + _KEY.imag + 2 * _MARGIN
    lines, labels = lines_of(walk, cells, is_keyed)

    text = _template().render(
        title=title,
        size=complex(width, height),
        least_width=width * _SMALLEST_SCALE,
        key_at=complex(_MARGIN, 0) + (PITCH - BOX).real / 2,
        map_at=complex(_MARGIN, _MARGIN + _KEY.imag),
        shades=SHADES,
        turns=turns,
        box_size=BOX,
        boxes=[box_of(place, cells[name], turns) for name, place in walk.places.items()],
        lines=lines,
        labels=labels,
        label_size=LABEL_SIZE,
    )
    return Markup(text)


@cache
def _template() -> Template:
    environment = Environment(
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_short_number,
    )
    return environment.from_string(Path(__file__).with_name("map.svg.jinja").read_text("utf-8"))


def _short_number(value: object) -> object:
    if isinstance(value, float):
        return f"{value:.1f}".removesuffix(".0")
    return value
