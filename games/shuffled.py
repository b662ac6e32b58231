"""Colossal Cave with its map dealt by the run's seed: the control for a recited walkthrough."""

import re
from dataclasses import replace
from typing import Any

from adventure.model import Room

from ._deal import HALL, NAMED_ONLY, Deal, deal
from .cave import Cave

# Motion words that name a place. Nothing moves beyond the troll, so the names there hold.
_PLACE_WORDS = {15: "hall", 19: "hall", 33: "y2", 65: "bedquilt", 68: "slab", 92: "giant"}
_PLACE_WORDS |= {95: "cavern", 97: "oriental", 98: "cavern", 103: "shell", 113: "reservoir"}
_NAMES = {*_PLACE_WORDS.values(), "secret"}
_NOTE = "The map is dealt by the seed. That removes knowledge of the route, not of the puzzles."


class Shuffled(Cave):
    REVISION = 1

    def __init__(self, seed: int) -> None:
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
    for move in list(room.travel_table):
        if move.is_forced or not isinstance(move.action, Room):
            continue
        real = (room.n, move.action.n)
        words = [NAMED_ONLY[real]] if real in NAMED_ONLY else [verb.text for verb in move.verbs]
        if _NAMES.issuperset(words):  # a leap by name, over rooms that may lie there no longer
            room.travel_table.remove(move)
            continue
        if real in dealt.leads:
            move.action = game.rooms[dealt.leads[real]]
            words = [word for word in words if word not in _NAMES]
            name = _PLACE_WORDS.get(move.action.n)
            if name and not any(name in m.verbs for m in room.travel_table if m is not move):
                words.append(name)
        move.verbs = [game.vocabulary[dealt.turned.get((room.n, word), word)] for word in words]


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
