"""The map that a player walked, drawn from its log alone.

`walk` reads the places and passages. `sketch` and `layout` give each place a cell, and `routes`
finds each line a way round the boxes. `boxes` and `lines` say how they look, and `svg` joins them.
"""

from dataclasses import dataclass

from markupsafe import Markup

from games.catalogue import GAMES

from ...log.reader import Log
from .layout import lay_out
from .svg import svg_of
from .text import count_of
from .walk import MOST_PLACES, Life, Walk, lives_of, walk_of


@dataclass(frozen=True)
class Drawing:
    title: str
    svg: Markup  # it has a least width, so on a page it belongs in a box that scrolls sideways
    legend: str


def draw(log: Log) -> list[Drawing]:
    """One map of the run, or one of each life if each has a new world. None without places."""
    lives = lives_of(log)
    is_keyed = log.run["about"]["frames"]
    game = GAMES.get(log.run["game"])

    worlds = [("The map", lives)]
    if game and game.new_world and len(lives) > 1:
        worlds = [(f"The map of life {life.opening['life']}", [life]) for life in lives]

    drawings = []
    for heading, its_lives in worlds:
        walk = walk_of(its_lives, is_keyed)
        if walk.places:
            title = f"{heading}: {count_of(len(walk.places), 'place')}"
            svg = svg_of(walk, lay_out(walk), _turns_of(its_lives), title, is_keyed)
            drawings.append(Drawing(title, svg, _legend(walk, is_keyed)))
    return drawings


def _turns_of(lives: list[Life]) -> range:
    numbers = [turn["turn"] for life in lives for turn in life.turns]
    return range(min(numbers), max(numbers) + 1)


def _legend(walk: Walk, is_keyed: bool) -> str:
    """Explains only what this map has on it."""
    passages = walk.passages.values()
    sentences = ["Each place links to the turn on which it was first seen."]
    if is_keyed:
        sentences.append(
            "This game is played by keys, so the map has no north, "
            "and places that share a name share a box."
        )
    elif passages:
        sentences.append("North is up, except where a letter gives the direction typed.")
    if passages:
        sentences.append("Thicker lines were walked more, and arrows only one way.")
    if not is_keyed and any(passage.is_jump for passage in passages):
        sentences.append("Dashed lines are moves by a word that is no direction.")
    if any(place.gain for place in walk.places.values()):
        sentences.append("A green number is the score gained there in one life.")
    if walk.is_cut_short:
        sentences.append(f"Only the first {MOST_PLACES} places are drawn.")
    return " ".join(sentences)
