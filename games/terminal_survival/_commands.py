"""The parser, and a function for each verb. A refusal takes no time, unless it is of a move."""

import re
from collections import Counter
from collections.abc import Callable, Iterable

from ._content import DAY, FOES, ITEMS, LISTS, ROLES, STORY, VERBS
from ._rules import FISTS, FULL, LOW, Life, listing
from ._world import DIRECTIONS, Npc, bearing, beside, new_npc

_Words = list[str]
_FILLERS = {"a", "an", "the", "my", "some", "to", "at", "on", "up", "with", "from", "around"}
_WAYS = {word: way for way in DIRECTIONS for word in (way, way[0])}
_RAILCAR = {"railcar", "train", "engine", "cab"}
_PATIENT = {"her", "stationmaster", "mrs", "woman", "leg"}
_AIM = 85
_BRAKE_TURNS = 4
_REST_TURNS = 4


def obey(life: Life, text: str) -> None:
    words = [word for word in _split(text) if word not in _FILLERS]
    first = words[0] if words else ""
    if first == "n" and life.offer:
        words = ["no"]
    elif first in _WAYS:
        words = ["go", *words]
    verb = VERBS.get(words[0]) if words else None
    if verb not in ("yes", "no"):
        life.offer = None
    life.understood = verb is not None
    if verb is None:
        life.say("You can't think how to do that. Type help for the commands.")
    else:
        _ACTIONS[verb](life, words[1:])


def describe(life: Life) -> None:
    place = life.place
    life.say(f"{place.kind.capitalize()}, {bearing(life.square)}. {life.phase.name.capitalize()}.")
    life.say(place.description)
    if place.kind == "terminal" and life.departure is not None:
        life.say(STORY["building" if life.player.turn < life.departure else "ready"])
    life.say(" ".join(_glimpse(life, direction) for direction in DIRECTIONS))
    if place.items:
        life.say(f"You see: {listing(place.items)}.")
    for npc in place.npcs:
        life.say(ROLES[npc.role].seen.format(name=npc.name))
    for enemy in place.enemies:
        if life.player.spotted:
            life.say(f"The {enemy.name.lower()} is after you ({enemy.health} health).")
        else:
            life.say(f"{enemy.foe.asleep if life.is_asleep(enemy) else enemy.foe.awake}.")


def _glimpse(life: Life, direction: str) -> str:
    square = beside(life.square, direction)
    place = life.world[square]
    if life.phase.name == "night":
        known = square in life.visited or square in life.world.landmarks.values()
        view = place.terrain.glimpse if known else "darkness"
    else:
        # Cover hides enemies from the player just as it hides the player from them.
        stirring = place.enemies and place.terrain.exposure >= 40
        view = place.terrain.glimpse + (", where something moves" if stirring else "")
    return f"{direction.capitalize()}: {view}."


def _split(text: str) -> _Words:
    return re.findall(r"[^\W_]+", text.lower())


def _nouns(words: _Words, names: Iterable[str]) -> set[str]:
    """The words that are part of a name, so that `give the dogs some food` needs no grammar."""
    forms = {form for word in words for form in (word, word.removesuffix("s"))}
    return forms & {word for name in names for word in _split(name)}


def _pick(life: Life, words: _Words, names: Iterable[str], otherwise: str) -> str | None:
    """The one item among `names` that the words mean. Failing that, the player is told why not."""
    nouns = _nouns(words, ITEMS)
    found = [name for name in names if nouns <= set(_split(name))] if nouns or not words else []
    if len(found) == 1:
        return found[0]
    life.say(f"Which: {' or '.join(found)}?" if found else otherwise)
    return None


def _look(life: Life, words: _Words) -> None:
    at_hand = life.player.inventory + life.place.items
    for npc in life.place.npcs:
        at_hand += npc.inventory
    if words and words[0] in _WAYS:
        life.say(_glimpse(life, _WAYS[words[0]]))
    elif not _nouns(words, ITEMS):
        describe(life)
    elif name := _pick(life, words, at_hand, "You don't see that here."):
        life.tell(ITEMS[name].about + _figures(name))


def _read(life: Life, words: _Words) -> None:
    papers = [name for name in life.player.inventory + life.place.items if name in LISTS["papers"]]
    if name := _pick(life, words, papers, "You have nothing like that to read."):
        life.tell(ITEMS[name].about)


def _figures(name: str) -> str:
    item = ITEMS[name]
    effects = {"health": item.heals, "food": item.feeds, "water": item.quenches}
    effects |= {"damage": item.damage, "armour": item.armor}
    figures = ", ".join(f"{label} {value}" for label, value in effects.items() if value)
    return f" ({figures})" if figures else ""


def _vitals(life: Life) -> str:
    return f"Health {life.player.health}, food {life.player.hunger}, water {life.player.thirst}."


def _status(life: Life, words: _Words) -> None:
    player = life.player
    life.say(f"Day {player.turn // len(DAY) + 1}, {life.phase.name}, {bearing(life.square)}.")
    life.say(f"{_vitals(life)} Each is out of {FULL}.")
    life.say(f"Weapon: {player.equipped or 'fists'}. Armour: {player.equipped_armor or 'none'}.")
    risk = f"Chance of being seen here: {life.visibility}%."
    life.say("You have been seen." if player.spotted else risk)
    life.say(f"Kills: {player.kills}. Most miles from the bus: {player.farthest_distance}.")


def _inventory(life: Life, words: _Words) -> None:
    life.say(f"You carry: {listing(life.player.inventory) or 'nothing'}.")


def _help(life: Life, words: _Words) -> None:
    life.say(STORY["help"])


def _go(life: Life, words: _Words, *, sneaking: bool = False) -> None:
    direction = next((_WAYS[word] for word in words if word in _WAYS), None)
    if direction is None:
        life.understood = False
        life.say("You cast about, and lose time. Which way: north, south, east or west?")
        life.end_turn()
        return
    square = beside(life.square, direction)
    if life.world[square].kind == "ravine":
        life.visited.add(square)
        life.say(life.world[square].description)
        life.end_turn()
        return
    if life.player.spotted:
        life.say("You turn and run for it.")
        life.enemies_act()
        sneaking = False
    for _ in range(2 if sneaking else 1):
        life.pass_time()
    if not life.is_dead:
        life.crouched = sneaking
        life.arrive(square)
        describe(life)
        life.risk_prowler()
        life.enemies_act()
        life.say(_vitals(life))


def _sneak(life: Life, words: _Words) -> None:
    _go(life, words, sneaking=True)


def _take(life: Life, words: _Words) -> None:
    items = life.place.items
    if not items:
        life.say("There is nothing here to take.")
    elif life.player.spotted:
        life.say("Not while you are under attack. Fight, hide or run.")
    elif not words or words[0] in ("all", "everything"):
        _pocket(life, list(items))
    elif name := _pick(life, words, items, "You don't see that here."):
        _pocket(life, [name])


def _pocket(life: Life, names: list[str]) -> None:
    """Under an enemy's nose each thing takes a turn, so greed has a price."""
    handfuls = [[name] for name in names] if life.place.enemies else [names]
    for handful in handfuls:
        taken = Counter({name: life.place.items.pop(name) for name in handful})
        life.player.inventory += taken
        life.say(f"You take: {listing(taken)}.")
        life.end_turn()
        if life.player.spotted or life.is_dead:
            break


def _use(life: Life, words: _Words) -> None:
    if _RAILCAR & set(words):
        _start(life, words)
    elif _PATIENT & set(words) and _npc(life, "stationmaster"):
        _give(life, words)
    elif name := _pick(life, words, life.player.inventory, "You don't have that."):
        item = ITEMS[name]
        if item.heals or item.feeds or item.quenches:
            _consume(life, name)
        elif item.damage or item.armor:
            _equip(life, _split(name))
        elif name in LISTS["parts"] and life.place.kind == "terminal":
            _start(life, words)
        else:
            life.tell(item.about)


def _consume(life: Life, name: str) -> None:
    player, item = life.player, ITEMS[name]
    life.spend(name)
    player.health = min(FULL, player.health + item.heals)
    player.hunger = min(FULL, player.hunger + item.feeds)
    player.thirst = min(FULL, player.thirst + item.quenches)
    verb = "use" if item.heals else "eat" if item.feeds else "drink"
    life.say(f"You {verb} the {name}. {_vitals(life)}")
    life.end_turn()


def _eat(life: Life, words: _Words) -> None:
    food = [name for name in life.player.inventory if ITEMS[name].feeds]
    if name := _pick(life, words, food, "You have nothing like that to eat."):
        _consume(life, name)


def _drink(life: Life, words: _Words) -> None:
    terrain = life.place.terrain
    bottled = "water" in life.player.inventory
    # Asking for water by name must never get foul water while there is a bottle in the pack.
    from_source = terrain.drink and not (terrain.sickens and bottled and "water" in words)
    if _nouns(words, ITEMS) - {"water"}:
        life.say("You can't drink that.")
    elif from_source:
        life.player.thirst = FULL
        life.say(terrain.drink)
        life.hurt(terrain.sickens, "It is more than your body can stand.")
        if not life.is_dead:
            life.say(_vitals(life))
            life.end_turn()
    elif bottled:
        _consume(life, "water")
    else:
        life.say("There is no water here, and you carry none.")


def _equip(life: Life, words: _Words) -> None:
    gear = [name for name in life.player.inventory if ITEMS[name].damage or ITEMS[name].armor]
    if name := _pick(life, words, gear, "You carry no such weapon or armour."):
        if ITEMS[name].armor:
            life.player.equipped_armor = name
        else:
            life.player.equipped = name
        life.say(f"You equip the {name}{_figures(name)}.")
        if life.player.spotted:
            life.end_turn()


def _remove(life: Life, words: _Words) -> None:
    """Take off armour, which is worth doing when it shines."""
    worn = life.player.equipped_armor
    if name := _pick(life, words, [worn] if worn else [], "You are not wearing that."):
        life.player.equipped_armor = None
        life.say(f"You stow the {name} in your pack.")


def _drop(life: Life, words: _Words) -> None:
    if name := _pick(life, words, life.player.inventory, "You don't have that."):
        life.spend(name)
        life.place.items[name] += 1
        life.say(f"You put down the {name}.")


def _give(life: Life, words: _Words) -> None:
    name = _pick(life, words, life.player.inventory, "Give what? Name something that you carry.")
    if name is None:
        return
    beasts = [enemy for enemy in life.place.enemies if enemy.foe.beast]
    if beasts and ITEMS[name].feeds:
        life.spend(name)
        life.remove(beasts[0])
        life.say(f"You toss the {name} wide. The {beasts[0].name.lower()} makes off with it.")
        life.end_turn()
    elif name == "medkit" and (patient := _npc(life, "stationmaster")) and not patient.inventory:
        life.spend(name)
        patient.inventory[name] = 1
        life.player.inventory["brass key"] += 1
        life.say(STORY["healed"])
        life.end_turn()
    else:
        life.say("Nobody here wants that as a gift.")


def _attack(life: Life, words: _Words) -> None:
    enemies = life.place.enemies
    if not enemies:
        life.say("There is no enemy here to attack.")
        return
    named = [enemy for enemy in enemies if _nouns(words, [enemy.name])]
    enemy = min(named or enemies, key=lambda each: each.health)
    weapon, damage, loud = _ready_weapon(life)
    ambush = not life.player.spotted
    life.crouched = False
    life.player.spotted = True
    blow = f"You attack the {enemy.name.lower()} with your {weapon}"
    if ambush or life.chance(_AIM):
        damage = life.roll(damage) * (2 if ambush else 1)
        enemy.health = max(0, enemy.health - damage)
        manner = ", out of nowhere," if ambush else ""
        life.say(f"{blow}{manner} for {damage} damage ({enemy.health} left).")
    else:
        life.say(f"{blow}, and miss.")
    if not enemy.health:
        life.kill(enemy)
        life.player.spotted &= loud or not ambush  # a quiet first blow that kills alerts nobody
    life.end_turn()
    if loud and not life.is_dead and life.chance(15):
        life.summon(life.dice.choice(LISTS["prowlers"]), "The shot has brought company:")


def _ready_weapon(life: Life) -> tuple[str, int, bool]:
    """What the next blow is struck with, its damage, and whether it is loud. Spends a round."""
    name = life.player.equipped
    if name is None:
        return "fists", FISTS, False
    item, short = ITEMS[name], name.partition("] ")[2]
    if not item.ammo:
        return short, item.damage, False
    if item.ammo not in life.player.inventory:
        return f"empty {short}", FISTS, False
    life.spend(item.ammo)
    return f"{short} (rounds left: {life.player.inventory[item.ammo]})", item.damage, True


def _hide(life: Life, words: _Words) -> None:
    life.crouched = True
    if not life.player.spotted:
        life.say("You get low and keep still.")
    elif life.chance(80 - life.visibility):
        life.player.spotted = False
        life.say("You break away and go to ground. They have lost you, for now.")
        life.pass_time()
        return
    else:
        life.say("You dive for cover, but they are right behind you.")
    life.end_turn()


def _wait(life: Life, words: _Words) -> None:
    life.say("You wait.")
    life.risk_prowler()
    life.end_turn()


def _rest(life: Life, words: _Words) -> None:
    player, phase = life.player, life.phase
    if life.place.enemies:
        life.say("You cannot rest with an enemy so close.")
        return
    life.say("You lie down with your boots on.")
    for _ in range(_REST_TURNS):
        if min(player.hunger, player.thirst) > LOW:
            player.health = min(FULL, player.health + 2)
        life.pass_time()
        life.risk_prowler()
        if life.is_dead or life.place.enemies or life.phase != phase:
            break
    if not life.is_dead:
        life.say(f"You get up. {_vitals(life)}")
        life.enemies_act()


def _npc(life: Life, role: str) -> Npc | None:
    return next((npc for npc in life.place.npcs if npc.role == role), None)


def _interact(life: Life, words: _Words) -> None:
    if trader := _npc(life, "trader"):
        if not _nouns(words, (name for name in ITEMS if ITEMS[name].price)):
            _greet(life, trader)
        elif name := _pick(life, words, trader.inventory, '"I have none of that."'):
            count = min(_number(words), trader.inventory[name])
            life.offer = name, count
            goods = listing(Counter({name: count})) + _figures(name)
            life.say(f"Buy {goods} for ${ITEMS[name].price * count}? (y/n)")
    elif npc := _npc(life, "stationmaster"):
        greeting = STORY["thankful"] if npc.inventory else ROLES[npc.role].greeting
        life.say(greeting.format(name=npc.name))
    else:
        life.say("There is nobody here who wants to talk.")


def _number(words: _Words) -> int:
    """How many were asked for. The 47 of an ak-47 is no quantity."""
    text = " ".join(words).replace("ak 47", "")
    match = re.search(r"\b[1-9][0-9]{0,8}\b", text)
    return int(match[0]) if match else 1


def _greet(life: Life, trader: Npc) -> None:
    rumour = LISTS["rumours"][life.rumours_heard % len(LISTS["rumours"])]
    life.rumours_heard += 1
    life.say(ROLES[trader.role].greeting.format(name=trader.name))
    more = " Talk to me again, I hear all sorts." * (life.rumours_heard < len(LISTS["rumours"]))
    life.tell(f'"{rumour}{more}"')
    stock = ", ".join(f"{name} ${ITEMS[name].price}" for name in trader.inventory)
    life.say(f"For sale: {stock or 'nothing'}.")
    life.say(f"You have ${life.player.inventory['dollars']}. You can buy, or sell at half price.")


def _yes(life: Life, words: _Words) -> None:
    trader, pack = _npc(life, "trader"), life.player.inventory
    if life.offer is None or trader is None:
        life.say("Nobody has asked you anything.")
        return
    (name, count), life.offer = life.offer, None
    goods, price = Counter({name: count}), ITEMS[name].price * count
    if pack["dollars"] < price:
        life.say(f'"Not with ${pack["dollars"]}, you won\'t. Have you anything to sell?"')
    else:
        life.spend("dollars", price)
        trader.inventory -= goods
        pack.update(goods)
        life.say(f"You buy {listing(goods)}, and have ${pack['dollars']} left.")


def _no(life: Life, words: _Words) -> None:
    life.say('"Suit yourself."' if life.offer else "Nobody has asked you anything.")
    life.offer = None


def _sell(life: Life, words: _Words) -> None:
    trader, pack = _npc(life, "trader"), life.player.inventory
    goods = [name for name in pack if ITEMS[name].price]
    if trader is None:
        life.say("There is no trader here.")
    elif name := _pick(life, words, goods, "You have nothing like that to sell."):
        life.spend(name)
        trader.inventory[name] += 1
        pack["dollars"] += ITEMS[name].price // 2
        life.say(f"You sell the {name} for ${ITEMS[name].price // 2}, and have ${pack['dollars']}.")


def _start(life: Life, words: _Words) -> None:
    missing = [part for part in LISTS["parts"] if part not in life.player.inventory]
    if life.place.kind != "terminal":
        life.say("There is nothing here that will ever run again.")
    elif life.departure is None and missing:
        life.say(STORY["lacking"].format(parts=", ".join(missing)))
    elif life.departure is None:
        _start_engine(life)
    elif life.player.turn < life.departure:
        life.say(STORY["building"])
        life.end_turn()
    else:
        life.player.victory = True
        life.arrive(life.world.landmarks["coast"])
        life.say(STORY["victory"])


def _start_engine(life: Life) -> None:
    for part in LISTS["parts"]:
        life.spend(part)
    life.say(STORY["started"])
    life.pass_time()
    life.departure = life.player.turn + _BRAKE_TURNS
    if not life.is_dead:
        for name in LISTS["last_stand"]:
            life.summon(name, "Down the platform, at a run, comes")
        life.player.spotted = True


def _quit(life: Life, words: _Words) -> None:
    if words in ([], ["game"]):
        life.quit = True
        life.say("You leave the basin to itself. Goodbye.")
    else:  # `exit bus` is no wish to stop playing
        life.say("To leave this place, go north, south, east or west. To stop playing, type quit.")


def _admin(life: Life, words: _Words) -> None:
    """Set the scene for a test. It takes no time."""
    match words:
        case ["spawn", "enemy", *name] if " ".join(name).title() in FOES:
            life.summon(" ".join(name).title(), "Spawned")
        case ["spawn", "npc", role] if role in ROLES:
            life.place.npcs.append(new_npc(role, life.dice))
            life.player.known_npcs[f"{life.player.x},{life.player.y}"] = role
            life.say(f"Spawned a {role}.")
        case ["spawn", "item", *name] if name:
            if item := _pick(life, name, ITEMS, "There is no such item."):
                life.place.items[item] += _number(name)
                life.say(f"Spawned {item} ({_number(name)}).")
        case _:
            life.say("Usage: admin spawn enemy NAME | npc ROLE | item NAME [COUNT]")
            life.say(f"Enemies: {', '.join(FOES)}. Roles: {', '.join(ROLES)}.")


_ACTIONS: dict[str, Callable[[Life, _Words], None]] = {
    "admin": _admin,
    "attack": _attack,
    "drink": _drink,
    "drop": _drop,
    "eat": _eat,
    "equip": _equip,
    "give": _give,
    "go": _go,
    "help": _help,
    "hide": _hide,
    "interact": _interact,
    "inventory": _inventory,
    "look": _look,
    "no": _no,
    "quit": _quit,
    "read": _read,
    "remove": _remove,
    "rest": _rest,
    "sell": _sell,
    "sneak": _sneak,
    "start": _start,
    "status": _status,
    "take": _take,
    "use": _use,
    "wait": _wait,
    "yes": _yes,
}
