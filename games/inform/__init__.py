"""Any Z-code or Glulx story, as a person at an interpreter would see it."""

import hashlib
import importlib.metadata
import importlib.util
import os
import re
import shlex
import shutil
import sys
import tempfile
import unicodedata
from pathlib import Path

from games import About, GameError, Measures, Reply, SetupError
from games._child import Child
from games.inform._engine import Engine
from games.inform._glkote import Display
from games.inform._meter import Meter
from games.inform._story import read_story

_HERE = Path(__file__).resolve().parent
_SHIPPED_STORY = _HERE.parent / "stories" / "icehouse.z5"
_MAX_LINE = 1000  # characters; most stories take far fewer
_KEYS = {name: name for name in ("up", "down", "left", "right", "escape", "delete", "return")}
_KEYS |= {"space": " ", "enter": "return", "esc": "escape"}
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+")


class Inform:
    """A story in an engine: voxam, unless `interpreter` is another's 'COMMAND {story} {seed}'."""

    REVISION = 2  # docs/inform.md lists what changed
    keyboard = (
        "When a single key is awaited, the first character is pressed, an empty string is Return, "
        "and <space>, <escape>, <up>, <down>, <left> and <right> stand for those keys."
    )

    def __init__(
        self, story: Path | None = None, interpreter: str | None = None, *, revision: int = REVISION
    ) -> None:
        path = story or _SHIPPED_STORY
        self._story = read_story(path)
        self._default_engine = interpreter is None
        self._command, version = _default(revision) if interpreter is None else _other(interpreter)
        self._is_voxam = version.startswith("voxam")
        # Unless it is repaired, anything but ASCII stops voxam once a story splits it into words.
        repaired = self._default_engine and revision > 1
        self._ascii_only = self._story.is_zcode and self._is_voxam and not repaired
        self.about = About(
            title=path.name if story else "The Ice House",
            version=version,
            seeded=any("{seed}" in word for word in self._command),
            sha256=hashlib.sha256(self._story.data).hexdigest(),
            revision=revision,
        )
        self._meter = Meter(self._story.debug_build)
        self._scratch: Child | None = None
        self._engine: Engine | None = None

    def start(self, seed: int) -> str:
        self._stop()
        if seed == 0 and not self._default_engine:
            seed = 2**31 - 1  # to Glulxe, 0 means unseeded
        try:
            self._engine = self._launch(seed)
            self._display = Display(self._engine, self._is_voxam)
            self._page = self._display.open()
        except (GameError, OSError) as error:
            raise self._give_up(error) from error
        self._meter.read(self._page, None)
        return self._screen()

    def send(self, command: str) -> Reply:
        if self._engine is None:
            raise GameError("the story is not running")
        typed = self._typed(command)
        if typed is None:
            self._meter.skip()
            return Reply("", notice="not_typed")
        try:
            page = self._display.enter(typed)
        except (GameError, OSError) as error:
            raise self._give_up(error) from error
        line = typed if self._page.wants == "line" else None
        self._page = page
        closing = _is_closing_question(page.question, line or "", self.about.revision)
        game_over = page.wants is None or closing
        self._meter.read(page, line, game_over)
        if game_over:
            self._stop()
        return Reply(self._screen(), game_over)

    def measure(self) -> Measures:
        return self._meter.measures

    def close(self) -> None:
        self._stop()
        if self._scratch:
            self._scratch.close()
            self._scratch = None

    def _launch(self, seed: int) -> Engine:
        # Saved games outlast each life's engine, so their folder belongs to an idle child.
        self._scratch = self._scratch or Child(["/bin/sh", "-c", ":"])
        self._folder = self._scratch.folder
        # Engines save beside the story, so they get a copy. Some autosave under HOME, and would
        # pick up where the last life ended, so each life gets a new one.
        story = self._folder / f"story{self._story.suffix}"
        story.write_bytes(self._story.data)
        home = Path(tempfile.mkdtemp(prefix="home.", dir=self._folder))
        words = [word.replace("{seed}", str(seed)) for word in self._command]
        return Engine([word.replace("{story}", str(story)) for word in words], self._folder, home)

    def _stop(self) -> None:
        engine, self._engine = self._engine, None
        if engine:
            engine.stop()

    def _give_up(self, error: Exception) -> GameError:
        self._stop()
        cure = " Another engine may play it: see --interpreter." * self._default_engine
        return GameError(f"{self.about.title}: {str(error).rstrip('.')}.{cure}")

    def _typed(self, command: str) -> str | None:
        """What a keyboard would deliver to the prompt that is up, or None to type nothing."""
        line = _CONTROLS.sub(" ", command.strip("\r\n")).encode("utf-8", "replace").decode()
        if self._ascii_only:  # any other character loses its accent, or becomes a question mark
            bare = (c for c in unicodedata.normalize("NFKD", line) if not unicodedata.combining(c))
            line = "".join(bare).encode("ascii", "replace").decode()
        if self._page.wants == "file":
            name = re.split(r"[/\\]", line.strip())[-1].lower()
            return re.sub(r"[^\w-]", "_", name)[:50] or "default"
        if self._page.wants == "char":
            named = _KEYS.get(line.strip().lower().removeprefix("<").removesuffix(">"))
            return named or (line.strip() or line)[:1] or "return"
        if line.lstrip().startswith("/"):
            return None  # Bocfel would take it as its own: /undo, /debug, /notes
        return line[: min(self._page.max_length or _MAX_LINE, _MAX_LINE)]

    def _screen(self) -> str:
        dialog = "File name:" if self._page.wants == "file" else ""  # the protocol leaves it to us
        windows = ["\n".join(self._page.status), *self._page.prose, dialog]
        screen = "\n\n".join(text.rstrip().lstrip("\n") for text in windows if text.strip())
        return screen.replace(str(self._folder), ".")  # it differs from run to run


def _is_closing_question(prose: str, line: str, revision: int) -> bool:
    """Whether the prose ends on the story's offer to restart, restore or quit."""
    last_paragraph = re.split(r"\n *\n", prose.rstrip("> \n"))[-1].lower()
    if not _offers_ending(last_paragraph) or _offers_ending(line):  # the story may be quoting
        return False
    # Help lists the same three words, but it has no banner, asks nothing, and mentions SAVE.
    asks = re.search(r"\?|:$|please" + (r"|^\W*type " if revision > 1 else ""), last_paragraph)
    mentions_save = re.search(r"(?<!\ba )\bsave\b", last_paragraph)
    return "***" in prose or bool(asks and not mentions_save)


def _offers_ending(text: str) -> bool:
    return {"restart", "restore", "quit"} <= set(re.findall(r"[a-z]+", text.lower()))


def _default(revision: int) -> tuple[list[str], str]:
    """The default engine's command and version."""
    package = importlib.util.find_spec("voxam")
    if package is None or package.origin is None:
        raise SetupError(
            "The Inform engine, voxam, is not installed. It needs Python 3.12 or newer, and comes "
            "with ./setup.sh or the `inform` extra. Or name another engine with --interpreter."
        )
    site_packages = str(Path(package.origin).parent.parent)
    launcher = [sys.executable, "-I", str(_HERE / "_voxam.py"), site_packages, str(revision)]
    version = importlib.metadata.version("voxam")
    return [*launcher, "--glkote", "--seed", "{seed}", "{story}"], f"voxam {version}"


def _other(template: str) -> tuple[list[str], str]:
    """Another engine's command, and its name, as the protocol has no way to ask for a version."""
    try:
        words = shlex.split(template)
    except ValueError as error:
        raise SetupError(f"--interpreter cannot be split into words: {error}.") from None
    if not any("{story}" in word for word in words[1:]):
        raise SetupError("--interpreter needs a program and {story}: 'emglken {story} --rem'.")
    program = shutil.which(os.path.expanduser(words[0]))
    if program is None:
        raise SetupError(f"--interpreter names {words[0]}. Install that, or give its full path.")
    # The engine runs in the scratch folder, but the paths were written for this one.
    arguments = [os.path.abspath(word) if os.path.isfile(word) else word for word in words[1:]]
    return [os.path.abspath(program), *arguments], os.path.basename(program)
