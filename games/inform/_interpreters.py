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
from games.inform import _emglken
from games.inform._story import Story

_HERE = Path(__file__).resolve().parent
_LARGEST_SEED = 2**31 - 1
_VOXAM = "voxam"  # as `--interpreter`, this picks our own copy, and names no program
# The engines throw different dice, so a run plays back only on the engine that played it.
_GLULX_NOTE = "Glulx is slow on voxam. To resume, fork or audit this run, give --interpreter voxam."


@dataclass(frozen=True)
class Interpreter:
    """A program that speaks the GlkOte protocol. Each life runs it anew, as an `Engine`."""

    template: list[str]  # its command, with {story} and {seed} still to be filled in
    version: str  # for the log
    note: str | None = None  # for the card
    advice: str = ""  # what to try if it stops a story
    takes_seed_zero: bool = False  # not all do: Glulxe reads a seed of 0 as "choose one yourself"
    ascii_only: bool = False  # any other character would stop it

    @property
    def is_voxam(self) -> bool:
        return self.version.startswith(_VOXAM)

    @property
    def is_glulxe(self) -> bool:
        return self.version == _emglken.VERSION

    @property
    def is_seeded(self) -> bool:
        return any("{seed}" in word for word in self.template)

    def command(self, story: Path, seed: int) -> list[str]:
        """The command that plays one life."""
        if seed == 0 and not self.takes_seed_zero:
            seed = _LARGEST_SEED
        words = [word.replace("{seed}", str(seed)) for word in self.template]
        return [word.replace("{story}", str(story)) for word in words]


def choose(story: Story, named: str | None) -> Interpreter:
    """The interpreter that the user named, or else the best one at hand."""
    if named is not None and named != _VOXAM:
        return _users_own(story, named)
    if story.is_zcode or named == _VOXAM:
        return _voxam(story)
    try:
        return _glulxe()
    except _emglken.Unavailable as error:
        return fall_back(story, str(error))


def fall_back(story: Story, why: str) -> Interpreter:
    """voxam in place of Glulxe. `why` is a sentence for the user."""
    if _voxams_folder() is None:
        raise SetupError(
            f"no engine can play this story. {why} The slower engine, voxam, needs Python 3.12 "
            "or newer, and the `inform` extra."
        ) from None
    print(f"This story will play slowly, on voxam. {why}", file=sys.stderr)
    return _voxam(story)


def _glulxe() -> Interpreter:
    """Raises `_emglken.Unavailable` if Node.js or emglken cannot be had."""
    node = _emglken.find_node()
    module = _emglken.find_glulxe()
    return Interpreter(
        template=[node, str(_HERE / "_glulxe.mjs"), str(module), "{seed}", "{story}"],
        version=_emglken.VERSION,
        advice="voxam is slower, but may play it: start a new run with --interpreter voxam.",
    )


def _voxam(story: Story) -> Interpreter:
    """voxam, with our repairs."""
    folder = _voxams_folder()
    if folder is None:
        raise SetupError(
            "The Inform engine, voxam, is not installed. It needs Python 3.12 or newer, and comes "
            "with ./setup.sh or the `inform` extra. Or name another engine with --interpreter."
        )
    # The launcher is named by its path and imports nothing of ours, so it needs no install.
    launcher = [sys.executable, "-I", str(_HERE / "_voxam.py"), str(folder)]
    return Interpreter(
        template=[*launcher, "--glkote", "--seed", "{seed}", "{story}"],
        version=f"{_VOXAM} {importlib.metadata.version('voxam')}",
        note=None if story.is_zcode else _GLULX_NOTE,
        advice="Another engine may play it: see --interpreter.",
        takes_seed_zero=True,
    )


def _voxams_folder() -> Path | None:
    """The folder from which voxam is imported, if it is installed."""
    package = importlib.util.find_spec("voxam")
    if package is None or package.origin is None:
        return None
    return Path(package.origin).parent.parent


def _users_own(story: Story, command: str) -> Interpreter:
    """The interpreter that `--interpreter 'COMMAND {story} {seed}'` describes."""
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise SetupError(f"--interpreter cannot be split into words: {error}.") from None
    if not any("{story}" in word for word in words[1:]):
        raise SetupError(
            "--interpreter needs a program and {story}, as in 'emglken {story} --rem', "
            "or else the one word voxam."
        )
    program = shutil.which(os.path.expanduser(words[0]))
    if program is None:
        raise SetupError(f"--interpreter names {words[0]}. Install that, or give its full path.")

    # The engine runs in the scratch folder, but the paths were written for this one.
    arguments = [os.path.abspath(word) if os.path.isfile(word) else word for word in words[1:]]
    name = os.path.basename(program)
    return Interpreter(
        template=[os.path.abspath(program), *arguments],
        version=name,  # the protocol has no way to ask for more
        # Under Python 3.11, a voxam that was installed apart is the nearest engine for Z-code.
        # It lacks our repairs.
        ascii_only=story.is_zcode and name.startswith(_VOXAM),
    )
