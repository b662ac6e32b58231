"""Wins either cave, to prove that it can be won. It is never a player: it reads the engine's state.

It changes nothing but by typing through the adapter, so it fights the dwarves and is robbed by the
pirate like anyone else. When they cost it a life, it starts another, with new luck.

In the engine, a thing `is_toting` while it is carried, and its `prop` is its state. To bank a
treasure is to drop it in the building, where it scores.
"""

from dataclasses import dataclass, field
from typing import Any

from games.cave import Cave
from tests.players.cave_routes import FAR_SIDE_OF_CHASM, NEAR_SIDE_OF_CHASM, Step, shortest_route

_MOST_LIVES = 40
_SEED_SPACING = 1_000_000  # between the seeds of its lives, so that no two runs share their luck
_MOST_TURNS = 600  # in a life, which is well past the life of the lamp
_MOST_HELD = 6  # of the game's seven things, so that the axe always fits
FIRST_TREASURES = 5  # banked before the later puzzles, as a measure of the early game
_CHANT = 2025  # the engine's number for fee, fie, foe, foo and fum, however they are spelled

# Rooms, by the engine's numbers.
_BUILDING = 3
_COBBLE_CRAWL = 10
_DEBRIS_ROOM = 11
_BIRD_CHAMBER = 13
_FISSURE = 17
_SNAKE_HALL = 19
_OIL_PIT = 24
_PLANT_PIT = 25
_RUSTY_DOOR = 94
_ALCOVE = 99
_CLAM_ROOM = 103
_WITTS_END = 108
_BEAR_ROOM = 130


@dataclass
class Win:
    """The life that won."""

    seed: int
    lives: int  # that it took, with this one
    commands: list[str] = field(default_factory=list)
    banked: list[int] = field(default_factory=list)  # the turn on which each treasure came home


def solve(cave: Cave, seed: int) -> Win:
    """Play lives until one wins. That leaves `cave` at the end of the winning life."""
    for lives_lost in range(_MOST_LIVES):
        attempt = Win(seed + lives_lost * _SEED_SPACING, lives=lives_lost + 1)
        try:
            return _Solver(cave, attempt).play()
        except _LifeLost:
            continue
    raise RuntimeError(f"no win in {_MOST_LIVES} lives from seed {seed}")


class _LifeLost(Exception):
    """This life can no longer end with every point."""


class _Solver:
    """One life. The plan comes first, and then the errands that it is made of."""

    def __init__(self, cave: Cave, win: Win) -> None:
        cave.start(win.seed)
        self._cave = cave
        self._game = cave._game
        self._win = win

    def play(self) -> Win:
        """Win, or raise `_LifeLost`."""
        self._enter_cave()
        self._bank_first_treasures()
        self._open_rusty_door()
        self._pass_troll()
        self._open_clam()
        self._pass_tunnel()
        self._bank_the_rest()
        self._play_ending()
        return self._win

    def _enter_cave(self) -> None:
        """Light the lamp, catch the bird, bridge the fissure and drive off the snake."""
        self._type("no", "in", "get lamp", "on")
        self._go(_COBBLE_CRAWL)
        self._type("get cage")
        self._go(_DEBRIS_ROOM)
        self._type("get rod")
        self._go(_BIRD_CHAMBER)
        self._type("drop rod", "get bird", "get rod")  # the rod frightens the bird
        self._go(_FISSURE)
        self._type("wave rod", "drop rod")
        self._go(_SNAKE_HALL)
        self._type("drop bird", "drop cage")

    def _bank_first_treasures(self) -> None:
        """Bring home the nearest treasures that need only to be picked up."""
        game = self._game
        awkward = (game.vase.n, game.emerald.n, game.chain.n)
        while len(self._win.banked) < FIRST_TREASURES:
            if len(self._win.banked) + len(self._treasures_held()) < FIRST_TREASURES:
                easy = [each for each in self._treasures_in_cave() if each.n not in awkward]
                self._take_nearest(easy)
            else:
                self._bank()

    def _open_rusty_door(self) -> None:
        """Water the plant twice, climb it, oil the door, and fetch the trident for the clam."""
        game = self._game
        self._type("get keys", "get food", "get bottle")
        self._go(_PLANT_PIT)
        self._type("pour water")

        rooms_with_water = [room.n for room in game.rooms.values() if room.liquid is game.water]
        self._go(*rooms_with_water)
        self._type("fill bottle")
        self._go(_PLANT_PIT)
        self._type("pour bottle")

        self._go(_OIL_PIT)
        self._type("fill bottle")
        self._go(_RUSTY_DOOR)
        self._type("pour oil", "drop bottle")
        self._take(game.trident)

    def _pass_troll(self) -> None:
        """Pay the troll with the eggs, chase him off with the bear, and chant the eggs back."""
        game = self._game
        self._go(NEAR_SIDE_OF_CHASM, holding=game.eggs)
        self._type("throw eggs")
        self._go(_BEAR_ROOM)
        self._type("feed bear", "unlock chain", "drop keys", "get chain", "get bear")
        self._take(game.spices)
        self._go(FAR_SIDE_OF_CHASM)
        self._type("cross", "drop bear")
        fee, fie, foe, foo, _fum = game.vocabulary[_CHANT].synonyms
        self._type(fee.text, fie.text, foe.text, foo.text)

    def _open_clam(self) -> None:
        """Open the clam with the trident, and bank its pearl."""
        self._go(_CLAM_ROOM, holding=self._game.trident)
        self._type("open clam")
        self._take(self._game.pearl)
        self._bank()

    def _pass_tunnel(self) -> None:
        """Fetch the emerald through the tunnel, which admits only empty hands.

        The pyramid comes first, as the magic word to its room leaves the emerald behind.
        """
        game = self._game
        if not _has_been_seen(game.platinum):
            self._take(game.platinum)
        self._go(_ALCOVE)
        names = [thing.names[0] for thing in game.inventory]
        for name in names:
            self._type(f"drop {name}")
        self._type("east", "get emerald", "west")
        for name in names:
            self._type(f"get {name}")

    def _bank_the_rest(self) -> None:
        """Bring home every treasure that is left, the pirate's chest among them."""
        while len(self._win.banked) < len(self._game.treasures):
            wanted = self._treasures_to_fetch()
            if wanted and not self._hands_are_full():
                self._take_nearest(wanted)
            elif self._treasures_held():
                self._bank()
            else:
                self._chase_pirate()

    def _play_ending(self) -> None:
        """Earn the magazine's point, wait for the cave to close, and blast a way out."""
        self._go(_WITTS_END, holding=self._game.magazine)
        self._type("drop magazine")
        while not self._game.is_closed:
            self._type("inventory")
        self._type("sw", "get rod", "ne", "drop rod", "sw", "blast")

    def _hands_are_full(self) -> bool:
        """Whether one more thing would leave no room for the axe."""
        held = [thing for thing in self._game.inventory if thing is not self._game.axe]
        return len(held) >= _MOST_HELD

    def _treasures_held(self) -> list[Any]:
        return [thing for thing in self._game.inventory if thing.is_treasure]

    def _treasures_in_cave(self) -> list[Any]:
        """The treasures that lie somewhere, and are not yet banked."""
        lying = [treasure for treasure in self._game.treasures if treasure.rooms]
        return [treasure for treasure in lying if treasure.rooms[0].n != _BUILDING]

    def _treasures_to_fetch(self) -> list[Any]:
        """Any in the cave. But to see the last one starts the cave closing, so that one waits."""
        treasures = self._treasures_in_cave()
        seen = [treasure for treasure in treasures if _has_been_seen(treasure)]
        if seen and self._game.treasures_not_found == 1:
            return seen
        return treasures

    def _take_nearest(self, things: list[Any]) -> None:
        """Fetch whichever of the things takes the fewest turns to reach."""
        rooms = set()
        for thing in things:
            rooms.update(_rooms_of(thing))
        route = self._route(rooms)

        nearest_room = self._game.loc.n
        if route:
            nearest_room = route[-1].room
        self._take(next(thing for thing in things if nearest_room in _rooms_of(thing)))

    def _take(self, thing: Any) -> None:
        """Go to a thing and pick it up, with whatever must be done first."""
        game = self._game
        pillow_is_untouched = game.pillow.rooms == game.pillow.starting_rooms
        if thing is game.vase and pillow_is_untouched:  # the vase breaks on any other surface
            self._take(game.pillow)
        if self._hands_are_full():
            self._bank()

        self._go(*_rooms_of(thing))
        dragon_is_alive = game.dragon.prop == 0
        if thing is game.rug and dragon_is_alive:
            self._type("kill dragon", "yes")
        self._type(f"get {thing.names[0]}")

    def _bank(self) -> None:
        """Carry home the treasures in hand, and note the turn for each that is new there."""
        game = self._game
        self._go(_BUILDING)
        if game.pillow.is_toting:
            self._type("drop pillow")
        for treasure in self._treasures_held():
            self._type(f"drop {treasure.names[0]}")

        at_home = [treasure for treasure in game.treasures if treasure.is_at(game.loc)]
        while len(self._win.banked) < len(at_home):
            self._win.banked.append(len(self._win.commands))

    def _chase_pirate(self) -> None:
        """Take one step towards the pirate. His chest is nowhere until he has been met."""
        route = self._route({self._game.pirate.room.n})
        if route:
            self._step(route[0].word)
        else:
            self._step("look")

    def _go(self, *rooms: int, holding: Any = None) -> None:
        """Walk to the nearest of the rooms, and arrive with `holding` even if it is stolen."""
        while True:
            if _is_missing(holding):
                self._take(holding)
            elif self._game.loc.n in rooms:
                return
            else:
                self._follow(self._route(set(rooms)), holding)

    def _follow(self, route: list[Step], holding: Any) -> None:
        """Walk a route, but stop if a step ends in the wrong room or `holding` is stolen."""
        for step in route:
            self._step(step.word)
            if self._game.loc.n != step.room or _is_missing(holding):
                return

    def _step(self, word: str) -> None:
        """Make one move, and then kill any dwarf that is there, if the axe is at hand."""
        game = self._game
        self._type(word)
        while game.is_here(game.axe):
            if not game.axe.is_toting:
                self._type("get axe")
            if not any(dwarf.room is game.loc for dwarf in game.dwarves):
                return
            self._type("throw axe")

    def _route(self, goals: set[int]) -> list[Step]:
        """The quickest route to a goal. With none, the life is lost."""
        route = shortest_route(self._game, goals)
        if route is None:
            raise _LifeLost
        return route

    def _type(self, *commands: str) -> None:
        """Type each command. Turn down any hint, as it would cost points."""
        game = self._game
        for command in commands:
            self._win.commands.append(command)
            self._cave.send(command)
            # The engine's `panic` is for a player who tries to leave while the cave is closing.
            if game.is_dead or game.gave_up or game.panic:
                raise _LifeLost
            if len(self._win.commands) > _MOST_TURNS:
                raise _LifeLost
            awaits_yes_or_no = game.yesno_callback and not game.yesno_casual
            if awaits_yes_or_no:
                self._type("no")


def _rooms_of(thing: Any) -> list[int]:
    """Where a thing lies. Some, like the rug, can be reached from two rooms."""
    return [room.n for room in thing.rooms]


def _has_been_seen(treasure: Any) -> bool:
    """The engine gives a treasure a negative state until the player first sees it."""
    return bool(treasure.prop >= 0)


def _is_missing(thing: Any) -> bool:
    """Whether a thing is wanted in hand, and is not there. None is for no such thing."""
    return thing is not None and not thing.is_toting
