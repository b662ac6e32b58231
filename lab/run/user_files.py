"""Scripts and `.env`, read as people really save them."""

import codecs
import io
import os
import re
from pathlib import Path

from dotenv.parser import Binding, parse_stream

from games import SetupError

_LARGEST = 10_000_000  # bytes


def read_script(path: Path) -> list[str]:
    """The commands of a script. A blank line presses Return, unless no command follows it."""
    lines = _read_text(path).split("\n")
    while lines and not lines[-1].strip():
        lines.pop()
    if not lines:
        raise SetupError(f"{path} is empty. A script has one command on each line.")
    return lines


def read_env(path: Path) -> dict[str, str]:
    """The variables to which the file gives a value, if it is there. Values are literal."""
    if not os.path.lexists(path) or path.is_dir():  # a folder of that name is a virtual environment
        return {}

    values = {}
    for binding in parse_stream(io.StringIO(_read_text(path))):
        has_no_value = binding.key and binding.value is None
        if binding.error or has_no_value:
            # The line is not quoted, as it may hold a key.
            line = _line_number(binding)
            raise SetupError(f"{path}, line {line}: expected NAME=value, with any quote closed.")
        if binding.key and binding.value and binding.value.strip():
            values[binding.key] = binding.value
    return values


def _line_number(binding: Binding) -> int:
    """dotenv counts from the blank lines that come before a setting."""
    text = binding.original.string
    blank_lines = text.removesuffix(text.lstrip()).count("\n")
    return binding.original.line + blank_lines


def _read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(_LARGEST + 1)
    except OSError as error:
        raise SetupError(f"cannot read {path}: {error.strerror}.") from None
    if len(data) > _LARGEST:
        raise SetupError(f"{path} is over the limit of {_LARGEST:,} bytes.")

    is_utf_16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))  # as PowerShell saves
    text = data.decode("utf-16" if is_utf_16 else "utf-8-sig", errors="replace")
    text = re.sub("\r\n?", "\n", text)

    if unreadable := re.search("[\0\ufffd]", text):
        line = text.count("\n", 0, unreadable.start()) + 1
        raise SetupError(f"{path}, line {line}: this is not UTF-8 text. Save the file as UTF-8.")
    return text
