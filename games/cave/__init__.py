"""Colossal Cave, from the `adventure` package, which is called the engine here."""

import re
import tomllib
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import adventure
from adventure.game import Game

from games import About, Measures, Reply

# The only lines that this adapter prints. They are the engine's own answers to `save NAME`, and
# reach the screen in capitals, like all its text.
_SAVED = "Game saved"
_SAVE_NAME_TAKEN = "I refuse to overwrite an existing file."

# Until the first question is answered, the engine's own count is a meaningless 66.
_STARTING_SCORE = 36
_MAX_SCORE = 350

# Messages, by the engine's numbers.
# Three real exits of the Hall of the Mountain King can give this one too: south and west until the
# snake has gone, and south-west about two times in three.
_WALL = 9  # "There is no way to go that direction."
_VICTORY = 133  # "... friendly elves carry the conquering adventurer off into the sunset."
_FATAL_ENDINGS = (134, 135, 136)  # in the last room; the engine counts none as a death

_NOT_UNDERSTOOD = re.compile(
    r"^(I DON'T UNDERSTAND THAT!|I DON'T KNOW THAT WORD\.|WHAT\?|PLEASE ANSWER THE QUESTION\.)$",
    re.MULTILINE,
)
# Refusals that the engine words in its code. They have no number for facts.toml to list.
_UNNUMBERED_REFUSAL = re.compile(
    r"^(I SEE NO \w+ HERE\.|\w+ WHAT\?|WHAT DO YOU WANT TO DO WITH .*|I REFUSE TO .*|PROVIDE .*)$",
    re.MULTILINE,
)

_FACTS = tomllib.loads(Path(__file__).with_name("facts.toml").read_text("utf-8"))
_ROOM_NAMES = {room: name for name, rooms in _FACTS["places"].items() for room in rooms}


class Cave:
    """The real cave."""

    keyboard = ""

    def __init__(self) -> None:
        self.about = About("Colossal Cave", f"adventure {version('adventure')}")
        self._save_names: set[str] = set()  # they outlast a life, as files would

    def start(self, seed: int) -> str:
        """Begin a new life. The seed decides its luck, such as where the dwarves wander."""
        self._game = self._new_game(seed)
        self._game.start()
        self._refusals = _refusal_texts(self._game)
        self._outcome = Measures()  # what became of the last command
        self._walls = 0  # steps into a wall, in this life
        self._has_won = False
        self._fatal_endings = 0
        return str(self._game.output)

    def send(self, command: str) -> Reply:
        """Type one command, split into words as the game's own prompt splits a line."""
        words = re.findall(r"\w+", command.lower())
        if not words:  # that prompt skips such a line, and prints nothing
            self._outcome = Measures(understood=False, failed=True)
            return Reply("")

        try:
            self._game.do_command(words)
        except Exception:
            # The engine trips over a few odd commands, and plays on well enough afterwards.
            self._outcome = Measures(understood=False, failed=True, flags=("game_fault",))
        else:
            self._outcome = self._outcome_of(self._game.output)

        screen = self._game.output
        if self._shows(screen, _WALL):
            self._walls += 1
        if self._shows(screen, _VICTORY):
            self._has_won = True
        if any(self._shows(screen, ending) for ending in _FATAL_ENDINGS):
            self._fatal_endings += 1
        return Reply(screen, game_over=bool(self._game.is_finished))

    def measure(self) -> Measures:
        """Read the engine's state. Typing `score` would not do, as it asks whether to quit."""
        score = _STARTING_SCORE
        place = None
        if hasattr(self._game, "loc"):  # the player is nowhere until the first question is answered
            score, _maximum = self._game.compute_score()
            place = self._place_name(self._game.loc.n)

        return replace(
            self._outcome,
            score=score,
            max_score=_MAX_SCORE,
            place=place,
            deaths=self._game.deaths + self._fatal_endings,
            won=self._has_won,
            counts={"walls": self._walls},
        )

    def close(self) -> None:
        """Forget the saved games. There is no process to stop."""
        self._save_names.clear()

    def _new_game(self, seed: int) -> "_DisklessGame":
        """An engine with the cave loaded, not yet started. The shuffled cave adds its deal."""
        game = _DisklessGame(seed, self._save_names)
        adventure.load_advent_dat(game)
        return game

    def _outcome_of(self, screen: str) -> Measures:
        """Tell from the game's answer whether it understood a command, and carried it out."""
        if _NOT_UNDERSTOOD.search(screen):
            return Measures(understood=False, failed=True)
        if _UNNUMBERED_REFUSAL.search(screen) or self._refusals.intersection(_paragraphs(screen)):
            return Measures(understood=True, failed=True)
        return Measures(understood=True, failed=False)

    def _shows(self, screen: str, message: int) -> bool:
        """Whether the screen holds the engine's message of that number."""
        return self._game.messages[message].text.strip() in _paragraphs(screen)

    def _place_name(self, room: int) -> str:
        """The log's name for a room. Its number tells apart the rooms that share a name."""
        if room not in _ROOM_NAMES:
            return f"room {room}"
        return f"{_ROOM_NAMES[room]} ({room})"


class _DisklessGame(Game):  # type: ignore[misc]
    """The engine, except that `save NAME` writes no file. No command could load one anyway."""

    def __init__(self, seed: int, save_names: set[str]) -> None:
        super().__init__(seed)
        self._save_names = save_names

    def t_suspend(self, verb: Any, obj: Any) -> None:
        """Answer `save NAME` as the engine does, and keep only the name."""
        # A name that is also a thing, as in `save lamp`, arrives as that thing.
        name = obj if isinstance(obj, str) else obj.names[0]
        if name in self._save_names:
            self.write(_SAVE_NAME_TAKEN)
        else:
            self._save_names.add(name)
            self.write(_SAVED)


def _refusal_texts(game: Any) -> set[str]:
    """Each paragraph with which this game turns a command down, as facts.toml lists them."""
    messages = [game.messages[number].text for number in _FACTS["refusals"]]
    descriptions = [game.rooms[number].long_description for number in _FACTS["turned_back"]]
    return {text.strip() for text in messages + descriptions}


def _paragraphs(screen: str) -> list[str]:
    """Split a screen into the engine's messages, each of which ends with a blank line."""
    return screen.strip().split("\n\n")
