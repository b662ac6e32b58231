"""Who sits at the keyboard, and who sits beside it."""

from functools import partial
from typing import Protocol

from agents import Friend, Json, Move, Player
from harness import Typist

from ..log.records import ModelReply, Role, Settings


class Answers(Protocol):
    """Where a model's replies and a person's commands come from: a `Session`, or a `Playback`."""

    def send(self, role: Role, request: Json) -> ModelReply: ...
    def read_command(self) -> str: ...


def player(settings: Settings, answers: Answers) -> Typist:
    if settings["model"]:
        return Player(settings["prompts"], partial(answers.send, "player"))
    if settings["player"] == "script":
        return _Script(settings)
    return _Person(answers)


def friend(settings: Settings, answers: Answers) -> Friend:
    return _FriendOfTheSettings(settings, answers)


class _Script(Typist):
    def __init__(self, settings: Settings) -> None:
        self._settings = settings  # a resume may give them a longer script
        self._typed = 0

    def move(self) -> Move:
        commands = self._settings["script"] or []
        if self._typed >= len(commands):
            raise EOFError
        command = commands[self._typed]
        self._typed += 1
        return Move(command)


class _Person(Typist):
    """A person reads the show, and so needs to be told nothing."""

    def __init__(self, answers: Answers) -> None:
        self._answers = answers

    def move(self) -> Move:
        return Move(self._answers.read_command())


class _FriendOfTheSettings(Friend):
    """A model, a placebo or nobody: whoever the settings name now, since a fork can change that.

    The screens are kept even while no model sits here, for a model that joins later.
    """

    def __init__(self, settings: Settings, answers: Answers) -> None:
        super().__init__(settings["prompts"])
        self._settings = settings
        self._answers = answers
        self._turn = 0

    def see_typed(self, command: str) -> None:
        self._turn += 1
        super().see_typed(command)

    def speak(self) -> tuple[str | None, Json | None]:
        if setup := self._settings["seats"]["friend"]:
            self.join(partial(self._answers.send, "friend"), setup["window"])
        else:
            self.join(None, 0)
        aside, call = super().speak()

        placebo = self._settings["placebo"]
        if placebo and self._turn <= len(placebo["asides"]):
            aside = placebo["asides"][self._turn - 1]
        return aside, call
