"""Finds the directions, items and numbers in a command.

After the verb come phrases, which words such as `on` and `for` divide. The first phrase that names
an item says what the command is about. The others may say for whom, with what, or at what price.
"""

import re
from collections import Counter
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
_FIGURE = re.compile(r"[0-9]{1,9}")
_HOW_MANY = "How many? Give a figure, such as 2."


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
    refuse_exceptions(words)
    item_words = nouns(item_phrase(words), ITEMS)
    if phrases(words) and not item_words:
        raise Refusal(otherwise)

    fitting = [name for name in choices if item_words.issubset(split(name))]
    if not fitting:
        raise Refusal(otherwise)
    if len(fitting) > 1:
        raise Refusal(f"Which: {' or '.join(fitting)}?")
    return fitting[0]


def refuse_exceptions(words: Words) -> None:
    """`drop all but water` names just the item that the player does not mean."""
    if mentions(words, LISTS["exceptions"]):
        raise Refusal("Name only what you want, with no exceptions.")


def quantity(words: Words, name: str, *, of_all: int, if_unsaid: int = 1) -> int:
    """How many of the item its phrase asks for. `of_all` is what `all` comes to."""
    phrase = [word for word in item_phrase(words) if word not in split(name)]  # as in `ak-47`
    if mentions(phrase, LISTS["unclear_amounts"]):
        raise Refusal(_HOW_MANY)

    for word in phrase:
        if word in LISTS["numbers"]:
            return LISTS["numbers"].index(word) + 1
        if figure := _FIGURE.search(word):
            if int(figure[0]) == 0:
                raise Refusal(_HOW_MANY)
            return int(figure[0])
    return of_all if mentions(phrase, LISTS["all"]) else if_unsaid


def share_of(pile: Counter[str], name: str, words: Words, if_unsaid: int = 1) -> Counter[str]:
    """As many of the item as the words ask for, unless the pile holds fewer."""
    count = quantity(words, name, of_all=pile[name], if_unsaid=if_unsaid)
    if count > pile[name]:
        raise Refusal(f"That is too many: you count only {pile[name]}.")
    return Counter({name: count})


def mentions(words: Words, synonyms: list[str]) -> bool:
    """Whether any of the words is one of the synonyms."""
    return any(word in synonyms for word in words)
