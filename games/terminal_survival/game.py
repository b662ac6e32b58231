"""The published way in: a session that takes commands and exports its state."""

import json
import random
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from . import __version__
from ._commands import describe, obey
from ._content import STORY
from ._rules import Life
from .types import CommandResult


@dataclass
class _Save:
    """The game is deterministic, so its seed and commands are the whole of it."""

    seed: int
    started_at: int = 0
    commands: list[str] = field(default_factory=list)
    version: str = __version__


class GameSession:
    def __init__(self, seed: int) -> None:
        self.save = _Save(seed)
        self._path: Path | None = None  # only a session from load() ever touches the disk
        self._life = Life(seed)
        self._life.say(STORY["opening"] + "\n")
        describe(self._life)

    @classmethod
    def placeholder(cls, seed: int | None = None) -> Self:
        """A fresh session, which is never saved. Without a seed, `random` draws one."""
        return cls(random.getrandbits(31) if seed is None else seed)

    @classmethod
    def load(cls) -> Self:
        """The saved game, or a new one if there is none. It saves itself after every command."""
        path = Path.home() / ".terminal_survival.json"
        save = _read(path) if path.exists() else _Save(random.getrandbits(31), int(time.time()))
        session = cls(save.seed)
        for command in save.commands:
            session.step(command)
        session.save, session._path = save, path
        return session

    @property
    def understood(self) -> bool:
        """Whether the last command made sense. The published interface has no such thing."""
        return self._life.understood

    def process_command(self, command: str) -> CommandResult:
        life = self._life
        already_said = len(life.messages)
        should_exit = self.step(command)
        messages = life.messages[already_said:]
        return CommandResult(messages, should_exit, life.is_dead, life.player.victory)

    def step(self, text: str) -> bool:
        """Carry out one command. True means that the player asked to leave."""
        life = self._life
        if life.is_dead or life.player.victory:
            life.refuse("This game is over.")
            return False
        obey(life, text)
        self.save.commands.append(text)
        if self._path is not None:
            self._store(self._path)
        return life.quit

    def export_state(self) -> dict[str, Any]:
        life, player, place = self._life, self._life.player, self._life.place
        return {
            "player": {
                **vars(player),
                "armor": life.armor,
                "visibility": life.visibility,
                "inventory": dict(player.inventory),
                "known_npcs": dict(player.known_npcs),
            },
            "location": {
                "x": player.x,
                "y": player.y,
                "kind": place.kind,
                "description": place.description,
                "items": dict(place.items),
                "enemies": [{"name": each.name, "health": each.health} for each in place.enemies],
                "npcs": [{**vars(npc), "inventory": dict(npc.inventory)} for npc in place.npcs],
            },
            "game_state": {
                "is_game_over": life.is_dead,
                "is_victory": player.victory,
                "combat_started": player.spotted,
                "time_of_day": life.phase.name,
            },
            "messages": life.messages[-20:],
        }

    def _store(self, path: Path) -> None:
        try:
            if self._life.is_dead or self._life.player.victory:
                path.unlink(missing_ok=True)  # so that the next load() begins a new game
            else:
                draft = path.with_suffix(".tmp")
                draft.write_text(json.dumps(asdict(self.save)), encoding="utf-8")
                draft.replace(path)
        except OSError as error:
            self._life.say(f"The game could not be saved: {error.strerror}.")


def _read(path: Path) -> _Save:
    with suppress(ValueError):
        match json.loads(path.read_bytes()):
            case {"seed": int(seed), "started_at": int(at), "commands": list(typed), **rest}:
                if rest.get("version") == __version__ and all(type(c) is str for c in typed):
                    return _Save(seed, at, typed)
    raise ValueError(f"{path} is damaged or from another version. Delete it to start a new game.")
