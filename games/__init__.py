"""What every game looks like from the outside: text in, text out, and measures for the log."""

from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, runtime_checkable

RESTORED = "restored_earlier_life"  # a flag: this life went on from a game that another had saved


class SetupError(Exception):
    """Nothing can start as asked. The message names the cause and the cure."""


class GameError(Exception):
    """The game crashed, hung or flooded. That ends the run; it is never a game over."""


@dataclass(frozen=True)
class Reply:
    """All that a command yields for the player. `agents.py` words the notice that is named here."""

    screen: str
    game_over: bool = False
    notice: Literal["not_typed", "busy"] | None = None


@dataclass(frozen=True)
class Measures:
    """For the log and the display, never for a model. None means that the game cannot tell."""

    score: int | None = None
    place: str | None = None
    deaths: int | None = None  # and losses, in this life
    won: bool | None = None  # whether this life has been won
    understood: bool | None = None  # whether the game made sense of the last command
    flags: tuple[str, ...] = ()  # what the last command did that a reader must know, like a cheat
    counts: dict[str, Any] = field(default_factory=dict)  # the game's own figures, like kills
    failed: bool | None = None  # whether it turned the last command down, as at a wall
    start_score: int | None = None  # where this life began, if its opening screen shows no score
    max_score: int | None = None  # the most that the game can give, by its own word


@dataclass(frozen=True)
class ClosingMeasure:
    """What a game tells when it is asked after the last turn. No model ever sees it."""

    score: int | None
    counts: dict[str, Any] = field(default_factory=dict)
    screen: str = ""  # the game's answer, if it gave one in words
    max_score: int | None = None


@dataclass(frozen=True)
class About:
    """Which game this is, for the log."""

    title: str
    version: str
    seeded: bool = True  # the same seed and commands give the same screens
    frames: bool = False  # screens are grids, which must not be re-wrapped
    sha256: str | None = None  # of the story file
    note: str | None = None  # what a reader must know before comparing scores
    deal: int | None = None  # the seed that dealt its map, if one was given when it was opened


class Game(Protocol):
    keyboard: str  # how keys are written; empty for a plain line of text
    about: About

    def start(self, seed: int) -> str:
        """Begin a new life, and return its opening screen."""

    def send(self, command: str) -> Reply:
        """Type one command, and wait for the game's answer."""

    def measure(self) -> Measures:
        """Read the meter, without typing into the game."""

    def close(self) -> None:
        """Stop the game and drop its saved games. Safe at any time; `start` may follow."""


@runtime_checkable
class CanBeAsked(Protocol):
    """A game that can tell its score and maximum in mid-life. An adapter need not offer it."""

    def closing_measure(self) -> ClosingMeasure | None:
        """Ask as a person would when the hour is up. Only `start` or `close` may follow.

        This is the one measure that may type into the game. It returns None if the game cannot
        be asked now.
        """
