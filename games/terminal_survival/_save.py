"""The saved game. Only a session from `GameSession.load()` has one on disk."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from . import __version__


@dataclass
class Save:
    """The same seed and commands always give the same game, so they are all that is kept."""

    seed: int
    started_at: int = 0  # published: callers set it to begin a game. Ours plays either way
    commands: list[str] = field(default_factory=list)
    version: str = __version__


def read_save(path: Path) -> Save:
    """Read a save that this version of the game wrote. Any other file raises ValueError."""
    try:
        fields = json.loads(path.read_bytes())
    except ValueError:
        fields = None

    match fields:
        case {"seed": int(seed), "started_at": int(started_at), "commands": list(commands)}:
            is_this_version = fields.get("version") == __version__
            if is_this_version and all(isinstance(command, str) for command in commands):
                return Save(seed, started_at, commands)
    raise ValueError(f"{path} is damaged or from another version. Delete it to start a new game.")


def write_save(path: Path, save: Save) -> None:
    """Replace the file in one step, so that a crash cannot leave half of it."""
    draft = path.with_suffix(".tmp")
    draft.write_text(json.dumps(asdict(save)), encoding="utf-8")
    draft.replace(path)
