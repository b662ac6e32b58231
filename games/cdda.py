"""Cataclysm: Dark Days Ahead, the real curses build, as a teletype: keys in, a frame out."""

import json
import os
import re
import shutil
import time
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from games import About, GameError, Measures, Reply, SetupError
from games.terminal import Terminal, parse_keys

_MAX_KEYS = 500
_COMMAND_SECONDS = 300.0  # a game day of waiting fits, as a busy frame cannot be replayed
_HUNG_AFTER = 3  # commands in a row that ran out of time, with no rest between
_LOAD_SECONDS = 300.0  # for a step of the start-up, while the game works
_WRONG_SCREEN_SECONDS = 5.0  # and once it has come to rest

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


class Cdda:
    keyboard = (
        f"Each character is one key press, case kept, up to {_MAX_KEYS} in a command, with no "
        "Enter added; other keys are written <enter>, <esc>, <space>, <tab>, <btab>, <bs>, <del>, "
        "<up>, <down>, <left>, <right>, <home>, <end>, <pgup>, <pgdn> and <f1>."
    )

    def __init__(self, executable: Path | None = None) -> None:
        self._executable = _find(executable)
        note = "The score is game minutes survived, known at a life's end or from a watch."
        title = "Cataclysm: Dark Days Ahead"
        self.about = About(title, _version(self._executable), frames=True, note=note)
        self._cleanup = ExitStack()
        self._is_running = self._saw_debug_menu = False
        self._measures = Measures()

    def start(self, seed: int) -> str:
        self.close()
        scratch = TemporaryDirectory(prefix="honest-adventure-cdda-")
        self._folder = Path(self._cleanup.enter_context(scratch))
        self._terminal = _launch(self._executable, self._folder, seed)
        self._cleanup.callback(self._terminal.close)
        for keys, landmark in _START_UP:
            _expect(self._terminal, keys, landmark)
        self._settings = _read_settings(self._folder)
        self._busy_commands = 0
        self._is_running = True
        self._measures = replace(_read_sidebar(self._terminal.text()), score=0)
        return _frame(self._terminal)

    def send(self, command: str) -> Reply:
        if not self._is_running:
            raise GameError("The game has not been started.")
        keys = parse_keys(command)
        self._saw_debug_menu = False
        if keys is None or len(keys) > _MAX_KEYS:
            return self._reply("not_typed")
        return self._reply(None if self._type(keys) else "busy")

    def measure(self) -> Measures:
        return self._measures

    def close(self) -> None:
        self._is_running = False
        self._cleanup.close()

    def _type(self, keys: list[bytes]) -> bool:
        """Press each key once the game waits for it, until a life ends. False if time ran out."""
        deadline = time.monotonic() + _COMMAND_SECONDS
        # A key that reached a busy game would be lost, or land on a turn that the clock chose.
        if (self._busy_commands or not keys) and not self._wait(deadline):
            return False
        for key in keys:
            screen = self._terminal.text()
            if _is_over(screen):
                break
            self._saw_debug_menu |= _DEBUG_MENU in screen
            self._terminal.press(key)
            if not self._wait(deadline):
                return False
        return True

    def _wait(self, deadline: float) -> bool:
        is_ready = self._terminal.settle(deadline - time.monotonic())
        self._busy_commands = 0 if is_ready else self._busy_commands + 1
        if self._terminal.exit_status is not None:
            raise _stopped(self._terminal, "in mid-life")
        if self._busy_commands >= _HUNG_AFTER:
            raise _stopped(self._terminal, f"for {_HUNG_AFTER} commands in a row")
        return is_ready

    def _reply(self, notice: Literal["not_typed", "busy"] | None) -> Reply:
        screen = _frame(self._terminal)
        before, self._settings = self._settings, _read_settings(self._folder)
        flags = [name for name in _SETTINGS if self._settings[name] != before[name]]
        if self._saw_debug_menu or _DEBUG_MENU in screen:
            flags.append("debug menu")
        self._measures = replace(_read_meter(screen, self._folder), flags=tuple(flags))
        return Reply(screen, game_over=True) if _is_over(screen) else Reply(screen, notice=notice)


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


def _launch(executable: Path, folder: Path, seed: int) -> Terminal:
    (folder / "config").mkdir()
    options = [{"name": name, "value": value} for name, value in _OPTIONS.items()]
    (folder / "config/options.json").write_text(json.dumps(options))
    # Relative paths keep the folder's random name off the screens. --competitive bars cheats.
    flags = ["--userdir", "./", "--configdir", "./config/", "--seed", str(seed), "--competitive"]
    if executable.resolve().with_name("data").is_dir():  # an unpacked release, not an installed one
        flags = ["--basepath", str(executable.resolve().parent), *flags]
    env = {"HOME": str(folder), "PATH": os.pathsep.join(os.get_exec_path())}
    return Terminal([str(executable), *flags], env=env, cwd=str(folder))


def _expect(terminal: Terminal, keys: str, landmark: str) -> None:
    for key in parse_keys(keys) or []:
        terminal.press(key)
        if not terminal.settle(_LOAD_SECONDS):
            raise _stopped(terminal, f"for {_LOAD_SECONDS:g} s of its start-up")
    deadline = time.monotonic() + _WRONG_SCREEN_SECONDS
    while terminal.settle(_LOAD_SECONDS) and terminal.exit_status is None:
        if landmark in terminal.text():
            return
        if time.monotonic() > deadline:
            break
    raise _stopped(terminal, f'before it showed "{landmark}", as the curses build of 0.F-3 does')


def _stopped(terminal: Terminal, when: str) -> GameError:
    status = terminal.exit_status
    what = "was stuck" if status is None else f"exited with status {status}"
    return GameError(f"The game {what} {when}. Its screen:\n{terminal.text() or '(blank)'}")


def _frame(terminal: Terminal) -> str:
    """The screen, and the selection, which a person sees as a blue background."""
    # Blue also marks single map cells, and the arrows beside a tab.
    chosen = [text for text in terminal.highlights("blue") if sum(map(str.isalnum, text)) > 1]
    last_line = " | ".join(" ".join(text.split()) for text in chosen)
    return terminal.text() + (f"\n[highlighted: {last_line}]" if chosen else "")


def _is_over(screen: str) -> bool:
    return bool(_TOMBSTONE.search(screen) or _MAIN_MENU.search(screen))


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
