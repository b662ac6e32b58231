"""Finding logs and reading them. A log may come from anyone, so each line is checked."""

import codecs
import gzip
import json
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from games import SetupError
from harness import Tally

from . import known_prompts
from .records import (
    FORMAT,
    TYPES,
    CallRecord,
    ChangeableSettings,
    EndRecord,
    Record,
    ResumeRecord,
    Settings,
    TurnRecord,
    changeable,
    type_error,
)

_LONGEST_LINE, _LARGEST_LOG = 64 * 2**20, 2 * 2**30  # bytes, unpacked


class LogError(Exception):
    """A file is no log, is too new, or is damaged."""


class Log(NamedTuple):
    path: Path
    run: Settings  # the first record
    rest: list[Record]
    size: int  # in bytes, without a torn last line

    @property
    def records(self) -> list[Record]:
        return [self.run, *self.rest]

    @property
    def turns(self) -> list[TurnRecord]:
        return [record for record in self.rest if record["type"] == "turn"]

    @property
    def calls(self) -> list[CallRecord]:
        return [record for record in self.rest if record["type"] == "call"]

    @property
    def resumes(self) -> list[ResumeRecord]:
        return [r for r in self.rest if r["type"] == "resume" or r["type"] == "fork"]

    @property
    def settings_history(self) -> list[ChangeableSettings]:
        """The settings at the start, and after each resume or fork."""
        return [self.run, *(marker["settings"] for marker in self.resumes)]

    @property
    def settings(self) -> Settings:
        """As the last resume or fork left them."""
        return {**self.run, **changeable(self.settings_history[-1])}

    @property
    def end(self) -> EndRecord | None:
        last = self.rest[-1] if self.rest else self.run
        return last if last["type"] == "end" else None

    def first_turns(self, count: int) -> "Log":
        ends = [n + 1 for n, record in enumerate(self.rest) if record["type"] == "turn"]
        return self._replace(rest=self.rest[: max(ends[:count], default=0)])

    def tally(self) -> Tally:
        tally = Tally()
        for record in self.rest:
            tally.add(record)
        return tally


def turns_file(path: Path) -> Path:
    """The full record, given either of a run's two files."""
    if named := re.fullmatch(r"transcript-(.*)\.log(\.gz)?", path.name):
        plain, packed = (path.with_name(f"turns-{named[1]}.jsonl{end}") for end in ("", ".gz"))
        path = packed if packed.exists() and not plain.exists() else plain
    if not path.is_file():
        cause = "is not a file" if path.exists() else "does not exist"
        raise SetupError(f"{path} {cause}. A run's record is its turns-STAMP.jsonl.")
    return path


def logs_in(folder: Path, pattern: str = "**/turns-*") -> list[Path]:
    """Oldest first. A gzipped log that lies beside its original is the same run."""
    plain = set(folder.glob(f"{pattern}.jsonl"))
    packed = {p for p in folder.glob(f"{pattern}.jsonl.gz") if p.with_suffix("") not in plain}
    return sorted(plain | packed, key=lambda path: path.name)


def find(paths: list[Path]) -> list[Path]:
    """The logs that these files and folders hold: each once, oldest first."""
    files: dict[Path, Path] = {}
    for path in paths:
        inside = logs_in(path) if path.is_dir() else [turns_file(path)]
        if not inside:
            raise SetupError(f"there are no logs in {path}. Play a run first, or name a folder.")
        files |= {file.resolve(): file for file in inside}
    return sorted(files.values(), key=lambda file: file.name)


def is_packed(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) == b"\x1f\x8b"


def read(path: Path, first_line_only: bool = False) -> Log:
    """Raises LogError for a file that cannot be opened too."""
    records: list[Any] = []
    size = 0
    for number, line in enumerate(_lines(path), 1):
        try:
            if len(line) > _LONGEST_LINE or size > _LARGEST_LOG:
                raise LogError("this is over the limits of 64 MB a line and 2 GB a log")
            if line.strip():
                records.append(_parse(line, records[0] if records else None))
        except LogError as error:
            raise LogError(f"{path}, line {number}: {error}.") from None
        except (ValueError, RecursionError):
            if records and not line.endswith(b"\n"):
                break  # torn: the run was killed as it wrote this
            cause = "the log is damaged here (not UTF-8 JSON)" if records else _no_log(line)
            raise LogError(f"{path}, line {number}: {cause}.") from None
        size += len(line)
        if records and first_line_only:
            break
    if not records:
        raise LogError(f"{path}, line 1: this is not a log (it is empty).")
    return Log(path, records[0], records[1:], size)


def _lines(path: Path) -> Iterator[bytes]:
    try:
        if path.exists() and not path.is_file():  # a pipe would never answer
            raise OSError("it is not a file")
        with gzip.open(path) if is_packed(path) else path.open("rb") as file:
            while line := file.readline(_LONGEST_LINE + 1):
                yield line
    except (OSError, EOFError, zlib.error) as error:
        raise LogError(f"cannot read {path}: {getattr(error, 'strerror', 0) or error}.") from None


def _no_log(line: bytes) -> str:
    if line.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, b"{\0", b"\0{")):
        return "this file is UTF-16. Convert it with `iconv -f UTF-16 -t UTF-8`"
    if mend := {b"{": "jq -c .", b"[": "jq -c '.[]'"}.get(line.strip(codecs.BOM_UTF8 + b" \r\n")):
        return f"this JSON was pretty-printed. Put each record back on one line with `{mend}`"
    return "this is not a log (not UTF-8 JSON)"


def _parse(line: bytes, run: dict[str, Any] | None) -> Any:
    record = json.loads(line.removeprefix(codecs.BOM_UTF8).decode())
    kind = str(record.get("type")) if isinstance(record, dict) else ""
    if not run and kind != "run":
        raise LogError("this is not a log (it does not open with a run record)")
    if run and kind == "run":
        raise LogError("a second run begins here, but a log holds one")
    if kind == "run" and record.get("format") in range(FORMAT + 1, 1000):
        raise LogError(
            f"the log has format {record.get('format')}, and this release reads formats up to "
            f"{FORMAT}. For a newer format, upgrade honest-adventure"
        )
    if kind not in TYPES:
        raise LogError("the log is damaged here (it is not a record of a known type)")
    known_prompts.upgrade(record, run or record)
    if found := type_error(record, TYPES[kind]):
        raise LogError(f"the log is damaged here ({found})")
    return record
