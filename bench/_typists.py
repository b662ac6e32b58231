"""Who types into a story in the benchmarks: one follows a walkthrough, and one improvises."""

import ast
import random
import re
from collections import deque
from dataclasses import dataclass, field
from itertools import cycle
from pathlib import Path
from typing import Protocol

from games.inform._glkote import Page

_PLAIN_COMMANDS = re.split(
    r",\s+",
    """look, inventory, again, g, undo, wait, score, take all, drop all, examine it, take it,
    drop it, open it, examine them, examine me, talk to him, ask her about it, take all but it,
    put all in it, look. again, north, south, east, west, up, down, enter, exit, yes, no, help,
    verbose, diagnose, xyzzy, save, restore, look at café, say "hello", 7, """,
)
_COMMANDS_WITH_NOUNS = re.split(
    r",\s+",
    """examine X, take X, drop X, open X, close X, read X, push X, eat X, enter X, wear X,
    search X, look under X, attack X with Y, put X in Y, put X on Y, give X to Y, throw X at Y,
    ask X about Y, unlock X with Y, take X and Y, take all from X, oops X, examine frob, X""",
)
_KEYS = ("", "", " ", "q", "q", "n", "y", "1")
_NOUN = re.compile(r"\b(?:the|an?) ([a-z]+)")
_RECENT_NOUNS = 12
_MAX_PAUSES = 50  # in a row; after that the story wants some other key than Return


@dataclass(frozen=True)
class Walkthrough:
    seed: int = 0
    commands: list[str] = field(default_factory=list)


def read_walkthroughs(path: Path) -> dict[str, Walkthrough]:
    """By the story's file name, from Jericho's game_info.py, which is read and never run."""
    walkthroughs = {}
    for statement in ast.parse(path.read_text()).body:
        if not isinstance(statement, ast.Assign):
            continue
        game = ast.literal_eval(statement.value)
        if game.get("walkthrough"):
            commands = game["walkthrough"].split("/")
            walkthroughs[game["rom"]] = Walkthrough(game.get("seed", 0), commands)
    return walkthroughs


class Typist(Protocol):
    def next_command(self, page: Page) -> str | None:
        """What to type at this page, or None when there is no more."""


class Follower:
    """Types a walkthrough. A pause that it leaves out gets Return."""

    def __init__(self, walkthrough: Walkthrough) -> None:
        self._left = deque(walkthrough.commands)
        self._pauses = 0  # in a row

    def next_command(self, page: Page) -> str | None:
        if not self._left:
            return None
        if page.wants != "char":
            self._pauses = 0
            return self._left.popleft()

        self._pauses += 1
        next_is_a_key = len(self._left[0]) <= 1
        if next_is_a_key or self._pauses >= _MAX_PAUSES:
            return self._left.popleft()
        return ""


class Improviser:
    """Types what a player might. Every third command is the walkthrough's, to get further in."""

    def __init__(self, walkthrough: Walkthrough, commands: int) -> None:
        self._steps = cycle(walkthrough.commands or ["look"])
        self._turns = iter(range(commands))
        self._dice = random.Random(1)
        self._nouns = ["me"]  # those that the story has mentioned
        self._saves = ["never"]  # the names to restore; this one was never saved
        self._last_command = ""

    def next_command(self, page: Page) -> str | None:
        turn = next(self._turns, None)
        if turn is None:
            return None
        if page.wants == "char":
            command = self._dice.choice(_KEYS)
        elif page.wants == "file":
            command = self._file_name(turn)
        else:
            command = self._line(page, turn)
        self._last_command = command
        return command

    def _file_name(self, turn: int) -> str:
        if self._last_command == "restore":
            return self._dice.choice(self._saves)
        self._saves.append(f"game{turn}")  # a new name, or dfrotz would ask before it overwrote
        return self._saves[-1]

    def _line(self, page: Page, turn: int) -> str:
        if turn % 3 == 2:
            return next(self._steps)
        self._nouns += _NOUN.findall(" ".join(page.prose).lower())
        if turn == 0:
            return "examine it"  # before "it" means anything
        if turn % 3 == 0:
            return self._dice.choice(_PLAIN_COMMANDS)
        form = self._dice.choice(_COMMANDS_WITH_NOUNS)
        recent = self._nouns[-_RECENT_NOUNS:]
        return re.sub("[XY]", lambda _: self._dice.choice(recent), form)
