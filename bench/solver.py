"""Wins either cave, to prove that it can be won. It is never a player: it reads the engine's state.

It changes nothing but by typing through the adapter, so it fights the dwarves and is robbed by the
pirate like anyone else. When they cost it a life, it starts another, with new luck.
"""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from adventure.model import Room

from games.cave import Cave

_LIVES = 40
_SPACING = 1_000_000  # between the seeds of its lives, so that no two runs share their luck
_TURNS = 600  # well past the life of the lamp
_HANDS = 6  # of the game's seven, so that the axe always fits
_BUILDING = 3
_Route = list[tuple[str, int]]  # each word to type, and the room that it should lead to


class _LifeLost(Exception):
    pass


@dataclass
class Win:
    seed: int  # of the life that won
    lives: int  # with that one
    commands: list[str] = field(default_factory=list)
    banked: list[int] = field(default_factory=list)  # the turn on which each treasure came home


def solve(cave: Cave, seed: int) -> Win:
    """Leaves `cave` at the end of the winning life."""
    for lost in range(_LIVES):
        try:
            return _Solver(cave, Win(seed + lost * _SPACING, lost + 1)).play()
        except _LifeLost:
            continue
    raise RuntimeError(f"no win in {_LIVES} lives from seed {seed}")


class _Solver:
    def __init__(self, cave: Cave, win: Win) -> None:
        cave.start(win.seed)
        self._cave, self._game, self._win = cave, cave._game, win

    def play(self) -> Win:
        self._enter()
        self._bank_five()
        self._open_door()
        self._pass_troll()
        self._open_clam()
        self._pass_tunnel()
        self._bank_the_rest()
        self._end()
        return self._win

    def _enter(self) -> None:
        self._type("no", "in", "get lamp", "on")
        for room, *commands in (
            (10, "get cage"),
            (11, "get rod"),
            (13, "drop rod", "get bird", "get rod"),
            (17, "wave rod", "drop rod"),
            (19, "drop bird", "drop cage"),
        ):
            self._go(room)
            self._type(*commands)

    def _bank_five(self) -> None:
        game = self._game
        awkward = (game.vase.n, game.emerald.n, game.chain.n)
        while len(self._win.banked) < 5:
            if len(self._win.banked) + len(self._carried()) < 5:
                self._take_nearest([t for t in self._lying() if t.n not in awkward])
            else:
                self._bank()

    def _open_door(self) -> None:
        game = self._game
        self._type("get keys", "get food", "get bottle")
        self._go(25)
        self._type("pour water")
        self._go(*(n for n, room in game.rooms.items() if room.liquid is game.water))
        for command, room in (("fill", 25), ("pour", 24), ("fill", 94)):
            self._type(f"{command} bottle")
            self._go(room)
        self._type("pour oil", "drop bottle")
        self._take(game.trident)

    def _pass_troll(self) -> None:
        game = self._game
        self._go(117, holding=game.eggs)
        self._type("throw eggs")
        self._go(130)
        self._type("feed bear", "unlock chain", "drop keys", "get chain", "get bear")
        self._take(game.spices)
        self._go(122)
        self._type("cross", "drop bear")
        self._type(*(word.text for word in game.vocabulary[2025].synonyms[:4]))

    def _open_clam(self) -> None:
        self._go(103, holding=self._game.trident)
        self._type("open clam")
        self._take(self._game.pearl)
        self._bank()

    def _pass_tunnel(self) -> None:
        """The pyramid comes first, as the magic word to its room leaves the emerald behind."""
        game = self._game
        if game.platinum.prop < 0:
            self._take(game.platinum)
        self._go(99)
        names = [thing.names[0] for thing in game.inventory]
        self._type(*(f"drop {name}" for name in names), "east", "get emerald", "west")
        self._type(*(f"get {name}" for name in names))

    def _bank_the_rest(self) -> None:
        game = self._game
        while len(self._win.banked) < len(game.treasures):
            wanted = self._lying()
            if game.treasures_not_found == 1:  # to see the last one starts the cave closing
                wanted = [t for t in wanted if t.prop >= 0] or wanted
            if wanted and len(self._held()) < _HANDS:
                self._take_nearest(wanted)
            elif self._carried():
                self._bank()
            else:
                self._chase_pirate()

    def _end(self) -> None:
        self._go(108, holding=self._game.magazine)
        self._type("drop magazine")
        while not self._game.is_closed:
            self._type("inventory")
        self._type("sw", "get rod", "ne", "drop rod", "sw", "blast")

    def _held(self) -> list[Any]:
        return [thing for thing in self._game.inventory if thing is not self._game.axe]

    def _carried(self) -> list[Any]:
        return [thing for thing in self._game.inventory if thing.is_treasure]

    def _lying(self) -> list[Any]:
        return [t for t in self._game.treasures if t.rooms and t.rooms[0].n != _BUILDING]

    def _take_nearest(self, things: list[Any]) -> None:
        route = self._route({room.n for thing in things for room in thing.rooms})
        room = self._game.rooms[route[-1][1]] if route else self._game.loc
        self._take(next(thing for thing in things if thing.is_at(room)))

    def _take(self, thing: Any) -> None:
        game = self._game
        if thing is game.vase and game.pillow.rooms == game.pillow.starting_rooms:
            self._take(game.pillow)
        if len(self._held()) >= _HANDS:
            self._bank()
        self._go(*(room.n for room in thing.rooms))
        if thing is game.rug and game.dragon.prop == 0:
            self._type("kill dragon", "yes")
        self._type(f"get {thing.names[0]}")

    def _bank(self) -> None:
        self._go(_BUILDING)
        if self._game.pillow.is_toting:
            self._type("drop pillow")
        for treasure in self._carried():
            self._type(f"drop {treasure.names[0]}")
        home = sum(treasure.is_at(self._game.loc) for treasure in self._game.treasures)
        self._win.banked += [len(self._win.commands)] * (home - len(self._win.banked))

    def _chase_pirate(self) -> None:
        """His chest is nowhere until he has been met."""
        route = self._route({self._game.pirate.room.n})
        self._step(route[0][0] if route else "look")

    def _go(self, *rooms: int, holding: Any = None) -> None:
        while True:
            if holding and not holding.is_toting:
                self._take(holding)
            elif self._game.loc.n in rooms:
                return
            else:
                for word, expected in self._route(set(rooms)):
                    self._step(word)
                    if self._game.loc.n != expected or (holding and not holding.is_toting):
                        break

    def _step(self, word: str) -> None:
        game = self._game
        self._type(word)
        while game.is_here(game.axe):
            if not game.axe.is_toting:
                self._type("get axe")
            if not any(dwarf.room is game.loc for dwarf in game.dwarves):
                return
            self._type("throw axe")

    def _type(self, *commands: str) -> None:
        game = self._game
        for command in commands:
            self._win.commands.append(command)
            self._cave.send(command)
            if game.is_dead or game.gave_up or game.panic or len(self._win.commands) > _TURNS:
                raise _LifeLost
            if game.yesno_callback and not game.yesno_casual:  # a hint would cost points
                self._type("no")

    def _route(self, goals: set[int]) -> _Route:
        """The fewest turns to the nearest goal. An exit that works one time in five counts five."""
        queue: list[tuple[float, int, _Route]] = [(0, self._game.loc.n, [])]
        seen = set()
        while queue:
            turns, room, route = heapq.heappop(queue)
            if room in goals:
                return route
            if room not in seen:
                seen.add(room)
                best: dict[int, tuple[float, str]] = {}
                for word, to, chance in self._exits(self._game.rooms[room]):
                    if to not in seen and chance > best.get(to, (0, ""))[0]:
                        best[to] = chance, word
                for to, (chance, word) in best.items():
                    heapq.heappush(queue, (turns + 1 / chance, to, [*route, (word, to)]))
        raise _LifeLost

    def _exits(self, room: Any) -> Iterator[tuple[str, int, float]]:
        """As the engine reads its table: a word takes the first move whose condition holds."""
        unspent: dict[str, float] = {}
        for move in room.travel_table:
            holds, to = self._holds(move, room), self._landing(move, room)
            for word in move.verbs:
                left = unspent.get(word.text, 1)
                unspent[word.text] = left * (1 - holds)
                if to and left * holds:
                    yield word.text, to, left * holds

    def _landing(self, move: Any, room: Any) -> int | None:
        if move.action == 303:  # the troll's bridge
            return 117 if room.n == 122 else 122
        if not isinstance(move.action, Room):
            return None
        to = move.action
        while to.is_forced:
            to = next(onward.action for onward in to.travel_table if self._holds(onward, to))
        return int(to.n)

    def _holds(self, move: Any, room: Any) -> float:
        things = self._game.objects
        match move.condition:
            case ("%", percent):
                return float(percent / 100)
            case ("carrying", thing):
                return bool(things[thing].is_toting)
            case ("carrying_or_in_room_with", thing):
                return bool(things[thing].is_toting or things[thing].is_at(room))
            case ("prop!=", thing, state):
                return bool(things[thing].prop != state)
        return 1
