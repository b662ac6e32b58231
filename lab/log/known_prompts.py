"""The words that each release has sent to a model. A run in any other words is not blind."""

import json
from pathlib import Path

from .records import LoggedPrompts, Settings

# Only ever added to, with the newest last. Each entry is a release's `agents.prompts` for a plain
# keyboard and a friend, and under "solo" the player's prompt with no friend.
_FILE = Path(__file__).with_name("known-prompts.json")


def of_each_release(run: Settings, keyboard: str) -> list[LoggedPrompts]:
    """The prompts that each release would have used for this run."""
    releases = json.loads(_FILE.read_text(encoding="utf-8"))
    for prompts in releases:
        solo = prompts.pop("solo")
        if run["friend"] == "nobody":
            prompts["player"] = solo
        if run["goal"]:
            prompts["player"] += "\n" + run["goal"]
        if keyboard:
            prompts["tool"]["description"] += " " + keyboard
    return list(releases)
