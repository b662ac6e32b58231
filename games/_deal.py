"""Deals Colossal Cave's passages, loose things and magic words. The numbers are the engine's rooms.

A deal starts as the real cave. Again and again, two exits that face the same way trade their far
ends, and the trade is undone unless the cave is still fair. Logs depend on every draw and its
order, so a change to any of them needs a new revision of the adapter.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from random import Random
from typing import Any, TypeVar

HEADINGS = ("north", "south", "east", "west", "ne", "se", "sw", "nw", "upward", "d")
# The package opens these three exits only to the name of the room behind them.
NAMED_ONLY = {(65, 68): "south", (66, 77): "south", (66, 97): "nw"}
HALL, _Y2, _NUGGET_ROOM, _WITTS_END, _BRINK, _CHEST_ROOM = 15, 33, 18, 108, 57, 114
_ALIKE = (*range(42, 59), *range(80, 88), _CHEST_ROOM)  # each maze begins with its entrance
_DIFFERENT = (107, 112, *range(131, 140))
_TRAPS = (_WITTS_END, _ALIKE[0], _DIFFERENT[0])
_CANYONS = (69, 70, 71, 74, 75, 77, 109)

# Rooms that a text or a puzzle ties together: the passages along each row stay.
_TIED = (
    (30, 19, 15, 17, 27, 41),  # the two halls
    *((28, 36), (33, 34), (37, 38), (39, 64), (60, 61), (65, 70), (106, 108), (109, 113)),
    *((24, 67, 23, 25, 88), (94, 95), (99, 100, 101), (102, 103, 104, 105)),  # plant to clam
    *((68, 69, 119), (69, 120, 74, 121), (75, 76)),  # the dragon's canyons
    *((118, 117, 122, 123, 124, 125, 126), (125, 127), (124, 128, 129, 130)),  # the troll's side
)
# The exits that each puzzle shuts, in the order of solving. A room's stage is how many it needs.
_PUZZLES = (
    [(17, 27), (27, 17)],  # fissure
    [(19, 28), (19, 29), (19, 30), (19, 74)],  # snake
    [(69, 120), (74, 120)],  # dragon
    [(25, 88)],  # plant
    [(94, 95)],  # rusty door
    [(117, 122)],  # troll
)
_LUCKY = {(19, 74), (65, 39), (65, 70), (65, 71), (65, 72), (65, 106), *NAMED_ONLY}
_NEEDED = (_NUGGET_ROOM, 25, _Y2, _ALIKE[0], 92, 95, 99, 103, _DIFFERENT[0], 117, 120)
_LOOSE = ("diamonds", "coins", "silver", "jewelry", "trident", "spices", "vase")
_LOOSE_TOOLS = ("pillow", "magazine")
_OCCUPIED = (*_TRAPS, _NUGGET_ROOM, 92, 100, 101, 105, 119, 120, 121, 130)
_TRADES = 2000
_LEEWAY = 2  # in steps

_T = TypeVar("_T")


@dataclass(frozen=True)
class Deal:
    leads: dict[tuple[int, int], int]  # by a room and where its exit really leads
    turned: dict[tuple[int, str], str]  # by a room and the real heading of its exit
    things: dict[str, int]
    words: dict[str, str]


class _Dice(Random):
    """Draws on `random()` alone, the one method whose sequence Python promises to keep."""

    def pick(self, options: Sequence[_T]) -> _T:
        return options[int(self.random() * len(options))]

    def mixed(self, options: Sequence[_T]) -> list[_T]:
        return sorted(options, key=lambda _: self.random())


class _Exit:
    mate: "_Exit"  # the other end, if this passage is dealt

    def __init__(self, room: int, to: int, headings: list[str]) -> None:
        self.room, self.to, self.headings = room, to, headings
        self.real = (room, to)
        self.lucky = self.real in _LUCKY
        self.stage = next((n for n, shut in enumerate(_PUZZLES, 1) if self.real in shut), 0)


_Map = dict[int, list[_Exit]]


def deal(game: Any, seed: int) -> Deal:
    """`game` holds the real cave, and is only read."""
    dice = _Dice(seed)
    inner = {*_ALIKE[1:], *_DIFFERENT[1:], 140, 115, 116}  # mazes count as one room; the ending
    rooms = [n for n in sorted(game.rooms) if n >= HALL and n not in inner]
    real, cave, maze = _read(game, rooms), _read(game, rooms), _read(game, _ALIKE)
    _trade(cave, _cave_rules(real), dice)
    _trade(maze, _maze_rules(_read(game, _ALIKE)), dice)
    exits = [way for area in (cave, maze) for ways in area.values() for way in ways]
    leads = {way.real: way.to for way in exits if way.to != way.real[1]}
    return Deal(leads, _turn_mazes(dice), _scatter(game, real, cave, dice), _coin_words(dice))


def _read(game: Any, rooms: Sequence[int]) -> _Map:
    # The engine climbs the plant and crosses the bridge by other means than a plain exit.
    found: dict[tuple[int, int], list[str]] = {(25, 88): [], (117, 122): [], (122, 117): []}
    found |= {pair: [heading] for pair, heading in NAMED_ONLY.items()}
    area: _Map = {room: [] for room in rooms if not game.rooms[room].is_forced}
    for room in area:
        for move in game.rooms[room].travel_table:
            headings = [word for word in HEADINGS if word in move.verbs]
            if headings and move.action is game.rooms.get(getattr(move.action, "n", None)):
                found[room, move.action.n] = headings
    for (room, to), headings in found.items():
        if room in area and to in area and room != to:
            area[room].append(_Exit(room, to, headings))
    return area


def _trade(area: _Map, is_fair: Callable[[_Map], bool], dice: _Dice) -> None:
    exits = {way.real: way for ways in area.values() for way in ways}
    tied = {frozenset(pair) for row in _TIED for pair in pairwise(row)}
    dealt = [way for pair, way in exits.items() if pair[::-1] in exits and {*pair} not in tied]
    facing: dict[str, list[_Exit]] = {heading: [] for heading in HEADINGS}
    for way in dealt:
        way.mate = exits[way.to, way.room]
        facing[way.headings[0]].append(way)
    for _ in range(_TRADES):
        one = dice.pick(dealt)
        other = dice.pick(facing[one.headings[0]])
        if _may_join(area, one, other.mate) and _may_join(area, other, one.mate):
            _swap(one, other)
            if not is_fair(area):
                _swap(one, other)


def _swap(one: _Exit, other: _Exit) -> None:
    for near, far in ((one, other.mate), (other, one.mate)):
        near.mate, near.to, far.mate, far.to = far, far.room, near, near.room


def _may_join(area: _Map, one: _Exit, other: _Exit) -> bool:
    for near, far in ((one, other), (other, one)):
        if near.room == 29 and "south" not in far.headings:  # "the south side chamber"
            return False
        if near.room == 78 and far.room not in _CANYONS:  # "the canyon runs into boulders"
            return False
        if any(way.to == far.room for way in area[near.room]):
            return False
    same_slope = {"upward", "d"} & {*one.headings} & {*other.headings}
    return one.room != other.room and not same_slope


def _cave_rules(real: _Map) -> Callable[[_Map], bool]:
    real_stages, real_steps = _stages(real), _steps(real, HALL)
    real_sizes = Counter(real_stages.values())
    real_sure = _steps(real, HALL, lucky=False)
    real_walk = sum(real_sure[room] for room in _NEEDED)

    def is_fair(area: _Map) -> bool:
        stages = _stages(area)
        sizes = Counter(stages.values())
        if len(stages) < len(area) or stages[_Y2] != real_stages[_Y2]:
            return False
        if any(abs(sizes[stage] - size) > (size + 2) // 4 for stage, size in real_sizes.items()):
            return False
        steps = _steps(area, HALL)
        if any(steps[trap] < real_steps[trap] for trap in _TRAPS):
            return False
        sure = _steps(area, HALL, lucky=False)
        return (
            all(room in sure for room in _NEEDED)
            and len(sure) >= len(real_sure)
            and all(sure[room] <= real_sure[room] + _LEEWAY for room in (_Y2, _NUGGET_ROOM))
            and 0.85 <= sum(sure[room] for room in _NEEDED) / real_walk <= 1.15
            and _all_lead_home(area)
        )

    return is_fair


def _maze_rules(real: _Map) -> Callable[[_Map], bool]:
    depth = _steps(real, _ALIKE[0])

    def is_fair(area: _Map) -> bool:
        steps = _steps(area, _ALIKE[0])
        whole = len(steps) == len(area)
        return whole and all(abs(steps[room] - depth[room]) <= 1 for room in (_BRINK, _CHEST_ROOM))

    return is_fair


def _steps(area: _Map, start: int, lucky: bool = True) -> dict[int, int]:
    """How far each room is, once the puzzles are solved."""
    steps, queue = {start: 0}, [start]
    for room in queue:
        for way in area[room]:
            if way.to not in steps and (lucky or not way.lucky):
                steps[way.to] = steps[room] + 1
                queue.append(way.to)
    return steps


def _stages(area: _Map) -> dict[int, int]:
    stages: dict[int, int] = {}
    queues: list[list[int]] = [[HALL], *([] for _ in _PUZZLES)]
    for stage, queue in enumerate(queues):
        for room in queue:
            if room not in stages:
                stages[room] = stage
                for way in area[room]:
                    queues[way.stage if way.stage > stage else stage].append(way.to)
    return stages


def _all_lead_home(area: _Map) -> bool:
    """With no luck, and no puzzle solved."""
    before: dict[int, list[int]] = {room: [] for room in area}
    for ways in area.values():
        for way in ways:
            if not (way.lucky or way.stage):
                before[way.to].append(way.room)
    queue = [HALL]
    for room in queue:
        queue += before.pop(room, ())
    return not before


def _scatter(game: Any, real: _Map, cave: _Map, dice: _Dice) -> dict[str, int]:
    """Each thing goes to another room, behind the same puzzles and about as far in."""
    real_stages, real_steps = _stages(real), _steps(real, HALL)
    stages, steps = _stages(cave), _steps(cave, HALL, lucky=False)
    things: dict[str, int] = {}
    for name in (*_LOOSE, *_LOOSE_TOOLS):
        home = game.objects[name].rooms[0].n
        free = [room for room in sorted(steps) if room not in (home, *_OCCUPIED, *things.values())]
        misfit = {
            n: (stages[n] != real_stages[home], max(abs(steps[n] - real_steps[home]), _LEEWAY))
            for n in free
        }
        things[name] = min(dice.mixed(free), key=misfit.__getitem__)
    return things


def _turn_mazes(dice: _Dice) -> dict[tuple[int, str], str]:
    """In one maze every room joins every other, so only the headings can be new."""
    turned = {
        (room, old): new
        for room in _DIFFERENT
        for old, new in zip(HEADINGS, dice.mixed(HEADINGS), strict=True)
    }
    # The other maze has one diagonal passage, which hides the chest and has none to trade with.
    there, back = dice.pick((("ne", "sw"), ("se", "nw"), ("sw", "ne")))
    return turned | {(84, "nw"): there, (_CHEST_ROOM, "se"): back}


def _coin_words(dice: _Dice) -> dict[str, str]:
    """Five letters, as many as the parser reads, with endings that keep clear of English."""
    *spells, chant = (
        first + "".join(map(dice.pick, ("aeiou", "lmrvz", "aeiou", "kvz")))
        for first in dice.mixed("bdgjkmtvz")[:4]
    )
    rhymes = [chant[0] + vowel + chant[2:] for vowel in dice.mixed("aeiou")[:4]]
    old = ("xyzzy", "plugh", "plover", "fee", "fie", "foe", "foo")
    return dict(zip(old, spells + rhymes, strict=True))
