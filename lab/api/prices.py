"""List prices, from genai-prices."""

import re
from collections.abc import Callable
from functools import cache, partial

import genai_prices
from genai_prices.data_snapshot import get_snapshot
from genai_prices.types import PriceCalculation

from agents import prompt_tokens

from ..log.describe import bare_name
from ..log.records import Message, Usage

_PriceList = Callable[[genai_prices.Usage], PriceCalculation]

# The names of models that only their maker can serve. Any other may be running for free.
_CLOSED_MODELS = {
    "anthropic": "claude-",
    "google": "gemini-",
    "openai": r"gpt-\d|chatgpt-|codex-|o\d",
    "x-ai": "grok-(?![12])",
}

_IN_THE_US_ONLY = 1.1  # times the list price


def price(model: str, url: str, message: Message) -> float | None:
    """A reply's cost in dollars. None if the model has no price, or the server did not count."""
    usage = message["usage"]
    if not prompt_tokens(usage) or (message["content"] and not usage.get("output_tokens")):
        return None
    return price_of_tokens(model, url, usage)


def price_of_tokens(model: str, url: str, usage: Usage) -> float | None:
    """The cost of just the tokens that the server has reported. None if they have no price."""
    prices = price_list(model, url)
    if prices is None:
        return None

    try:
        tokens = genai_prices.Usage(
            input_tokens=prompt_tokens(usage),
            cache_write_tokens=usage.get("cache_creation_input_tokens") or 0,
            cache_read_tokens=usage.get("cache_read_input_tokens") or 0,
            output_tokens=usage.get("output_tokens") or 0,
        )
        dollars = float(prices(tokens).total_price)
    except ValueError:  # the counts do not add up
        return None

    if usage.get("inference_geo") == "us":
        return dollars * _IN_THE_US_ONLY
    return dollars


@cache
def a_cache_saves_money(model: str, url: str) -> bool:
    fresh = price_of_tokens(model, url, {"input_tokens": 1000})
    cached = price_of_tokens(model, url, {"cache_read_input_tokens": 1000})
    return fresh is not None and cached is not None and cached < fresh


@cache
def price_list(model: str, url: str) -> _PriceList | None:
    """A known seller's prices at its own address, or else the maker's for a closed model."""
    if own := _find(model, url=url):
        return own

    name = bare_name(model)
    for maker, pattern in _CLOSED_MODELS.items():
        if re.match(pattern, name):
            return _find(name, seller=maker)
    return None


def _find(model: str, seller: str | None = None, url: str | None = None) -> _PriceList | None:
    try:
        provider, found = get_snapshot().find_provider_model(model, None, seller, url)
    except LookupError:
        return None
    return partial(found.calc_price, provider=provider)
