"""Commands for attacking enemies and hiding from them."""

from dataclasses import dataclass

from .._content import ITEMS, LISTS
from .._life import FIST_DAMAGE, Life
from .._turn import end_turn, pass_time
from .._world import Enemy, listing, new_items
from .parsing import Refusal, Words, item_phrase, nouns, split

# Percent chances.
_AIM = 85  # that the player's blow lands, when it is no ambush
_SHOT_BRINGS_COMPANY = 15
_ESCAPE = 80  # that hiding ends a fight, less the player's visibility

_AMBUSH_FACTOR = 2  # an enemy who has not seen the player is struck this many times as hard
_WEAPONS = [name for name, item in ITEMS.items() if item.damage]
_MOST_DROPPED = 2  # draws from a dead enemy's loot


@dataclass(frozen=True)
class _Weapon:
    """What one blow is struck with."""

    wording: str  # as it follows "with your"
    damage: int
    is_loud: bool = False


def attack(life: Life, words: Words) -> None:
    """Strike one enemy. That starts a fight, unless a quiet ambush kills at once."""
    enemy = _choose_target(life, words)
    _require_named_weapon(life, words)
    weapon = _ready_weapon(life)
    is_ambush = not life.player.spotted
    life.crouched = False
    life.player.spotted = True

    _strike(life, enemy, weapon, is_ambush)
    if enemy.health == 0:
        _kill(life, enemy)
        if is_ambush and not weapon.is_loud:
            life.player.spotted = False
    end_turn(life)

    if weapon.is_loud and life.chance(_SHOT_BRINGS_COMPANY):
        prowler = life.dice.choice(LISTS["prowlers"])
        life.add_enemy(prowler, "The shot has brought company:")


def hide(life: Life, words: Words) -> None:
    """Keep low. In a fight, that is also a try at breaking away."""
    life.crouched = True
    if not life.player.spotted:
        life.say("You get low and keep still.")
        end_turn(life)
    elif life.chance(_ESCAPE - life.visibility):
        life.player.spotted = False
        life.say("You break away and go to ground. They have lost you, for now.")
        pass_time(life)  # the enemies get no look this turn
    else:
        life.say("You dive for cover, but they are right behind you.")
        end_turn(life)


def named_or_all(enemies: list[Enemy], words: Words) -> list[Enemy]:
    """The enemies that the words name, or all of them if they name none."""
    return [enemy for enemy in enemies if nouns(words, [enemy.name])] or enemies


def _choose_target(life: Life, words: Words) -> Enemy:
    """The weakest of the enemies that the words could mean."""
    enemies = life.place.enemies
    if not enemies:
        raise Refusal("There is no enemy here to attack.")
    return min(named_or_all(enemies, words), key=lambda enemy: enemy.health)


def _require_named_weapon(life: Life, words: Words) -> None:
    """`attack dog with axe` must not strike with something else."""
    if "with" not in words and "using" not in words:
        return
    named = nouns(item_phrase(words), _WEAPONS)
    in_hand = split(life.player.equipped or "")
    if not named.issubset(in_hand):
        raise Refusal("That is not in your hand. Equip it first.")


def _ready_weapon(life: Life) -> _Weapon:
    """What the next blow is struck with. A gun spends a round, or is no better than fists."""
    name = life.player.equipped
    if name is None:
        return _Weapon("fists", FIST_DAMAGE)

    item = ITEMS[name]
    _tag, _, short_name = name.partition("] ")  # "[melee] knife" is a knife
    if not item.ammo:
        return _Weapon(short_name, item.damage)
    if item.ammo not in life.player.inventory:
        return _Weapon(f"empty {short_name}", FIST_DAMAGE)

    life.spend(item.ammo)
    rounds_left = life.player.inventory[item.ammo]
    return _Weapon(f"{short_name} (rounds left: {rounds_left})", item.damage, is_loud=True)


def _strike(life: Life, enemy: Enemy, weapon: _Weapon, is_ambush: bool) -> None:
    """Deal one blow, and say how it went. An ambush never misses."""
    blow = f"You attack the {enemy.name.lower()} with your {weapon.wording}"
    if not is_ambush and not life.chance(_AIM):
        life.say(f"{blow}, and miss.")
        return

    damage = life.roll_damage(weapon.damage)
    if is_ambush:
        damage *= _AMBUSH_FACTOR
        blow += ", out of nowhere,"
    enemy.health = max(0, enemy.health - damage)
    life.say(f"{blow} for {damage} damage ({enemy.health} left).")


def _kill(life: Life, enemy: Enemy) -> None:
    """Count the kill, and leave some of the enemy's loot on the ground."""
    life.remove_enemy(enemy)
    life.player.kills += 1

    loot = enemy.foe.loot
    names = life.dice.sample(loot, min(_MOST_DROPPED, len(loot)))
    dropped = new_items(names, life.dice)
    life.place.items += dropped

    message = f"You have killed the {enemy.name.lower()}."
    if dropped:
        message += f" Left on the ground: {listing(dropped)}."
    life.say(message)
