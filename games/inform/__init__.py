"""Any Z-code or Glulx story, as a person at an interpreter would see it."""

import hashlib
from dataclasses import replace
from pathlib import Path

from games import RESTORED, About, ClosingMeasure, GameError, Measures, Reply
from games.inform import _keyboard, interpreters
from games.inform._endings import RestartWatch, is_closing_question
from games.inform._glkote import Display
from games.inform._meter import Meter
from games.inform._page import Page
from games.inform._screen import screen_of
from games.inform._story import read_story
from games.inform.fate import Fate, fate_after
from games.inform.saves import SavedGames
from games.process import Child
from games.process.engine import Engine

_SHIPPED_STORY = Path(__file__).resolve().parent / "stories" / "icehouse.z5"
_KEYBOARD = (
    "When a single key is awaited, the first character is pressed, an empty string is Return, "
    "and <space>, <escape>, <up>, <down>, <left> and <right> stand for those keys."
)
_TRIAL_SEED = 1
_TRIAL_KEYS = 5  # enough to pass a story's title pages


class Inform:
    """A story in an engine: emglken's Bocfel or Glulxe if Node.js is there, and voxam if not.

    `interpreter` may be "emglken", "voxam", or another engine's 'COMMAND {story} {seed}'.
    """

    keyboard = _KEYBOARD
    page: Page  # the latest, from the first `start` on

    def __init__(self, story: Path | str | None = None, interpreter: str | None = None) -> None:
        path = Path(story or _SHIPPED_STORY)
        self._story = read_story(path)
        self._interpreter = interpreters.choose(self._story, interpreter)
        self._folder_owner: Child | None = None
        self._engine: Engine | None = None
        self._saves = SavedGames()
        if interpreter is None and not self._interpreter.is_voxam:
            self._try_emglken()

        self.about = About(
            title=path.name if story else "The Ice House",
            version=self._interpreter.version,
            seeded=self._interpreter.is_seeded,
            sha256=hashlib.sha256(self._story.data).hexdigest(),
        )
        self._meter = Meter(self._story.debug_build)
        self._fate = Fate()

    def start(self, seed: int) -> str:
        """Begin a new life in a new engine, and return its opening screen."""
        try:
            self._open(seed)
        except (GameError, OSError) as error:
            raise self._give_up(error) from error
        self._restart = RestartWatch(self.page)
        self._meter.read(self.page, None)
        self._fate = Fate()
        self._saves.begin_a_life()
        return self._screen()

    def send(self, command: str) -> Reply:
        """Type one command, and wait until the story wants more input or has ended."""
        if self._engine is None:
            raise GameError("the story is not running")
        typed = _keyboard.deliver(command, self.page)
        if typed is None:
            self._meter.skip()
            return Reply("", notice="not_typed")

        asked = self.page
        line = typed if asked.wants == "line" else None
        if asked.wants == "char":
            self._meter.note_key(typed)
        try:
            self.page = self._display.enter(typed)
        except (GameError, OSError) as error:
            raise self._give_up(error) from error

        game_over = self._read_answer(line)
        if game_over:
            self._stop_engine()
        if asked.file_is_to == "save":
            self._saves.note_saving(typed)
        elif asked.file_is_to == "restore" and self._saves.is_of_an_earlier_life(typed):
            self._meter.flag(RESTORED)

        screen = self._screen()
        measures = self._meter.measures
        has_every_point = measures.max_score is not None and measures.score == measures.max_score
        self._fate = fate_after(self._fate, command, screen, game_over, has_every_point)
        return Reply(screen, game_over)

    def measure(self) -> Measures:
        """What the last screen showed for certain."""
        return replace(self._meter.measures, deaths=self._fate.deaths, won=self._fate.won)

    def closing_measure(self) -> ClosingMeasure | None:
        """Type SCORE, if the story waits for a line. Only `start` or `close` may follow."""
        if self._engine is None:
            return None
        score = None
        screen = ""
        if self.page.wants == "line":
            screen = self.send("score").screen
            score = self.measure().score

        # The life may have stopped in a menu or at a question, but a new one has the same maximum.
        if self.measure().max_score is None:
            self.start(_TRIAL_SEED)
            self._pass_the_title_pages()
            if self.page.wants == "line":
                self.send("score")
        return ClosingMeasure(score, screen=screen, max_score=self.measure().max_score)

    def close(self) -> None:
        """Stop the engine, and delete the saved games."""
        self._stop_engine()
        self._saves = SavedGames()
        if self._folder_owner:
            self._folder_owner.close()
            self._folder_owner = None

    def _try_emglken(self) -> None:
        """Turn to voxam if emglken stops before the story's first command. No player sees this.

        Its engines are the stricter. Old stories draw in a picture window that they have not
        opened, or read memory that is not there, and mostly do so at once.
        """
        try:
            self._open(_TRIAL_SEED)
            self._pass_the_title_pages()
        except (GameError, OSError) as error:
            why = f"emglken cannot start it: {str(error)!r}."
            self._interpreter = interpreters.fall_back(self._story, why)
        finally:
            self.close()

    def _pass_the_title_pages(self) -> None:
        for _ in range(_TRIAL_KEYS):
            if self.page.wants == "char":
                self.page = self._display.enter(" ")

    def _open(self, seed: int) -> None:
        """Start the story in a new engine, as far as its first page."""
        self._stop_engine()

        # Saved games outlast each life's engine, so their folder belongs to a child that does
        # nothing. A child's folder is removed even if the harness is killed.
        if self._folder_owner is None:
            self._folder_owner = Child(["/bin/sh", "-c", ":"])
        self._folder = self._folder_owner.folder

        # Engines save beside the story, so they get a copy. Some autosave under HOME, and would
        # pick up where the last life ended, but each child has a new one.
        story = self._folder / f"story{self._story.suffix}"
        story.write_bytes(self._story.data)
        self._engine = Engine(Child(self._interpreter.command(story, seed), cwd=self._folder))
        self._display = Display(self._engine, self._interpreter.is_voxam)
        self.page = self._display.open()

    def _read_answer(self, line: str | None) -> bool:
        """Measure the page that answered `line`, and say whether it ends the life."""
        if self.page.has_restarted or self._restart.has_happened(line or "", self.page):
            self._meter.skip()  # this page shows a new game's score and place
            return True

        has_exited = self.page.wants is None
        game_over = has_exited or is_closing_question(self.page.question, line or "")
        self._meter.read(self.page, line, game_over)
        return game_over

    def _stop_engine(self) -> None:
        engine = self._engine
        self._engine = None
        if engine:
            engine.stop()

    def _give_up(self, error: Exception) -> GameError:
        """Stop the engine, and return the error that ends the run."""
        self._stop_engine()
        cause = str(error).rstrip(".")
        return GameError(f"{self.about.title}: {cause}. {self._interpreter.advice}".rstrip())

    def _screen(self) -> str:
        """The page in words. The scratch folder's name differs from run to run."""
        return screen_of(self.page).replace(str(self._folder), ".")
