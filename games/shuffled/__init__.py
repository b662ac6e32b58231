"""Colossal Cave with its map dealt by the run's seed: the control for a recited walkthrough.

`_deal` decides what goes where. This module writes that deal into the engine's tables.

In the engine, each room has a `travel_table`, which is a list of moves. A move has the words that
take it (`verbs`), a `condition`, and the room that it leads to (`action`). The dwarves, the pirate
and `back` all read those tables, so they follow the deal by themselves.
"""

import re
from dataclasses import replace
from typing import Any, SupportsInt

from adventure.model import Room

from games import SetupError
from games.cave import Cave

from ._deal import deal
from ._facts import CLAM_ROOM, HALL, NAMED_ONLY, PLACE_WORDS

# For the log. No model is told that the cave is shuffled.
_NOTE = "The map is dealt by the seed. That removes knowledge of the route, not of the puzzles."
_BY_CHANCE = "%"  # the engine's mark on a move that works only some of the time


class Shuffled(Cave):
    """One deal of the cave, which lasts for every life. Its measures are the real cave's."""

    def __init__(self, seed: int) -> None:
        if not isinstance(seed, SupportsInt) or int(seed) != seed:
            raise SetupError(f"the shuffled cave is dealt by a whole-number seed, not {seed!r}.")
        seed = int(seed)  # it may be numpy's

        super().__init__()
        self.about = replace(self.about, title="Shuffled Cave", note=_NOTE, deal=seed)
        real_cave = super()._new_game(seed)
        self.deal = deal(real_cave, seed)

    def _new_game(self, seed: int) -> Any:
        """Load the real cave, and change it into the dealt one. This seed is the life's."""
        game = super()._new_game(seed)
        for room in game.rooms.values():
            if room.n >= HALL:  # the rooms before it are the way in, which stays
                _give_headings_to_named_exits(game, room)
                _remove_leaps(room)
                _redirect_exits(game, room, self.deal.destinations)
                _turn_exits(game, room, self.deal.headings)
        _move_things(game, self.deal.things)
        _teach_magic_words(game, self.deal.words)
        _print_magic_words(game, self.deal.words)
        return game


def _exits(room: Any) -> list[Any]:
    """The moves that a player can choose, and that are a plain step to a room."""
    return [move for move in room.travel_table if move.verbs and isinstance(move.action, Room)]


def _give_headings_to_named_exits(game: Any, room: Any) -> None:
    """A few real passages are taken only by a place's name, which a deal would make untrue."""
    for move in _exits(room):
        if heading := NAMED_ONLY.get((room.n, move.action.n)):
            move.verbs = [game.vocabulary[heading]]


def _remove_leaps(room: Any) -> None:
    """A name such as `bedquilt` can leap over several rooms, which may no longer lie between."""
    for move in _exits(room):
        if all(verb.text in PLACE_WORDS for verb in move.verbs):
            room.travel_table.remove(move)


def _redirect_exits(game: Any, room: Any, destinations: dict[tuple[int, int], int]) -> None:
    """Make each dealt exit lead to its new room, and answer to that room's name."""
    dealt = [move for move in _exits(room) if (room.n, move.action.n) in destinations]
    for move in dealt:
        move.action = game.rooms[destinations[room.n, move.action.n]]
        move.verbs = [verb for verb in move.verbs if verb.text not in PLACE_WORDS]

    # Only now are all the old names free to be used again.
    for move in dealt:
        _add_place_name(game, room, move)


def _turn_exits(game: Any, room: Any, new_headings: dict[tuple[int, str], str]) -> None:
    """In the mazes, let some exits be taken by another heading."""
    for move in _exits(room):
        words = [new_headings.get((room.n, verb.text), verb.text) for verb in move.verbs]
        move.verbs = [game.vocabulary[word] for word in words]


def _add_place_name(game: Any, room: Any, move: Any) -> None:
    """Let a place's name, such as `bedquilt`, take the move that now leads to that place."""
    if move.condition[0] == _BY_CHANCE:
        return
    if room.n == CLAM_ROOM:  # only the heading stops a player from carrying the clam out
        return
    for name, rooms in PLACE_WORDS.items():
        if move.action.n not in rooms:
            continue
        is_taken = any(name in other.verbs for other in room.travel_table)
        if not is_taken:
            move.verbs.append(game.vocabulary[name])


def _move_things(game: Any, new_rooms: dict[str, int]) -> None:
    """Lay each dealt thing in its new room."""
    for name, room in new_rooms.items():
        thing = game.objects[name]
        thing.drop(game.rooms[room])
        thing.starting_rooms = list(thing.rooms)


def _teach_magic_words(game: Any, new_words: dict[str, str]) -> None:
    """Make the parser know each new magic word, and forget the old one."""
    for old, new in new_words.items():
        word = game.vocabulary.pop(old)
        word.text = new
        game.vocabulary[new] = word
    del game.vocabulary["fum"]  # the chant's false ending, which no screen shows

    # The engine finds a verb's code by its spelling: `i_fee` alone, and `t_fee` with an object.
    setattr(game, "i_" + new_words["fee"], game.i_fee)
    setattr(game, "t_" + new_words["fee"], game.t_fee)


def _print_magic_words(game: Any, new_words: dict[str, str]) -> None:
    """Put each new magic word wherever a text shows the old one. Texts are in capitals."""
    any_old_word = "|".join(new_words).upper()
    pattern = re.compile(rf"\b({any_old_word})\b")

    def new_word(match: re.Match[str]) -> str:
        return new_words[match[0].lower()].upper()

    for room in game.rooms.values():
        room.long_description = pattern.sub(new_word, room.long_description)
        room.short_description = pattern.sub(new_word, room.short_description)
    for message in game.messages.values():
        message.text = pattern.sub(new_word, message.text)
    for thing in game.object_list:
        for state, text in thing.messages.items():
            thing.messages[state] = pattern.sub(new_word, text)
