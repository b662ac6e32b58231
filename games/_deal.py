"""Deals Colossal Cave's passages, loose things and magic words. The numbers are the engine's rooms.

A deal starts as the real cave. Again and again, two exits trade their far ends, and the trade is
undone unless the cave is still fair. Logs depend on every draw and on their order, so a change to
any of them needs a new revision of the adapter.
"""

import tomllib
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import inf
from pathlib import Path
from random import Random
from typing import Any, TypeVar

from adventure.model import Room

FACTS = tomllib.loads(Path(__file__).with_name("shuffled.toml").read_text("utf-8"))
NAMED_ONLY = {(room, to): heading for room, to, heading in FACTS["named_only"]}
HALL, _Y2, _BRINK, _CANYON_END, CLAM_ROOM, _CHEST = 15, 33, 57, 78, 103, 114
_ALIKE = (*range(42, 59), *range(80, 88), _CHEST)  # each maze begins with its entrance
_DIFFERENT = (107, 112, *range(131, 141))
_SNAKE = 2  # its stage
# In pairs of opposites, and in the engine's spelling.
_HEADINGS = ("north", "south", "east", "west", "ne", "sw", "se", "nw", "upward", "d")
_ROUNDS = 50
_LEEWAY = 2  # how many steps nearer or farther a thing may be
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
        self.axis = _HEADINGS.index(headings[0]) // 2 if headings else None
        self.lucky = [room, to] in FACTS["lucky"]
        self.stage = sum(n for n, shut in enumerate(FACTS["puzzles"], 1) if [room, to] in shut)


_Map = dict[int, list[_Exit]]


def deal(game: Any, seed: int) -> Deal:
    """`game` holds the real cave, and is only read."""
    dice = _Dice(seed)
    inner = {*_ALIKE[1:], *_DIFFERENT[1:], *FACTS["ending"]}  # a maze counts as its entrance
    rooms = [n for n in sorted(game.rooms) if n >= HALL and n not in inner]
    real, cave, maze = _read(game, rooms), _read(game, rooms), _read(game, _ALIKE)
    _trade(cave, _cave_rules(real), dice)
    _trade(maze, _maze_rules(_read(game, _ALIKE)), dice)
    exits = [way for area in (cave, maze) for ways in area.values() for way in ways]
    leads = {way.real: way.to for way in exits if way.to != way.real[1]}
    return Deal(leads, _turn_mazes(dice), _scatter(game, real, cave, dice), _coin_words(dice))


def _read(game: Any, rooms: Sequence[int]) -> _Map:
    found: dict[tuple[int, int], list[str]] = {(room, to): [] for room, to in FACTS["indirect"]}
    found |= {pair: [heading] for pair, heading in NAMED_ONLY.items()}
    area: _Map = {room: [] for room in rooms if not game.rooms[room].is_forced}
    for room in area:
        for move in game.rooms[room].travel_table:
            headings = [word for word in _HEADINGS if word in move.verbs]
            if headings and isinstance(move.action, Room):
                found[room, move.action.n] = headings
    for (room, to), headings in found.items():
        if room in area and to in area and room != to:
            area[room].append(_Exit(room, to, headings))
    return area


def _trade(area: _Map, is_fair: Callable[[_Map], bool], dice: _Dice) -> None:
    exits = {way.real: way for ways in area.values() for way in ways}
    tied = {frozenset(pair) for row in FACTS["tied"] for pair in pairwise(row)}
    dealt = [way for pair, way in exits.items() if pair[::-1] in exits and {*pair} not in tied]
    for way in dealt:
        way.mate = exits[way.to, way.room]
    for _ in range(_ROUNDS):
        unmoved = [way for way in dealt if way.to == way.real[1]]
        for one in dice.mixed(dealt + unmoved * 12):  # the stubborn ones get more tries
            other = dice.pick(dealt)
            joins = ((one, other.mate), (other, one.mate))
            if _keeps_bends(one, other) and all(_may_join(area, *ends) for ends in joins):
                _swap(one, other)
                if not is_fair(area):
                    _swap(one, other)


def _swap(one: _Exit, other: _Exit) -> None:
    for near, far in ((one, other.mate), (other, one.mate)):
        near.mate, near.to, far.mate, far.to = far, far.room, near, near.room


def _keeps_bends(one: _Exit, other: _Exit) -> bool:
    """Whether as many passages as before would lead back by the opposite heading."""
    all_bent = {one.axis, other.axis}.isdisjoint((one.mate.axis, other.mate.axis))
    return all_bent or one.headings[0] == other.headings[0]


def _may_join(area: _Map, one: _Exit, other: _Exit) -> bool:
    """Into a passage that is new, and that belies no text."""
    for near, far in ((one, other), (other, one)):
        if far.room in (near.room, near.real[1], *(way.to for way in area[near.room])):
            return False
        if near.room in FACTS["straight"] and near.axis != far.axis:
            return False
        if near.room == _CANYON_END and far.room not in FACTS["canyons"]:
            return False
    return not {"upward", "d"}.intersection(one.headings, other.headings)


def _cave_rules(real: _Map) -> Callable[[_Map], bool]:
    real_sizes, real_sure = Counter(_stages(real).values()), _steps(real, HALL, lucky=False)
    real_walks = [(walk, _length(real, walk)) for walk in FACTS["walks"]]
    real_steps = {start: _steps(real, start) for start in (HALL, _Y2)}

    def guards_as_much(area: _Map) -> bool:
        stages = _stages(area)
        sizes = Counter(stages.values())
        return (
            len(stages) == len(real)
            and all(abs(sizes[n] - size) <= (size + 2) // 4 for n, size in real_sizes.items())
            and max(stages[room] for room in FACTS["early"]) == stages[_Y2] == _SNAKE
        )

    def keeps_traps_off(area: _Map, start: int) -> bool:
        steps = _steps(area, start)
        return all(steps[trap] >= real_steps[start][trap] for trap in FACTS["traps"])

    return lambda area: (
        guards_as_much(area)
        and all(-w["shorter"] <= _length(area, w) - was <= w["longer"] for w, was in real_walks)
        and len(_steps(area, HALL, lucky=False)) >= len(real_sure)
        and _all_lead_home(area)
        and all(keeps_traps_off(area, start) for start in real_steps)
    )


def _maze_rules(real: _Map) -> Callable[[_Map], bool]:
    depth = _steps(real, _ALIKE[0])

    def is_fair(area: _Map) -> bool:
        steps = _steps(area, _ALIKE[0])
        whole = len(steps) == len(area)
        return whole and all(abs(steps[room] - depth[room]) <= 1 for room in (_BRINK, _CHEST))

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


def _length(area: _Map, walk: dict[str, Any]) -> float:
    steps = _steps(area, walk["from"], lucky=False)
    return sum(steps.get(room, inf) for room in walk["to"])


def _stages(area: _Map) -> dict[int, int]:
    """The last puzzle that each room needs, of those that can be reached at all."""
    stages: dict[int, int] = {}
    queues: list[list[int]] = [[HALL], *([] for _ in FACTS["puzzles"])]
    for stage, queue in enumerate(queues):
        for room in queue:
            if room not in stages:
                stages[room] = stage
                for way in area[room]:
                    queues[max(stage, way.stage)].append(way.to)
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
    """Each thing goes where none lay, behind the same puzzles and about as far in."""
    real_stages, real_steps = _stages(real), _steps(real, HALL)
    stages, steps = _stages(cave), _steps(cave, HALL, lucky=False)
    homes = {name: game.objects[name].rooms[0].n for name in FACTS["loose"]}
    things: dict[str, int] = {}
    for name, home in homes.items():
        free = sorted(steps.keys() - {*homes.values(), *FACTS["occupied"], *things.values()})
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
        for old, new in zip(_HEADINGS, dice.mixed(_HEADINGS), strict=True)
    }
    # The other maze has one diagonal passage, which hides the chest and has none to trade with.
    there, back = dice.pick((("ne", "sw"), ("se", "nw"), ("sw", "ne")))
    return turned | {(84, "nw"): there, (_CHEST, "se"): back}


def _coin_words(dice: _Dice) -> dict[str, str]:
    """Five letters, as many as the parser reads, with endings that keep clear of English."""
    *spells, chant = (
        first + "".join(map(dice.pick, ("aeiou", "lmrvz", "aeiou", "kvz")))
        for first in dice.mixed("bdgjkmtvz")[:4]
    )
    rhymes = [chant[0] + vowel + chant[2:] for vowel in dice.mixed("aeiou")[:4]]
    old = ("xyzzy", "plugh", "plover", "fee", "fie", "foe", "foo")
    return dict(zip(old, spells + rhymes, strict=True))
