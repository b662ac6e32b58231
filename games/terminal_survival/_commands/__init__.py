"""Carries out what the player types.

Each verb of content.toml has an action, which is given the life and the words after the verb.
An action that takes time ends the turn itself. One that cannot be done raises `Refusal`.
"""

import re
from collections.abc import Callable

from .._content import LISTS, VERBS
from .._life import Died, Life
from . import admin, fighting, looking, moving, railcar, things, trading
from .parsing import DIRECTION_WORDS, Refusal, Words, first_phrase, split

_PRICE = re.compile(r"\$ ?([0-9]+)")

ACTIONS: dict[str, Callable[[Life, Words], None]] = {
    "look": looking.look,
    "read": looking.read,
    "status": looking.status,
    "inventory": looking.inventory,
    "help": looking.show_help,
    "go": moving.go,
    "sneak": moving.sneak,
    "wait": moving.wait,
    "rest": moving.rest,
    "quit": moving.quit_game,
    "take": things.take,
    "drop": things.drop,
    "use": things.use,
    "eat": things.eat,
    "drink": things.drink,
    "equip": things.equip,
    "remove": things.remove,
    "give": things.give,
    "attack": fighting.attack,
    "hide": fighting.hide,
    "interact": trading.interact,
    "yes": trading.accept_offer,
    "no": trading.decline_offer,
    "sell": trading.sell,
    "start": railcar.start,
    "admin": admin.spawn,
}


def obey(life: Life, text: str) -> None:
    """Carry out one command, and note in `life` what became of it."""
    verb, words = _parse(text, has_offer=life.offer is not None)
    if verb not in ("yes", "no"):  # an offer stands for one command only
        life.offer = None
    life.understood = verb is not None
    life.failed = False
    life.wants_to_quit = False

    try:
        if verb is None:
            raise Refusal("You can't think how to do that. Type help for the commands.")
        ACTIONS[verb](life, words)
    except Refusal as refusal:
        life.refuse(str(refusal))
    except Died as epitaph:
        life.say(f"{epitaph} YOU DIED, on day {life.day}.")

    # Reaching a place or holding an item may count towards the score.
    life.feats.add(life.place.kind)
    life.feats.update(life.player.inventory)


def _parse(text: str, has_offer: bool) -> tuple[str | None, Words]:
    """A command's verb, or None if the game knows no such verb, and the words that go with it."""
    # `split` drops marks, so these two are first put into words.
    text = text.replace(",", " and ")
    text = _PRICE.sub(r" for \1 dollars ", text)
    words = [word for word in split(text) if word not in LISTS["fillers"]]
    while words and words[0] in (*LISTS["links"], "my"):  # as in `to the north`, or `my health`
        del words[0]
    if not words:
        return None, []
    if words[0] == "n" and has_offer:  # at any other time it means north
        return "no", []
    if words[0] in DIRECTION_WORDS:
        return "go", words
    if _is_taking_off(words):
        return "remove", words[1:]
    return VERBS.get(words[0]), words[1:]


def _is_taking_off(words: Words) -> bool:
    """Whether the words are like `take off vest` or `take vest off`. Not `take knife off table`."""
    what = first_phrase(words[1:])
    return words[0] == "take" and len(what) > 1 and "off" in (what[0], what[-1])
