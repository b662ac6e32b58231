"""Colossal Cave, from the `adventure` package."""

import re
import tomllib
from importlib.metadata import version
from pathlib import Path
from typing import Any

import adventure
from adventure.game import Game

from . import About, Measures, Reply
from .catalogue import CAVE_SECRETS

SECRET_WORDS = CAVE_SECRETS.words
SECRET_WHEN_TYPED = CAVE_SECRETS.when_typed
TELLING_NAMES = CAVE_SECRETS.names

# Until the first question is answered, the game's own count is a meaningless 66.
_STARTING_SCORE = 36
_PUZZLED = re.compile(
    r"^(I DON'T UNDERSTAND THAT!|I DON'T KNOW THAT WORD\.|WHAT\?|PLEASE ANSWER THE QUESTION\.)$",
    re.MULTILINE,
)
_FACTS = tomllib.loads(Path(__file__).with_name("cave.toml").read_text("utf-8"))
_NAMES = {room: name for name, rooms in _FACTS["places"].items() for room in rooms}
_WALL = 9  # the message "There is no way to go that direction."
_COMPOSED_REFUSAL = re.compile(
    r"^(I SEE NO \w+ HERE\.|\w+ WHAT\?|WHAT DO YOU WANT TO DO WITH .*|I REFUSE TO .*|PROVIDE .*)$",
    re.MULTILINE,
)


class _DisklessGame(Game):  # type: ignore[misc]
    """Answers `save` as the game does, but keeps only the name: no command can load a save."""

    def __init__(self, seed: int, saves: set[str]) -> None:
        super().__init__(seed)
        self._saves = saves

    def t_suspend(self, verb: Any, obj: Any) -> None:
        name = obj if isinstance(obj, str) else obj.names[0]  # `pause lamp` passes the lamp
        taken = name in self._saves
        self.write("I refuse to overwrite an existing file." if taken else "Game saved")
        self._saves.add(name)


class Cave:
    REVISION = 2  # names the places and counts the walls
    keyboard = ""

    def __init__(self, *, revision: int = REVISION) -> None:
        self.about = About("Colossal Cave", f"adventure {version('adventure')}", revision=revision)
        self._released_measures = revision == 1
        self._saves: set[str] = set()

    def start(self, seed: int) -> str:
        game = self._game = self._load(seed)
        game.start()
        texts = [game.messages[n].text for n in _FACTS["refusals"]]
        texts += [game.rooms[n].long_description for n in _FACTS["turned_back"]]
        self._refusals = {text.strip() for text in texts}
        self._understood: bool | None = None
        self._failed: bool | None = None
        self._flags: tuple[str, ...] = ()
        self._walls = 0
        return str(game.output)

    def _load(self, seed: int) -> _DisklessGame:
        game = _DisklessGame(seed, self._saves)
        adventure.load_advent_dat(game)
        return game

    def send(self, command: str) -> Reply:
        self._understood, self._failed, self._flags = False, True, ()
        words = re.findall(r"\w+", command.lower())  # as the game's own prompt reads a line
        if not words:
            return Reply("")
        try:
            self._game.do_command(words)
        except Exception:
            # The package trips over a few odd commands, and plays on well enough afterwards.
            self._flags = ("game_fault",)
        screen = self._game.output
        paragraphs = screen.strip().split("\n\n")
        refused = _COMPOSED_REFUSAL.search(screen) or self._refusals.intersection(paragraphs)
        self._understood = not (self._flags or _PUZZLED.search(screen))
        self._failed = bool(refused) or not self._understood
        self._walls += self._game.messages[_WALL].text.strip() in paragraphs
        return Reply(screen, bool(self._game.is_finished))

    def measure(self) -> Measures:
        game = self._game
        score, place = _STARTING_SCORE, None
        if hasattr(game, "loc"):
            score, _ = game.compute_score()
            place = self._place(game.loc.n)
        counts = {} if self._released_measures else {"walls": self._walls}
        return Measures(
            score, place, game.deaths, self._understood, self._flags, counts, self._failed
        )

    def _place(self, room: int) -> str:
        if self._released_measures or room not in _NAMES:
            return f"room {room}"
        return f"{_NAMES[room]} ({room})"

    def close(self) -> None:
        self._saves.clear()
