"""The map that a player walked, drawn from its steps alone.

1. `walk` reads the places and passages from the log.
2. `layout` gives each place a cell. It starts from a `sketch`, and improves it on `paper`, one
   place at a time and by `slides`.
3. `routes` finds each line a way round the boxes.
4. `boxes`, `lines` and `labels` work out each shape, and `svg` hands them to the template.
"""

from dataclasses import dataclass
from itertools import groupby

from markupsafe import Markup

from ...plurals import counted
from ...run.steps import Step
from .layout import lay_out
from .svg import svg_of
from .walk import MOST_PASSAGES, MOST_PLACES, Walk, walk_of


@dataclass(frozen=True)
class Drawing:
    title: str
    svg: Markup  # it has a least width, so on a page it belongs in a box that scrolls sideways
    legend: str


def draw(run: list[Step]) -> list[Drawing]:
    """One map of the run, or one of each life if each has a new world. No places, no map."""
    worlds = [list(steps) for _, steps in groupby(run, key=lambda step: step.world)]

    drawings = []
    for steps in worlds:
        walk = walk_of(steps)
        if not walk.places:
            continue
        heading = "The map"
        if len(worlds) > 1:
            heading += f" of life {steps[0].turn['life']}"
        title = f"{heading}: {counted(len(walk.places), 'place')}"
        svg = svg_of(walk, lay_out(walk, len(worlds)), title)
        drawings.append(Drawing(title, svg, _legend(walk, steps)))
    return drawings


def _legend(walk: Walk, steps: list[Step]) -> str:
    """Explains only what this map has on it."""
    places = walk.places.values()
    passages = walk.passages.values()

    sentences = ["Each place links to the turn when it was first seen."]
    is_keyed = steps[0].is_keyed
    if is_keyed:
        sentences.append("Keys are not directions, so this map has no north.")
    elif passages:
        sentences.append("North is up where the walk allows; elsewhere a letter is the way typed.")
    if is_keyed or any(step.reached_a_namesake for step in steps):
        sentences.append("Places that share a name share a box.")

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
