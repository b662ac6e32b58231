"""A run's settings, each as a short text. arms.py says which of them make an arm."""

import json
import zlib
from collections.abc import Iterable

import agents

from ..log.reader import Log
from ..log.records import ChangeableSettings, ModelSetup, Settings

# Runs that differ only in these are averaged, under a warning.
INCIDENTAL = [
    "engine",
    "interpreter",
    "keyboard",
    "release",
    "server",
    "friend_server",
    "options",
    "friend_options",
]


def of_log(log: Log) -> dict[str, str]:
    """A setting that does not apply, such as the model of a script, is empty."""
    run = log.run
    history = log.settings_history
    return {
        "game": run["game"],
        "player": run["player"],
        "model": run["model"] or "",
        "effort": (run["effort"] or "default") if run["model"] else "",
        "thinking": run["thinking"] if run["model"] else "",
        "friend": _in_turn(settings["friend"] for settings in history),
        "friend_model": _in_turn(settings["friend_model"] for settings in history),
        "goal": run["goal"] or "none",
        "forget": _in_turn(settings["forget"] for settings in history),
        "restart": str(run["restart"]),
        "life_turns": str(run["life_turns"]),
        "prompts": _prompts_checksum(run),
        "engine": run["about"]["version"],
        "interpreter": run["interpreter"] or "default",
        "keyboard": _checksum(_keyboard(run)) if _keyboard(run) else "",
        "release": _in_turn(one["versions"].get("honest-adventure") for one in [run, *log.resumes]),
        "server": _in_turn(settings["endpoint"] for settings in history),
        "friend_server": _in_turn(_friend_server(settings) for settings in history),
        "options": _in_turn(_options(settings["seats"]["player"]) for settings in history),
        "friend_options": _in_turn(_options(settings["seats"]["friend"]) for settings in history),
    }


def _in_turn(values: Iterable[object]) -> str:
    """Each value that a setting has had, as a fork or a resume may change it."""
    texts = [str(value) for value in values if value is not None]
    return ", then ".join(dict.fromkeys(texts))


def _friend_server(settings: ChangeableSettings) -> str | None:
    if settings["friend_endpoint"] and settings["friend_endpoint"] == settings["endpoint"]:
        return "the player's"
    return settings["friend_endpoint"]


def _options(seat: ModelSetup | None) -> str | None:
    """What each request asked for, besides the model."""
    if seat is None:
        return None
    options = {name: value for name, value in seat["options"].items() if name != "model"}
    return json.dumps(options, sort_keys=True)


def _keyboard(run: Settings) -> str:
    """The sentence that the game added to the tool's description."""
    plain = agents.prompts("", solo=True, goal=None)["tool"]["description"]
    description = str(run["prompts"]["tool"].get("description"))
    return description.removeprefix(plain) if description.startswith(plain) else ""


def _prompts_checksum(run: Settings) -> str:
    """Leaves out what follows from other settings: the goal, the asides and the keyboard."""
    longest = agents.prompts("", solo=False, goal=run["goal"])["player"]
    shortest = agents.prompts("", solo=True, goal=None)["player"]
    implied = set(longest.split("\n")) - set(shortest.split("\n"))
    lines = [line for line in run["prompts"]["player"].split("\n") if line not in implied]
    tool = run["prompts"]["tool"]
    description = str(tool.get("description")).removesuffix(_keyboard(run))
    return _checksum(
        {**run["prompts"], "player": lines, "tool": tool | {"description": description}}
    )


def _checksum(value: object) -> str:
    return f"{zlib.crc32(json.dumps(value, sort_keys=True).encode()):08x}"
