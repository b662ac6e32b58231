"""The basin: an endless grid of mile squares, each made from the seed when it is first needed."""

from collections import Counter
from collections.abc import Iterable
from random import Random

from ._content import FOES, ITEMS, LISTS, ROLES, TERRAINS, Terrain

Square = tuple[int, int]  # miles east and miles north of the bus
START = (0, 0)
DIRECTIONS = {"north": (0, 1), "east": (1, 0), "south": (0, -1), "west": (-1, 0)}

# Where the landmarks lie, in miles.
_COAST = (0, 100)
_BUS_TO_TERMINAL = 5
_BUS_TO_MARKET = 3
_TERMINAL_TO_MARKET = (2, 4)  # one or the other
_TERMINAL_TO_PARTS = (4, 5)  # the camp, the mast and the chapel each hold a part for the railcar
_GAP_AROUND_PARTS = 3  # at least, to any other landmark

_RAVINE_CHANCE = 0.25  # on a square that may have one
_MOST_LOOT = 2  # draws from a terrain's loot
_MILES_PER_ROAMER = 8  # each such stretch from the bus gives a place one more chance of an enemy
_ROUNDS_WITH_A_GUN = 12  # that a trader stocks


class World:
    """The map of one life. `world[square]` is the place there."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._places: dict[Square, Place] = {}
        self.landmarks = _lay_out_landmarks(Random(f"{seed} landmarks"))

    def __getitem__(self, square: Square) -> "Place":
        if square not in self._places:
            # Dice of its own, so that a place is the same whichever way the player comes to it.
            dice = Random(f"{self._seed} {square}")
            kind = self._kind_at(square, dice)
            self._places[square] = Place(kind, square, dice)
        return self._places[square]

    def _kind_at(self, square: Square, dice: Random) -> str:
        """The kind of place on a square: a landmark, a ravine or a terrain drawn by chance."""
        for kind, site in self.landmarks.items():
            if site == square:
                return kind

        # Ravines lie only where both coordinates are odd, so they can never wall anything in.
        x, y = square
        if x % 2 == 1 and y % 2 == 1 and dice.random() < _RAVINE_CHANCE:
            return "ravine"

        weights = [terrain.frequency for terrain in TERRAINS.values()]
        return dice.choices(list(TERRAINS), weights)[0]


class Place:
    """One square, with whatever and whoever is on it now."""

    def __init__(self, kind: str, square: Square, dice: Random) -> None:
        terrain = TERRAINS[kind]
        self.kind = kind
        self.terrain = terrain
        # The sum differs by one between neighbours, so they get different words.
        self.description = terrain.descriptions[sum(square) % len(terrain.descriptions)]

        loot = _draw_loot(terrain, dice)
        roamers = _draw_roamers(terrain, distance(square), dice)
        self.enemies = [Enemy(name) for name in (*terrain.guards, *roamers)]
        self.items = new_items([*terrain.items, *loot], dice)
        self.npcs: list[Npc] = []
        if terrain.npc:
            self.npcs.append(Npc(terrain.npc, dice, terrain.sells))

    def npc(self, role: str) -> "Npc | None":
        """The person here who has that role, if there is one."""
        for npc in self.npcs:
            if npc.role == role:
                return npc
        return None


class Enemy:
    """One living enemy. `foe` has what is true of its whole kind."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.foe = FOES[name]
        self.health = self.foe.health


class Npc:
    """A trader or the stationmaster."""

    def __init__(self, role: str, dice: Random, also_sells: Iterable[str] = ()) -> None:
        self.role = role
        self.inventory = _draw_stock(role, dice)
        self.inventory.update(also_sells)
        self.name = dice.choice(ROLES[role].names)

    @property
    def is_healed(self) -> bool:
        """For the stationmaster, who has nothing until she is given a medkit."""
        return "medkit" in self.inventory


def distance(one: Square, other: Square = START) -> int:
    """The miles between two squares, walking north or south and then east or west."""
    return abs(one[0] - other[0]) + abs(one[1] - other[1])


def beside(square: Square, direction: str) -> Square:
    """The next square in that direction."""
    x, y = square
    east, north = DIRECTIONS[direction]
    return x + east, y + north


def bearing(square: Square) -> str:
    """Where a square is, in words such as "2 miles north and 1 west of the bus"."""
    if square == START:
        return "where you woke"

    x, y = square
    miles_by_direction = {"north": y, "south": -y, "east": x, "west": -x}
    legs: list[str] = []
    for direction, miles in miles_by_direction.items():
        if miles <= 0:
            continue
        if legs:  # only the first leg names the unit
            legs.append(f"{miles} {direction}")
        elif miles == 1:
            legs.append(f"1 mile {direction}")
        else:
            legs.append(f"{miles} miles {direction}")
    return " and ".join(legs) + " of the bus"


def new_items(names: Iterable[str], dice: Random) -> Counter[str]:
    """Between half a bundle and a whole one, of each named item."""
    items: Counter[str] = Counter()
    for name in names:
        most = ITEMS[name].bundle
        least = (most + 1) // 2
        items[name] += dice.randint(least, most)
    return items


def listing(items: Counter[str]) -> str:
    """Items in words, such as "water, dollars (15)"."""
    entries = []
    for name, count in items.items():
        if count == 1:
            entries.append(name)
        else:
            entries.append(f"{name} ({count})")
    return ", ".join(entries)


def _draw_loot(terrain: Terrain, dice: Random) -> list[str]:
    """The things that happen to lie in a place."""
    if not terrain.loot:
        return []
    count = dice.randint(0, _MOST_LOOT)
    return dice.choices(terrain.loot, k=count)


def _draw_roamers(terrain: Terrain, miles: int, dice: Random) -> list[str]:
    """The enemies that happen to be in a place. Far from the bus they are more, and worse."""
    if not terrain.danger:
        return []
    kinds = LISTS["roamers"][: miles + 1]
    percent = terrain.danger + miles
    roamers = []
    for _ in range(1 + miles // _MILES_PER_ROAMER):
        if dice.randrange(100) < percent:
            roamers.append(dice.choice(kinds))
    return roamers


def _draw_stock(role: str, dice: Random) -> Counter[str]:
    """What a person has for sale: the role's stock, half of its extras, and rounds for each gun."""
    extras = ROLES[role].extras
    stock = Counter(ROLES[role].stock)
    stock.update(dice.sample(extras, len(extras) // 2))
    for name in list(stock):
        if ITEMS[name].ammo:
            stock[ITEMS[name].ammo] += _ROUNDS_WITH_A_GUN
    return stock


def _lay_out_landmarks(dice: Random) -> dict[str, Square]:
    """Choose a square for each place that the story needs."""
    terminal = dice.choice(_ring(START, _BUS_TO_TERMINAL))
    sites = {"bus": START, "terminal": terminal, "coast": _COAST}

    near_bus = _ring(START, _BUS_TO_MARKET)
    on_the_way = [site for site in near_bus if distance(site, terminal) in _TERMINAL_TO_MARKET]
    sites["market"] = dice.choice(on_the_way)

    near_terminal = []
    for miles in _TERMINAL_TO_PARTS:
        near_terminal += _ring(terminal, miles)
    for kind in ("camp", "mast", "chapel"):
        clear = [site for site in near_terminal if _is_clear_of(site, sites.values())]
        sites[kind] = dice.choice(clear)
    return sites


def _is_clear_of(square: Square, landmarks: Iterable[Square]) -> bool:
    """Whether a square is far enough from all those landmarks to hold a part."""
    return all(distance(square, landmark) >= _GAP_AROUND_PARTS for landmark in landmarks)


def _ring(centre: Square, miles: int) -> list[Square]:
    """The squares that are just that far from the centre."""
    centre_x, centre_y = centre
    squares = []
    for x in range(centre_x - miles, centre_x + miles + 1):
        for y in range(centre_y - miles, centre_y + miles + 1):
            if distance((x, y), centre) == miles:
                squares.append((x, y))
    return squares
