"""The shape of each record in a log. A log may come from anyone, so each line is checked.

A shape is a type, a constant, a tuple of choices, a list of one shape, or a dict of fields.
"""

from typing import Any

from agents import Json
from games.catalogue import GAMES

from . import EFFORTS

FORMAT = 1
# Options are sent as they stand, and some could carry words to a model. So but for the model and
# `max_tokens`, a log may hold only these very values, which are also the ones that `api` sends.
CACHE = {"type": "ephemeral"}
ONE_CALL = {"type": "auto", "disable_parallel_tool_use": True}
THINKING: Json = {
    "adaptive": {"type": "adaptive", "display": "summarized"},
    "enabled": {"type": "enabled", "budget_tokens": 4_000},
    "disabled": {"type": "disabled"},
}
DROPPABLE = ("thinking", "cache_control")  # if a server rejects them
_EITHER: Json = {"cache_control": [CACHE], "output_config": [{"effort": e} for e in EFFORTS]}
_OPTIONS: Json = {
    "friend": _EITHER | {"thinking": [THINKING["disabled"]]},
    "player": _EITHER
    | {"thinking": [THINKING["adaptive"], THINKING["enabled"]], "tool_choice": [ONE_CALL]},
}

_TEXT, _COUNT, _AMOUNT = (str, None), (int, None), (float, int, None)
_TOKENS = ("input", "output", "cache_creation_input", "cache_read_input")
_SEAT = ({"options": {"model": str, "max_tokens": int}, "window": int, "guessed": bool}, None)
_CHANGEABLE: Json = {
    "turns": int,
    "max_cost": _AMOUNT,
    "script": ([str], None),
    "friend_model": _TEXT,
    "endpoint": _TEXT,
    "seats": {"player": _SEAT, "friend": _SEAT},
}
_MEASURES: Json = {"score": _COUNT, "place": _TEXT, "deaths": _COUNT, "understood": (bool, None)}
_MEASURES |= {"flags": [str], "counts": dict}
_NOTICES = ("restarted", "nothing_printed", "no_move", "not_typed", "busy")
_BLOCK = (
    {"type": "text", "text": str},
    {"type": "thinking", "thinking": str},
    {"type": "tool_use", "id": str, "name": str, "input": object},
)
_RECORDS: dict[str, Json] = {
    "run": {
        **_CHANGEABLE,
        **dict.fromkeys(("model", "effort", "goal", "label", "game_path", "interpreter"), _TEXT),
        **dict.fromkeys(("restart", "forget", "blind"), bool),
        "game": str,
        "seed": int,
        "player": ("model", "script", "human", "demo"),
        "about": {"title": str, "version": str, "seeded": bool, "frames": bool}
        | {"sha256": _TEXT, "note": _TEXT},
        "prompts": {
            "player": str,
            "friend": str,
            "tool": {"name": "game", "description": str, "input_schema": dict},
            "labels": {"aside": str, "command": str},
            "notices": dict.fromkeys(_NOTICES, str),
        },
    },
    "life": {"life": int, "screen": str, **_MEASURES},
    "call": {
        "role": ("player", "friend"),
        "turn": int,
        "forgot": int,
        "sent": list,
        "command": _TEXT,
        "reply": {
            "content": [{"type": str}],
            "stop_reason": _TEXT,
            "usage": dict,
            "cost": _AMOUNT,
            "seconds": (float, int),
            "without": [DROPPABLE],
            "error": ({"reason": ("api_error", "refused", "context_full"), "detail": str}, None),
        },
    },
    "turn": {
        **_MEASURES,
        **{"turn": int, "life": int, "command": str, "screen": str, "thinking": str},
        **{"aside": _TEXT, "notice": _TEXT, "game_over": bool, "spent": _AMOUNT},
    },
    "resume": {"turn": int, "settings": _CHANGEABLE},
    "fork": {"turn": int, "settings": _CHANGEABLE},
    "end": {"reason": str, "detail": _TEXT},
}


def changeable(settings: Json) -> Json:
    """The settings that a `resume` or `fork` record states anew."""
    return {name: settings[name] for name in _CHANGEABLE}


def fault(record: Any) -> str | None:
    """What is wrong with a record, if anything. A field that may be null is filled in if absent."""
    if not _fits(record, {"type": tuple(_RECORDS)}):
        return "it is not a record of a known type"
    for name, shape in _RECORDS[record["type"]].items():
        if not _fits(record.setdefault(name, None), shape):
            return f"the field '{name}' is missing or malformed"
    if record["type"] == "run" and record["game"] not in GAMES:
        return "the field 'game' names no game that this release has"
    if record["type"] == "call":
        return reply_fault(record["reply"])
    if record["type"] in ("run", "resume", "fork"):
        settings = record if record["type"] == "run" else record["settings"]
        return _option_fault(settings["seats"])
    return None


def _option_fault(seats: Json) -> str | None:
    for role, allowed in _OPTIONS.items():
        for name, value in (seats[role]["options"] if seats[role] else {}).items():
            if name not in ("model", "max_tokens") and value not in allowed.get(name, ()):
                return f"the {role}'s request option '{name}' is not one that a release sends"
    return None


def reply_fault(reply: Json) -> str | None:
    """A reply may hold blocks and counts of any kind, but those that we read must be sound."""
    kinds = [shape["type"] for shape in _BLOCK]
    if not all(_fits(block, _BLOCK) for block in reply["content"] if block["type"] in kinds):
        return "the reply has a malformed block"
    if not all(_fits(reply["usage"].get(f"{kind}_tokens"), _COUNT) for kind in _TOKENS):
        return "the reply has a malformed token count"
    return None


def _fits(value: Any, shape: Any) -> bool:
    if isinstance(shape, tuple):
        return any(_fits(value, choice) for choice in shape)
    if isinstance(shape, dict):
        has_all = isinstance(value, dict) and shape.keys() <= value.keys()
        return has_all and all(_fits(value[name], shape[name]) for name in shape)
    if isinstance(shape, list):
        return isinstance(value, list) and all(_fits(item, shape[0]) for item in value)
    if shape in (int, float):
        return type(value) is shape and abs(value) < 2**63
    return isinstance(value, shape) if isinstance(shape, type) else bool(value == shape)
