"""Finds the directions, items and numbers in a command. There is no grammar beyond the verb."""

import re
from collections.abc import Iterable

from .._content import ITEMS

Words = list[str]

DIRECTION_WORDS = {
    "north": "north",
    "n": "north",
    "east": "east",
    "e": "east",
    "south": "south",
    "s": "south",
    "west": "west",
    "w": "west",
}
_WORD = re.compile(r"[^\W_]+")  # letters and digits
_QUANTITY = re.compile(r"\b[1-9][0-9]{0,8}\b")  # from 1, with nine digits at most


class Refusal(Exception):
    """Why the command cannot be carried out, in words for the player. It takes no time."""


def split(text: str) -> Words:
    """The words of a command or a name, in lower case: `[rifle] AK-47` is rifle, ak and 47."""
    return _WORD.findall(text.lower())


def nouns(words: Words, names: Iterable[str]) -> set[str]:
    """Those of the words that are part of one of the names. A plural counts as its singular.

    Among the items, `give the dogs some food` has the one noun `food`. Among the foes it has `dog`.
    """
    typed = set(words)
    typed.update(word.removesuffix("s") for word in words)
    known = set()
    for name in names:
        known.update(split(name))
    return typed & known


def pick_item(words: Words, choices: Iterable[str], *, otherwise: str) -> str:
    """The one item among `choices` that the words mean. With no words, any of them would do.

    If several fit, the refusal asks which. If none does, the refusal is `otherwise`.
    """
    item_words = nouns(words, ITEMS)
    if words and not item_words:
        raise Refusal(otherwise)

    fitting = [name for name in choices if item_words.issubset(split(name))]
    if not fitting:
        raise Refusal(otherwise)
    if len(fitting) > 1:
        raise Refusal(f"Which: {' or '.join(fitting)}?")
    return fitting[0]


def quantity(words: Words) -> int:
    """How many were asked for, or 1 if the words do not say."""
    text = " ".join(words).replace("ak 47", "")  # that 47 is no quantity
    match = _QUANTITY.search(text)
    if match is None:
        return 1
    return int(match[0])
