"""Cataclysm: Dark Days Ahead, the real curses build, as a teletype: keys in, a frame out.

Menu entries and sidebar fields are found by what they say, so an untested release may work.
0.I-1 does not: under --competitive it opens on error reports, and that flag is what bars cheats.
"""

import json
import re
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from games import About, ClosingMeasure, GameError, Measures, Reply, SetupError
from games.highlights import highlight_line
from games.keyed import Keyed
from games.keyed.keys import bytes_of
from games.process import Deadline

from . import _executable, _meter
from ._way_out import WayOut

_NOTE = "The score is game minutes survived, known from a watch or when a life or the run ends."

# Each of these would stop to ask, or let the clock or the calendar change the screens.
_OPTIONS = {
    "USE_LANG": "en",
    "DEATHCAM": "never",
    "ANIMATIONS": "false",
    "AUTOSAVE": "false",
    "SEASONAL_TITLE": "false",
    "EVENT_SPAWNS": "off",
}
_WRONG_SCREEN_SECONDS = 5.0  # that the start-up may rest on a screen that it should not be on
_KNOWN_RELEASES = "The releases known to work are the curses builds of 0.F-3 and 0.H"
_PLAY_NOW = r"Play Now! +\(\w+ Scenario"  # "Fixed" or "Default": the evacuation shelter
_DEBUG_MENU = "Debug Functions - Using these will cheat"

# To save and quit, for the closing measure.
_CLOSING_KEYS = 60
_CLOSING_SECONDS = 120.0


class Cdda(Keyed):
    """Each life is a new world, and a random character in the evacuation shelter."""

    columns = 100
    rows = 36  # with fewer, the messages of a fight scroll away unseen

    def __init__(self, executable: Path | str | None = None) -> None:
        self._executable = _executable.find(executable)
        _executable.refuse_tiles(self._executable)
        self._sidebar_column = 0
        self._saw_debug_menu = False  # during this command
        version = self._read_version()
        self.about = About("Cataclysm: Dark Days Ahead", version, frames=True, note=_NOTE)

    def command(self, seed: int) -> list[str]:
        argv = [str(self._executable), "--seed", str(seed)]
        # Relative paths keep the folder's random name off the screens.
        argv += ["--userdir", "./", "--configdir", "./config/"]
        # This bars the debug menu, mode and overlays, even if the player binds a key to one.
        argv.append("--competitive")
        folder = self._executable.resolve().parent
        if (folder / "data").is_dir():  # an unpacked release
            argv += ["--basepath", str(folder)]
        return argv

    def start(self, seed: int) -> str:
        screen = super().start(seed)
        self._measures = replace(self._measures, score=0)  # with or without a watch
        return screen

    def send(self, command: str) -> Reply:
        """Type the command, and flag what it did that a reader of the log must know."""
        self._saw_debug_menu = False
        settings_before = _meter.read_settings(self._folder)
        reply = super().send(command)
        settings = _meter.read_settings(self._folder)

        flags = [flag for flag in settings if settings[flag] != settings_before[flag]]
        if self._saw_debug_menu:
            flags.append("debug menu")
        self._measures = replace(self._measures, flags=tuple(flags))
        return reply

    def is_over(self, screen: str) -> bool:
        return _meter.is_tombstone(screen) or _meter.is_main_menu(screen)

    def read(self, screen: str) -> Measures:
        if _meter.is_tombstone(screen):
            return _meter.read_tombstone(screen)
        if _meter.is_main_menu(screen):  # only "save and quit" leads there with no tombstone
            return _meter.read_save(self._folder)
        return _meter.read_sidebar(screen, self._sidebar_column)

    def closing_measure(self) -> ClosingMeasure | None:
        """Leave whatever menu is open, save and quit, and read the save."""
        if not self._is_running:
            return None
        if self._busy_commands:  # the clock would choose the turn on which a key lands
            return None

        last_screen = self._save_and_quit()
        measures = self.read(last_screen)
        if measures.score is None:
            return None
        return ClosingMeasure(measures.score, measures.counts)

    def _save_and_quit(self) -> str:
        """Returns the main menu, or the tombstone if a last second of play was fatal."""
        way_out = WayOut()
        deadline = Deadline(_CLOSING_SECONDS)
        for _ in range(_CLOSING_KEYS):
            screen = self._terminal.text()
            if self.is_over(screen):
                return screen
            self._terminal.press(bytes_of(way_out.next_key(screen)))
            if not self._wait(deadline):
                break
        raise self._stopped('on the way to "Save and quit"')

    def _wait(self, deadline: Deadline) -> bool:
        """Look for the debug menu after every key, as one command can open and close it."""
        is_ready = super()._wait(deadline)
        if _DEBUG_MENU in self._terminal.text():
            self._saw_debug_menu = True
        return is_ready

    def _frame(self) -> str:
        """The screen, and a last line for the selection, which a person sees on blue."""
        screen = self._terminal.text()
        selections = []
        for highlight in self._terminal.highlights("blue"):
            letters_and_digits = sum(character.isalnum() for character in highlight.text)
            if letters_and_digits >= 2:  # blue also marks map cells, and a tab's arrows
                selections.append(highlight)
        if not selections:
            return screen
        return f"{screen}\n{highlight_line(selections, screen)}"

    def _furnish(self, folder: Path) -> None:
        super()._furnish(folder)
        options = [{"name": name, "value": value} for name, value in _OPTIONS.items()]
        (folder / "config").mkdir()
        (folder / "config/options.json").write_text(json.dumps(options))

    def _read_version(self) -> str:
        """Walk through the main menu, which takes a second. A game that cannot is refused."""
        try:
            with closing(self):
                self._launch(seed=0)
                self._select_play_now()
                version = self._expect(r"Version: (\S+)", pressing="<right>")  # a list may hide it
        except GameError as error:
            raise SetupError(f"{self._executable} cannot be played. {error}") from None
        return version[1]

    def _select_play_now(self) -> None:
        self._load()
        self._expect(r"\[New Game\]")
        self._load("n")
        entry = self._expect(rf"\[?{_PLAY_NOW}")
        is_in_a_row = entry[0].startswith("[")  # as in 0.F-3; 0.H has a column
        next_entry = "<right>" if is_in_a_row else "<down>"
        self._expect(f"highlighted: .*{_PLAY_NOW}", pressing=next_entry)

    def _open_life(self) -> None:
        self._select_play_now()
        self._load("<enter>")
        self._expect("Focus:")  # the first sidebar may lack its other rows
        self._stop_the_overmap_blinking()
        left_of_sidebar = self._expect("(.*)Place:")[1]
        self._sidebar_column = len(left_of_sidebar)

    def _stop_the_overmap_blinking(self) -> None:
        """It blinks in real time, which no replay could follow."""
        self._load("m")
        key = self._expect(r"(\S) - Toggle [Bb]linking")[1]
        self._load(f"{key}<esc>")

    def _expect(self, pattern: str, pressing: str = "") -> re.Match[str]:
        """Wait in the start-up until the frame shows the pattern, pressing a key meanwhile."""
        deadline = Deadline(_WRONG_SCREEN_SECONDS)
        while not (found := re.search(pattern, self._frame())):
            if deadline.passed():
                raise self._stopped("on a start-up screen that is not known")
            self._load(pressing)
        return found

    def _stopped(self, when: str) -> GameError:
        if not self._is_running:  # the start-up is where another release would differ
            when = f"{when}. {_KNOWN_RELEASES}"
        return super()._stopped(when)
