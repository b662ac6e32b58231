"""What the releases have written: their formats, and the words that they sent to a model."""

import json
from pathlib import Path
from typing import Any

from .records import LoggedPrompts, Settings

# Only ever added to, with the newest last. Each entry is a release's `agents.prompts` for a plain
# keyboard and a friend, and under "solo" the player's prompt with no friend.
_WORDS = Path(__file__).with_name("known-prompts.json")


def upgrade(record: dict[str, Any], run: dict[str, Any]) -> None:
    """Fill in what format 1 lacks. A resumed log mixes formats, so each record stands alone."""
    settings = record if record is run else record.get("settings")
    if isinstance(settings, dict):
        kind = "demo" if run.get("player") == "demo" else "model"
        settings.setdefault("friend", kind if settings.get("friend_model") else "nobody")
        settings.setdefault("placebo", None)
        settings.setdefault("forget", run.get("forget"))
    for part, name in (("about", "revision"), ("reply", "rules")):
        if isinstance(record.get(part), dict):
            record[part].setdefault(name, 1)


def of_each_release(run: Settings, keyboard: str) -> list[LoggedPrompts]:
    """The words that each release would have used for this run."""
    releases = json.loads(_WORDS.read_text(encoding="utf-8"))
    for release in releases:
        solo = release.pop("solo")
        lines = [solo if run["friend"] == "nobody" else release["player"], run["goal"]]
        release["player"] = "\n".join(filter(None, lines))
        release["tool"]["description"] = f"{release['tool']['description']} {keyboard}".strip()
    return list(releases)
