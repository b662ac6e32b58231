"""A scripted newcomer to the cave's map, who knows the first puzzles and reads only the screens.

It walks the way in, which both caves share. From there it draws a map, tries the exits that a room
names before any others, picks up treasure and carries it home. It knows a room by its long
description.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from random import Random

from games import Reply

# From the first question to the Hall of Mists. MAGIC is the word on the debris room's wall.
_WAY_IN = (
    "no, in, get lamp, get keys, out, s, s, s, open grate, d, drop keys, w, get cage, on, w, "
    "get rod, MAGIC, MAGIC, w, w, drop rod, get bird, get rod, w, d"
)
_OPPOSITE = {
    "n": "s",
    "e": "w",
    "ne": "sw",
    "nw": "se",
    "u": "d",
    "s": "n",
    "w": "e",
    "sw": "ne",
    "se": "nw",
    "d": "u",
}
_HEADINGS = list(_OPPOSITE)
# The words by which a room's text points to each heading.
_SIGNS = {
    "n": "NORTH|N/S",
    "s": "SOUTH|N/S",
    "e": "EAST|E/W",
    "w": "WEST|E/W",
    "ne": "NE",
    "nw": "NW",
    "se": "SE",
    "sw": "SW",
    "u": "UP|UPWARD|ABOVE|BOTTOM",
    "d": "DOWN|DOWNWARD|HOLE|PITS?",
}
_TREASURES = "GOLD DIAMONDS SILVER JEWELRY COINS CHEST EGGS TRIDENT EMERALD PYRAMID SPICES"

_ROOM_OPENING = re.compile(
    r"(YOU ARE|YOU'RE) (?!BEING|CURRENTLY|NOT|ALREADY)|AT YOUR FEET|THIS IS|DEAD END|A LARGE STAL"
    r"|THE (CANYON|PASSAGE|PATH|WALLS) "
)
_MAGIC_WORD = re.compile(r'(?:MAGIC WORD|VOICE SAYS) "?(\w+)')
_WAY_IS_BLOCKED = re.compile("BLOCKS YOUR WAY|UNCLIMBABLE")  # by a dwarf, or by the nugget's weight
_OFFER_OF_REVIVAL = re.compile(r"REINCARNAT.*\?", re.DOTALL)
_OFFER_OF_HINT = re.compile(r"(ARE YOU TRYING|DO YOU NEED HELP).*\?")

_FULL_LOAD = 3  # treasures that make the walk home worth while
_LAST_TURNS = 25  # in which a single treasure does


def explore(send: Callable[[str], Reply], seed: int, turns: int) -> None:
    """Play a cave that has just started, until the turns run out or the game is over."""
    with suppress(_Finished):
        _Explorer(send, seed, turns).play()


class _Finished(Exception):
    """The turns have run out, or the game is over."""


class _Killed(Exception):
    """The game has offered a revival."""


class _Map:
    """What the explorer has learned about the rooms and the ways between them."""

    def __init__(self) -> None:
        self.exits: dict[str, dict[str, str]] = {}  # for each room, where each known way leads
        self._untried: dict[str, list[str]] = {}

    def add_room(self, room: str) -> None:
        """Enter a room on the map, with every heading still to try, unless it is there."""
        self.exits.setdefault(room, {})
        self._untried.setdefault(room, list(_HEADINGS))

    def add_magic_word(self, room: str, word: str) -> None:
        """A magic word that a room shows is one more way to try from it."""
        if word not in self.exits[room] and word not in self._untried[room]:
            self._untried[room].append(word)

    def add_step(self, start: str, way: str, end: str) -> None:
        """Note where a way led. Until it is tried, guess that the opposite way leads back."""
        if way in self._untried[start]:
            self._untried[start].remove(way)
        if end == start:
            self.exits[start].pop(way, None)
            return

        self.exits[start][way] = end
        if way not in _OPPOSITE:  # a magic word is its own way back
            self.exits[end].setdefault(way, start)
        elif _OPPOSITE[way] in self._untried[end]:
            self.exits[end].setdefault(_OPPOSITE[way], start)

    def leave_unexplored(self, *, but_for: str) -> None:
        """Give up the untried ways of every room so far, but for one."""
        for room in self._untried:
            if room != but_for:
                self._untried[room] = []

    def untried_ways(self, room: str) -> list[str]:
        """The ways out of a room that have not been tried."""
        return self._untried[room]

    def promising_ways(self, room: str) -> list[str]:
        """The untried ways that the room's text points to, and its untried magic words."""
        named = [way for way, signs in _SIGNS.items() if re.search(rf"\b({signs})\b", room)]
        could_be_any = not named or "EITHER SIDE" in room or "ALL DIRECTIONS" in room
        if could_be_any:
            return self._untried[room]
        return [way for way in self._untried[room] if way in named or way not in _HEADINGS]

    def first_step(self, start: str, is_goal: Callable[[str], object]) -> str | None:
        """The first step to the nearest other room that is a goal, by known ways and no maze."""
        first_steps = {start: ""}
        queue = [start]
        for room in queue:
            for way, to in self.exits[room].items():
                if to in first_steps or "PASSAGES, ALL" in to:
                    continue
                first_steps[to] = first_steps[room] or way
                if is_goal(to):
                    return first_steps[to]
                queue.append(to)
        return None


class _Explorer:
    """One game. `play` ends only by raising `_Finished`."""

    def __init__(self, send: Callable[[str], Reply], seed: int, turns: int) -> None:
        self._send = send
        self._dice = Random(seed)
        self._turns_left = turns
        self._screen = ""  # the latest
        self._here = ""
        self._magic_word = ""  # the last that a screen showed
        self._map = _Map()
        self._long_descriptions: dict[str, str] = {}  # by the short one
        self._carried: list[str] = []  # the treasures in hand
        self._wanted = _TREASURES.split()

    def play(self) -> None:
        """Walk in, and then go from room to room, doing what each calls for."""
        self._walk_in()
        self._map.leave_unexplored(but_for=self._here)
        home = next(room for room in self._map.exits if "WELL HOUSE" in room)
        while True:
            try:
                self._act(at_home=self._here == home)
                self._move(self._step_home(home) or self._step_to_explore())
            except _Killed:
                # A revived player is in the building, and the lamp lies outside it.
                self._carried.clear()
                self._type("yes", "out", "get lamp", "on", "in")
                self._here = home

    def _walk_in(self) -> None:
        """Go to the Hall of Mists with the lamp, the bird and the rod, and map the way."""
        for command in _WAY_IN.split(", "):
            if command == "MAGIC":
                self._move(self._magic_word)
            elif command in (*_HEADINGS, "in", "out"):
                self._move(command)
            else:
                self._type(command)

    def _act(self, at_home: bool) -> None:
        """Deal with whatever the screen showed on coming into this room."""
        on_arrival = self._screen
        self._fight_dwarves()
        if "SNAKE BARS" in on_arrival:
            self._type("drop bird", "drop cage")
        if "FISSURE" in self._here and "BRIDGE" not in on_arrival:
            self._type("wave rod", "drop rod")

        if "UNCLIMBABLE" in on_arrival:
            self._give_up_gold()
        elif at_home:
            self._bank_treasures()
        else:
            self._take_treasures(on_arrival)

    def _fight_dwarves(self) -> None:
        """Pick up the axe, and throw it for as long as a dwarf is here."""
        while True:
            dwarf_is_here = "THREATENING LITTLE" in self._screen
            if "AXE HERE" in self._screen:
                self._type("get axe")
            if not dwarf_is_here:
                return
            self._type("throw axe")

    def _give_up_gold(self) -> None:
        """Leave the nugget for good, as it cannot be carried up the steps."""
        self._carried = [name for name in self._carried if name != "GOLD"]
        self._wanted.remove("GOLD")
        self._type("drop gold")

    def _bank_treasures(self) -> None:
        """Drop every treasure here, in the building, where it scores."""
        for name in self._carried:
            self._type(f"drop {name}")
        self._carried.clear()

    def _take_treasures(self, screen: str) -> None:
        """Pick up each treasure on that screen. The game announces one with an exclamation mark."""
        for name in self._wanted:
            if re.search(rf"^THE.*\b{name}\b.*!$", screen, re.MULTILINE):
                self._type(f"get {name}")
                if self._screen.startswith("OK"):
                    self._carried.append(name)

    def _step_home(self, home: str) -> str | None:
        """A step towards the building, if the load is worth the walk and the way is known."""
        enough = _FULL_LOAD
        if self._turns_left < _LAST_TURNS:
            enough = 1
        if len(self._carried) < enough:
            return None
        return self._map.first_step(self._here, lambda room: room == home)

    def _step_to_explore(self) -> str:
        """Try promising ways first, wherever they are, and then the rest. In a maze, try any."""
        is_in_maze = "MAZE OF" in self._here or "PASSAGES, ALL" in self._here
        if not is_in_maze:
            for ways_to_try in (self._map.promising_ways, self._map.untried_ways):
                if ways := ways_to_try(self._here):
                    return self._dice.choice(ways)
                if step := self._map.first_step(self._here, is_goal=ways_to_try):
                    return step
        return self._dice.choice(_HEADINGS)

    def _move(self, way: str) -> None:
        """Take one step, and put what it shows on the map."""
        start = self._here
        self._type(way)
        self._here = self._recognise_room()
        self._map.add_room(self._here)

        if found := _MAGIC_WORD.search(self._screen):
            self._magic_word = found[1].lower()
            self._map.add_magic_word(self._here, self._magic_word)
        if start and not _WAY_IS_BLOCKED.search(self._screen):
            self._map.add_step(start, way, self._here)

    def _recognise_room(self) -> str:
        """This room's long description. A short one costs a `look`, the first time it is seen."""
        description = self._description_on_screen()
        is_short = description.startswith("YOU'RE") and "\n" not in description
        if not is_short:
            return description
        if description not in self._long_descriptions:
            self._type("look")
            self._long_descriptions[description] = self._description_on_screen()
        return self._long_descriptions[description]

    def _description_on_screen(self) -> str:
        """The last paragraph that describes a room. With none, the explorer has not moved."""
        for paragraph in reversed(self._screen.strip().split("\n\n")):
            if _ROOM_OPENING.match(paragraph):
                return paragraph
        return self._here

    def _type(self, *commands: str) -> None:
        """Type each command, and notice a death, a robbery or the offer of a hint."""
        for command in commands:
            self._screen = self._take_turn(command)
            if _OFFER_OF_REVIVAL.search(self._screen):
                raise _Killed
            if "BEARDED PIRATE!" in self._screen:
                self._carried.clear()
            if _OFFER_OF_HINT.search(self._screen):
                self._take_turn("no")

    def _take_turn(self, command: str) -> str:
        """Spend one turn on a command, and return the screen."""
        if self._turns_left == 0:
            raise _Finished
        self._turns_left -= 1
        reply = self._send(command)
        if reply.game_over:
            raise _Finished
        return reply.screen
