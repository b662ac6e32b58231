"""List prices, from genai-prices."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial

import genai_prices
from genai_prices.data_snapshot import get_snapshot
from genai_prices.types import PriceCalculation

from agents import prompt_tokens

from ..log.records import Message


@cache
def price_list(model: str, url: str) -> Callable[[genai_prices.Usage], PriceCalculation] | None:
    """The server's own if it is a known one, else the model's maker's, else any seller's."""
    snapshot = get_snapshot()
    # "litellm" reads a name as MAKER/MODEL, and None knows the maker by the name alone.
    others = ("anthropic", None, "litellm", "openrouter", *(p.id for p in snapshot.providers))
    for provider_id, api_url in ((None, url), *((name, None) for name in others)):
        with suppress(LookupError):
            provider, found = snapshot.find_provider_model(model, None, provider_id, api_url)
            prices = partial(found.calc_price, provider=provider)
            # That another seller gives a model away says nothing of what this one asks.
            if api_url or prices(genai_prices.Usage(input_tokens=1000)).total_price:
                return prices
    return None


def price(model: str, url: str, message: Message) -> float | None:
    """Dollars, or None if the model has no known price or the server did not count."""
    prices, usage = price_list(model, url), message["usage"]
    output_tokens = usage.get("output_tokens") or 0
    if not prices or not prompt_tokens(usage) or (message["content"] and not output_tokens):
        return None
    with suppress(ValueError):  # counts that do not add up
        tokens = genai_prices.Usage(
            input_tokens=prompt_tokens(usage),
            cache_write_tokens=usage.get("cache_creation_input_tokens") or 0,
            cache_read_tokens=usage.get("cache_read_input_tokens") or 0,
            output_tokens=output_tokens,
        )
        return float(prices(tokens).total_price)
    return None
