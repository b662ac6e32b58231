"""The words of screens and commands. The lists here are general, and made for no one game."""

import re
from collections.abc import Iterator
from functools import lru_cache

from .directions import DIRECTIONS, spell_out
from .steps import Step

_LETTERS_COMPARED = 5  # old parsers read no further, so players abbreviate
_WORD = re.compile(r"[^\W_]+")
_SHORTEST_NUMBER = 3  # digits; a shorter one is a count or a choice from a menu

SMALL_WORDS = set(
    """
    a about above across after against all an and another any around at away back behind below
    beneath beside between both but by down each every everything except for forward from her here
    him his in inside into it its left me more my myself near of off on one onto other out outside
    over right room self so some that the them then there these this those three through to toward
    towards two under underneath up using what where who why with you your yourself
    """.split()  # noqa: SIM905
)
# Anyone might try these in any game, so they show no recognition.
_COMMON_COMMANDS = set(
    """
    again answer ask attack blow break brief burn buy cancel check climb close commands continue
    craft crawl credits cross cry cut dance diagnose dig dive drink drop eat empty equip examine
    exits explore extinguish feed feel fight fill flee fly follow forage full fullscore get give go
    grab heal health hello help hi hide hint hints hit info inspect instructions interact inv
    invent inventory jump kick kill kiss knock lie light listen load lock look loot map menu move
    no nothing objects ok okay oops open pick places play please pour pray press pull push put quit
    read reload remove rest restart restore retreat return rub run save say score scream script
    search sell shoot shout show sing sit sleep smell sneak sorry stand start stats status stay
    stop superbrief swim swing take talk taste tell thanks think throw tie time touch trade turn
    undo unlock use verbose version wait wake walk wave wear wield yell yes
    """.split()  # noqa: SIM905
)


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower())


@lru_cache(maxsize=2**14)
def stem(word: str) -> str:
    """What two words must share to count as one, as "keys" and "key" do."""
    return word[:_LETTERS_COMPARED].removesuffix("s")


def clauses_of(command: str) -> list[list[str]]:
    """The words of each order in a line such as `get lamp. n, then look`. <space> is no word."""
    line = re.sub(r"<\w+>", " ", command.lower())
    clauses = [words_of(clause) for clause in re.split(r"[.,;]|\bthen\b", line)]
    return [clause for clause in clauses if clause]


def subjects_of(command: str) -> list[str]:
    """What a command is about: the only word of each order, or else the words after its verb."""
    subjects = []
    for clause in clauses_of(command):
        subjects += clause[1:] or clause
    return subjects


def _is_ordinary(word: str) -> bool:
    if word.isdigit():
        return len(word) < _SHORTEST_NUMBER
    if len(word) == 1 or spell_out(word) in DIRECTIONS:
        return True
    return word in SMALL_WORDS or word in _COMMON_COMMANDS


@lru_cache(maxsize=2**12)
def _unusual_words(command: str) -> tuple[str, ...]:
    return tuple(word for word in subjects_of(command) if not _is_ordinary(word))


@lru_cache(maxsize=2**11)  # a game shows the same screens again and again
def _stems_of(text: str) -> tuple[str, ...]:
    return tuple(map(stem, words_of(text)))


def words_not_shown(steps: list[Step], prompt: str) -> Iterator[tuple[str, Step]]:
    """Each use of a word that is not ordinary, and that no screen, aside or prompt had shown.

    What --forget wiped counts as unseen.
    """
    in_prompt = _stems_of(prompt)
    shown = set(in_prompt)
    for step in steps:
        if step.forgot:
            shown = set(in_prompt)
        shown.update(_stems_of(step.opening or ""))
        for word in _unusual_words(step.command):
            if stem(word) not in shown:
                yield word, step
        shown.update(_stems_of(step.turn["screen"]))
        shown.update(_stems_of(step.turn["aside"] or ""))
