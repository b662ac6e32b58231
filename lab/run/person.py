"""`--human`: until the run ends, a person is shown just what a model is sent."""

from rich.console import Console

import agents
import tui
from agents import JsonView

from ..log.records import Settings

# In place of what a model is told of its tool
_HOW_TO_PLAY = (
    "You are at a terminal where a game is running. Keep playing by typing a line, and then Enter. "
    "Ctrl-D ends the run."
)


class PersonsView:
    """Takes the show's place. No card, score, turn, limit or warning gets through it."""

    def __init__(self, console: Console, settings: Settings) -> None:
        self._settings = settings
        self._notices = settings["prompts"]["notices"]
        self._show = tui.Show(console, {"about": settings["about"]})

    def record(self, record: JsonView) -> None:
        if record["type"] == "run":
            self._show.watch("note", _prompt(self._settings))
        elif record["type"] == "life":
            if record["life"] > 1 and not self._settings["forget"]:
                self._show.watch("note", self._notices["restarted"])
            self._show.watch("screen", record["screen"])
        elif record["type"] == "turn":
            self._show.watch("command", record["command"])
            self._show.watch("screen", record["screen"])
            self._show.watch("note", self._notices.get(record["notice"], ""))
            self._show.watch("aside", record["aside"] or "")
        self._show.pause()

    def watch(self, kind: str, text: str) -> None:
        """A spinner without its words, which could say that a life has run out of turns."""
        if kind in ("wait", "done"):
            self._show.watch(kind, "")

    def pause(self) -> None:
        self._show.pause()


def _prompt(settings: Settings) -> str:
    """How to play, and all that this run adds to a model's prompt: a friend, a goal, the keys."""
    prompts = settings["prompts"]
    bare = agents.prompts(solo=True)
    added = [
        line for line in prompts["player"].split("\n") if line not in bare["player"].split("\n")
    ]
    keyboard = prompts["tool"]["description"].removeprefix(bare["tool"]["description"])
    return "\n".join([_HOW_TO_PLAY, *added, keyboard.strip()]).strip()
