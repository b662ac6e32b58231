"""Terminal Survival, through its published interface: our own game, or another copy in a folder.

The player gets the game's messages, one to a line. The adapter adds no words of its own.
"""

import os
import re
import unicodedata
from dataclasses import replace
from pathlib import Path

from games import About, GameError, Measures, Reply, SetupError, terminal_survival
from games.terminal_survival.game import GameSession

from ._guest import Guest
from ._published import PACKAGE, answer

_TITLE = "Terminal Survival"
_MAX_SCORE = 100
# For the log. No model sees it.
_NOTE = "Our own implementation of Terminal Survival: scores do not compare with the original's."
# Any word that begins with these letters, whatever is put between them: another copy's parser may
# drop quotes or invisible characters, or split a line into several commands.
_ADMIN = re.compile("(?<![a-z])a[^a-z]*d[^a-z]*m[^a-z]*i[^a-z]*n")


class Survival:
    """Our own game, or the copy in `folder`. Each life is a fresh session, on a new map."""

    keyboard = ""

    def __init__(self, folder: Path | str | None = None) -> None:
        self._folder: Path | None = None
        self._game: GameSession | Guest | None = None
        self._measures = Measures()
        if folder is None:
            self.about = About(_TITLE, terminal_survival.__version__, note=_NOTE)
        else:
            # The published interface tells no version, and gives no way to seed the game.
            self.about = About(_TITLE, "unknown", seeded=False)
            self._folder = Path(folder).absolute()
            self._check_that_it_starts(Path(folder))

    def start(self, seed: int) -> str:
        """Begin a new life, and return its opening screen."""
        self.close()
        if self._folder is None:
            self._game = GameSession.placeholder(seed)
        else:
            self._game = Guest(self._folder)
        return self._play(None).screen

    def send(self, command: str) -> Reply:
        """Type one command, unless it could be one of the game's commands for tests."""
        if _mentions_admin(command):
            self._measures = replace(self._measures, understood=None, failed=None)
            return Reply("", notice="not_typed")
        return self._play(command)

    def measure(self) -> Measures:
        """The measures that came with the game's last answer."""
        return self._measures

    def close(self) -> None:
        """Drop the session, and stop its process if it has one."""
        if isinstance(self._game, Guest):
            self._game.close()
        self._game = None

    def _play(self, command: str | None) -> Reply:
        """Type a command, or with None begin the game. Keep the measures, and return the rest."""
        game = self._game
        if game is None:
            raise GameError("Terminal Survival is not running.")

        if isinstance(game, Guest):
            latest = game.ask(command)
            self._measures = Measures(**latest["measures"])
        else:
            latest = answer(game, command)
            self._measures = replace(
                Measures(**latest["measures"]),
                score=game.progress,  # our own game can tell more than is published
                max_score=_MAX_SCORE,
                understood=game.understood,
                failed=game.failed,
            )
        return Reply(latest["screen"], game_over=latest["is_over"])

    def _check_that_it_starts(self, folder: Path) -> None:
        """Find a wrong folder now, before a log is made or a model is paid."""
        if not os.path.isdir(folder / PACKAGE):  # Path.is_dir may raise, as for too long a name
            raise SetupError(
                f"There is no {PACKAGE} package in {folder}. Give --game-path the folder that "
                f"holds {PACKAGE}/, or leave it out to play our own game."
            )
        try:
            self.start(0)
        except GameError as error:
            raise SetupError(
                f"The game in {folder} does not start: {str(error).rstrip('.')}. Mend that copy, "
                "or leave out --game-path to play our own game."
            ) from error
        finally:
            self.close()


def _mentions_admin(command: str) -> bool:
    """Whether a word begins with `admin`, in any case, width or accent."""
    plain_letters = unicodedata.normalize("NFKD", command)
    # By way of capitals, a Turkish i without its dot becomes a plain one.
    lower_case = plain_letters.upper().lower()
    return _ADMIN.search(lower_case) is not None
