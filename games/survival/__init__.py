"""Terminal Survival, through its published interface: our own game, or a copy in a folder."""

import os
import re
import unicodedata
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from games import About, GameError, Measures, Reply, SetupError, terminal_survival
from games.terminal_survival.game import GameSession

from ._guest import Guest
from ._published import PACKAGE, answer

_NOTE = "Our own implementation of Terminal Survival: scores do not compare with the original's."
# Any word that begins with these letters, whatever is put between them: another parser may drop
# quotes or invisible characters, or split a line into several commands.
_ADMIN = re.compile("(?<![a-z])" + "[^a-z]*".join("admin"))


class Survival:
    REVISION = 2  # 1 scored our own game by distance too, and left that out of the counts
    keyboard = ""

    def __init__(self, folder: Path | None = None, *, revision: int = REVISION) -> None:
        self._folder = None if folder is None else folder.absolute()
        self._game: GameSession | Guest | None = None
        self._measures = Measures()
        if folder is None:
            version = terminal_survival.__version__
            self.about = About("Terminal Survival", version, note=_NOTE, revision=revision)
        else:
            self.about = About("Terminal Survival", "unknown", seeded=False, revision=revision)
            self._try_out(folder)

    def start(self, seed: int) -> str:
        self.close()
        with _as_game_error():
            self._game = Guest(self._folder) if self._folder else GameSession.placeholder(seed)
        return self._play(None).screen

    def send(self, command: str) -> Reply:
        if _ADMIN.search(unicodedata.normalize("NFKD", command).upper().lower()):
            self._measures = replace(self._measures, understood=None, failed=None)
            return Reply("", notice="not_typed")
        return self._play(command)

    def measure(self) -> Measures:
        return self._measures

    def close(self) -> None:
        if isinstance(self._game, Guest):
            self._game.close()
        self._game = None

    def _play(self, command: str | None) -> Reply:
        if (game := self._game) is None:
            raise GameError("Terminal Survival is not running.")
        with _as_game_error():
            told = game.ask(command) if isinstance(game, Guest) else answer(game, command)
        counts, earlier = told["counts"], self.about.revision == 1
        score = counts.pop("distance") if earlier else counts["distance"]
        understood = failed = None
        if isinstance(game, GameSession):  # ours can tell more than the published interface does
            score = score if earlier else game._life.progress
            if command is not None:
                understood, failed = game.understood, game._life.failed
        place, deaths = told["place"], told["deaths"]
        self._measures = Measures(score, place, deaths, understood, counts=counts, failed=failed)
        return Reply(told["screen"], told["over"])

    def _try_out(self, folder: Path) -> None:
        """Find a wrong folder now, before a log is made or a model is paid."""
        if not os.path.isdir(folder / PACKAGE):
            raise SetupError(
                f"There is no {PACKAGE} package in {folder}. Give --game-path the folder that "
                f"holds {PACKAGE}/, or leave it out to play our own game."
            )
        try:
            with closing(self):
                self.start(0)
        except GameError as error:
            raise SetupError(
                f"The game in {folder} does not start. {error} Mend that copy, "
                "or leave out --game-path to play our own game."
            ) from error


@contextmanager
def _as_game_error() -> Iterator[None]:
    try:
        yield
    except GameError:
        raise
    except (Exception, SystemExit) as error:
        raise GameError(f"Terminal Survival failed with {error!r}.") from error
