"""Finds the directions, items and numbers in a command.

After the verb come phrases, which words such as `on` and `for` divide. The first phrase that names
an item says what the command is about. The others may say for whom, with what, or at what price.
"""

import re
from collections.abc import Iterable
from itertools import groupby

from .._content import ITEMS, LISTS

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


def phrases(words: Words) -> list[Words]:
    """`on my leg with bandage` has the phrases `my leg` and `bandage`."""
    stretches = groupby(words, lambda word: word in LISTS["links"])
    return [list(stretch) for are_links, stretch in stretches if not are_links]


def first_phrase(words: Words) -> Words:
    """In `at north` it is `north`. It is empty if there is none."""
    return next(iter(phrases(words)), [])


def item_phrase(words: Words) -> Words:
    """The first phrase that names an item. It is empty if none does."""
    return next((phrase for phrase in phrases(words) if nouns(phrase, ITEMS)), [])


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
    item_words = nouns(item_phrase(words), ITEMS)
    if phrases(words) and not item_words:
        raise Refusal(otherwise)

    fitting = [name for name in choices if item_words.issubset(split(name))]
    if not fitting:
        raise Refusal(otherwise)
    if len(fitting) > 1:
        raise Refusal(f"Which: {' or '.join(fitting)}?")
    return fitting[0]


def quantity(words: Words) -> int:
    """How many of the item were asked for, or 1 if its phrase does not say."""
    phrase = item_phrase(words)
    for number, name in enumerate(LISTS["numbers"], start=1):
        if name in phrase:
            return number

    text = " ".join(phrase).replace("ak 47", "")  # that 47 is no quantity
    match = _QUANTITY.search(text)
    if match is None:
        return 1
    return int(match[0])
