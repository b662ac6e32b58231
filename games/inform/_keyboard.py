"""What a keyboard would deliver, given the player's command and what the story waits for."""

import re

from games.inform._page import Page
from games.inform.saves import file_name

_MAX_LINE = 1000  # characters; most stories take far fewer
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+")
# Models write these as a typesetter would. A person presses the plain key, which parsers expect.
_PLAIN_KEYS = str.maketrans(
    {
        **dict.fromkeys("\u2018\u2019\u201a\u201b\u02bc\u2032", "'"),
        **dict.fromkeys("\u201c\u201d\u201e\u201f\u2033", '"'),
        **dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-"),
        **dict.fromkeys("\u00a0\u2009\u202f", " "),
        "\u2026": "...",
    }
)
# What the player may call a key, and what the protocol calls it.
_KEYS = {
    "up": "up",
    "down": "down",
    "left": "left",
    "right": "right",
    "escape": "escape",
    "esc": "escape",
    "delete": "delete",
    "return": "return",
    "enter": "return",
    "space": " ",
}


def deliver(command: str, page: Page) -> str | None:
    """The line, key or file name to give to the engine, or None to type nothing."""
    line = _CONTROL_CHARACTERS.sub(" ", command.strip("\r\n"))
    line = line.encode("utf-8", "replace").decode()  # a lone surrogate becomes a question mark
    line = line.translate(_PLAIN_KEYS)

    if page.wants == "file":
        return file_name(line)
    if page.wants == "char":
        return _key(line)
    if not line.lower().startswith(page.prefilled.lower()):  # the player may have typed it again
        line = page.prefilled + line
    if line.lstrip().startswith("/"):
        return None  # Bocfel would take it as its own: /undo, /debug, /notes
    room = min(page.max_length or _MAX_LINE, _MAX_LINE)
    return line[:room]


def _key(line: str) -> str:
    """The key that the line names, or else its first character. An empty line is Return."""
    word = line.strip()
    name = word.lower().removeprefix("<").removesuffix(">")
    if name in _KEYS:
        return _KEYS[name]
    if word:
        return word[0]
    if line:
        return line[0]  # the player typed a space
    return "return"
