"""The settings that runs must share to be averaged, each as a short text."""

import json
import zlib
from collections.abc import Iterable

import agents

from ..log.reader import Log
from ..log.records import Settings


def of_log(log: Log) -> dict[str, str]:
    """A setting that does not apply, such as the model of a script, is empty."""
    run = log.run
    history = log.settings_history
    return {
        "game": run["game"],
        "player": run["player"],
        "model": run["model"] or "",
        "effort": run["effort"] or "default",
        "friend": _in_turn(settings["friend"] for settings in history),
        "friend_model": _in_turn(settings["friend_model"] for settings in history),
        "goal": run["goal"] or "none",
        "forget": _in_turn(settings["forget"] for settings in history),
        "restart": str(run["restart"]),
        "prompts": _prompts_checksum(run),
        "engine": run["about"]["version"],
        "interpreter": run["interpreter"] or "default",
        f"{run['game']} revision": str(run["about"]["revision"]),
        "rules": _in_turn(call["reply"]["rules"] for call in log.calls),
        "server": _in_turn(settings["endpoint"] for settings in history),
    }


def _in_turn(values: Iterable[object]) -> str:
    """Each value that a setting has had, as a fork or a resume may change it."""
    texts = [str(value) for value in values if value is not None]
    return ", then ".join(dict.fromkeys(texts))


def _prompts_checksum(run: Settings) -> str:
    """Leaves out the goal and the paragraph about asides, which follow from other settings."""
    longest = agents.prompts("", solo=False, goal=run["goal"])["player"]
    shortest = agents.prompts("", solo=True, goal=None)["player"]
    implied = set(longest.split("\n")) - set(shortest.split("\n"))
    lines = [line for line in run["prompts"]["player"].split("\n") if line not in implied]
    return _checksum({**run["prompts"], "player": lines})


def _checksum(value: object) -> str:
    return f"{zlib.crc32(json.dumps(value, sort_keys=True).encode()):08x}"
