"""How the program was called."""

import sys
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

if TYPE_CHECKING:
    from anthropic import Anthropic

Flags = dict[str, Any]  # only those that were given, by names such as "max_cost"

GAME_FLAGS = ("game_path", "interpreter")


@dataclass
class EnvFile:
    """It is read only if it is needed, and only once: a password manager may make it a pipe."""

    path: Path = Path(".env")

    @cached_property
    def values(self) -> dict[str, str]:
        from .user_files import read_env  # here, to keep --help quick

        return read_env(self.path)


@dataclass(frozen=True)
class Invocation:
    flags: Flags
    home: Path = Path()  # where the default `logs` is
    env_file: EnvFile = field(default_factory=EnvFile)
    prog: str = "honest-adventure"  # what the user types to run us
    out: IO[str] = field(default_factory=lambda: sys.stdout)  # for the show
    client: "Anthropic | None" = None  # the fake API's, for the selftest

    @property
    def log_folder(self) -> Path:
        return Path(self.flags.get("log_dir", self.home / "logs"))

    def given(self, *names: str) -> Flags:
        """Those of these flags that were given."""
        return {name: self.flags[name] for name in names if name in self.flags}
