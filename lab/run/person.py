"""`--human`: until the run ends, a person is shown just what a model is sent."""

from typing import IO

import agents
import tui
from agents import JsonView

from ..log.records import Settings

_SENT_TO_A_MODEL = ("command", "screen", "notice", "aside")

# In place of what a model is told of its tool
_HOW_TO_PLAY = (
    "You are at a terminal where a game is running. Keep playing by typing a line, and then Enter. "
    "Ctrl-D ends the run."
)


class PersonsView:
    """Takes the narrator's place. No card, score, turn, limit or warning gets through it."""

    def __init__(self, file: IO[str], settings: Settings) -> None:
        self._settings = settings
        self._story = tui.Story(settings["prompts"]["notices"])
        self._show = tui.Show(tui.console(file))  # never the transcript, which counts the turns
        self._show.has_frames = settings["about"]["frames"]

    def record(self, record: JsonView) -> None:
        if record["type"] == "run":
            self._show.say("note", _prompt(self._settings))
        for voice, text in self._story.speeches(record):
            if voice in _SENT_TO_A_MODEL:
                self._show.say(voice, text)

    def watch(self, kind: str, text: str) -> None:
        """A spinner without its words, which could say that a life has run out of turns."""
        if kind in ("wait", "done"):
            self._show.watch(kind, "")


def _prompt(settings: Settings) -> str:
    """How to play, and all that this run adds to a model's prompt: a friend, a goal, the keys."""
    prompts = settings["prompts"]
    bare = agents.prompts(solo=True)
    added = [
        line for line in prompts["player"].split("\n") if line not in bare["player"].split("\n")
    ]
    keyboard = prompts["tool"]["description"].removeprefix(bare["tool"]["description"])
    return "\n".join([_HOW_TO_PLAY, *added, keyboard.strip()]).strip()
