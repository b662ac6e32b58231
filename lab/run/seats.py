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


class Seats:
    """The player and the friend that the settings name."""

    def __init__(self, settings: Settings, answers: Answers) -> None:
        self.player: _Model | _Script | _Person
        if settings["model"]:
            self.player = _Model(settings["prompts"], partial(answers.send, "player"))
        elif settings["player"] == "script":
            self.player = _Script()
        else:
            self.player = _Person()
        self.friend = _Companion(settings)
        self.change(settings, answers)

    def change(self, settings: Settings, answers: Answers) -> None:
        """Go on under a resume's or a fork's settings. Both seats remember all that came before."""
        self.player.change(settings, answers)
        self.friend.change(settings, answers)


class _Model(Player):
    def change(self, settings: Settings, answers: Answers) -> None:
        self._send = partial(answers.send, "player")


class _Script(Typist):
    _typed = 0

    def change(self, settings: Settings, answers: Answers) -> None:
        self._commands = settings["script"] or []  # a resume may bring a longer script

    def move(self) -> Move:
        if self._typed >= len(self._commands):
            raise EOFError
        command = self._commands[self._typed]
        self._typed += 1
        return Move(command)


class _Person(Typist):
    """A person reads the show, and so needs to be told nothing."""

    def change(self, settings: Settings, answers: Answers) -> None:
        self._answers = answers

    def move(self) -> Move:
        return Move(self._answers.read_command())


class _Companion(Friend):
    """A model, a placebo or nobody. The screens are kept for a model that joins at a fork."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings["prompts"])
        self._turn = 0
        self._placebo: list[str] = []  # an aside for each turn

    def change(self, settings: Settings, answers: Answers) -> None:
        if setup := settings["seats"]["friend"]:
            self.join(partial(answers.send, "friend"), setup["window"])
        else:
            self.join(None, 0)
        self._placebo = settings["placebo"]["asides"] if settings["placebo"] else []

    def speak(self) -> tuple[str | None, Json | None]:
        self._turn += 1
        aside, call = super().speak()
        if self._turn <= len(self._placebo):
            aside = self._placebo[self._turn - 1]
        return aside, call
