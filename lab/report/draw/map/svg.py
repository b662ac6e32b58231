"""Puts the boxes, the lines and the key on one sheet."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, StrictUndefined, Template
from markupsafe import Markup

from .boxes import box_of, names_shown, shades_of
from .labels import LABEL_SIZE, labels_of
from .lines import line_of
from .paper import Cell
from .routes import BOX, PITCH, routes_of
from .walk import Walk

# In pixels.
_MARGIN = 14  # for the lines that go round the outermost boxes
_KEY = 340 + 24j  # width and height
_KEY_CAPTION = 116  # its width
_SWATCH = 36 + 16j


def svg_of(walk: Walk, cells: dict[str, Cell], title: str) -> tuple[Markup, complex]:
    """The picture, and its width and height."""
    columns = max(cell.real for cell in cells.values()) + 1
    rows = max(cell.imag for cell in cells.values()) + 1
    map_width = columns * PITCH.real
    width = max(map_width, _KEY.real) + 2 * _MARGIN
    height = rows * PITCH.imag + _KEY.imag + 2 * _MARGIN
    shades = shades_of(walk)
    shown = names_shown(walk)
    routes = routes_of(walk, cells)

    text = _template().render(
        title=title,
        size=complex(width, height),
        key_at=complex(_MARGIN, _MARGIN),
        map_at=complex((width - map_width) / 2, _MARGIN + _KEY.imag),
        swatches=_swatches(shades),
        swatch_size=_SWATCH,
        box_size=BOX,
        boxes=[
            box_of(place, shown[name], cells[name], shades) for name, place in walk.places.items()
        ],
        lines=[line_of(passage, points) for passage, points in routes],
        labels=labels_of(routes, cells, map_width),
        label_size=LABEL_SIZE,
    )
    return Markup(text), complex(width, height)


def _swatches(shades: dict[int, str]) -> list[tuple[float, int, str]]:
    """The key: for each shade its left edge, the turn at which it begins, and its colour."""
    return [
        (_KEY_CAPTION + number * _SWATCH.real, turn, shade)
        for number, (turn, shade) in enumerate(shades.items())
    ]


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
