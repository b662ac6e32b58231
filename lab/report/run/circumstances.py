"""How a run was played, in ways that nobody chose. These make no arm: they get a warning."""

import json
import zlib
from collections.abc import Iterable

import agents

from ...log.reader import Log
from ...log.records import ChangeableSettings, ModelSetup, Settings


def of_log(log: Log) -> dict[str, str]:
    """Each as a short text. One that does not apply, such as the server of a script, is empty."""
    run = log.run
    history = log.settings_history
    players = [settings["seats"]["player"] for settings in history]
    friends = [settings["seats"]["friend"] for settings in history]
    return {
        "release": _in_turn(one["versions"].get("honest-adventure") for one in [run, *log.resumes]),
        "engine": run["about"]["version"],
        "interpreter": run["interpreter"] or "default",
        "keyboard": _checksum(_keyboard(run)) if _keyboard(run) else "",
        "server": _in_turn(settings["endpoint"] for settings in history),
        "friend_server": _in_turn(_friend_server(settings) for settings in history),
        "thinking_mode": _in_turn(_thinking_mode(seat) for seat in players if seat),
        "options": _in_turn(_options(seat) for seat in players if seat),
        "friend_thinking_mode": _in_turn(_thinking_mode(seat) for seat in friends if seat),
        "friend_options": _in_turn(_options(seat) for seat in friends if seat),
    }


def _in_turn(values: Iterable[object]) -> str:
    """Each value that a setting has had, as a fork or a resume may change it."""
    texts = [str(value) for value in values if value is not None]
    return ", then ".join(dict.fromkeys(texts))


def _friend_server(settings: ChangeableSettings) -> str | None:
    if settings["friend_endpoint"] and settings["friend_endpoint"] == settings["endpoint"]:
        return "the player's"
    return settings["friend_endpoint"]


def _thinking_mode(seat: ModelSetup) -> str:
    """Under the same flags, each model is asked to think in the way that it can."""
    thinking = seat["options"].get("thinking")
    if thinking is None:
        return "no thinking asked for"
    if isinstance(budget := thinking.get("budget_tokens"), int):
        return f"a thinking budget of {budget:,}"
    return f"{thinking.get('type')} thinking"


def _options(seat: ModelSetup) -> str:
    """What else each request asked for. The effort is a setting, and is told there."""
    told_elsewhere = ("model", "thinking", "output_config")
    options = {name: value for name, value in seat["options"].items() if name not in told_elsewhere}
    return json.dumps(options, sort_keys=True)


def _keyboard(run: Settings) -> str:
    """The sentence that the game added to the tool's description."""
    plain = agents.prompts("", solo=True, goal=None)["tool"]["description"]
    description = str(run["prompts"]["tool"].get("description"))
    return description.removeprefix(plain) if description.startswith(plain) else ""


def prompts_checksum(run: Settings) -> str:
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
