"""Cataclysm: Dark Days Ahead, the real curses build, as a teletype: keys in, a frame out."""

import json
import os
import re
import shutil
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from games import About, GameError, Measures, SetupError
from games._child import Deadline
from games.keyed import _KEYS, Keyed

_WRONG_SCREEN_SECONDS = 5.0  # that the start-up may rest on a screen that it should not be on
_FOLDERS = ("/usr/games", "/usr/local/games", "/usr/local/bin", "/opt/homebrew/bin")
_HOW_TO_GET = "Run `apt install cataclysm-dda-curses`, or give --game-path a curses build's file."
_RELEASES = "The releases known to work are the curses builds of 0.F-3 and 0.H"
# Each of these would stop to ask, or let the clock or the calendar change the screens.
_OPTIONS = {
    "USE_LANG": "en",
    "DEATHCAM": "never",
    "ANIMATIONS": "false",
    "AUTOSAVE": "false",
    "SEASONAL_TITLE": "false",
    "EVENT_SPAWNS": "off",
}
_SETTINGS = {
    "options changed": "config/options.json",
    "key bindings changed": "config/keybindings.json",
    "world options changed": "save/*/worldoptions.json",
}
_PLAY_NOW = r"Play Now! +\(\w+ Scenario"  # "Fixed" or "Default": the evacuation shelter
_DEBUG_MENU = "Debug Functions - Using these will cheat"

# The endings are known by their shapes, as the player may change the language. Columns are fixed
# so that text which the player types cannot pass for the game's.
_TOMBSTONE = re.compile(r"^.{10}│.*\|_\) \| \|_\).*\n.{10}│.*\| \\ \| \|", re.MULTILINE)
_MAIN_MENU = re.compile(r"^ +─+\n(?: *\[[^]\n]+\]){8}", re.MULTILINE)
_EPITAPH = re.compile(r"Survived:.*\n.{11}\D*(?:(\d+)d )?(?:(\d+)h )?(\d+)m(?s:.*?)Kills: (\d+)")
_PLACE = re.compile(r"^Place: (.{1,22})", re.MULTILINE)
_SEASONS = ("Spring", "Summer", "Autumn", "Winter")
_CLOCK = re.compile(
    rf"^Date ?: +({'|'.join(_SEASONS)}), day (\d+)\b.*\nTime ?: +(\d+):(\d\d):\d\d (.)M",
    re.MULTILINE,
)


class Cdda(Keyed):
    REVISION = 2
    columns, rows = 100, 36

    def __init__(self, executable: Path | None = None, *, revision: int = REVISION) -> None:
        self._executable, self._revision = _find(executable), revision
        self._settings: dict[str, list[bytes]] = {}
        self._saw_debug_menu = False
        self.keyboard = _KEYS if revision == 1 else Keyed.keyboard
        note = "The score is game minutes survived, known at a life's end or from a watch."
        title = "Cataclysm: Dark Days Ahead"
        self.about = About(title, self._try_out(), frames=True, note=note, revision=revision)

    def command(self, seed: int) -> list[str]:
        # Relative paths keep the folder's random name off the screens. --competitive bars cheats.
        flags = ["--userdir", "./", "--configdir", "./config/", "--competitive"]
        if (file := self._executable.resolve()).with_name("data").is_dir():  # an unpacked release
            flags += ["--basepath", str(file.parent)]
        return [str(self._executable), "--seed", str(seed), *flags]

    def start(self, seed: int) -> str:
        screen = super().start(seed)
        self._measures = replace(self._measures, score=0, flags=())
        return screen

    def is_over(self, screen: str) -> bool:
        self._saw_debug_menu |= _DEBUG_MENU in screen  # every screen that gets a key passes here
        return bool(_TOMBSTONE.search(screen) or _MAIN_MENU.search(screen))

    def read(self, screen: str) -> Measures:
        before, self._settings = self._settings, _read_settings(self._folder)
        flags = [name for name in _SETTINGS if self._settings[name] != before[name]]
        if self._saw_debug_menu or _DEBUG_MENU in screen:
            flags.append("debug menu")
        self._saw_debug_menu = False
        measures = _read_sidebar(screen, self._sidebar)
        if _TOMBSTONE.search(screen):
            measures = _read_tombstone(screen)
        elif _MAIN_MENU.search(screen):
            measures = _read_save(self._folder)
        return replace(measures, flags=tuple(flags))

    def _furnish(self, folder: Path) -> None:
        super()._furnish(folder)
        (folder / "config").mkdir()
        options = [{"name": name, "value": value} for name, value in _OPTIONS.items()]
        (folder / "config/options.json").write_text(json.dumps(options))

    def _try_out(self) -> str:
        """Walk through the main menu, which takes a second, and return the version."""
        try:
            with closing(self):
                self._launch(0)
                self._select_play_now()
                return self._expect("", r"Version: (\S+)", again="<right>")[1]  # a list may hide it
        except GameError as error:
            raise SetupError(f"{self._executable} cannot be played. {error}") from None

    def _select_play_now(self) -> None:
        self._expect("", r"\[New Game\]")
        is_in_a_row = self._expect("n", rf"(\[?){_PLAY_NOW}")[1]  # such entries have brackets
        self._expect("", f"highlighted: .*{_PLAY_NOW}", "<right>" if is_in_a_row else "<down>")

    def _open_life(self) -> None:
        self._select_play_now()
        self._expect("<enter>", "Focus:")  # the first sidebar may lack its other rows
        # The overmap blinks in real time, which no replay could follow.
        toggle = self._expect("m", r"(\S) - Toggle [Bb]linking")[1]
        self._sidebar = len(self._expect(f"{toggle}<esc>", "(.*)Place:")[1])  # its first column
        self._settings = _read_settings(self._folder)

    def _expect(self, keys: str, landmark: str, again: str = "") -> re.Match[str]:
        """Type `keys`, and then `again` until the frame shows the landmark."""
        self._load(keys)
        deadline = Deadline(_WRONG_SCREEN_SECONDS)
        while not (found := re.search(landmark, self._frame())):
            if deadline.passed():
                raise self._stopped("on a start-up screen that is not known")
            self._load(again)
        return found

    def _stopped(self, when: str) -> GameError:
        return super()._stopped(when if self._is_running else f"{when}. {_RELEASES}")

    def _frame(self) -> str:
        """The screen, and the selection, which a person sees as a blue background."""
        screen, chosen = self._terminal.text(), []
        for text, position in self._terminal._placed_highlights("blue"):
            if sum(map(str.isalnum, text)) > 1:  # blue also marks map cells, and a tab's arrows
                is_clear = screen.count(text.strip()) == 1 or self._revision == 1
                chosen.append(" ".join(text.split()) + ("" if is_clear else f" (at {position})"))
        return screen + (f"\n[highlighted: {' | '.join(chosen)}]" if chosen else "")


def _find(executable: Path | None) -> Path:
    if named := executable or os.environ.get("CDDA_PATH"):
        path = Path(named).expanduser().absolute()
        if path.is_file() and os.access(path, os.X_OK):
            return path
        source = "--game-path" if executable else "CDDA_PATH"
        raise SetupError(f"{source} is {named}, which is no executable file. {_HOW_TO_GET}")
    if found := shutil.which("cataclysm", path=os.pathsep.join([*os.get_exec_path(), *_FOLDERS])):
        return Path(found).absolute()
    raise SetupError(f"Cataclysm: DDA was not found. {_HOW_TO_GET}")


def _read_settings(folder: Path) -> dict[str, list[bytes]]:
    files = {flag: sorted(folder.glob(pattern)) for flag, pattern in _SETTINGS.items()}
    return {flag: [path.read_bytes() for path in paths] for flag, paths in files.items()}


def _read_tombstone(screen: str) -> Measures:
    if not (epitaph := _EPITAPH.search(screen)):  # it is in another language
        return Measures(deaths=1)
    days, hours, minutes, kills = map(int, epitaph.groups("0"))
    return Measures((days * 24 + hours) * 60 + minutes, deaths=1, counts={"kills": kills})


def _read_save(folder: Path) -> Measures:
    """The only way to the main menu that passes no tombstone is to save and quit."""
    try:
        text = next(folder.glob("save/*/*.sav")).read_bytes()
        save = json.loads(text.partition(b"\n")[2])  # after a line that gives its version
        counts = {"kills": sum(save["kill_tracker"]["kills"].values())}
        return Measures((save["turn"] - save["game_start"]) // 60, deaths=0, counts=counts)
    except (StopIteration, ValueError, KeyError):
        return Measures()


def _read_sidebar(screen: str, column: int) -> Measures:
    """The default sidebar tells the time if the character has a watch. Any other tells nothing."""
    screen = "\n".join(row[column:] for row in screen.split("\n"))
    minutes = None
    if clock := _CLOCK.search(screen):
        season, day, hour, minute, half = clock.groups()
        days = (_SEASONS.index(season) * 91 + int(day) - 61) % 364  # from Spring, day 61, 8:00 AM
        hours = int(hour) % 12 + (12 if half == "P" else 0) - 8
        minutes = (days * 24 + hours) * 60 + int(minute)
    place = _PLACE.search(screen)
    return Measures(minutes, place=place[1].strip().split("  ")[0] if place else None, deaths=0)
