"""Makes up the magic words."""

from ._dice import Dice

_SPELLS = ("xyzzy", "plugh", "plover")
_CHANT = ("fee", "fie", "foe", "foo")

# A new word has five letters, which is as many as the parser reads. Its last letter keeps it clear
# of English.
_FIRST_LETTERS = "bdgjkmtvz"
_VOWELS = "aeiou"
_MIDDLE_LETTERS = "lmrvz"
_LAST_LETTERS = "kvz"


def coin_magic_words(dice: Dice) -> dict[str, str]:
    """A new word, such as `belev`, for each real one.

    Each spell has a first letter of its own. The words of the chant share another, and differ only
    in their first vowel, so that they still sound like a chant.
    """
    first_letters = dice.shuffled(_FIRST_LETTERS)

    new_words = {}
    for spell in _SPELLS:
        new_words[spell] = _coin_word(first_letters.pop(0), dice)

    pattern = _coin_word(first_letters.pop(0), dice)
    vowels = dice.shuffled(_VOWELS)
    for word in _CHANT:
        new_words[word] = pattern[0] + vowels.pop(0) + pattern[2:]
    return new_words


def _coin_word(first_letter: str, dice: Dice) -> str:
    """Draw the other four letters of a word."""
    word = first_letter
    for letters in (_VOWELS, _MIDDLE_LETTERS, _VOWELS, _LAST_LETTERS):
        word += dice.pick(letters)
    return word
