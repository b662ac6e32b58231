"""Deals the passages. A passage is two exits, each of which leads to the other's room."""

from collections.abc import Callable

from ._dice import Dice
from ._facts import (
    BEFORE_CHEST,
    CANYON_END,
    CANYONS,
    CHEST_ROOM,
    DIFFERENT_MAZE,
    HEADINGS,
    LEFT_BY_TURNING_ROUND,
    TIED,
    VERTICAL,
)
from ._maps import Exit, Map

_ROUNDS = 50  # in each of which every exit tries one trade
_EXTRA_TRIES = 12  # in a round, for an exit that has not moved yet
_CHEST_PASSAGES = (("ne", "sw"), ("se", "nw"), ("sw", "ne"))  # the way there, and the way back


def trade_passages(area: Map, is_fair: Callable[[Map], bool], dice: Dice) -> None:
    """Change `area` by many random trades, undoing each one that leaves it unfair.

    In a trade, the passages A-B and C-D become A-D and C-B. Every room keeps its exits, and
    every passage can still be walked both ways.
    """
    exits = _pair_up_exits(area)
    for _round in range(_ROUNDS):
        unmoved = [way for way in exits if not way.has_moved]
        tries = exits + unmoved * _EXTRA_TRIES
        for one in dice.shuffled(tries):
            other = dice.pick(exits)
            if _may_trade(area, one, other):
                _trade(one, other)
                if not is_fair(area):
                    _trade(one, other)  # the same trade again undoes it


def turn_maze_exits(dice: Dice) -> dict[tuple[int, str], str]:
    """New headings for the maze exits that cannot be traded, by room and real heading."""
    turned = {}

    # In the maze that is all different, every room joins every other. A trade would gain nothing.
    for room in DIFFERENT_MAZE:
        for old, new in zip(HEADINGS, dice.shuffled(HEADINGS), strict=True):
            turned[room, old] = new

    # The other maze has one diagonal passage, which hides the chest and has none to trade with.
    there, back = dice.pick(_CHEST_PASSAGES)
    turned[BEFORE_CHEST, "nw"] = there
    turned[CHEST_ROOM, "se"] = back
    return turned


def _pair_up_exits(area: Map) -> list[Exit]:
    """Tell each exit that may be dealt its way back, and return those exits.

    One-way exits stay as they are, and so do the passages that a text or a puzzle ties down.
    """
    by_rooms = {}
    for exits in area.values():
        for way in exits:
            by_rooms[way.room, way.to] = way

    dealt = []
    for (room, to), way in by_rooms.items():
        if (to, room) in by_rooms and (room, to) not in TIED:
            way.way_back = by_rooms[to, room]
            dealt.append(way)
    return dealt


def _trade(one: Exit, other: Exit) -> None:
    """Make each of two exits lead where the other did."""
    far_end_of_one = one.way_back
    far_end_of_other = other.way_back
    _join(one, far_end_of_other)
    _join(other, far_end_of_one)


def _join(one: Exit, other: Exit) -> None:
    """Make two exits the ends of one passage."""
    one.to = other.room
    one.way_back = other
    other.to = one.room
    other.way_back = one


def _may_trade(area: Map, one: Exit, other: Exit) -> bool:
    """Whether the two passages that this trade would make are allowed, taken by themselves."""
    return (
        _leaves_as_many_straight(one, other)
        and _may_join(area, one, other.way_back)
        and _may_join(area, other, one.way_back)
    )


def _leaves_as_many_straight(one: Exit, other: Exit) -> bool:
    """Whether the trade is sure to leave as many straight passages as there were.

    A straight passage is north one way and south the other, say. Any other kind misleads a player
    who draws a map, so a deal must have as many of each as the real cave.
    """
    # If both exits go north, each way back still answers a north, as it did before.
    if one.headings[0] == other.headings[0]:
        return True

    # Otherwise no straight passage may be lost, and none made.
    both_turned = _turns(one, one.way_back) and _turns(other, other.way_back)
    both_would_turn = _turns(one, other.way_back) and _turns(other, one.way_back)
    return both_turned and both_would_turn


def _turns(there: Exit, back: Exit) -> bool:
    """Whether a passage with these two ends turns a corner, as north there and east back does."""
    return there.axis != back.axis


def _may_join(area: Map, one: Exit, other: Exit) -> bool:
    """Whether two exits may become the ends of one passage."""
    if not _may_lead_to(area, one, other) or not _may_lead_to(area, other, one):
        return False
    # A passage cannot go up at both ends, or down at both.
    return not VERTICAL.intersection(one.headings, other.headings)


def _may_lead_to(area: Map, near: Exit, far: Exit) -> bool:
    """Whether `near` would lead somewhere new, without making its room's text untrue."""
    if far.room == near.room or far.room == near.real_to:
        return False
    for way in area[near.room]:
        if way.to == far.room:  # the two rooms are joined already
            return False
    if near.room in LEFT_BY_TURNING_ROUND and near.axis != far.axis:
        return False
    if near.room == CANYON_END:
        return far.room in CANYONS
    return True
