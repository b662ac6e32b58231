"""Reading what `harness.Run.save` wrote. It lacks all that the command line would have added."""

from typing import Any

import agents
from games.catalogue import GAMES

_NO_SETTINGS = {
    "effort": None,
    "thinking": "on",
    "goal": None,
    "blind": True,  # no reader takes this on trust: each judges the prompts
    "game_path": None,
    "interpreter": None,
    "script": None,
    "endpoint": None,
}


def fill_in(record: dict[str, Any], run: dict[str, Any]) -> None:
    """Add the missing fields. Nothing has been checked yet, so any field may hold anything."""
    if record is run:
        _fill_in_settings(run)
    elif isinstance(record.get("reply"), dict):
        unmeasured: agents.Json = {"cost": None, "seconds": 0, "retries": [], "without": []}
        record["reply"] = unmeasured | record["reply"]
        _name_the_model(record, run)


def _fill_in_settings(run: dict[str, Any]) -> None:
    adapter = str(run.pop("adapter", ""))
    names = {f"games.{entry.adapter}": name for name, entry in GAMES.items()}

    run.update(_NO_SETTINGS)
    run["game"] = names.get(adapter, adapter)
    run["model"] = run.pop("typist", None)
    run["was_prompted"] = bool(run.get("prompts"))  # a player that is no model is told nothing
    run["prompts"] = run.get("prompts") or agents.prompts(solo=True)
    run["versions"] = {}
    run["seats"] = {"player": None, "friend": None}
    run["friend"] = "nobody"
    run["friend_model"] = None

    # From Python the deal and the luck have a seed each. Runs are paired by the map that they had.
    about = run.get("about")
    if isinstance(about, dict) and about.get("deal") is not None:
        run["seed"] = about["deal"]


def _name_the_model(call: dict[str, Any], run: dict[str, Any]) -> None:
    """The harness was given only a function, so a model is known by its replies alone."""
    name = call["reply"].get("model")
    if call.get("role") == "friend":
        run["friend"] = "model"
        run["friend_model"] = name if isinstance(name, str) else "unnamed"
    elif isinstance(name, str):
        run["model"] = name
