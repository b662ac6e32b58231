"""Colossal Cave with its map dealt by the run's seed: the control for a recited walkthrough."""

import re
from dataclasses import replace
from itertools import product
from typing import Any

from adventure.model import Room

from . import SetupError
from ._deal import CLAM_ROOM, FACTS, HALL, NAMED_ONLY, Deal, deal
from .cave import Cave

_PLACE_WORDS: dict[str, list[int]] = FACTS["place_words"]
_NOTE = "The map is dealt by the seed. That removes knowledge of the route, not of the puzzles."


class Shuffled(Cave):
    REVISION = 1

    def __init__(self, seed: int) -> None:
        if not isinstance(seed, int):
            raise SetupError(f"the shuffled cave is dealt by a whole-number seed, not {seed!r}.")
        super().__init__()
        self.about = replace(self.about, title="Shuffled Cave", note=_NOTE, revision=self.REVISION)
        self._deal = deal(super()._load(seed), seed)

    def _load(self, seed: int) -> Any:
        game = super()._load(seed)
        for room in game.rooms.values():
            if room.n >= HALL:
                _rewire(game, room, self._deal)
        for name, number in self._deal.things.items():
            thing = game.objects[name]
            thing.drop(game.rooms[number])
            thing.starting_rooms = list(thing.rooms)
        _teach(game, self._deal.words)
        _reword(game, self._deal.words)
        return game


def _rewire(game: Any, room: Any, dealt: Deal) -> None:
    """Dwarves, the pirate and `back` all read the travel table, so they follow by themselves."""
    moved = []
    for move in [m for m in room.travel_table if m.verbs and isinstance(m.action, Room)]:
        real = (room.n, move.action.n)
        words = [NAMED_ONLY[real]] if real in NAMED_ONLY else [verb.text for verb in move.verbs]
        unnamed = [word for word in words if word not in _PLACE_WORDS]
        if not unnamed:  # a leap by name, over rooms that may no longer lie between
            room.travel_table.remove(move)
        elif real in dealt.leads:
            move.action, words = game.rooms[dealt.leads[real]], unnamed
            moved.append(move)
        move.verbs = [game.vocabulary[dealt.turned.get((room.n, word), word)] for word in words]
    for move, (name, rooms) in product(moved, _PLACE_WORDS.items()):
        is_sure = move.action.n in rooms and move.condition[0] != "%" and room.n != CLAM_ROOM
        if is_sure and not any(name in other.verbs for other in room.travel_table):
            move.verbs.append(game.vocabulary[name])


def _teach(game: Any, words: dict[str, str]) -> None:
    for old, new in words.items():
        game.vocabulary[new] = game.vocabulary.pop(old)
        game.vocabulary[new].text = new
    del game.vocabulary["fum"]  # the chant's false ending, which no screen shows
    for form in ("i_", "t_"):  # the engine finds a verb's code by its spelling
        setattr(game, form + words["fee"], getattr(game, form + "fee"))


def _reword(game: Any, words: dict[str, str]) -> None:
    old = re.compile(rf"\b({'|'.join(words).upper()})\b")

    def anew(text: str) -> str:
        return old.sub(lambda found: words[found[0].lower()].upper(), text)

    for room in game.rooms.values():
        room.long_description = anew(room.long_description)
        room.short_description = anew(room.short_description)
    for message in game.messages.values():
        message.text = anew(message.text)
    for thing in game.object_list:
        thing.messages = {state: anew(text) for state, text in thing.messages.items()}
