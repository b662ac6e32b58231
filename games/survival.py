"""Terminal Survival, through its published interface: our own game, or a copy in a folder."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from games import About, GameError, Measures, Reply, SetupError, terminal_survival
from games._survival_guest import PACKAGE, Guest
from games.terminal_survival.game import GameSession

_NOTE = "Our own implementation of Terminal Survival: scores do not compare with the original's."
# Any word that begins with these letters, whatever is put between them: another parser may drop
# quotes or invisible characters, or split a line into several commands.
_ADMIN = re.compile("(?<![a-z])" + "[^a-z]*".join("admin"))

_Answer = dict[str, Any]


class Survival:
    keyboard = ""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = None if folder is None else folder.absolute()
        self._guest: Guest | None = None
        self._session: GameSession | None = None
        self._ask: Callable[[str | None], _Answer] | None = None
        self._measures = Measures()
        if folder is None:
            self.about = About("Terminal Survival", terminal_survival.__version__, note=_NOTE)
        else:
            self.about = About("Terminal Survival", "unknown", seeded=False)
            self._try_out(folder)

    def start(self, seed: int) -> str:
        self.close()
        with _as_game_error():
            if self._folder is None:
                self._session = GameSession.placeholder(seed)
                self._ask = partial(_answer, self._session)
            else:
                self._guest = Guest(self._folder)
                self._ask = self._guest.ask
        return self._play(None).screen

    def send(self, command: str) -> Reply:
        if _ADMIN.search(unicodedata.normalize("NFKD", command).upper().lower()):
            self._measures = replace(self._measures, understood=None)
            return Reply("", notice="not_typed")
        return self._play(command)

    def measure(self) -> Measures:
        return self._measures

    def close(self) -> None:
        if self._guest is not None:
            self._guest.close()
        self._guest = self._session = self._ask = None

    def _play(self, command: str | None) -> Reply:
        if self._ask is None:
            raise GameError("Terminal Survival is not running.")
        with _as_game_error():
            answer = self._ask(command)
            understood = self._session.understood if self._session and command is not None else None
            self._measures = Measures(
                score=answer["score"],
                place=_encodable(answer["place"]),
                deaths=answer["deaths"],
                understood=understood,
                counts=answer["counts"],
            )
            return Reply(_encodable(answer["screen"]), answer["over"])

    def _try_out(self, folder: Path) -> None:
        """Find a wrong folder now, before a log is made or a model is paid."""
        if not os.path.isdir(folder / PACKAGE):
            raise SetupError(
                f"There is no {PACKAGE} package in {folder}. Give --game-path the folder that "
                f"holds {PACKAGE}/, or leave it out to play our own game."
            )
        try:
            self.start(0)
        except GameError as error:
            raise SetupError(
                f"The game in {folder} does not start. {error} Mend that copy, "
                "or leave out --game-path to play our own game."
            ) from error
        finally:
            self.close()


def _answer(session: Any, command: str | None) -> _Answer:
    """Type a command, or with None begin the game. Uses the published names only."""
    if command is None:
        session.save.started_at = 1
    result = None if command is None else session.process_command(command)
    state = session.export_state()
    player, location, game = state["player"], state["location"], state["game_state"]
    died = bool(game["is_game_over"] if result is None else result.game_over)
    won = bool(game["is_victory"] if result is None else result.victory)
    counts = {name: int(player[name]) for name in ("health", "hunger", "thirst", "kills")}
    return {
        "screen": "\n".join(state["messages"] if result is None else result.messages),
        "over": died or won or bool(result and result.should_exit),
        "score": int(player["farthest_distance"]),
        "place": f"{location['kind']} ({location['x']}, {location['y']})",
        "deaths": int(died),
        "counts": counts | {"victory": int(won)},
    }


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()


@contextmanager
def _as_game_error() -> Iterator[None]:
    try:
        yield
    except GameError:
        raise
    except (Exception, SystemExit) as error:
        raise GameError(f"Terminal Survival failed with {error!r}.") from error
