"""What a run is asked to be: from the flags, or from a log and the flags that may change it."""

import math
import os
import platform
import secrets
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Literal, cast

import agents
from games import Game, SetupError, catalogue
from harness import LOG_FORMAT

from .. import __version__
from ..log import known_prompts, reader
from ..log.commands import flag
from ..log.records import ChangeableSettings, LoggedAbout, Placebo, Settings
from . import user_files
from .game import game_name
from .invocation import GAME_FLAGS, Flags

_DEFAULT_PLAYER = "claude-sonnet-4-6"
_DEFAULT_FRIEND = "claude-haiku-4-5"
_DEFAULT_TURNS = 200

_FRIEND_FLAGS = {"solo", "friend_model", "placebo"}
_RESUME_FLAGS = {"resume", "turns", "max_cost", "script", "placebo", "log_dir", *GAME_FLAGS}
_FORK_FLAGS = {"fork", "at_turn", "label", "forget", *_RESUME_FLAGS, *_FRIEND_FLAGS}


def with_defaults(given: Flags) -> Flags:
    """The flags of a new run, with those filled in that the user left out."""
    defaults: Flags = {"seed": secrets.randbelow(2**31), "turns": _DEFAULT_TURNS}
    if _kind_of_player(given) == "model":
        defaults["model"] = _DEFAULT_PLAYER
        if _FRIEND_FLAGS.isdisjoint(given):
            defaults["friend_model"] = _DEFAULT_FRIEND
    return defaults | given


def new_settings(flags: Flags, game: Game) -> Settings:
    """All of a new run but what comes from the server, which `connect` fills in."""
    player = _kind_of_player(flags)
    for name in ("effort", "thinking"):
        if name in flags and "model" not in flags:
            raise SetupError(f"{flag(name)} is for a model, and does not go with --{player}.")

    solo = "friend_model" not in flags and "placebo" not in flags
    game_path = _without_my_home(flags["game_path"]) if "game_path" in flags else None
    settings: Settings = {
        "type": "run",
        "format": LOG_FORMAT,
        "game": game_name(flags),
        "seed": flags["seed"],
        "player": player,
        "model": flags.get("model"),
        "effort": flags.get("effort"),
        "thinking": flags.get("thinking", "on"),
        "label": flags.get("label"),
        "goal": flags.get("goal"),
        "blind": False,  # judged below
        "restart": "no_restart" not in flags,
        "life_turns": flags.get("life_turns"),
        "game_path": game_path,
        "interpreter": flags.get("interpreter"),
        "about": cast(LoggedAbout, asdict(game.about)),
        "versions": versions(),
        "prompts": agents.prompts(game.keyboard, solo, flags.get("goal")),
        "turns": flags["turns"],
        "max_cost": None,
        "forget": False,
        "script": None,
        "friend": "nobody",
        "friend_model": None,
        "placebo": None,
        "endpoint": None,
        "friend_endpoint": None,
        "seats": {"player": None, "friend": None},
    }
    _apply_changeable_flags(settings, flags)
    settings["blind"] = known_prompts.is_blind(settings)
    return settings


def continued_settings(before: Settings, flags: Flags) -> Settings:
    """The settings after a resume or a fork. A flag that would change the experiment is refused."""
    is_fork = "fork" in flags
    allowed = _FORK_FLAGS if is_fork else _RESUME_FLAGS
    for name in sorted(flags):
        if name not in allowed and not _only_repeats(before, name, flags[name]):
            raise SetupError(
                f"{flag(name)} would change the experiment. --fork LOG --at-turn N can change "
                "the friend, the label and --forget; anything else needs a new run."
            )

    after = before.copy()
    _apply_changeable_flags(after, {name: flags[name] for name in flags if name in allowed})

    if "script" in flags and not _is_same_or_longer(after["script"], before["script"]):
        raise SetupError(
            "--script would change the experiment, under --resume and --fork alike, "
            "unless the file begins with the run's own script."
        )
    if not is_fork and not same_placebo(before, after):
        raise SetupError("--placebo would change the experiment. Use it with --fork LOG.")
    return after


def same_placebo(before: ChangeableSettings, after: ChangeableSettings) -> bool:
    """Whether both have no placebo, or the same one. Its donor may have played on."""
    if before["placebo"] and after["placebo"]:
        return _is_same_or_longer(after["placebo"]["asides"], before["placebo"]["asides"])
    return before["placebo"] == after["placebo"]


def versions() -> dict[str, str]:
    return {
        "honest-adventure": __version__,
        "anthropic": version("anthropic"),
        "python": platform.python_version(),
    }


def _without_my_home(path: Path) -> str:
    """A whole path, with ~ for the home folder, since logs get published."""
    whole = path.absolute()
    home = Path(os.path.expanduser("~"))
    for folder in (home, home.resolve()):
        if whole.is_relative_to(folder):
            return str("~" / whole.relative_to(folder))
    return str(whole)


def _kind_of_player(flags: Flags) -> Literal["model", "script", "human"]:
    if "script" in flags:
        return "script"
    if "human" in flags:
        return "human"
    return "model"


def _only_repeats(settings: Settings, name: str, value: object) -> bool:
    """Whether a flag says what the settings say already."""
    as_flags: Flags = {
        **settings,
        "solo": settings["friend"] == "nobody",
        "no_restart": not settings["restart"],
        "human": settings["player"] == "human",
    }
    return bool(value == as_flags.get(name))


def _is_same_or_longer(new: list[str] | None, old: list[str] | None) -> bool:
    if not new or not old:
        return False
    return new[: len(old)] == old


def _apply_changeable_flags(settings: Settings, flags: Flags) -> None:
    """Apply the flags that a new run shares with a resume or a fork."""
    if "turns" in flags:
        settings["turns"] = flags["turns"]
    if "max_cost" in flags:
        is_lifted = flags["max_cost"] == math.inf  # by --max-cost none
        settings["max_cost"] = None if is_lifted else flags["max_cost"]
    if "forget" in flags:
        settings["forget"] = True
    if "script" in flags:
        settings["script"] = user_files.read_script(flags["script"])
    if not _FRIEND_FLAGS.isdisjoint(flags):
        _seat_friend(settings, flags)
    _check_placebo_lasts(settings)


def _seat_friend(settings: Settings, flags: Flags) -> None:
    settings["friend"] = "nobody"
    settings["friend_model"] = None
    settings["placebo"] = None
    if "placebo" in flags:
        settings["friend"] = "placebo"
        settings["placebo"] = _read_placebo(flags["placebo"], settings)
    elif "friend_model" in flags:
        settings["friend"] = "model"
        settings["friend_model"] = flags["friend_model"]


def _read_placebo(path: Path, settings: Settings) -> Placebo:
    donor = reader.read(reader.turns_file(path))
    if any(earlier["placebo"] for earlier in donor.settings_history):
        raise SetupError(f"{path} had a placebo itself. Name the run that its asides came from.")
    return {
        "log": donor.path.name,
        "same_map": _is_same_map(donor.run, settings),
        "asides": [turn["aside"] for turn in donor.turns if turn["aside"]],
    }


def _is_same_map(a: Settings, b: Settings) -> bool:
    if a["game"] != b["game"] or a["about"]["sha256"] != b["about"]["sha256"]:
        return False
    entry = catalogue.GAMES.get(b["game"])
    map_depends_on_seed = entry and (entry.new_world or "seed" in entry.options)
    return a["seed"] == b["seed"] or not map_depends_on_seed


def _check_placebo_lasts(settings: Settings) -> None:
    placebo = settings["placebo"]
    if not placebo:
        return
    turns = settings["turns"]
    if settings["script"]:
        turns = min(turns, len(settings["script"]))
    if len(placebo["asides"]) < turns:
        raise SetupError(
            f"the placebo's donor, {placebo['log']}, has {len(placebo['asides'])} asides, too few "
            f"for {turns} turns. Give a longer donor, or a lower --turns."
        )
