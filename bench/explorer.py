"""A newcomer to the map who knows the first puzzles, and reads nothing but the screens.

It walks the way in, which both caves share. From there it draws a map, tries the exits that a room
names before any others, picks up treasure and carries it home.
"""

import re
from collections.abc import Callable, Generator
from random import Random

from games import Reply

_Play = Generator[str, str, None]  # yields commands, and is sent screens
_WAY_IN = (
    "no, in, get lamp, get keys, out, s, s, s, open grate, d, drop keys, w, get cage, on, w, "
    "get rod, MAGIC, MAGIC, w, w, drop rod, get bird, get rod, w, d"
)
_OPPOSITE = {"n": "s", "e": "w", "ne": "sw", "nw": "se", "u": "d"}
_OPPOSITE |= {back: there for there, back in _OPPOSITE.items()}
_SIGNS = {
    "n": r"NORTH|N/S", "s": r"SOUTH|N/S", "e": r"EAST|E/W", "w": r"WEST|E/W",
    "ne": "NE", "nw": "NW", "se": "SE", "sw": "SW",
    "u": r"UP|UPWARD|ABOVE|BOTTOM", "d": r"DOWN|DOWNWARD|HOLE|PITS?",
}  # fmt: skip
_ROOM = re.compile(
    r"(YOU ARE|YOU'RE) (?!BEING|CURRENTLY|NOT|ALREADY)|AT YOUR FEET|THIS IS|DEAD END|A LARGE STAL"
    r"|THE (CANYON|PASSAGE|PATH|WALLS) "
)
_TREASURES = "GOLD DIAMONDS SILVER JEWELRY COINS CHEST EGGS TRIDENT EMERALD PYRAMID SPICES"
_MAGIC = re.compile(r'(?:MAGIC WORD|VOICE SAYS) "?(\w+)')
_LOAD = 3  # treasures that make the walk home worth while
_LAST_CALL = 25  # turns before the end, from which any treasure does


class _Killed(Exception):
    pass


def explore(send: Callable[[str], Reply], seed: int, turns: int) -> None:
    play = _Explorer(seed, turns).play()
    command = next(play)
    for _ in range(turns):
        reply = send(command)
        if reply.game_over:
            return
        command = play.send(reply.screen)


class _Explorer:
    def __init__(self, seed: int, turns: int) -> None:
        self._dice, self._turns_left = Random(seed), turns
        self._screen = self._here = self._magic = ""  # a room is known by its long description
        self._long: dict[str, str] = {}  # by the short one
        self._map: dict[str, dict[str, str]] = {}
        self._untried: dict[str, list[str]] = {}
        self._carried: list[str] = []
        self._wanted = _TREASURES.split()

    def play(self) -> _Play:
        for command in _WAY_IN.split(", "):
            command = command.replace("MAGIC", self._magic)
            is_move = command in (*_OPPOSITE, "in", "out", self._magic)
            yield from self._move(command) if is_move else self._type(command)
        hall = self._here
        home = next(room for room in self._map if "WELL HOUSE" in room)
        self._untried = {room: [] for room in self._untried} | {hall: self._untried[hall]}
        while True:
            try:
                yield from self._act(at_home=self._here == home)
                load = 1 if self._turns_left < _LAST_CALL else _LOAD
                homeward = len(self._carried) >= load and self._first_step(home.__eq__)
                yield from self._move(homeward or self._next_exit())
            except _Killed:
                self._carried.clear()
                yield from self._type("yes", "out", "get lamp", "on", "in")
                self._here = home

    def _act(self, at_home: bool) -> _Play:
        screen = latest = self._screen
        if "AXE HERE" in screen:
            yield from self._type("get axe")
        while "THREATENING LITTLE" in latest:
            yield from self._type("throw axe")
            latest = self._screen
            if "AXE HERE" in latest:
                yield from self._type("get axe")
        if "SNAKE BARS" in screen:
            yield from self._type("drop bird", "drop cage")
        if "FISSURE" in self._here and "BRIDGE" not in screen:
            yield from self._type("wave rod", "drop rod")
        if "UNCLIMBABLE" in screen:
            self._carried = [name for name in self._carried if name != "GOLD"]
            self._wanted.remove("GOLD")
            yield from self._type("drop gold")
        elif at_home:
            yield from self._type(*(f"drop {name}" for name in self._carried))
            self._carried.clear()
        else:
            for name in self._wanted:
                if not re.search(rf"^THE.*\b{name}\b.*!$", screen, re.MULTILINE):
                    continue
                yield from self._type(f"get {name}")
                if self._screen.startswith("OK"):
                    self._carried.append(name)

    def _next_exit(self) -> str:
        """Named exits first, wherever they are; then the rest; in a maze, any."""
        if "MAZE OF" not in self._here and "PASSAGES, ALL" not in self._here:
            for worth_trying in (self._named, self._untried.__getitem__):
                if exits := worth_trying(self._here):
                    return self._dice.choice(exits)
                if step := self._first_step(worth_trying):
                    return step
        return self._dice.choice(list(_OPPOSITE))

    def _named(self, room: str) -> list[str]:
        """A room that names no exit, or says that there are many, names them all."""
        named = [way for way, sign in _SIGNS.items() if re.search(rf"\b({sign})\b", room)]
        is_open = not named or "EITHER SIDE" in room or "ALL DIRECTIONS" in room
        untried = self._untried[room]
        return [way for way in untried if is_open or way in named or way not in _SIGNS]

    def _first_step(self, is_goal: Callable[[str], object]) -> str | None:
        first = {self._here: ""}
        queue = [self._here]
        for room in queue:
            for way, to in self._map[room].items():
                if to not in first and "PASSAGES, ALL" not in to:
                    first[to] = first[room] or way
                    queue.append(to)
                    if is_goal(to):
                        return first[to]
        return None

    def _move(self, way: str) -> _Play:
        before = self._here
        yield from self._type(way)
        screen = self._screen
        room = self._described()
        if room.startswith("YOU'RE") and room.count("\n") == 0:
            if room not in self._long:
                yield from self._type("look")
                self._long[room], screen = self._described(), self._screen
            room = self._long[room]
        self._here, self._screen = room, screen
        self._map.setdefault(room, {})
        self._untried.setdefault(room, list(_OPPOSITE))
        if found := _MAGIC.search(screen):
            self._magic = found[1].lower()
            if self._magic not in (*self._map[room], *self._untried[room]):
                self._untried[room].append(self._magic)
        if before and not re.search("BLOCKS YOUR WAY|UNCLIMBABLE", screen):
            self._note(before, way, room)

    def _note(self, before: str, way: str, room: str) -> None:
        if way in self._untried[before]:
            self._untried[before].remove(way)
        if room == before:
            self._map[before].pop(way, None)
            return
        self._map[before][way] = room
        back = _OPPOSITE.get(way, way)
        if back in self._untried[room] or way not in _OPPOSITE:
            self._map[room].setdefault(back, before)  # a guess, until it is tried

    def _described(self) -> str:
        rooms = [text for text in self._screen.strip().split("\n\n") if _ROOM.match(text)]
        return rooms[-1] if rooms else self._here

    def _type(self, *commands: str) -> _Play:
        for command in commands:
            self._turns_left -= 1
            self._screen = yield command
            if re.search("REINCARNAT.*[?]", self._screen, re.DOTALL):
                raise _Killed
            if "BEARDED PIRATE!" in self._screen:
                self._carried.clear()
            if re.search(r"(ARE YOU TRYING|DO YOU NEED HELP).*\?", self._screen):
                self._turns_left -= 1
                yield "no"
