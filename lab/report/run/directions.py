"""The directions that text games share, and how players type them."""

import re
from functools import lru_cache

# Each direction, with its other spellings.
DIRECTIONS = {
    "north": ("n",),
    "northeast": ("ne",),
    "east": ("e",),
    "southeast": ("se",),
    "south": ("s",),
    "southwest": ("sw",),
    "west": ("w",),
    "northwest": ("nw",),
    "up": ("u", "upward", "upwards", "upstairs", "ascend"),
    "down": ("d", "downward", "downwards", "downstairs", "descend"),
    "in": ("inside", "inward", "enter"),
    "out": ("outside", "outward", "exit", "leave"),
}
_BY_SPELLING = {
    spelling: direction
    for direction, others in DIRECTIONS.items()
    for spelling in (direction, *others)
}
# Words that may stand before a direction and add nothing to it, as in "walk to the north".
_LEAD_INS = {"go", "walk", "run", "move", "head", "travel", "climb", "crawl", "to", "the"}


def spell_out(word: str) -> str:
    """The full name of a direction, such as "west" for "w". Any other word comes back as it is."""
    return _BY_SPELLING.get(word, word)


@lru_cache(maxsize=2**12)
def direction_of(command: str) -> str | None:
    """The direction in which a command goes: "north" for `n`, `North.` or `go north`.

    None for anything else, such as `look north`, `xyzzy`, or the two moves of `n. e`.
    """
    words = re.findall(r"[\w-]+", command.lower())
    while words and words[0] in _LEAD_INS:
        words.pop(0)
    if len(words) != 1:
        return None
    return _BY_SPELLING.get(words[0].replace("-", ""))
