"""Commands for taking, using and parting with items."""

from collections import Counter

from .._content import ITEMS, LISTS, STORY
from .._life import FULL, Life
from .._turn import end_turn
from .._world import listing
from . import railcar
from .looking import effects
from .parsing import Refusal, Words, nouns, pick_item, split


def take(life: Life, words: Words) -> None:
    """Pick up the named item, or everything here."""
    names = list(life.place.items)
    if not names:
        raise Refusal("There is nothing here to take.")
    if life.player.spotted:
        raise Refusal("Not while you are under attack. Fight, hide or run.")
    if words and words[0] not in ("all", "everything"):
        names = [pick_item(words, names, otherwise="You don't see that here.")]

    if not life.place.enemies:
        _take_in_one_turn(life, names)
        return
    # Under an enemy's nose each thing takes a turn, so greed has a price.
    for name in names:
        _take_in_one_turn(life, [name])
        if life.player.spotted:
            break


def drop(life: Life, words: Words) -> None:
    """Put down one of an item. It takes no time."""
    name = pick_item(words, life.player.inventory, otherwise="You don't have that.")
    life.spend(name)
    life.place.items[name] += 1
    life.say(f"You put down the {name}.")


def use(life: Life, words: Words) -> None:
    """Do what the words most likely mean: start the railcar, give, consume or equip."""
    if _mentions(words, LISTS["railcar"]):
        railcar.start(life, words)
        return
    if _mentions(words, LISTS["patient"]) and life.place.npc("stationmaster"):
        give(life, words)  # as in `use medkit on her leg`
        return

    name = pick_item(words, life.player.inventory, otherwise="You don't have that.")
    item = ITEMS[name]
    if item.is_consumable:
        _consume(life, name)
    elif item.is_gear:
        equip(life, split(name))
    elif name in LISTS["parts"] and life.place.kind == "terminal":
        railcar.start(life, words)
    else:
        life.say_with_bearings(item.about)


def eat(life: Life, words: Words) -> None:
    """Eat something from the pack."""
    food = [name for name in life.player.inventory if ITEMS[name].feeds]
    name = pick_item(words, food, otherwise="You have nothing like that to eat.")
    _consume(life, name)


def drink(life: Life, words: Words) -> None:
    """Drink the water that is here, or else a bottle from the pack."""
    if nouns(words, ITEMS) - {"water"}:
        raise Refusal("You can't drink that.")

    terrain = life.place.terrain
    has_bottle = "water" in life.player.inventory
    # Asking for water by name must never get foul water while there is a bottle in the pack.
    prefers_bottle = has_bottle and terrain.sickens and "water" in words
    if terrain.drink and not prefers_bottle:
        life.player.thirst = FULL
        life.say(terrain.drink)
        life.hurt(terrain.sickens, "It is more than your body can stand.")
        life.say(life.vitals)
        end_turn(life)
    elif has_bottle:
        _consume(life, "water")
    else:
        raise Refusal("There is no water here, and you carry none.")


def equip(life: Life, words: Words) -> None:
    """Hold a weapon or wear armour. It takes a turn only in a fight."""
    gear = [name for name in life.player.inventory if ITEMS[name].is_gear]
    name = pick_item(words, gear, otherwise="You carry no such weapon or armour.")
    if ITEMS[name].armor:
        life.player.equipped_armor = name
    else:
        life.player.equipped = name
    life.say(f"You equip the {name}{effects(name)}.")
    if life.player.spotted:
        end_turn(life)


def remove(life: Life, words: Words) -> None:
    """Take off armour, which is worth doing when it makes the player easier to see."""
    worn = [name for name in life.player.inventory if name == life.player.equipped_armor]
    name = pick_item(words, worn, otherwise="You are not wearing that.")
    life.player.equipped_armor = None
    life.say(f"You stow the {name} in your pack.")


def give(life: Life, words: Words) -> None:
    """Buy off a beast with food, or heal the stationmaster with a medkit and get her key."""
    pack = life.player.inventory
    name = pick_item(words, pack, otherwise="Give what? Name something that you carry.")
    beasts = [enemy for enemy in life.place.enemies if enemy.foe.beast]
    stationmaster = life.place.npc("stationmaster")

    if beasts and ITEMS[name].feeds:
        life.spend(name)
        life.remove_enemy(beasts[0])
        life.say(f"You toss the {name} wide. The {beasts[0].name.lower()} makes off with it.")
    elif name == "medkit" and stationmaster and not stationmaster.is_healed:
        life.spend(name)
        stationmaster.inventory[name] = 1
        life.player.inventory["brass key"] += 1
        life.say(STORY["healed"])
    else:
        raise Refusal("Nobody here wants that as a gift.")
    end_turn(life)


def _mentions(words: Words, synonyms: list[str]) -> bool:
    """Whether any of the words is one of the synonyms."""
    return any(word in synonyms for word in words)


def _take_in_one_turn(life: Life, names: list[str]) -> None:
    """Move all that there is of these items from the ground to the pack."""
    taken: Counter[str] = Counter()
    for name in names:
        taken[name] = life.place.items.pop(name)
    life.player.inventory += taken
    life.say(f"You take: {listing(taken)}.")
    end_turn(life)


def _consume(life: Life, name: str) -> None:
    """Use up one piece of medicine, food or drink, which takes a turn."""
    player = life.player
    item = ITEMS[name]
    life.spend(name)
    player.health = min(FULL, player.health + item.heals)
    player.hunger = min(FULL, player.hunger + item.feeds)
    player.thirst = min(FULL, player.thirst + item.quenches)

    if item.heals:
        verb = "use"
    elif item.feeds:
        verb = "eat"
    else:
        verb = "drink"
    life.say(f"You {verb} the {name}. {life.vitals}")
    end_turn(life)
