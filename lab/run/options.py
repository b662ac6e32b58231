"""A log's request options are sent as they stand, so none may hold words for a model."""

from ..log.records import ROLES, Options, Settings
from .mismatch import Mismatch

# The API's own words, for thinking, tool choice, effort and caching. Only ever added to.
_OPTION_WORDS = """
    type adaptive enabled disabled between_tools display summarized omitted budget_tokens auto
    disable_parallel_tool_use effort low medium high xhigh max ephemeral ttl 5m 1h
""".split()  # noqa: SIM905


def check_options(settings: Settings) -> None:
    for role in ROLES:
        setup = settings["seats"][role]
        if not setup:
            continue
        for name, value in setup["options"].items():
            if name not in Options.__annotations__ or _has_other_words(value):
                raise Mismatch(f"the request option '{name}' is none that we would send")


def _has_other_words(option: object) -> bool:
    if not isinstance(option, dict):
        return False
    parts = [*option.keys(), *option.values()]
    return any(part not in _OPTION_WORDS for part in parts if not isinstance(part, int))
