"""What a run is asked to be: from the flags, or from a log and the flags that may change it."""

import platform
import secrets
from dataclasses import asdict
from importlib.metadata import version
from math import inf
from pathlib import Path
from typing import Any, cast

import agents
from games import Game, SetupError, catalogue

from .. import __version__
from ..log import reader
from ..log.caveats import flag, programs
from ..log.records import FORMAT, ChangeableSettings, LoggedAbout, Placebo, Settings
from . import files

Flags = dict[str, Any]  # only those that were given

_PLAYER, _FRIEND, _TURNS = "claude-sonnet-4-6", "claude-haiku-4-5", 200
GAME_FLAGS = {"game_path", "interpreter"}
_FRIEND_FLAGS = {"solo", "friend_model", "placebo"}
_RESUME_FLAGS = {"resume", "turns", "max_cost", "script", "placebo", "log_dir", *GAME_FLAGS}
_FORK_FLAGS = _RESUME_FLAGS | _FRIEND_FLAGS | {"fork", "at_turn", "label", "forget"}


def versions() -> dict[str, str]:
    sdk, python = version("anthropic"), platform.python_version()
    return {"honest-adventure": __version__, "anthropic": sdk, "python": python}


def game_name(flags: Flags) -> str:
    return str(flags.get("game", "inform" if flags.keys() & GAME_FLAGS else "cave"))


def open_game(flags: Flags, revision: int | None = None) -> Game:
    name = game_name(flags)
    if name in catalogue.GAMES:
        for option in sorted(flags.keys() & GAME_FLAGS - {*catalogue.GAMES[name].options}):
            raise SetupError(f"{name} takes no {flag(option)}. For a story, leave out --game.")
    return catalogue.open_game(name, flags, revision)


def reopen_game(run: Settings, flags: Flags) -> Game:
    """A log's game. A program that the log names runs only if the user has named it again."""
    named = programs(run)
    for option in named.keys() - flags.keys():
        raise SetupError(
            f"this run used {flag(option)} {named[option]!r}. A log never chooses what is run: "
            f"if you trust it, give {flag(option)} again."
        )
    if run["game_path"] and "game_path" not in flags:  # then it is data, and has a hash
        flags = flags | {"game_path": Path(run["game_path"])}
        if not flags["game_path"].is_file():
            raise SetupError(f"{run['game_path']} is not here. Name your copy with --game-path.")
    game = open_game(flags | {"game": run["game"], "seed": run["seed"]}, run["about"]["revision"])
    if game.about.sha256 != run["about"]["sha256"]:
        raise reader.LogError(
            f"the story's hash is {game.about.sha256}, but the log's is {run['about']['sha256']}. "
            "Name the story that was played with --game-path."
        )
    return game


def new(flags: Flags) -> tuple[Settings, Game]:
    """All of a new run but its seats, which come from the server."""
    player = next((kind for kind in ("script", "human", "demo") if kind in flags), "model")
    has_model = player in ("model", "demo")
    if "effort" in flags and not has_model:
        raise SetupError(f"--effort is for a model, and does not go with --{player}.")
    flags = {"seed": secrets.randbelow(2**31), "turns": _TURNS} | flags
    if has_model and not flags.keys() & _FRIEND_FLAGS:
        flags["friend_model"] = _FRIEND
    game, solo = open_game(flags), not flags.keys() & {"friend_model", "placebo"}
    run: Settings = {
        "type": "run",
        "format": FORMAT,
        "game": game_name(flags),
        "seed": flags["seed"],
        "player": cast(Any, player),
        "model": flags.get("model", _PLAYER) if has_model else None,
        "effort": flags.get("effort"),
        "label": flags.get("label"),
        "goal": flags.get("goal"),
        "blind": "goal" not in flags,
        "restart": "no_restart" not in flags,
        "game_path": str(flags["game_path"].absolute()) if "game_path" in flags else None,
        "interpreter": flags.get("interpreter"),
        "about": cast(LoggedAbout, asdict(game.about)),
        "versions": versions(),
        "prompts": agents.prompts(game.keyboard, solo, flags.get("goal")),
        "turns": flags["turns"], "max_cost": None, "forget": False, "script": None,
        "friend": "nobody", "friend_model": None, "placebo": None,
        "endpoint": None, "seats": {"player": None, "friend": None},
    }  # fmt: skip
    return _changed(run, flags), game


def continued(before: Settings, flags: Flags) -> Settings:
    """For a resume or a fork. A flag that only repeats the log's setting is let be."""
    allowed = _FORK_FLAGS if "fork" in flags else _RESUME_FLAGS
    as_flags: Flags = {
        **before,
        "solo": before["friend"] == "nobody",
        "no_restart": not before["restart"],
        "human": before["player"] == "human",
    }
    for name in sorted(flags.keys() - allowed):
        if flags[name] != as_flags.get(name):
            raise SetupError(
                f"{flag(name)} would change the experiment. --fork LOG --at-turn N can change "
                "the friend, the label and --forget; anything else needs a new run."
            )
    after, old = _changed(before, {k: flags[k] for k in flags.keys() & allowed}), before["script"]
    if "script" in flags and (not old or (after["script"] or [])[: len(old)] != old):
        raise SetupError(
            "--script would change the experiment, under --resume and --fork alike, "
            "unless the file begins with the run's own script."
        )
    if "fork" not in flags and not same_placebo(before, after):
        raise SetupError("--placebo would change the experiment. Use it with --fork LOG.")
    return after


def same_placebo(before: ChangeableSettings, after: ChangeableSettings) -> bool:
    """Its donor may have played on, which adds asides."""
    old, new = (run["placebo"]["asides"] if run["placebo"] else [] for run in (before, after))
    return bool(old) == bool(new) and new[: len(old)] == old


def _changed(before: Settings, flags: Flags) -> Settings:
    run = before.copy()
    run["turns"], cap = flags.get("turns", run["turns"]), flags.get("max_cost", run["max_cost"])
    run["max_cost"] = None if cap == inf else cap
    run["forget"] |= "forget" in flags
    if "script" in flags:
        run["script"] = files.read_script(flags["script"])
    if flags.keys() & _FRIEND_FLAGS:
        run["friend"], run["friend_model"], run["placebo"] = "nobody", None, None
    if "placebo" in flags:
        run["friend"], run["placebo"] = "placebo", _placebo(flags["placebo"], run)
    elif "friend_model" in flags:
        run["friend"] = "demo" if run["player"] == "demo" else "model"
        run["friend_model"] = flags["friend_model"]
    turns = min(run["turns"], len(run["script"] or []) or run["turns"])
    if run["placebo"] and (enough := len(run["placebo"]["asides"])) < turns:
        raise SetupError(
            f"the placebo's donor, {run['placebo']['log']}, has {enough} asides, too few for "
            f"{turns} turns. Give a longer donor, or a lower --turns."
        )
    return run


def _placebo(path: Path, run: Settings) -> Placebo:
    donor = reader.read(reader.turns_file(path))
    if any(one["placebo"] for one in donor.settings_history):
        raise SetupError(f"{path} had a placebo itself. Name the run that its asides came from.")
    asides = [turn["aside"] for turn in donor.turns if turn["aside"]]
    return {"log": donor.path.name, "same_map": _map(donor.run) == _map(run), "asides": asides}


def _map(run: Settings) -> tuple[object, ...]:
    entry = catalogue.GAMES.get(run["game"])
    is_dealt = entry and (entry.new_world or "seed" in entry.options)
    return run["game"], run["about"]["sha256"], is_dealt and run["seed"]
