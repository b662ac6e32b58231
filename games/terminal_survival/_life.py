"""The state of one life: what can be asked of it, and the small changes that commands make."""

from collections import Counter
from dataclasses import dataclass, field
from random import Random

from ._content import DAY, ITEMS, LISTS, PROGRESS, Phase
from ._world import START, Enemy, Place, Square, World, bearing, distance

FULL = 100  # the most health, food or water that the player can have
LOW = 25  # the food or water at which the player is warned
FIST_DAMAGE = 7
_LEAST_VISIBILITY = 5
_MOST_VISIBILITY = 95


class Died(Exception):
    """The player has died, so nothing more of the turn happens. Its text is the epitaph."""


@dataclass
class Player:
    """The player. These fields have the published names, as `export_state` copies them out."""

    name: str = "Survivor"
    x: int = 0
    y: int = 0
    health: int = FULL
    hunger: int = 70  # the food that is left: like health, it falls towards 0
    thirst: int = 70  # the water that is left, likewise
    turn: int = 0
    kills: int = 0
    farthest_distance: int = 0
    inventory: Counter[str] = field(default_factory=lambda: Counter(LISTS["pack"]))
    equipped: str | None = None  # the weapon in hand
    equipped_armor: str | None = None
    spotted: bool = False  # the enemies on this square have seen the player, and attack
    victory: bool = False
    known_npcs: dict[str, str] = field(default_factory=dict)  # "x,y": the role of who is there


@dataclass(frozen=True)
class Offer:
    """Goods that a trader will sell if the player's next command is yes."""

    name: str
    count: int

    @property
    def goods(self) -> Counter[str]:
        return Counter({self.name: self.count})

    @property
    def price(self) -> int:
        return ITEMS[self.name].price * self.count


class Life:
    """One game, from waking in the bus to a death or the victory."""

    def __init__(self, seed: int) -> None:
        self.world = World(seed)
        self.dice = Random(f"{seed} play")
        self.player = Player()
        self.messages: list[str] = []  # all that the player has been told
        self.visited = {START}  # the squares that the player can make out at night
        self.crouched = False  # after hiding or sneaking
        self.feats: set[str] = set()  # what the player has done so far, for `progress`
        self.offer: Offer | None = None
        self.rumours_heard = 0
        self.departure: int | None = None  # the turn from which the running railcar can leave

        # What became of the last command. Before the first, nothing is known.
        self.understood: bool | None = None
        self.failed: bool | None = None
        self.wants_to_quit = False

    @property
    def square(self) -> Square:
        """Where the player is."""
        return self.player.x, self.player.y

    @property
    def place(self) -> Place:
        """What is on the player's square."""
        return self.world[self.square]

    @property
    def phase(self) -> Phase:
        """The time of day."""
        return DAY[self.player.turn % len(DAY)]

    @property
    def day(self) -> int:
        """The number of the day, from 1."""
        return self.player.turn // len(DAY) + 1

    @property
    def is_dead(self) -> bool:
        return self.player.health == 0

    @property
    def is_over(self) -> bool:
        return self.is_dead or self.player.victory

    @property
    def engine_is_running(self) -> bool:
        return self.departure is not None

    @property
    def railcar_can_leave(self) -> bool:
        """Whether the engine has run for long enough to free the brakes."""
        return self.departure is not None and self.player.turn >= self.departure

    @property
    def progress(self) -> int:
        """The score, from 0 to 100: the points for the best feat in each row of [progress]."""
        total = 0
        for row in PROGRESS.values():
            earned = [points for feat, points in row.items() if feat in self.feats]
            total += max(earned, default=0)
        return total

    @property
    def armor(self) -> int:
        """The damage that the worn armour takes off each blow."""
        if self.player.equipped_armor is None:
            return 0
        return ITEMS[self.player.equipped_armor].armor

    @property
    def visibility(self) -> int:
        """The percent chance, each turn, that an enemy who is awake notices the player."""
        percent = self.place.terrain.exposure + self.phase.light
        for name in self.player.inventory:
            is_stowed_armor = ITEMS[name].armor and name != self.player.equipped_armor
            if not is_stowed_armor:
                percent += ITEMS[name].bulk
        if self.crouched:
            percent = percent * 2 // 3  # keeping low takes off a third
        return max(_LEAST_VISIBILITY, min(percent, _MOST_VISIBILITY))

    @property
    def vitals(self) -> str:
        """The player's health, food and water, as a sentence."""
        player = self.player
        return f"Health {player.health}, food {player.hunger}, water {player.thirst}."

    def is_asleep(self, enemy: Enemy) -> bool:
        """Whether it is this enemy's time to sleep, and no fight has woken it."""
        return enemy.foe.sleeps == self.phase.name and not self.player.spotted

    def say(self, message: str) -> None:
        """Put a message on the player's screen."""
        self.messages.append(message)

    def say_with_bearings(self, text: str) -> None:
        """Say a text in which `{market}` stands for where this world's market is, and so on."""
        bearings = {kind: bearing(square) for kind, square in self.world.landmarks.items()}
        self.say(text.format(**bearings))

    def refuse(self, why: str) -> None:
        """Say why the command came to nothing, and count it as failed.

        A missed blow is no refusal, and nor is an early try at something that needs time.
        """
        self.failed = True
        self.say(why)

    def chance(self, percent: int) -> bool:
        """Throw the dice, and be true that often."""
        return self.dice.randrange(100) < percent

    def roll_damage(self, usual: int) -> int:
        """The damage of one blow, which is within a quarter of the usual."""
        spread = usual // 4
        return self.dice.randint(usual - spread, usual + spread)

    def spend(self, name: str, count: int = 1) -> None:
        """Take an item out of the pack. Gear that has gone is no longer equipped."""
        player = self.player
        player.inventory -= Counter({name: count})
        if player.equipped not in player.inventory:
            player.equipped = None
        if player.equipped_armor not in player.inventory:
            player.equipped_armor = None

    def hurt(self, damage: int, epitaph: str) -> None:
        """Take health from the player, and raise `Died` if none is left."""
        self.player.health = max(0, self.player.health - damage)
        if self.is_dead:
            raise Died(epitaph)

    def arrive(self, square: Square) -> None:
        """Put the player on a square, where nobody has seen them yet."""
        player = self.player
        player.x, player.y = square
        player.spotted = False
        player.farthest_distance = max(player.farthest_distance, distance(square))
        self.visited.add(square)
        for npc in self.place.npcs:
            self.remember_npc(npc.role)

    def remember_npc(self, role: str) -> None:
        """Note that the player has met such a person on this square."""
        self.player.known_npcs[f"{self.player.x},{self.player.y}"] = role

    def add_enemy(self, name: str, lead_in: str) -> None:
        """Bring an enemy to this square. The player is told `lead_in`, and then what has come."""
        self.place.enemies.append(Enemy(name))
        self.say(f"{lead_in} a {name.lower()}.")

    def remove_enemy(self, enemy: Enemy) -> None:
        """Take an enemy off this square. The fight ends with the last of them."""
        self.place.enemies.remove(enemy)
        if not self.place.enemies:
            self.player.spotted = False
