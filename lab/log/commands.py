"""Command lines that we print for the user to paste."""

import shlex
from pathlib import Path

from agents import JsonView
from games.catalogue import GAMES

from .endings import ending
from .records import Settings


def flag(name: str) -> str:
    """A setting's name as it is typed: "max_cost" is --max-cost."""
    return "--" + name.replace("_", "-")


def programs(run: Settings) -> dict[str, str]:
    """The options in which this run named a program to start. A log never chooses what is run."""
    named = {}
    if run["interpreter"] and run["interpreter"] not in ("emglken", "voxam"):  # our own copies
        named["interpreter"] = run["interpreter"]
    if run["game_path"]:
        named["game_path"] = run["game_path"]

    if run["game"] not in GAMES:  # then any of them might be a program
        return named
    return {name: value for name, value in named.items() if name in GAMES[run["game"]].runs_code}


def resume_command(prog: str, path: Path, named: JsonView, reason: str | None) -> str:
    """How to go on with a run. `named` holds the user's own options or blanks, never a log's."""
    command = [prog, "--resume", str(path)]
    for name in sorted(named):
        command += [flag(name), str(named[name])]
    command += ending(reason).go_on_with.split()
    return shlex.join(command)
