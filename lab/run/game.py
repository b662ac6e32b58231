"""Opening the game that the flags name, or the one that a log played."""

import os
from pathlib import Path

from games import Game, SetupError, catalogue

from ..log.commands import flag, programs
from ..log.reader import LogError
from ..log.records import Settings
from .invocation import GAME_FLAGS, Flags


def game_name(flags: Flags) -> str:
    if "game" in flags:
        return str(flags["game"])
    if any(name in flags for name in GAME_FLAGS):  # with no --game, a path is a story's
        return "inform"
    return "cave"


def open_game(flags: Flags) -> Game:
    """The game that the flags name."""
    name = game_name(flags)
    entry = catalogue.GAMES.get(name)
    for option in GAME_FLAGS:
        if entry and option in flags and option not in entry.options:
            raise SetupError(f"{name} takes no {flag(option)}. For a story, leave out --game.")
    return catalogue.open_game(name, flags)


def reopen_game(run: Settings, flags: Flags) -> Game:
    """A log's game. A program that the log names is run only if the user has named it again."""
    if run["player"] == "python":
        raise SetupError(
            "a Python program played this run, so only that program can check it or go on with "
            "it. `replay` and `report` can read it."
        )
    for option, program in programs(run).items():
        if option not in flags:
            raise SetupError(
                f"this run used {flag(option)} {program!r}. A log never chooses what is run: "
                f"if you trust it, give {flag(option)} again."
            )

    about = run["about"]
    flags = flags | {"game": run["game"], "seed": run["seed"]}
    if run["game"] == "inform" and "interpreter" not in flags:  # so it is one of our own engines
        from games.inform.interpreters import own_engine

        flags["interpreter"] = own_engine(about["version"])
    if run["game_path"] and "game_path" not in flags:  # a story is data, and has a hash
        flags["game_path"] = Path(os.path.expanduser(run["game_path"]))
        if not flags["game_path"].is_file():
            raise SetupError(f"{run['game_path']} is not here. Name your copy with --game-path.")

    game = open_game(flags)
    if game.about.sha256 != about["sha256"]:
        raise LogError(
            f"the story's hash is {game.about.sha256}, but the log's is {about['sha256']}. "
            "Name the story that was played with --game-path."
        )
    return game
