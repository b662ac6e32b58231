"""List prices, from genai-prices."""

from collections.abc import Callable
from functools import cache, partial

import genai_prices
from genai_prices.data_snapshot import get_snapshot
from genai_prices.types import PriceCalculation

from agents import prompt_tokens

from ..log.records import Message

_PriceList = Callable[[genai_prices.Usage], PriceCalculation]

# Whose prices to try first. None finds the maker by the model's name, and "litellm" reads a name
# as MAKER/MODEL.
_LIKELY_SELLERS = ("anthropic", None, "litellm", "openrouter")


def price(model: str, url: str, message: Message) -> float | None:
    """A reply's cost in dollars. None if the model has no price, or the server did not count."""
    prices = price_list(model, url)
    if prices is None:
        return None

    usage = message["usage"]
    input_tokens = prompt_tokens(usage)
    output_tokens = usage.get("output_tokens") or 0
    if not input_tokens or (message["content"] and not output_tokens):
        return None

    try:
        tokens = genai_prices.Usage(
            input_tokens=input_tokens,
            cache_write_tokens=usage.get("cache_creation_input_tokens") or 0,
            cache_read_tokens=usage.get("cache_read_input_tokens") or 0,
            output_tokens=output_tokens,
        )
        return float(prices(tokens).total_price)
    except ValueError:  # the counts do not add up
        return None


@cache
def price_list(model: str, url: str) -> _PriceList | None:
    """The server's own prices if it is a known one, or else the maker's, or else any seller's."""
    if own := _find(model, url=url):
        return own

    every_seller = [provider.id for provider in get_snapshot().providers]
    for seller in (*_LIKELY_SELLERS, *every_seller):
        prices = _find(model, seller=seller)
        # That another seller gives a model away says nothing of what this server asks.
        if prices and prices(genai_prices.Usage(input_tokens=1000)).total_price:
            return prices
    return None


def _find(model: str, seller: str | None = None, url: str | None = None) -> _PriceList | None:
    try:
        provider, found = get_snapshot().find_provider_model(model, None, seller, url)
    except LookupError:
        return None
    return partial(found.calc_price, provider=provider)
