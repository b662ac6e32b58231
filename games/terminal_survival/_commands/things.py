"""Commands for taking, using and parting with items."""

from collections import Counter
from itertools import groupby

from .._content import FOES, ITEMS, LISTS, STORY
from .._life import FULL, Life
from .._turn import end_turn
from .._world import listing
from . import railcar
from .fighting import named_or_all
from .looking import effects
from .parsing import (
    Refusal,
    Words,
    first_phrase,
    item_phrase,
    mentions,
    nouns,
    phrases,
    pick_item,
    quantity,
    refuse_exceptions,
    share_of,
    split,
)


def take(life: Life, words: Words) -> None:
    """Pick up the named items, or everything here."""
    if not life.place.items:
        raise Refusal("There is nothing here to take.")
    if life.player.spotted:
        raise Refusal("Not while you are under attack. Fight, hide or run.")
    wanted = _pick_items(words, life.place.items)

    if not life.place.enemies:
        _take_in_one_turn(life, wanted)
        return
    # Under an enemy's nose each thing takes a turn, so greed has a price.
    for name, count in wanted.items():
        _take_in_one_turn(life, Counter({name: count}))
        if life.player.spotted:
            break


def drop(life: Life, words: Words) -> None:
    """Put down one of an item, or as many as the words say. It takes no time."""
    name = pick_item(words, life.player.inventory, otherwise="You don't have that.")
    dropped = share_of(life.player.inventory, name, words)
    life.spend(name, dropped[name])
    life.place.items += dropped
    life.say(f"You put down the {listing(dropped)}.")


def use(life: Life, words: Words) -> None:
    """Do what the words most likely mean: start the railcar, give, consume or equip."""
    if mentions(words, LISTS["railcar"]):
        railcar.start(life, words)
        return

    name = pick_item(words, life.player.inventory, otherwise="You don't have that.")
    item = ITEMS[name]
    if item.is_consumable and _is_for_another(life, words):
        give(life, words)
    elif item.is_consumable:
        _consume(life, name, words)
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
    _consume(life, name, words)


def drink(life: Life, words: Words) -> None:
    """Drink the water that is here, or else a bottle from the pack."""
    if nouns(item_phrase(words), ITEMS) - {"water"}:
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
        _consume(life, "water", words)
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
    if mentions(words, LISTS["myself"]):
        raise Refusal("You have it already. You could use it.")
    beasts = [enemy for enemy in named_or_all(life.place.enemies, words) if enemy.foe.beast]
    stationmaster = life.place.npc("stationmaster")

    if beasts and ITEMS[name].feeds:
        _require_just_one(life, name, words)
        life.spend(name)
        life.remove_enemy(beasts[0])
        life.say(f"You toss the {name} wide. The {beasts[0].name.lower()} makes off with it.")
    elif name == "medkit" and stationmaster and not stationmaster.is_healed:
        _require_just_one(life, name, words)
        life.spend(name)
        stationmaster.inventory[name] = 1
        life.player.inventory["brass key"] += 1
        life.say(STORY["healed"])
    else:
        raise Refusal("Nobody here wants that as a gift.")
    end_turn(life)


def _pick_items(words: Words, ground: Counter[str]) -> Counter[str]:
    """What words such as `all`, or `knife and 5 dollars from bus`, mean of the things here."""
    refuse_exceptions(words)
    what = first_phrase(words)
    if not what or (what[0] in LISTS["all"] and not item_phrase(what)):
        return ground.copy()

    picked: Counter[str] = Counter()
    for is_and, part in groupby(words, lambda word: word == "and"):
        wanted = list(part)
        if not is_and and (not picked or item_phrase(wanted)):  # it may end with `and go north`
            name = pick_item(wanted, ground, otherwise="You don't see that here.")
            picked |= share_of(ground, name, wanted, if_unsaid=ground[name])
    return picked


def _require_just_one(life: Life, name: str, words: Words) -> None:
    """Each one that is used or given takes a turn of its own."""
    if quantity(words, name, of_all=life.player.inventory[name]) > 1:
        raise Refusal("One at a time.")


def _is_for_another(life: Life, words: Words) -> bool:
    """Whether words such as `medkit on her leg` or `food on dog` name someone but the player."""
    if mentions(words, LISTS["others"]):
        return True

    # Only as a phrase's last word, since `on dog bite` is the player's own wound.
    last_words = [phrase[-1] for phrase in phrases(words)]
    if nouns(last_words, [*FOES, *(npc.name for npc in life.place.npcs)]):
        return True

    # Beside the stationmaster's bad leg, a leg is hers unless it is `my leg`.
    stationmaster = life.place.npc("stationmaster")
    if stationmaster is None or stationmaster.is_healed:
        return False
    return any("leg" in phrase and "my" not in phrase for phrase in phrases(words))


def _take_in_one_turn(life: Life, taken: Counter[str]) -> None:
    """Move these items from the ground to the pack."""
    life.place.items -= taken
    life.player.inventory += taken
    life.say(f"You take: {listing(taken)}.")
    end_turn(life)


def _consume(life: Life, name: str, words: Words) -> None:
    """Use up one piece of medicine, food or drink, which takes a turn."""
    _require_just_one(life, name, words)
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
