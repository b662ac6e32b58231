"""The sixteen colours of the Linux console, by the names that a person would give them."""

from functools import lru_cache
from typing import NamedTuple

from pyte import graphics
from pyte.screens import Char

# In pyte's words. A hue's number is 1 for any red in it, plus 2 for green, plus 4 for blue.
_HUES = ("black", "red", "green", "brown", "blue", "magenta", "cyan", "white")
_BRIGHT_HUES = {
    **dict(zip(graphics.FG_AIXTERM.values(), _HUES, strict=True)),
    **dict(zip(graphics.BG_AIXTERM.values(), _HUES, strict=True)),  # one is spelt differently
}
_DULL_NAMES = {"white": "grey"}
_BRIGHT_NAMES = {"white": "white", "black": "dark grey", "brown": "yellow"}

# Levels of red, green and blue, out of 255. They keep the first 16 of the 256 colours as they are.
_DARKEST_SEEN = 24
_LIGHTEST_DARK_GREY = 127
_LIGHTEST_DULL = 238


class _Colour(NamedTuple):
    hue: str
    is_bright: bool


def ink_and_paper(cell: Char) -> tuple[str, str]:
    """A cell's two colours. On the Linux console, bold brightens the ink and blink the paper."""
    ink = _name(_colour(cell.fg, default="white"), brightened=cell.bold)
    paper = _name(_colour(cell.bg, default="black"), brightened=cell.blink)
    if cell.reverse:
        return paper, ink
    return ink, paper


def hue_of_paper(cell: Char) -> str:
    """The colour behind a cell's character, whether light or dark."""
    if cell.reverse:
        return _colour(cell.fg, default="white").hue
    return _colour(cell.bg, default="black").hue


def _name(colour: _Colour, brightened: bool) -> str:
    if colour.is_bright or brightened:
        return _BRIGHT_NAMES.get(colour.hue, f"light {colour.hue}")
    return _DULL_NAMES.get(colour.hue, colour.hue)


@lru_cache
def _colour(word: str, default: str) -> _Colour:
    """The colour that pyte calls `red`, `brightred` or `ff0000`."""
    if word == "default":
        return _Colour(default, is_bright=False)
    if word in _HUES:
        return _Colour(word, is_bright=False)
    if word in _BRIGHT_HUES:
        return _Colour(_BRIGHT_HUES[word], is_bright=True)
    return _nearest([int(word[start : start + 2], 16) for start in (0, 2, 4)])


def _nearest(levels: list[int]) -> _Colour:
    """As on the console, red, green or blue is in the hue if it has over half the top level."""
    top = max(levels)
    if top < _DARKEST_SEEN:
        return _Colour("black", is_bright=False)

    has_red, has_green, has_blue = (level > top / 2 for level in levels)
    hue = _HUES[has_red + 2 * has_green + 4 * has_blue]
    if hue == "white" and top <= _LIGHTEST_DARK_GREY:
        return _Colour("black", is_bright=True)
    return _Colour(hue, is_bright=top > _LIGHTEST_DULL)
