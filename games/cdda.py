"""Cataclysm: Dark Days Ahead, the real curses build, as a teletype: keys in, a frame out."""

import json
import os
import re
import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from games import About, Measures, SetupError
from games._child import Deadline
from games.keyed import Keyed

_WRONG_SCREEN_SECONDS = 5.0  # that the start-up may rest on a screen that it should not be on

_FOLDERS = ("/usr/games", "/usr/local/games", "/usr/local/bin", "/opt/homebrew/bin")
_HOW_TO_GET = "Run `apt install cataclysm-dda-curses`, or give --game-path a curses build's file."
# Each of these would stop to ask, or let the clock or the calendar change the screens.
_OPTIONS = {
    "USE_LANG": "en",
    "DEATHCAM": "never",
    "ANIMATIONS": "false",
    "AUTOSAVE": "false",
    "SEASONAL_TITLE": "false",
}
_START_UP = (  # keys, and what they must bring up
    ("", "[New Game]"),
    ("n<right><right><right>", "[Play Now!  (Fixed Scenario)]"),
    ("<enter>", "Place:"),
    ("m", "Toggle Blinking"),  # the overmap blinks in real time, which no replay could follow
    ("B<esc>", "Place:"),
)
_SETTINGS = {
    "options changed": "config/options.json",
    "key bindings changed": "config/keybindings.json",
    "world options changed": "save/*/worldoptions.json",
}
_DEBUG_MENU = "Debug Functions - Using these will cheat"

# The endings are known by their shapes, as the player may change the language. Columns are fixed
# so that text which the player types cannot pass for the game's.
_TOMBSTONE = re.compile(r"^.{10}│.*\|_\) \| \|_\).*\n.{10}│.*\| \\ \| \|", re.MULTILINE)
_MAIN_MENU = re.compile(r"^ +─+\n(?: *\[[^]\n]+\]){8}", re.MULTILINE)
_EPITAPH = re.compile(r"Survived:.*\n.{11}\D*(?:(\d+)d )?(?:(\d+)h )?(\d+)m(?s:.*?)Kills: (\d+)")
_PLACE = re.compile(r"^.{57}Place: (.{1,22})", re.MULTILINE)
_SEASONS = ("Spring", "Summer", "Autumn", "Winter")
_CLOCK = re.compile(
    rf"^.{{57}}Date : ({'|'.join(_SEASONS)}), day (\d+) .*\n.{{57}}Time : +(\d+):(\d\d):\d\d (.)M",
    re.MULTILINE,
)


class Cdda(Keyed):
    columns, rows = 100, 36

    def __init__(self, executable: Path | None = None) -> None:
        self._executable = _find(executable)
        note = "The score is game minutes survived, known at a life's end or from a watch."
        title = "Cataclysm: Dark Days Ahead"
        self.about = About(title, _version(self._executable), frames=True, note=note)
        self._saw_debug_menu = False
        self._settings: dict[str, list[bytes]] = {}

    def command(self, seed: int) -> list[str]:
        # Relative paths keep the folder's random name off the screens. --competitive bars cheats.
        flags = ["--userdir", "./", "--configdir", "./config/", "--competitive"]
        if (file := self._executable.resolve()).with_name("data").is_dir():  # an unpacked release
            flags += ["--basepath", str(file.parent)]
        return [str(self._executable), "--seed", str(seed), *flags]

    def start(self, seed: int) -> str:
        screen = super().start(seed)
        self._measures = replace(self._measures, score=0)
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
        return replace(_read_meter(screen, self._folder), flags=tuple(flags))

    def _furnish(self, folder: Path) -> None:
        super()._furnish(folder)
        (folder / "config").mkdir()
        options = [{"name": name, "value": value} for name, value in _OPTIONS.items()]
        (folder / "config/options.json").write_text(json.dumps(options))

    def _open_life(self) -> None:
        for keys, landmark in _START_UP:
            self._expect(keys, landmark)
        self._settings = _read_settings(self._folder)

    def _expect(self, keys: str, landmark: str) -> None:
        self._load(keys)
        deadline = Deadline(_WRONG_SCREEN_SECONDS)
        while landmark not in self._load():
            if deadline.passed():
                raise self._stopped(f'before it showed "{landmark}"')

    def _frame(self) -> str:
        """The screen, and the selection, which a person sees as a blue background."""
        # Blue also marks single map cells, and the arrows beside a tab.
        blue = self._terminal.highlights("blue")
        chosen = [text for text in blue if sum(map(str.isalnum, text)) > 1]
        last_line = " | ".join(" ".join(text.split()) for text in chosen)
        return self._terminal.text() + (f"\n[highlighted: {last_line}]" if chosen else "")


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


def _version(executable: Path) -> str:
    """Read from the file, as the game has no --version and takes seconds to show its menu."""
    with suppress(OSError):
        if found := re.search(rb"\0(0\.[A-Z](?:-[\w.-]+)?)\0", executable.read_bytes()):
            return found[1].decode()
    return "unknown"


def _read_settings(folder: Path) -> dict[str, list[bytes]]:
    return {
        flag: [path.read_bytes() for path in sorted(folder.glob(pattern))]
        for flag, pattern in _SETTINGS.items()
    }


def _read_meter(screen: str, folder: Path) -> Measures:
    if _TOMBSTONE.search(screen):
        return _read_tombstone(screen)
    return _read_save(folder) if _MAIN_MENU.search(screen) else _read_sidebar(screen)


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


def _read_sidebar(screen: str) -> Measures:
    """The default sidebar tells the time if the character has a watch. Any other tells nothing."""
    minutes = None
    if clock := _CLOCK.search(screen):
        season, day, hour, minute, half = clock.groups()
        days = (_SEASONS.index(season) * 91 + int(day) - 61) % 364  # from Spring, day 61, 8:00 AM
        hours = int(hour) % 12 + (12 if half == "P" else 0) - 8
        minutes = (days * 24 + hours) * 60 + int(minute)
    place = _PLACE.search(screen)
    return Measures(minutes, place=place[1].strip() if place else None, deaths=0)
