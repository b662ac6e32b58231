"""How to ask a model, from what the Models API says of it."""

from typing import Any

from agents import Json
from games import SetupError

from ..log.records import ModelSetup, Options, Role

CACHE = {"type": "ephemeral"}
_USUAL_WINDOW = 200_000


def seat(role: Role, model: str, effort: str | None, info: Json) -> ModelSetup:
    """`info` is empty where the server has no Models API, and may be anything on another's."""
    if info.get("lifecycle") == "retired":
        raise SetupError(f"{model} has been retired. Choose another model for the {role}.")
    can = info.get("capabilities")
    can = can if isinstance(can, dict) and "thinking" in can else {}
    if effort and can and not _supports(can, "effort", effort):
        raise SetupError(f"{model} has no effort level '{effort}'. Leave out --effort.")
    options = _player_options(model, can) if role == "player" else _friend_options(model, can)
    if effort:
        options["output_config"] = {"effort": effort}
    options["max_tokens"] = min(options["max_tokens"], _count(info, "max_tokens") or 2**31)
    options["cache_control"] = CACHE
    window = _count(info, "max_input_tokens") or _USUAL_WINDOW
    return {"options": options, "window": window, "guessed": not can}


def _count(info: Json, name: str) -> int | None:
    value = info.get(name)
    return value if type(value) is int and 0 < value < 2**31 else None


def _supports(capabilities: Any, *path: str) -> bool:
    for name in (*path, "supported"):
        capabilities = capabilities.get(name) if isinstance(capabilities, dict) else None
    return bool(capabilities)


def _player_options(model: str, can: Json) -> Options:
    options: Options = {"model": model, "max_tokens": 64_000 if can else 16_000}
    options["tool_choice"] = {"type": "auto", "disable_parallel_tool_use": True}
    if not can or _supports(can, "thinking", "types", "adaptive"):
        options["thinking"] = {"type": "adaptive", "display": "summarized"}
    elif _supports(can, "thinking", "types", "enabled"):
        options["thinking"] = {"type": "enabled", "budget_tokens": 4_000}
    return options


def _friend_options(model: str, can: Json) -> Options:
    """An aside should be quick. A model that must think gets room to, and is asked to be brief."""
    if _supports(can, "thinking", "types", "disabled"):
        return {"model": model, "max_tokens": 1_000, "thinking": {"type": "disabled"}}
    if _supports(can, "effort", "low"):
        return {"model": model, "max_tokens": 4_000, "output_config": {"effort": "low"}}
    return {"model": model, "max_tokens": 4_000}
