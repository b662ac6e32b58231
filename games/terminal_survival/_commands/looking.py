"""Commands that only tell the player something. They take no time."""

from .._content import ITEMS, LABELS, LISTS, ROLES, STORY
from .._life import FULL, Life
from .._world import DIRECTIONS, Enemy, bearing, beside, listing
from .parsing import DIRECTION_WORDS, Words, first_phrase, nouns, pick_item

# Cover hides enemies from the player, just as it hides the player from them.
_EXPOSURE_THAT_SHOWS_ENEMIES = 40


def look(life: Life, words: Words) -> None:
    """Look in a direction, at an item, or else at the whole place."""
    where = first_phrase(words)
    if where and where[0] in DIRECTION_WORDS:
        life.say(_glimpse(life, DIRECTION_WORDS[where[0]]))
    elif nouns(words, ITEMS):
        _look_at_item(life, words)
    else:
        describe_place(life)


def read(life: Life, words: Words) -> None:
    """Read a paper that is in the pack or on the ground."""
    at_hand = life.player.inventory + life.place.items
    papers = [name for name in at_hand if name in LISTS["papers"]]
    name = pick_item(words, papers, otherwise="You have nothing like that to read.")
    life.say_with_bearings(ITEMS[name].about)


def status(life: Life, words: Words) -> None:
    """Say how the player stands. The score is not part of that: it is for the log alone."""
    player = life.player
    life.say(f"Day {life.day}, {life.phase.name}, {bearing(life.square)}.")
    life.say(f"{life.vitals} Each is out of {FULL}.")
    life.say(f"Weapon: {player.equipped or 'fists'}. Armour: {player.equipped_armor or 'none'}.")
    if player.spotted:
        life.say("You have been seen.")
    else:
        life.say(f"Chance of being seen here: {life.visibility}%.")
    life.say(f"Kills: {player.kills}. Most miles from the bus: {player.farthest_distance}.")


def inventory(life: Life, words: Words) -> None:
    """List what is in the pack."""
    life.say(f"You carry: {listing(life.player.inventory) or 'nothing'}.")


def show_help(life: Life, words: Words) -> None:
    """List the commands."""
    life.say(STORY["help"])


def describe_place(life: Life) -> None:
    """Say where the player is, what lies around, and what and who is here."""
    place = life.place
    life.say(f"{place.kind.capitalize()}, {bearing(life.square)}. {life.phase.name.capitalize()}.")
    life.say(place.description)
    if place.kind == "terminal":
        if life.railcar_can_leave:
            life.say(STORY["ready"])
        elif life.engine_is_running:
            life.say(STORY["building"])
    life.say(" ".join(_glimpse(life, direction) for direction in DIRECTIONS))

    if place.items:
        life.say(f"You see: {listing(place.items)}.")
    for npc in place.npcs:
        life.say(ROLES[npc.role].seen.format(name=npc.name))
    for enemy in place.enemies:
        life.say(_describe_enemy(life, enemy))


def effects(name: str) -> str:
    """An item's figures, to follow its name: " (food 20, water 20)". Empty if it has none."""
    figures = []
    for field, label in LABELS.items():
        value = getattr(ITEMS[name], field)
        if value:
            figures.append(f"{label} {value}")
    if not figures:
        return ""
    return f" ({', '.join(figures)})"


def _look_at_item(life: Life, words: Words) -> None:
    """Describe an item in the pack, on the ground, or in the hands of someone here."""
    in_sight = life.player.inventory + life.place.items
    for npc in life.place.npcs:
        in_sight += npc.inventory
    name = pick_item(words, in_sight, otherwise="You don't see that here.")
    life.say_with_bearings(ITEMS[name].about + effects(name))


def _describe_enemy(life: Life, enemy: Enemy) -> str:
    """What an enemy on this square is doing, as a sentence."""
    if life.player.spotted:
        return f"The {enemy.name.lower()} is after you ({enemy.health} health)."
    if life.is_asleep(enemy):
        return f"{enemy.foe.asleep}."
    return f"{enemy.foe.awake}."


def _glimpse(life: Life, direction: str) -> str:
    """What can be seen of the next square, such as "North: a farm, where something moves."."""
    square = beside(life.square, direction)
    place = life.world[square]
    view = place.terrain.glimpse
    if life.phase.name == "night":
        is_known = square in life.visited or square in life.world.landmarks.values()
        if not is_known:
            view = "darkness"
    elif place.enemies and place.terrain.exposure >= _EXPOSURE_THAT_SHOWS_ENEMIES:
        view += ", where something moves"
    return f"{direction.capitalize()}: {view}."
