"""The published commands that set the scene for a test. The adapter never types them."""

from .._content import FOES, ITEMS, ROLES
from .._life import Life
from .._world import Npc
from .parsing import Words, pick_item, quantity


def spawn(life: Life, words: Words) -> None:
    """Put an enemy or a person on the player's square, or an item in the pack. It takes no time."""
    match words:
        case ["spawn", "enemy", *name_words] if _foe_name(name_words) in FOES:
            life.add_enemy(_foe_name(name_words), "Spawned")
        case ["spawn", "npc", role] if role in ROLES:
            life.place.npcs.append(Npc(role, life.dice))
            life.remember_npc(role)
            life.say(f"Spawned a {role}.")
        case ["spawn", "item", *item_words] if item_words:
            name = pick_item(item_words, ITEMS, otherwise="There is no such item.")
            count = quantity(item_words, name, of_all=1)
            life.player.inventory[name] += count
            life.say(f"Spawned {name} ({count}).")
        case _:
            life.refuse("Usage: admin spawn enemy NAME | npc ROLE | item NAME [COUNT]")
            life.say(f"Enemies: {', '.join(FOES)}. Roles: {', '.join(ROLES)}.")


def _foe_name(words: Words) -> str:
    """Spell typed words as content.toml spells a foe: `wild dog` is "Wild Dog"."""
    return " ".join(words).title()
