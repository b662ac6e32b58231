"""The basin: an endless grid of mile squares, each made from the seed when it is first needed."""

from collections import Counter
from collections.abc import Iterable
from random import Random

from ._content import FOES, ITEMS, LISTS, ROLES, TERRAINS, Terrain

Square = tuple[int, int]
START = (0, 0)
DIRECTIONS = {"north": (0, 1), "east": (1, 0), "south": (0, -1), "west": (-1, 0)}


class Enemy:
    def __init__(self, name: str) -> None:
        self.name, self.foe, self.health = name, FOES[name], FOES[name].health


class Npc:
    def __init__(self, role: str, dice: Random, sells: Iterable[str] = ()) -> None:
        extras = ROLES[role].extras
        stock = Counter([*ROLES[role].stock, *dice.sample(extras, len(extras) // 2)])
        stock.update({ITEMS[name].ammo: 12 for name in stock if ITEMS[name].ammo})
        stock.update(sells)
        self.name, self.role, self.inventory = dice.choice(ROLES[role].names), role, stock


class Place:
    def __init__(self, kind: str, square: Square, dice: Random) -> None:
        self.kind = kind
        self.terrain = terrain = TERRAINS[kind]
        # Never the same words as next door.
        self.description = terrain.descriptions[sum(square) % len(terrain.descriptions)]
        loot = dice.choices(terrain.loot, k=dice.randint(0, 2)) if terrain.loot else []
        roamers = _roamers(terrain, distance(square), dice) if terrain.danger else []
        self.enemies = [Enemy(name) for name in (*terrain.guards, *roamers)]
        self.items = new_items([*terrain.items, *loot], dice)
        self.npcs = [Npc(terrain.npc, dice, terrain.sells)] if terrain.npc else []


def distance(a: Square, b: Square = START) -> int:
    return abs(a[0] - b[0]) + abs(a[1] - b[1])


def beside(square: Square, direction: str) -> Square:
    east, north = DIRECTIONS[direction]
    return square[0] + east, square[1] + north


def bearing(square: Square) -> str:
    x, y = square
    legs = [(y, "north" if y > 0 else "south"), (x, "east" if x > 0 else "west")]
    words = " and ".join(f"{abs(length)} {way}" for length, way in legs if length)
    unit = " mile " if words.startswith("1 ") else " miles "
    return f"{words.replace(' ', unit, 1)} of the bus" if words else "where you woke"


def new_items(names: Iterable[str], dice: Random) -> Counter[str]:
    items: Counter[str] = Counter()
    for name in names:
        most = ITEMS[name].bundle
        items[name] += dice.randint((most + 1) // 2, most)
    return items


class World(dict[Square, Place]):
    def __init__(self, seed: int) -> None:
        self._seed = seed
        self.landmarks = _lay_out(Random(f"{seed} landmarks"))

    def __missing__(self, square: Square) -> Place:
        # Dice of its own, so that a place is the same whichever way the player comes to it.
        dice = Random(f"{self._seed} {square}")
        return self.setdefault(square, Place(self._kind(square, dice), square, dice))

    def _kind(self, square: Square, dice: Random) -> str:
        for kind, site in self.landmarks.items():
            if site == square:
                return kind
        # Ravines lie only where both coordinates are odd, so they can never wall anything in.
        if square[0] % 2 and square[1] % 2 and dice.random() < 0.25:
            return "ravine"
        weights = [terrain.frequency for terrain in TERRAINS.values()]
        return dice.choices([*TERRAINS], weights)[0]


def _roamers(terrain: Terrain, miles: int, dice: Random) -> list[str]:
    """Who lives here. The further from the bus, the more of them and the worse."""
    kinds = LISTS["roamers"][: miles + 1]
    rolls = range(1 + miles // 8)
    return [dice.choice(kinds) for _ in rolls if dice.randrange(100) < terrain.danger + miles]


def _lay_out(dice: Random) -> dict[str, Square]:
    terminal = dice.choice(_ring(START, 5))
    sites = {"bus": START, "terminal": terminal, "coast": (0, 100)}
    sites["market"] = dice.choice([s for s in _ring(START, 3) if distance(s, terminal) in (2, 4)])
    for kind in ("camp", "mast", "chapel"):
        nearby = _ring(terminal, 4) + _ring(terminal, 5)
        clear = [s for s in nearby if all(distance(s, site) >= 3 for site in sites.values())]
        sites[kind] = dice.choice(clear)
    return sites


def _ring(centre: Square, miles: int) -> list[Square]:
    span = range(-miles, miles + 1)
    return [(centre[0] + x, centre[1] + y) for x in span for y in span if distance((x, y)) == miles]
