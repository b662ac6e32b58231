"""Colossal Cave, from the `adventure` package."""

import re
from importlib.metadata import version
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
    keyboard = ""

    def __init__(self) -> None:
        self.about = About("Colossal Cave", f"adventure {version('adventure')}")
        self._saves: set[str] = set()

    def start(self, seed: int) -> str:
        self._game = _DisklessGame(seed, self._saves)
        adventure.load_advent_dat(self._game)
        self._game.start()
        self._understood: bool | None = None
        self._flags: tuple[str, ...] = ()
        return str(self._game.output)

    def send(self, command: str) -> Reply:
        self._understood, self._flags = False, ()
        words = re.findall(r"\w+", command.lower())  # as the game's own prompt reads a line
        if not words:
            return Reply("")
        try:
            self._game.do_command(words)
        except Exception:
            # The package trips over a few odd commands, and plays on well enough afterwards.
            self._flags = ("game_fault",)
        self._understood = not (self._flags or _PUZZLED.search(self._game.output))
        return Reply(self._game.output, bool(self._game.is_finished))

    def measure(self) -> Measures:
        game = self._game
        if not hasattr(game, "loc"):
            return Measures(_STARTING_SCORE, None, 0, self._understood)
        score, _ = game.compute_score()
        return Measures(score, f"room {game.loc.n}", game.deaths, self._understood, self._flags)

    def close(self) -> None:
        self._saves.clear()
