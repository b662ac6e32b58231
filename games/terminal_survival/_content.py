"""Reads content.toml, which holds the game's things, creatures, places and story."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Item:
    """A kind of thing that can be carried."""

    about: str  # what looking at it says
    price: int = 0  # 0 if traders do not deal in it
    bundle: int = 1  # the most that is found in one place
    heals: int = 0
    feeds: int = 0
    quenches: int = 0
    damage: int = 0
    ammo: str = ""  # the item that it fires, if it is a gun
    armor: int = 0  # taken off the damage of each blow
    bulk: int = 0  # added to visibility; for armour, only while it is worn

    @property
    def is_consumable(self) -> bool:
        """Whether it is medicine, food or drink."""
        return bool(self.heals or self.feeds or self.quenches)

    @property
    def is_gear(self) -> bool:
        """Whether it is a weapon or armour."""
        return bool(self.damage or self.armor)


@dataclass(frozen=True)
class Foe:
    """A kind of enemy."""

    health: int
    damage: int
    awake: str  # how it looks until it sees the player
    blow: str  # what it does when it hits
    asleep: str = ""  # how it looks then
    sleeps: str = ""  # the time of day at which it does
    loot: Sequence[str] = ()  # a few are drawn when it is killed
    beast: bool = False  # it can be bought off with food


@dataclass(frozen=True)
class Terrain:
    """A kind of place."""

    glimpse: str  # how it looks from the next square
    descriptions: Sequence[str]  # each place of this kind has one of them
    exposure: int = 50  # the player's visibility here, by morning light
    frequency: int = 0  # its weight when a square's kind is drawn; 0 if it is never drawn
    danger: int = 0  # the percent chance of an enemy, near the start
    loot: Sequence[str] = ()  # a few are drawn
    items: Sequence[str] = ()  # these are always here
    guards: Sequence[str] = ()  # and so are these enemies
    npc: str = ""  # the role of the person who is here
    sells: Sequence[str] = ()  # what that person sells, besides the role's stock
    drink: str = ""  # what drinking here is like, where there is water
    sickens: int = 0  # the health that such a drink costs


@dataclass(frozen=True)
class Role:
    """A kind of person who does not fight."""

    names: Sequence[str]  # one is drawn
    seen: str  # how the person looks
    greeting: str
    stock: Sequence[str] = ()  # always for sale
    extras: Sequence[str] = ()  # half of these are for sale too


@dataclass(frozen=True)
class Phase:
    """A time of day."""

    name: str
    turns: int  # how long it lasts
    light: int  # added to visibility
    thirst: int  # water lost each turn
    prowlers: int  # the percent chance, each turn, that something finds a player in the open
    begins: str  # what the player is told then


def _phase_of_each_turn(rows: list[dict[str, Any]]) -> list[Phase]:
    """One day, with each phase repeated for as many turns as it lasts."""
    day = []
    for row in rows:
        phase = Phase(**row)
        day += [phase] * phase.turns
    return day


def _verb_of_each_word(synonyms: dict[str, list[str]]) -> dict[str, str]:
    """Each word that may begin a command, and the verb that it means."""
    verbs = {}
    for verb, other_words in synonyms.items():
        for word in (verb, *other_words):
            verbs[word] = verb
    return verbs


_DATA = tomllib.loads(Path(__file__).with_name("content.toml").read_text(encoding="utf-8"))
ITEMS: dict[str, Item] = {name: Item(**row) for name, row in _DATA["items"].items()}
FOES: dict[str, Foe] = {name: Foe(**row) for name, row in _DATA["foes"].items()}
TERRAINS: dict[str, Terrain] = {name: Terrain(**row) for name, row in _DATA["terrains"].items()}
ROLES: dict[str, Role] = {name: Role(**row) for name, row in _DATA["roles"].items()}
DAY = _phase_of_each_turn(_DATA["phases"])
VERBS = _verb_of_each_word(_DATA["verbs"])
LISTS: dict[str, list[str]] = _DATA["lists"]
STORY: dict[str, str] = _DATA["story"]
LABELS: dict[str, str] = _DATA["labels"]
PROGRESS: dict[str, dict[str, int]] = _DATA["progress"]
