"""How keys are written in a command, and the bytes that each one sends."""

import re

# As terminfo has them for TERM=linux.
NAMED_KEYS = {
    "<enter>": b"\r",
    "<esc>": b"\x1b",
    "<space>": b" ",
    "<tab>": b"\t",
    "<btab>": b"\x1b\t",
    "<bs>": b"\x7f",
    "<del>": b"\x1b[3~",
    "<up>": b"\x1b[A",
    "<down>": b"\x1b[B",
    "<left>": b"\x1b[D",
    "<right>": b"\x1b[C",
    "<home>": b"\x1b[1~",
    "<end>": b"\x1b[4~",
    "<pgup>": b"\x1b[5~",
    "<pgdn>": b"\x1b[6~",
    "<f1>": b"\x1b[[A",
}
MAX_KEYS = 500  # in one command

# All that the player is told of the keyboard. Logs hold these words, so they never change.
KEYBOARD = (
    "Each character is one key press, case kept, up to 500 in a command, with no Enter added; "
    "other keys are written <enter>, <esc>, <space>, <tab>, <btab>, <bs>, <del>, <up>, <down>, "
    "<left>, <right>, <home>, <end>, <pgup>, <pgdn> and <f1>. "
    "<colours> presses nothing, and shows the screen's colours and cursor too."
)

_NAME_OR_CHARACTER = re.compile("|".join([*NAMED_KEYS, "."]), re.IGNORECASE | re.ASCII)


def parse_keys(command: str) -> list[bytes] | None:
    """The bytes of each key in `ab<enter>`, or None if it holds anything unprintable."""
    if not command.isprintable():  # a control character could kill or freeze the program
        return None
    return [bytes_of(key) for key in _NAME_OR_CHARACTER.findall(command)]


def bytes_of(key: str) -> bytes:
    """What one key sends, given its name or its character."""
    return NAMED_KEYS.get(key.lower(), key.encode())
