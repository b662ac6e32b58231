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
_LIGHT_STORY_BYTES = 256 * 2**10  # up to about this size, nobody would wait for voxam

# As `--interpreter`, these two words pick our own engines, and name no program.
VOXAM = "voxam"
EMGLKEN = "emglken"


@dataclass(frozen=True)
class Interpreter:
    """A program that speaks the GlkOte protocol. Each life runs it anew, as an `Engine`."""

    template: list[str]  # its command, with {story} and {seed} still to be filled in
    version: str  # for the log
    advice: str = ""  # what to try if it stops a story
    takes_seed_zero: bool = False  # not all do: Glulxe reads a seed of 0 as "choose one yourself"

    @property
    def is_voxam(self) -> bool:
        return self.version.startswith(VOXAM)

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
    """The one that the user named. Or else emglken if Node.js is there, and voxam if not."""
    if named == VOXAM:
        return _voxam()
    if named not in (None, EMGLKEN):
        return _users_own(str(named))

    try:
        return _on_emglken(story)
    except _emglken.Unavailable as error:
        if named:
            raise SetupError(f"this story must play on emglken. {error}") from None
        return fall_back(story, str(error))


def fall_back(story: Story, why: str) -> Interpreter:
    """voxam in place of emglken. `why` is a sentence for the user."""
    if _voxams_folder() is None:
        raise SetupError(
            f"no engine can play this story. {why} The slower engine, voxam, needs Python 3.12 "
            "or newer, and the `inform` extra."
        ) from None
    if len(story.data) > _LIGHT_STORY_BYTES:
        print(f"This story will play slowly, on voxam. {why}", file=sys.stderr)
    return _voxam()


def own_engine(version: str) -> str | None:
    """The word for the engine of ours that has this version in a log, if it is one of ours."""
    if version.startswith(f"{VOXAM} "):
        return VOXAM
    if f"({EMGLKEN} " in version:
        return EMGLKEN
    return None


def engine_at_hand() -> str:
    """The word for an engine of ours that needs no download."""
    return EMGLKEN if _emglken.is_installed() and shutil.which("node") else VOXAM


def _on_emglken(story: Story) -> Interpreter:
    """Raises `_emglken.Unavailable` if Node.js or emglken cannot be had."""
    build = _emglken.BOCFEL if story.is_zcode else _emglken.GLULXE
    launcher = [_emglken.find_node(), str(_HERE / "_emglken.mjs"), str(_emglken.find(build))]
    return Interpreter(
        template=[*launcher, "{seed}", *build.arguments, "{story}"],
        version=build.version,
        advice="voxam is slower, but may play it: start a new run with --interpreter voxam.",
    )


def _voxam() -> Interpreter:
    """voxam, with our repairs."""
    folder = _voxams_folder()
    if folder is None:
        raise SetupError(
            "the engine voxam is not installed. It needs Python 3.12 or newer, and comes with "
            "./setup.sh or the `inform` extra."
        )
    # The launcher is named by its path and imports nothing of ours, so it needs no install.
    launcher = [sys.executable, "-I", str(_HERE / "_voxam.py"), str(folder)]
    return Interpreter(
        template=[*launcher, "--glkote", "--seed", "{seed}", "{story}"],
        version=f"{VOXAM} {importlib.metadata.version('voxam')}",
        advice="Another engine may play it: see --interpreter.",
        takes_seed_zero=True,
    )


def _voxams_folder() -> Path | None:
    """The folder from which voxam is imported, if it is installed."""
    package = importlib.util.find_spec("voxam")
    if package is None or package.origin is None:
        return None
    return Path(package.origin).parent.parent


def _users_own(command: str) -> Interpreter:
    """The interpreter that `--interpreter 'COMMAND {story} {seed}'` describes."""
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise SetupError(f"--interpreter cannot be split into words: {error}.") from None
    if not any("{story}" in word for word in words[1:]):
        raise SetupError(
            "--interpreter needs a program and {story}, as in 'emglken {story} --rem', "
            "or else one word: emglken or voxam."
        )
    program = shutil.which(os.path.expanduser(words[0]))
    if program is None:
        raise SetupError(f"--interpreter names {words[0]}. Install that, or give its full path.")

    # The engine runs in the scratch folder, but the paths were written for this one.
    arguments = [os.path.abspath(word) if os.path.isfile(word) else word for word in words[1:]]
    return Interpreter(
        template=[os.path.abspath(program), *arguments],
        version=os.path.basename(program),  # the protocol has no way to ask for more
    )
