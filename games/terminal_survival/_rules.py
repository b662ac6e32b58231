"""One life: the player's state, and all that the world does in return as time passes."""

from collections import Counter
from dataclasses import dataclass, field
from random import Random

from ._content import DAY, ITEMS, LISTS, PROGRESS, STORY, Phase
from ._world import START, Enemy, Place, Square, World, bearing, distance, new_items

FULL = 100
LOW = 25  # food or water at which the player is warned
FISTS = 7
_ENEMY_AIM = 65


class Died(Exception):
    """The epitaph. Nothing more of the turn happens."""


@dataclass
class Player:
    name: str = "Survivor"
    x: int = 0
    y: int = 0
    health: int = FULL
    hunger: int = 70  # like health, these two fall towards 0
    thirst: int = 70
    turn: int = 0
    kills: int = 0
    farthest_distance: int = 0
    inventory: Counter[str] = field(default_factory=lambda: Counter(LISTS["pack"]))
    equipped: str | None = None
    equipped_armor: str | None = None
    spotted: bool = False
    victory: bool = False
    known_npcs: dict[str, str] = field(default_factory=dict)


class Life:
    def __init__(self, seed: int) -> None:
        self.world = World(seed)
        self.dice = Random(f"{seed} play")
        self.player = Player()
        self.messages: list[str] = []
        self.visited = {START}
        self.crouched = False
        self.understood = True
        self.failed = False
        self.feats: set[str] = set()
        self.quit = False
        self.offer: tuple[str, int] | None = None  # goods on which a trader awaits y or n
        self.rumours_heard = 0
        self.departure: int | None = None  # the turn from which the running railcar can leave

    @property
    def square(self) -> Square:
        return self.player.x, self.player.y

    @property
    def place(self) -> Place:
        return self.world[self.square]

    @property
    def phase(self) -> Phase:
        return DAY[self.player.turn % len(DAY)]

    @property
    def day(self) -> int:
        return self.player.turn // len(DAY) + 1

    @property
    def is_dead(self) -> bool:
        return self.player.health == 0

    @property
    def progress(self) -> int:
        rows = PROGRESS.values()
        return sum(max((row.get(feat, 0) for feat in self.feats), default=0) for row in rows)

    @property
    def armor(self) -> int:
        return ITEMS[self.player.equipped_armor].armor if self.player.equipped_armor else 0

    @property
    def visibility(self) -> int:
        """The percent chance, each turn, that a waking enemy notices the player."""
        worn = self.player.equipped_armor
        showing = [name for name in self.player.inventory if name == worn or not ITEMS[name].armor]
        chance = self.place.terrain.exposure + self.phase.light
        chance += sum(ITEMS[name].bulk for name in showing)
        return max(5, min(95, chance * 2 // 3 if self.crouched else chance))

    def say(self, message: str) -> None:
        self.messages.append(message)

    def refuse(self, why: str) -> None:
        self.failed = True
        self.say(why)

    def tell(self, text: str) -> None:
        """Say a piece of the story, with this world's landmarks filled in."""
        self.say(text.format(**{kind: bearing(at) for kind, at in self.world.landmarks.items()}))

    def chance(self, percent: int) -> bool:
        return self.dice.randrange(100) < percent

    def roll(self, damage: int) -> int:
        return self.dice.randint(damage - damage // 4, damage + damage // 4)

    def is_asleep(self, enemy: Enemy) -> bool:
        return enemy.foe.sleeps == self.phase.name and not self.player.spotted

    def spend(self, name: str, count: int = 1) -> None:
        player = self.player
        player.inventory -= Counter({name: count})
        if player.equipped not in player.inventory:
            player.equipped = None
        if player.equipped_armor not in player.inventory:
            player.equipped_armor = None

    def hurt(self, damage: int, epitaph: str) -> None:
        self.player.health = max(0, self.player.health - damage)
        if self.is_dead:
            raise Died(epitaph)

    def arrive(self, square: Square) -> None:
        player = self.player
        player.x, player.y = square
        player.spotted = False
        player.farthest_distance = max(player.farthest_distance, distance(square))
        self.visited.add(square)
        for npc in self.place.npcs:
            player.known_npcs[f"{player.x},{player.y}"] = npc.role

    def summon(self, name: str, why: str) -> None:
        self.place.enemies.append(Enemy(name))
        self.say(f"{why} a {name.lower()}.")

    def remove(self, enemy: Enemy) -> None:
        self.place.enemies.remove(enemy)
        if not self.place.enemies:
            self.player.spotted = False

    def kill(self, enemy: Enemy) -> None:
        self.remove(enemy)
        self.player.kills += 1
        loot = enemy.foe.loot
        dropped = new_items(self.dice.sample(loot, min(2, len(loot))), self.dice)
        self.place.items += dropped
        spoils = f" Left on the ground: {listing(dropped)}." if dropped else ""
        self.say(f"You have killed the {enemy.name.lower()}.{spoils}")

    def end_turn(self, *last_words: str) -> None:
        self.messages += last_words
        self.enemies_act()
        self.pass_time()

    def enemies_act(self) -> None:
        enemies = self.place.enemies
        awake = [enemy for enemy in enemies if not self.is_asleep(enemy)]
        if self.player.spotted:
            for enemy in enemies:
                self._suffer(enemy)
        elif enemies and self.chance(self.visibility if awake else self.visibility // 4):
            self.player.spotted = True
            name = (awake or enemies)[0].name.lower()
            self.say(f"The {name} {'has seen you' if awake else 'wakes, and sees you'}!")
        elif enemies:
            self.say("You have not been seen.")

    def pass_time(self) -> None:
        before = self.phase
        self.player.turn += 1
        if self.phase != before:
            self.say(self.phase.begins)
        if self.player.turn == self.departure and self.place.kind == "terminal":
            self.say(STORY["ready"])
        self._waste(before)

    def risk_prowler(self) -> None:
        alone = not (self.place.npcs or self.place.enemies)
        if alone and self.chance(self.phase.prowlers * self.place.terrain.exposure // 50):
            self.summon(self.dice.choice(LISTS["prowlers"]), "Something moves in the gloom:")

    def _suffer(self, enemy: Enemy) -> None:
        name = enemy.name.lower()
        if not self.chance(_ENEMY_AIM):
            self.say(f"The {name} goes for you and misses.")
            return
        damage = max(1, self.roll(enemy.foe.damage) - self.armor)
        left = max(0, self.player.health - damage)
        self.say(f"The {name} {enemy.foe.blow}. You lose {damage} health ({left} left).")
        self.hurt(damage, "You go down, and the dust settles on you as on everything else.")

    def _waste(self, phase: Phase) -> None:
        player = self.player
        if player.hunger == LOW + 1:
            self.say(STORY["hunger"])
        if player.thirst > LOW >= player.thirst - phase.thirst:
            self.say(STORY["thirst"])
        player.hunger = max(0, player.hunger - 1)
        player.thirst = max(0, player.thirst - phase.thirst)
        if not player.thirst:
            self.say("Thirst is killing you. You lose 5 health.")
            self.hurt(5, "You sit down for a moment, and dream of rain.")
        if not player.hunger:
            self.say("You are starving. You lose 3 health.")
            self.hurt(3, "Your legs fold, and it seems too much trouble to get up.")


def listing(items: Counter[str]) -> str:
    return ", ".join(name if count == 1 else f"{name} ({count})" for name, count in items.items())
