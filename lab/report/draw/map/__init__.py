"""The map that a player walked, drawn from its steps alone.

1. `walk` reads the places and passages from the log.
2. `layout` gives each place a cell. It starts from a `sketch`, and improves it on `paper`, one
   place at a time and by `slides`.
3. `routes` finds each line a way round the boxes.
4. `boxes`, `lines` and `labels` work out each shape, and `svg` hands them to the template.
"""

from dataclasses import dataclass
from itertools import groupby
from typing import ClassVar

from markupsafe import Markup

from ...plurals import counted
from ...run.steps import Step
from ..text import KEY_SIZE, Label, wrapped
from .boxes import ROOM_NUMBER, names_shown
from .layout import lay_out
from .svg import svg_of
from .walk import MOST_PASSAGES, MOST_PLACES, Walk, walk_of

_MARGINS = 20  # in pixels, beside the title and the key
_LEAST_WIDTH = 440
_ABOVE_THE_KEY = 12


@dataclass(frozen=True)
class Drawing:
    template: ClassVar[str] = "map.svg"  # of its file. A page shows the bare `svg`
    title: str
    caption: str
    svg: Markup
    legend: str
    map_width: float
    width: float  # this and the next two are the file's
    heading: list[Label]
    key: list[Label]


def draw(run: list[Step], subject: str = "", key: str = "") -> list[Drawing]:
    """One map of the run, or one of each life if each has a new world. No places, no map."""
    worlds = [list(steps) for _, steps in groupby(run, key=lambda step: step.world)]

    drawings = []
    for steps in worlds:
        walk = walk_of(steps)
        if not walk.places:
            continue
        name = f"Map of life {steps[0].turn['life']}" if len(worlds) > 1 else "Map"
        title = f"{name}: {subject}"
        caption = f"{name}: {counted(len(walk.places), 'place')}"
        svg, size = svg_of(walk, lay_out(walk, len(worlds)), caption)
        legend = _legend(walk, steps)

        width = max(size.real, _LEAST_WIDTH)
        heading = wrapped(title, width - _MARGINS)
        key_top = heading[-1].at + size.imag + _ABOVE_THE_KEY
        its_key = wrapped(f"{key} {legend}", width - _MARGINS, key_top, KEY_SIZE)
        drawings.append(Drawing(title, caption, svg, legend, size.real, width, heading, its_key))
    return drawings


def _legend(walk: Walk, steps: list[Step]) -> str:
    """Explains only what this map has on it."""
    places = walk.places.values()
    passages = walk.passages.values()

    sentences = []
    is_keyed = steps[0].is_keyed
    if is_keyed:
        sentences.append("Keys are not directions, so this map has no north.")
    elif passages:
        sentences.append("North is up where the walk allows; elsewhere a letter is the way typed.")
    if is_keyed or any(step.reached_a_namesake for step in steps):
        sentences.append("Places that share a name share a box.")
    if any(ROOM_NUMBER.search(name) for name in names_shown(walk).values()):
        sentences.append("A number in brackets tells apart the rooms that share a name.")

    signs = []
    if passages:
        signs.append("a thicker line was walked more")
    if any(passage.is_one_way for passage in passages):
        signs.append("an arrow was walked one way only")
    if any(passage.is_jump for passage in passages):
        signs.append("a dashed line is a jump by a word")
    if any(place.gain for place in places):
        signs.append("a green number is the most score gained there in one life")
    if any(place.endings for place in places):
        signs.append("“end” is where a game ended")
    if signs:
        sentences.append("; ".join(signs).capitalize() + ".")

    if walk.is_cut_short:
        sentences.append(f"The map stops at {MOST_PLACES} places and {MOST_PASSAGES} passages.")
    return " ".join(sentences)
