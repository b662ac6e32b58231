"""The shape of content.toml, which holds the game's things, creatures, places and story."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Item:
    about: str
    price: int = 0  # 0: traders do not deal in it
    bundle: int = 1  # the most found in one place
    heals: int = 0
    feeds: int = 0
    quenches: int = 0
    damage: int = 0
    ammo: str = ""
    armor: int = 0
    bulk: int = 0  # added to visibility; for armour, only while it is worn


@dataclass(frozen=True)
class Foe:
    health: int
    damage: int
    awake: str
    blow: str
    asleep: str = ""
    sleeps: str = ""  # a time of day
    loot: Sequence[str] = ()
    beast: bool = False  # can be bought off with food


@dataclass(frozen=True)
class Terrain:
    glimpse: str  # how it looks from the next square
    descriptions: Sequence[str]
    exposure: int = 50  # visibility by daylight
    frequency: int = 0  # 0: placed by the story, never by chance
    danger: int = 0  # percent chance of an enemy, near the start
    loot: Sequence[str] = ()  # a few are drawn
    items: Sequence[str] = ()  # always here
    guards: Sequence[str] = ()
    npc: str = ""
    sells: Sequence[str] = ()  # besides what any such person does
    drink: str = ""  # what drinking here is like, where there is water
    sickens: int = 0


@dataclass(frozen=True)
class Role:
    names: Sequence[str]
    seen: str
    greeting: str
    stock: Sequence[str] = ()
    extras: Sequence[str] = ()  # a few are drawn


@dataclass(frozen=True)
class Phase:
    name: str
    turns: int
    light: int  # added to visibility
    thirst: int  # water lost a turn
    prowlers: int  # percent chance a turn that something finds a player in the open
    begins: str


_DATA = tomllib.loads(Path(__file__).with_name("content.toml").read_text(encoding="utf-8"))
ITEMS: dict[str, Item] = {name: Item(**row) for name, row in _DATA["items"].items()}
FOES: dict[str, Foe] = {name: Foe(**row) for name, row in _DATA["foes"].items()}
TERRAINS: dict[str, Terrain] = {name: Terrain(**row) for name, row in _DATA["terrains"].items()}
ROLES: dict[str, Role] = {name: Role(**row) for name, row in _DATA["roles"].items()}
DAY = [Phase(**row) for row in _DATA["phases"] for _ in range(row["turns"])]
VERBS = {word: verb for verb, words in _DATA["verbs"].items() for word in (verb, *words)}
LISTS: dict[str, list[str]] = _DATA["lists"]
STORY: dict[str, str] = _DATA["story"]
LABELS: dict[str, str] = _DATA["labels"]
PROGRESS: dict[str, dict[str, int]] = _DATA["progress"]
