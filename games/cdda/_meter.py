"""What the screen and the game's files tell the researcher. None of it reaches a model.

The score is game minutes survived.
"""

import json
import re
from pathlib import Path

from games import Measures

# The endings are known by their shapes, as the player may change the language. Columns are fixed
# so that text which the player types cannot pass for the game's.
_TOMBSTONE = re.compile(
    r"^.{10}│.*\|_\) \| \|_\).*\n"  # two rows of the large letters R I P
    r".{10}│.*\| \\ \| \|",
    re.MULTILINE,
)
_MAIN_MENU = re.compile(
    r"^ +─+\n"  # a rule
    r"(?: *\[[^]\n]+\]){8}",  # over a row of entries in brackets
    re.MULTILINE,
)
_EPITAPH = re.compile(
    r"Survived:.*\n"
    r".{11}\D*(?:(?P<days>\d+)d )?(?:(?P<hours>\d+)h )?(?P<minutes>\d+)m"
    r"(?s:.*?)Kills: (?P<kills>\d+)"
)

_SEASONS = ("Spring", "Summer", "Autumn", "Winter")
_PLACE = re.compile(r"^Place: (.{1,22})", re.MULTILINE)
_WATCH = re.compile(
    rf"^Date ?: +(?P<season>{'|'.join(_SEASONS)}), day (?P<day>\d+)\b.*\n"
    r"Time ?: +(?P<hour>\d+):(?P<minute>\d\d):\d\d (?P<half>.M)",
    re.MULTILINE,
)
_DAYS_IN_A_SEASON = 91
_DAYS_IN_A_YEAR = _DAYS_IN_A_SEASON * len(_SEASONS)
# In both tested releases, a life starts at 8:00 AM on day 61 of spring.
_FIRST_DAY = 61
_FIRST_HOUR = 8

# Each flag, and the files whose change raises it.
_SETTINGS_FILES = {
    "options changed": "config/options.json",
    "key bindings changed": "config/keybindings.json",
    "world options changed": "save/*/worldoptions.json",
}


def is_tombstone(screen: str) -> bool:
    return bool(_TOMBSTONE.search(screen))


def is_main_menu(screen: str) -> bool:
    return bool(_MAIN_MENU.search(screen))


def read_tombstone(screen: str) -> Measures:
    epitaph = _EPITAPH.search(screen)
    if not epitaph:  # it is in another language
        return Measures(deaths=1)
    days, hours, minutes, kills = map(int, epitaph.groups(default="0"))
    return Measures(_in_minutes(days, hours, minutes), deaths=1, counts={"kills": kills})


def read_save(folder: Path) -> Measures:
    """The measures of a character who has saved and quit."""
    try:
        file = next(folder.glob("save/*/*.sav"))
        _version_line, _, body = file.read_bytes().partition(b"\n")
        save = json.loads(body)
        seconds = save["turn"] - save["game_start"]  # a game turn is a second
        kills = sum(save["kill_tracker"]["kills"].values())
    except (StopIteration, ValueError, KeyError):
        return Measures()
    return Measures(seconds // 60, deaths=0, counts={"kills": kills})


def read_sidebar(screen: str, first_column: int) -> Measures:
    """The default sidebar tells the time if the character has a watch. Any other tells nothing."""
    sidebar = "\n".join(row[first_column:] for row in screen.split("\n"))
    return Measures(_minutes_by_the_watch(sidebar), place=_place(sidebar), deaths=0)


def read_settings(folder: Path) -> dict[str, list[bytes]]:
    """For each flag, the contents of the files whose change raises it."""
    settings = {}
    for flag, pattern in _SETTINGS_FILES.items():
        settings[flag] = [file.read_bytes() for file in sorted(folder.glob(pattern))]
    return settings


def _place(sidebar: str) -> str | None:
    row = _PLACE.search(sidebar)
    if not row:
        return None
    name, _, _small_map = row[1].strip().partition("  ")
    return name


def _minutes_by_the_watch(sidebar: str) -> int | None:
    watch = _WATCH.search(sidebar)
    if not watch:
        return None
    day_of_year = _SEASONS.index(watch["season"]) * _DAYS_IN_A_SEASON + int(watch["day"])
    days = (day_of_year - _FIRST_DAY) % _DAYS_IN_A_YEAR
    hour = int(watch["hour"]) % 12
    if watch["half"] == "PM":
        hour += 12
    return _in_minutes(days, hour - _FIRST_HOUR, int(watch["minute"]))


def _in_minutes(days: int, hours: int, minutes: int) -> int:
    return (days * 24 + hours) * 60 + minutes
