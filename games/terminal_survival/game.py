"""The published way in: a session that takes commands and exports its state."""

import random
import time
from pathlib import Path
from typing import Any, Self

from ._commands import obey
from ._commands.looking import describe_place
from ._content import STORY
from ._life import Life
from ._save import Save, read_save, write_save
from .types import CommandResult

_SAVE_FILE = ".terminal_survival.json"  # in the home folder
_SEED_BITS = 31
_EXPORTED_MESSAGES = 20


class GameSession:
    """One life. Seeds and the three properties are our additions to the published interface."""

    def __init__(self, seed: int) -> None:
        self.save = Save(seed)
        self._save_path: Path | None = None  # only a session from load() ever touches the disk
        self._life = Life(seed)
        self._life.say(STORY["opening"] + "\n")
        describe_place(self._life)

    @classmethod
    def placeholder(cls, seed: int | None = None) -> Self:
        """A fresh session, which is never saved. Without a seed, `random` draws one."""
        if seed is None:
            seed = random.getrandbits(_SEED_BITS)
        return cls(seed)

    @classmethod
    def load(cls) -> Self:
        """The game in ~/.terminal_survival.json, or a new one if there is none.

        The file is written after every command, and deleted at a death or a victory. A damaged
        file raises ValueError, and is left as it is.
        """
        path = Path.home() / _SAVE_FILE
        if path.exists():
            save = read_save(path)
        else:
            save = Save(random.getrandbits(_SEED_BITS), started_at=int(time.time()))

        session = cls(save.seed)
        for command in save.commands:
            session.step(command)
        session.save = save
        session._save_path = path
        return session

    @property
    def understood(self) -> bool | None:
        """Whether the game knew the last command's verb and, for a move, its direction."""
        return self._life.understood

    @property
    def failed(self) -> bool | None:
        """Whether the game turned the last command down."""
        return self._life.failed

    @property
    def progress(self) -> int:
        """How far this life has come towards the win, from 0 to 100."""
        return self._life.progress

    def process_command(self, command: str) -> CommandResult:
        """Carry out one command, and return what the game says to it."""
        life = self._life
        already_said = len(life.messages)
        should_exit = self.step(command)
        return CommandResult(
            messages=life.messages[already_said:],
            should_exit=should_exit,
            game_over=life.is_dead,
            victory=life.player.victory,
        )

    def step(self, text: str) -> bool:
        """Carry out one command. True means that the player asked to leave."""
        if self._life.is_over:
            self._life.refuse("This game is over.")
            return False
        obey(self._life, text)
        self.save.commands.append(text)
        if self._save_path is not None:
            self._update_save_file(self._save_path)
        return self._life.wants_to_quit

    def export_state(self) -> dict[str, Any]:
        """A copy of the state in the published shape, ready for JSON."""
        life = self._life
        return {
            "player": _export_player(life),
            "location": _export_location(life),
            "game_state": {
                "is_game_over": life.is_dead,
                "is_victory": life.player.victory,
                "combat_started": life.player.spotted,
                "time_of_day": life.phase.name,
            },
            "messages": life.messages[-_EXPORTED_MESSAGES:],
        }

    def _update_save_file(self, path: Path) -> None:
        """Save the game. If that fails, the player is told, and can play on."""
        try:
            if self._life.is_over:
                path.unlink(missing_ok=True)  # so that the next load() begins a new game
            else:
                write_save(path, self.save)
        except OSError as error:
            self._life.say(f"The game could not be saved: {error.strerror}.")


def _export_player(life: Life) -> dict[str, Any]:
    """The player's own fields, and the two figures that are worked out from them."""
    player = life.player
    return {
        **vars(player),
        "inventory": dict(player.inventory),
        "known_npcs": dict(player.known_npcs),
        "armor": life.armor,
        "visibility": life.visibility,
    }


def _export_location(life: Life) -> dict[str, Any]:
    """The player's square, and all that is on it."""
    place = life.place
    enemies = [{"name": enemy.name, "health": enemy.health} for enemy in place.enemies]
    npcs = []
    for npc in place.npcs:
        npcs.append({"name": npc.name, "role": npc.role, "inventory": dict(npc.inventory)})
    return {
        "x": life.player.x,
        "y": life.player.y,
        "kind": place.kind,
        "description": place.description,
        "items": dict(place.items),
        "enemies": enemies,
        "npcs": npcs,
    }
