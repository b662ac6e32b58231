"""Scripts and `.env`, read as people really save them."""

import codecs
import io
import re
from pathlib import Path

from dotenv import dotenv_values
from dotenv.parser import parse_stream

from games import SetupError

_LARGEST = 10_000_000  # bytes


def _read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(_LARGEST + 1)
    except OSError as error:
        raise SetupError(f"cannot read {path}: {error.strerror}.") from None
    if len(data) > _LARGEST:
        raise SetupError(f"{path} is over the limit of {_LARGEST:,} bytes.")
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16" if wide else "utf-8-sig", errors="replace")
    text = re.sub("\r\n?", "\n", text)
    if bad := re.search("[\0\ufffd]", text):
        line = text.count("\n", 0, bad.start()) + 1
        raise SetupError(f"{path}, line {line}: this is not UTF-8 text. Save the file as UTF-8.")
    return text


def read_script(path: Path) -> list[str]:
    text = _read_text(path)
    if not text:
        raise SetupError(f"{path} is empty. A script has one command on each line.")
    return text.removesuffix("\n").split("\n")


def read_env(path: Path) -> dict[str, str]:
    """The SDK's variables that the file gives a value."""
    if not path.is_file():
        return {}
    text = _read_text(path)
    for binding in parse_stream(io.StringIO(text)):
        if binding.error or (binding.key and binding.value is None):
            source, line = binding.original
            line += source[: len(source) - len(source.lstrip())].count("\n")
            # The line is not quoted, as it may hold a key.
            raise SetupError(f"{path}, line {line}: expected NAME=value, with any quote closed.")
    values = dotenv_values(stream=io.StringIO(text)).items()
    return {name: value for name, value in values if name.startswith("ANTHROPIC_") and value}
