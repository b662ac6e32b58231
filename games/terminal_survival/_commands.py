"""The parser, and a `_do_VERB` for each verb of content.toml."""

import re
from collections import Counter
from collections.abc import Iterable

from ._content import FOES, ITEMS, LABELS, LISTS, ROLES, STORY, VERBS
from ._rules import FISTS, FULL, LOW, Died, Life, listing
from ._world import DIRECTIONS, Npc, bearing, beside

_Words = list[str]
_WAYS = {word: way for way in DIRECTIONS for word in (way, way[0])}
_AIM = 85
_BRAKE_TURNS = 4
_REST_TURNS = 4


class _Refusal(Exception):
    """Why the command cannot be carried out, in words for the player. It takes no time."""


def obey(life: Life, text: str) -> None:
    words = [word for word in _split(text) if word not in LISTS["fillers"]] or [""]
    if words[0] == "n" and life.offer:
        words = ["no"]
    elif words[0] in _WAYS:
        words = ["go", *words]
    verb = VERBS.get(words[0])
    if verb not in ("yes", "no"):
        life.offer = None
    life.understood, life.failed, life.quit = verb is not None, False, False
    try:
        if verb is None:
            raise _Refusal("You can't think how to do that. Type help for the commands.")
        globals()[f"_do_{verb}"](life, words[1:])
    except _Refusal as refusal:
        life.refuse(str(refusal))
    except Died as death:
        life.say(f"{death} YOU DIED, on day {life.day}.")
    life.feats |= {life.place.kind, *life.player.inventory}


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


def _pick(words: _Words, names: Iterable[str], otherwise: str) -> str:
    """The one item among `names` that the words mean."""
    nouns = _nouns(words, ITEMS)
    found = [name for name in names if nouns <= set(_split(name))] if nouns or not words else []
    if len(found) != 1:
        raise _Refusal(f"Which: {' or '.join(found)}?" if found else otherwise)
    return found[0]


def _number(words: _Words) -> int:
    """How many were asked for. The 47 of an ak-47 is no quantity."""
    match = re.search(r"\b[1-9][0-9]{0,8}\b", " ".join(words).replace("ak 47", ""))
    return int(match[0]) if match else 1


def _npc(life: Life, role: str) -> Npc | None:
    return next((npc for npc in life.place.npcs if npc.role == role), None)


def _figures(name: str) -> str:
    effects = {label: getattr(ITEMS[name], field) for field, label in LABELS.items()}
    figures = ", ".join(f"{label} {value}" for label, value in effects.items() if value)
    return f" ({figures})" if figures else ""


def _vitals(life: Life) -> str:
    return f"Health {life.player.health}, food {life.player.hunger}, water {life.player.thirst}."


def _do_look(life: Life, words: _Words) -> None:
    if words and words[0] in _WAYS:
        life.say(_glimpse(life, _WAYS[words[0]]))
    elif _nouns(words, ITEMS):
        stocks = (npc.inventory for npc in life.place.npcs)
        at_hand = sum(stocks, life.player.inventory + life.place.items)
        name = _pick(words, at_hand, "You don't see that here.")
        life.tell(ITEMS[name].about + _figures(name))
    else:
        describe(life)


def _do_read(life: Life, words: _Words) -> None:
    papers = [name for name in life.player.inventory + life.place.items if name in LISTS["papers"]]
    life.tell(ITEMS[_pick(words, papers, "You have nothing like that to read.")].about)


def _do_status(life: Life, words: _Words) -> None:
    player = life.player
    life.say(f"Day {life.day}, {life.phase.name}, {bearing(life.square)}.")
    life.say(f"{_vitals(life)} Each is out of {FULL}.")
    life.say(f"Weapon: {player.equipped or 'fists'}. Armour: {player.equipped_armor or 'none'}.")
    risk = f"Chance of being seen here: {life.visibility}%."
    life.say("You have been seen." if player.spotted else risk)
    life.say(f"Kills: {player.kills}. Most miles from the bus: {player.farthest_distance}.")


def _do_inventory(life: Life, words: _Words) -> None:
    life.say(f"You carry: {listing(life.player.inventory) or 'nothing'}.")


def _do_help(life: Life, words: _Words) -> None:
    life.say(STORY["help"])


def _do_go(life: Life, words: _Words, *, sneaking: bool = False) -> None:
    """A move that comes to nothing still takes a turn."""
    square = next((beside(life.square, _WAYS[word]) for word in words if word in _WAYS), None)
    if square is None:
        life.understood = False
        life.refuse("You cast about, and lose time. Which way: north, south, east or west?")
        life.end_turn()
    elif life.world[square].kind == "ravine":
        life.visited.add(square)
        life.refuse(life.world[square].description)
        life.end_turn()
    else:
        if life.player.spotted:
            life.say("You turn and run for it.")
            life.enemies_act()
            sneaking = False
        for _ in range(2 if sneaking else 1):
            life.pass_time()
        life.crouched = sneaking
        life.arrive(square)
        describe(life)
        life.risk_prowler()
        life.enemies_act()
        life.say(_vitals(life))


def _do_sneak(life: Life, words: _Words) -> None:
    _do_go(life, words, sneaking=True)


def _do_take(life: Life, words: _Words) -> None:
    names = list(life.place.items)
    if not names:
        raise _Refusal("There is nothing here to take.")
    if life.player.spotted:
        raise _Refusal("Not while you are under attack. Fight, hide or run.")
    if words and words[0] not in ("all", "everything"):
        names = [_pick(words, names, "You don't see that here.")]
    # Under an enemy's nose each thing takes a turn, so greed has a price.
    for handful in [[name] for name in names] if life.place.enemies else [names]:
        taken = Counter({name: life.place.items.pop(name) for name in handful})
        life.player.inventory += taken
        life.end_turn(f"You take: {listing(taken)}.")
        if life.player.spotted:
            break


def _do_use(life: Life, words: _Words) -> None:
    if set(words) & set(LISTS["railcar"]):
        _do_start(life, words)
    elif set(words) & set(LISTS["patient"]) and _npc(life, "stationmaster"):
        _do_give(life, words)
    else:
        name = _pick(words, life.player.inventory, "You don't have that.")
        item = ITEMS[name]
        if item.heals or item.feeds or item.quenches:
            _consume(life, name)
        elif item.damage or item.armor:
            _do_equip(life, _split(name))
        elif name in LISTS["parts"] and life.place.kind == "terminal":
            _do_start(life, words)
        else:
            life.tell(item.about)


def _consume(life: Life, name: str) -> None:
    player, item = life.player, ITEMS[name]
    life.spend(name)
    player.health = min(FULL, player.health + item.heals)
    player.hunger = min(FULL, player.hunger + item.feeds)
    player.thirst = min(FULL, player.thirst + item.quenches)
    verb = "use" if item.heals else "eat" if item.feeds else "drink"
    life.end_turn(f"You {verb} the {name}. {_vitals(life)}")


def _do_eat(life: Life, words: _Words) -> None:
    food = [name for name in life.player.inventory if ITEMS[name].feeds]
    _consume(life, _pick(words, food, "You have nothing like that to eat."))


def _do_drink(life: Life, words: _Words) -> None:
    if _nouns(words, ITEMS) - {"water"}:
        raise _Refusal("You can't drink that.")
    terrain, bottled = life.place.terrain, "water" in life.player.inventory
    # Asking for water by name must never get foul water while there is a bottle in the pack.
    if terrain.drink and not (terrain.sickens and bottled and "water" in words):
        life.player.thirst = FULL
        life.say(terrain.drink)
        life.hurt(terrain.sickens, "It is more than your body can stand.")
        life.end_turn(_vitals(life))
    elif bottled:
        _consume(life, "water")
    else:
        raise _Refusal("There is no water here, and you carry none.")


def _do_equip(life: Life, words: _Words) -> None:
    gear = [name for name in life.player.inventory if ITEMS[name].damage or ITEMS[name].armor]
    name = _pick(words, gear, "You carry no such weapon or armour.")
    if ITEMS[name].armor:
        life.player.equipped_armor = name
    else:
        life.player.equipped = name
    life.say(f"You equip the {name}{_figures(name)}.")
    if life.player.spotted:
        life.end_turn()


def _do_remove(life: Life, words: _Words) -> None:
    """Take off armour, which is worth doing when it shines."""
    worn = life.player.equipped_armor
    name = _pick(words, [worn] if worn else [], "You are not wearing that.")
    life.player.equipped_armor = None
    life.say(f"You stow the {name} in your pack.")


def _do_drop(life: Life, words: _Words) -> None:
    name = _pick(words, life.player.inventory, "You don't have that.")
    life.spend(name)
    life.place.items[name] += 1
    life.say(f"You put down the {name}.")


def _do_give(life: Life, words: _Words) -> None:
    name = _pick(words, life.player.inventory, "Give what? Name something that you carry.")
    beasts = [enemy for enemy in life.place.enemies if enemy.foe.beast]
    if beasts and ITEMS[name].feeds:
        life.spend(name)
        life.remove(beasts[0])
        life.end_turn(f"You toss the {name} wide. The {beasts[0].name.lower()} makes off with it.")
    elif name == "medkit" and (patient := _npc(life, "stationmaster")) and not patient.inventory:
        life.spend(name)
        patient.inventory[name] = 1
        life.player.inventory["brass key"] += 1
        life.end_turn(STORY["healed"])
    else:
        raise _Refusal("Nobody here wants that as a gift.")


def _do_attack(life: Life, words: _Words) -> None:
    if not life.place.enemies:
        raise _Refusal("There is no enemy here to attack.")
    named = [enemy for enemy in life.place.enemies if _nouns(words, [enemy.name])]
    enemy = min(named or life.place.enemies, key=lambda each: each.health)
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
    if loud and life.chance(15):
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


def _do_hide(life: Life, words: _Words) -> None:
    life.crouched = True
    if not life.player.spotted:
        life.end_turn("You get low and keep still.")
    elif life.chance(80 - life.visibility):
        life.player.spotted = False
        life.say("You break away and go to ground. They have lost you, for now.")
        life.pass_time()
    else:
        life.end_turn("You dive for cover, but they are right behind you.")


def _do_wait(life: Life, words: _Words) -> None:
    life.say("You wait.")
    life.risk_prowler()
    life.end_turn()


def _do_rest(life: Life, words: _Words) -> None:
    if life.place.enemies:
        raise _Refusal("You cannot rest with an enemy so close.")
    player, phase = life.player, life.phase
    life.say("You lie down with your boots on.")
    for _ in range(_REST_TURNS):
        if min(player.hunger, player.thirst) > LOW:
            player.health = min(FULL, player.health + 2)
        life.pass_time()
        life.risk_prowler()
        if life.place.enemies or life.phase != phase:
            break
    life.say(f"You get up. {_vitals(life)}")
    life.enemies_act()


def _do_interact(life: Life, words: _Words) -> None:
    trader = _npc(life, "trader")
    if trader and _nouns(words, (name for name in ITEMS if ITEMS[name].price)):
        name = _pick(words, trader.inventory, '"I have none of that."')
        count = min(_number(words), trader.inventory[name])
        life.offer = name, count
        goods = listing(Counter({name: count})) + _figures(name)
        life.say(f"Buy {goods} for ${ITEMS[name].price * count}? (y/n)")
    elif trader:
        _greet(life, trader)
    elif npc := _npc(life, "stationmaster"):
        greeting = STORY["thankful"] if npc.inventory else ROLES[npc.role].greeting
        life.say(greeting.format(name=npc.name))
    else:
        raise _Refusal("There is nobody here who wants to talk.")


def _greet(life: Life, trader: Npc) -> None:
    rumour = LISTS["rumours"][life.rumours_heard % len(LISTS["rumours"])]
    life.rumours_heard += 1
    life.say(ROLES[trader.role].greeting.format(name=trader.name))
    more = " Talk to me again, I hear all sorts." * (life.rumours_heard < len(LISTS["rumours"]))
    life.tell(f'"{rumour}{more}"')
    stock = ", ".join(f"{name} ${ITEMS[name].price}" for name in trader.inventory)
    life.say(f"For sale: {stock or 'nothing'}.")
    life.say(f"You have ${life.player.inventory['dollars']}. You can buy, or sell at half price.")


def _do_yes(life: Life, words: _Words) -> None:
    trader, pack = _npc(life, "trader"), life.player.inventory
    if life.offer is None or trader is None:
        raise _Refusal("Nobody has asked you anything.")
    (name, count), life.offer = life.offer, None
    goods, price = Counter({name: count}), ITEMS[name].price * count
    if pack["dollars"] < price:
        raise _Refusal(f'"Not with ${pack["dollars"]}, you won\'t. Have you anything to sell?"')
    life.spend("dollars", price)
    trader.inventory -= goods
    pack.update(goods)
    life.say(f"You buy {listing(goods)}, and have ${pack['dollars']} left.")


def _do_no(life: Life, words: _Words) -> None:
    if life.offer is None:
        raise _Refusal("Nobody has asked you anything.")
    life.offer = None
    life.say('"Suit yourself."')


def _do_sell(life: Life, words: _Words) -> None:
    trader, pack = _npc(life, "trader"), life.player.inventory
    if trader is None:
        raise _Refusal("There is no trader here.")
    goods = [name for name in pack if ITEMS[name].price]
    name = _pick(words, goods, "You have nothing like that to sell.")
    life.spend(name)
    trader.inventory[name] += 1
    pack["dollars"] += ITEMS[name].price // 2
    life.say(f"You sell the {name} for ${ITEMS[name].price // 2}, and have ${pack['dollars']}.")


def _do_start(life: Life, words: _Words) -> None:
    if life.place.kind != "terminal":
        raise _Refusal("There is nothing here that will ever run again.")
    if life.departure is None:
        _start_engine(life)
    elif life.player.turn < life.departure:
        life.end_turn(STORY["building"])
    else:
        life.player.victory = True
        life.feats.add("victory")
        life.arrive(life.world.landmarks["coast"])
        life.say(STORY["victory"])


def _start_engine(life: Life) -> None:
    if missing := [part for part in LISTS["parts"] if part not in life.player.inventory]:
        raise _Refusal(STORY["lacking"].format(parts=", ".join(missing)))
    for part in LISTS["parts"]:
        life.spend(part)
    life.feats.add("engine")
    life.say(STORY["started"])
    life.pass_time()
    life.departure = life.player.turn + _BRAKE_TURNS
    for name in LISTS["last_stand"]:
        life.summon(name, "Down the platform, at a run, comes")
    life.player.spotted = True


def _do_quit(life: Life, words: _Words) -> None:
    if words not in ([], ["game"]):  # `exit bus` is no wish to stop playing
        raise _Refusal(STORY["no_exit"])
    life.quit = True
    life.say("You leave the basin to itself. Goodbye.")


def _do_admin(life: Life, words: _Words) -> None:
    """Set the scene for a test. It takes no time."""
    match words:
        case ["spawn", "enemy", *name] if " ".join(name).title() in FOES:
            life.summon(" ".join(name).title(), "Spawned")
        case ["spawn", "npc", role] if role in ROLES:
            life.place.npcs.append(Npc(role, life.dice))
            life.player.known_npcs[f"{life.player.x},{life.player.y}"] = role
            life.say(f"Spawned a {role}.")
        case ["spawn", "item", *name] if name:
            item = _pick(name, ITEMS, "There is no such item.")
            life.player.inventory[item] += _number(name)
            life.say(f"Spawned {item} ({_number(name)}).")
        case _:
            life.refuse("Usage: admin spawn enemy NAME | npc ROLE | item NAME [COUNT]")
            life.say(f"Enemies: {', '.join(FOES)}. Roles: {', '.join(ROLES)}.")
