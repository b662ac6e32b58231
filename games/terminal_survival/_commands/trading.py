"""Commands for talking, buying and selling. They take no time."""

from .._content import ITEMS, LISTS, ROLES, STORY
from .._life import Life, Offer
from .._world import Npc, listing
from .looking import effects
from .parsing import Refusal, Words, nouns, pick_item, quantity, share_of

_GOODS = [name for name, item in ITEMS.items() if item.price]  # what traders deal in
_NO_OFFER = "Nobody has asked you anything."


def interact(life: Life, words: Words) -> None:
    """Talk to whoever is here. To name goods to a trader is to ask their price."""
    trader = life.place.npc("trader")
    stationmaster = life.place.npc("stationmaster")
    wanted = _without_price(words)
    if trader and nouns(wanted, _GOODS):
        _make_offer(life, trader, wanted)
    elif trader:
        _talk_to_trader(life, trader)
    elif stationmaster and stationmaster.is_healed:
        life.say(STORY["thankful"])
    elif stationmaster:
        _greet(life, stationmaster)
    else:
        raise Refusal("There is nobody here who wants to talk.")


def accept_offer(life: Life, words: Words) -> None:
    """Buy what the trader has just offered."""
    offer = life.offer
    trader = life.place.npc("trader")
    if offer is None or trader is None:
        raise Refusal(_NO_OFFER)
    life.offer = None

    pack = life.player.inventory
    if pack["dollars"] < offer.price:
        raise Refusal(f'"Not with ${pack["dollars"]}, you won\'t. Have you anything to sell?"')
    life.spend("dollars", offer.price)
    trader.inventory -= offer.goods
    pack.update(offer.goods)
    life.say(f"You buy {listing(offer.goods)}, and have ${pack['dollars']} left.")


def decline_offer(life: Life, words: Words) -> None:
    """Turn down what the trader has just offered."""
    if life.offer is None:
        raise Refusal(_NO_OFFER)
    life.offer = None
    life.say('"Suit yourself."')


def sell(life: Life, words: Words) -> None:
    """Sell one of an item to the trader, or as many as the words say, at half price."""
    trader = life.place.npc("trader")
    if trader is None:
        raise Refusal("There is no trader here.")

    pack = life.player.inventory
    sellable = [name for name in pack if name in _GOODS]
    name = pick_item(words, sellable, otherwise="You have nothing like that to sell.")
    sold = share_of(pack, name, words)
    payment = ITEMS[name].price // 2 * sold[name]
    life.spend(name, sold[name])
    trader.inventory += sold
    pack["dollars"] += payment
    life.say(f"You sell the {listing(sold)} for ${payment}, and have ${pack['dollars']}.")


def _without_price(words: Words) -> Words:
    """The trader sets the price, so `5 dollars` names neither the goods nor how many."""
    kept: Words = []
    for word in words:
        if word not in ("dollar", "dollars"):
            kept.append(word)
        elif kept and (kept[-1].isdigit() or kept[-1] in LISTS["numbers"]):
            kept.pop()
    return kept


def _make_offer(life: Life, trader: Npc, words: Words) -> None:
    """Have the trader name a price, for as many of the goods as are wanted and in stock."""
    name = pick_item(words, trader.inventory, otherwise='"I have none of that."')
    in_stock = trader.inventory[name]
    count = min(quantity(words, name, of_all=in_stock), in_stock)
    offer = Offer(name, count)
    life.offer = offer
    life.say(f"Buy {listing(offer.goods)}{effects(name)} for ${offer.price}? (y/n)")


def _talk_to_trader(life: Life, trader: Npc) -> None:
    """Have the trader greet the player, pass on a rumour and list the stock."""
    _greet(life, trader)
    _tell_next_rumour(life)
    stock = ", ".join(f"{name} ${ITEMS[name].price}" for name in trader.inventory)
    life.say(f"For sale: {stock or 'nothing'}.")
    life.say(f"You have ${life.player.inventory['dollars']}. You can buy, or sell at half price.")


def _greet(life: Life, npc: Npc) -> None:
    """Say the greeting of that person's role."""
    life.say(ROLES[npc.role].greeting.format(name=npc.name))


def _tell_next_rumour(life: Life) -> None:
    """All traders work through one list of rumours, and begin again at its end."""
    rumours = LISTS["rumours"]
    speech = rumours[life.rumours_heard % len(rumours)]
    life.rumours_heard += 1
    if life.rumours_heard < len(rumours):
        speech += " Talk to me again, I hear all sorts."
    life.say_with_bearings(f'"{speech}"')
