"""The words that each release has sent to a model. A run in any other words is not blind."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from games import SetupError, catalogue

from .records import LoggedPrompts, Settings

# This file is only ever added to, with the newest last.
#   releases   each one's `agents.prompts()`, and under "solo" the player's prompt with no friend
#   keyboards  each game's sentences on how keys are written
_FILE = Path(__file__).with_name("known-prompts.json")

_ANY_GAME = ""  # like a user's own game, it may borrow any of our sentences


def is_blind(run: Settings) -> bool:
    return run["goal"] is None and are_known(run)


def are_known(run: Settings) -> bool:
    """Whether some release used the run's prompts. A --goal is no part of that question."""
    if run["player"] != "python":
        return run["prompts"] in candidates(run)

    # A program may give any game's sentence on keys, and mention a friend or not.
    solo: Settings = {**run, "game": _ANY_GAME, "friend": "nobody"}
    with_a_friend: Settings = {**solo, "friend": "model"}
    return run["prompts"] in candidates(solo) or run["prompts"] in candidates(with_a_friend)


def candidates(run: Settings) -> Iterator[LoggedPrompts]:
    """All the prompts that a release might have used for this run."""
    for keyboard in _keyboards(run):
        yield from of_each_release(run, keyboard)


def of_each_release(run: Settings, keyboard: str) -> list[LoggedPrompts]:
    releases = json.loads(_FILE.read_text(encoding="utf-8"))["releases"]
    for prompts in releases:
        solo = prompts.pop("solo")
        if run["friend"] == "nobody":
            prompts["player"] = solo
        if run["goal"]:
            prompts["player"] += "\n" + run["goal"]
        if keyboard:
            prompts["tool"]["description"] += " " + keyboard
    return list(releases)


def _keyboards(run: Settings) -> Iterator[str]:
    by_game = json.loads(_FILE.read_text(encoding="utf-8"))["keyboards"]
    if run["game"] in by_game:
        yield from by_game[run["game"]]
        return

    # A user's own game may borrow any of our sentences. Or it has its own, in its adapter.
    for sentences in by_game.values():
        yield from sentences
    with suppress(SetupError):
        yield catalogue.open_game(run["game"], {"seed": run["seed"]}).keyboard
