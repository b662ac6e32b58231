"""Which program plays a story, and how it is started."""

import importlib.metadata
import importlib.util
import os
import shlex
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from games import SetupError
from games.inform._story import Story

_HERE = Path(__file__).resolve().parent
_LARGEST_SEED = 2**31 - 1


@dataclass(frozen=True)
class Interpreter:
    """A program that speaks the GlkOte protocol. Each life runs it anew, as an `Engine`."""

    template: list[str]  # its command, with {story} and {seed} still to be filled in
    version: str  # for the log
    advice: str = ""  # what to try if it stops a story
    takes_seed_zero: bool = False  # to Glulxe, 0 means unseeded
    ascii_only: bool = False  # any other character would stop it

    @property
    def is_voxam(self) -> bool:
        return self.version.startswith("voxam")

    @property
    def is_seeded(self) -> bool:
        return any("{seed}" in word for word in self.template)

    def command(self, story: Path, seed: int) -> list[str]:
        """The command that plays one life."""
        if seed == 0 and not self.takes_seed_zero:
            seed = _LARGEST_SEED
        words = [word.replace("{seed}", str(seed)) for word in self.template]
        return [word.replace("{story}", str(story)) for word in words]


def choose(story: Story, named: str | None, revision: int) -> Interpreter:
    """The interpreter that the user named, or else voxam."""
    if named is not None:
        return _users_own(story, named)
    return _voxam(story, revision)


def _voxam(story: Story, revision: int) -> Interpreter:
    """voxam, with this revision's repairs."""
    package = importlib.util.find_spec("voxam")
    if package is None or package.origin is None:
        raise SetupError(
            "The Inform engine, voxam, is not installed. It needs Python 3.12 or newer, and comes "
            "with ./setup.sh or the `inform` extra. Or name another engine with --interpreter."
        )
    # The launcher is named by its path and imports nothing of ours, so it needs no install.
    site_packages = str(Path(package.origin).parent.parent)
    launcher = [sys.executable, "-I", str(_HERE / "_voxam.py"), site_packages, str(revision)]
    return Interpreter(
        template=[*launcher, "--glkote", "--seed", "{seed}", "{story}"],
        version=f"voxam {importlib.metadata.version('voxam')}",
        advice="Another engine may play it: see --interpreter.",
        takes_seed_zero=True,
        ascii_only=story.is_zcode and revision == 1,
    )


def _users_own(story: Story, command: str) -> Interpreter:
    """The interpreter that `--interpreter 'COMMAND {story} {seed}'` describes."""
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise SetupError(f"--interpreter cannot be split into words: {error}.") from None
    if not any("{story}" in word for word in words[1:]):
        raise SetupError("--interpreter needs a program and {story}: 'emglken {story} --rem'.")
    program = shutil.which(os.path.expanduser(words[0]))
    if program is None:
        raise SetupError(f"--interpreter names {words[0]}. Install that, or give its full path.")

    # The engine runs in the scratch folder, but the paths were written for this one.
    arguments = [os.path.abspath(word) if os.path.isfile(word) else word for word in words[1:]]
    name = os.path.basename(program)
    return Interpreter(
        template=[os.path.abspath(program), *arguments],
        version=name,  # the protocol has no way to ask for more
        ascii_only=story.is_zcode and name.startswith("voxam"),  # it lacks our repairs
    )
