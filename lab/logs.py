"""A run's two files: finding them, reading the records, and appending to both."""

import codecs
import fcntl
import json
import re
import secrets
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import tui
from agents import Json
from games import SetupError
from harness import Tally

from . import cards, shapes


class LogError(Exception):
    """A file is no log, is too new, or is damaged."""


class Log(NamedTuple):
    path: Path
    records: list[Json]
    size: int  # in bytes, without a torn last line

    @property
    def settings(self) -> Json:
        """The `run` record, as the last resume or fork left it."""
        settings = dict(self.records[0])
        for record in self.of("resume", "fork"):
            settings |= shapes.changeable(record["settings"])
        return settings

    @property
    def end(self) -> Json | None:
        return self.records[-1] if self.records[-1]["type"] == "end" else None

    def of(self, *types: str) -> list[Json]:
        return [record for record in self.records if record["type"] in types]

    def tally(self) -> Tally:
        tally = Tally()
        for record in self.records:
            tally.add(record)
        return tally


def turns_file(path: Path) -> Path:
    """The full record, given either of a run's two files."""
    if named := re.fullmatch(r"transcript-(.*)\.log", path.name):
        path = path.with_name(f"turns-{named[1]}.jsonl")
    if not path.is_file():
        cause = "is not a file" if path.exists() else "does not exist"
        raise SetupError(f"{path} {cause}. A run's record is its turns-STAMP.jsonl.")
    return path


def _transcript_file(path: Path) -> Path:
    return path.with_name(f"transcript-{path.stem.removeprefix('turns-')}.log")


def read(path: Path) -> Log:
    path, size = turns_file(path), 0
    records: list[Json] = []
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            try:
                if line.strip():
                    records.append(_parse(line, is_first=not records))
            except LogError as error:
                raise LogError(f"{path}, line {number}: {error}.") from None
            except (ValueError, RecursionError):
                if records and not line.endswith(b"\n"):
                    break  # torn: the run was killed as it wrote this
                cause = "the log is damaged here" if records else "this is not a log"
                raise LogError(f"{path}, line {number}: {cause} (not UTF-8 JSON).") from None
            size += len(line)
    if not records:
        raise LogError(f"{path}, line 1: this is not a log (it is empty).")
    return Log(path, records, size)


def _parse(line: bytes, is_first: bool) -> Json:
    record: Json = json.loads(line.removeprefix(codecs.BOM_UTF8).decode())
    is_run = isinstance(record, dict) and record.get("type") == "run"
    if is_first and not is_run:
        raise LogError("this is not a log (it does not open with a run record)")
    if is_run and not is_first:
        raise LogError("a second run begins here, but a log holds one")
    if is_run and record.get("format") != shapes.FORMAT:
        raise LogError(
            f"the log has format {record.get('format')}, and this release reads format "
            f"{shapes.FORMAT}. For a newer format, upgrade honest-adventure"
        )
    if fault := shapes.fault(record):
        raise LogError(f"the log is damaged here ({fault})")
    return record


class Writer:
    """Appends to a run's two files. It holds a lock on them, which ends with the process."""

    def __init__(self, path: Path, mode: str = "r+b") -> None:
        self.path, self.transcript = path, _transcript_file(path)
        self._file = path.open(mode, buffering=0)
        self._show: tui.Show | None = None
        self._torn = False
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self._file.close()
            raise SetupError(f"another process is writing {path}. Let it end first.") from None

    @classmethod
    def create(cls, folder: Path) -> "Writer":
        # The random tail keeps apart the runs of many machines.
        stamp = f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}-{secrets.token_hex(2)}"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            return cls(folder / f"turns-{stamp}.jsonl", "xb")
        except OSError as error:
            cure = "Choose another --log-dir."
            raise SetupError(f"cannot make a log in {folder}: {error.strerror}. {cure}") from None

    def begin(self, run: Json, old: Log | None = None) -> None:
        """Get ready to write: from the top, or after the records of `old`."""
        is_new = not self.transcript.exists()
        self._text = self.transcript.open("a", encoding="utf-8")
        self._show = tui.Show(tui.console(self._text, width=100), run)
        if old:
            self._file.truncate(old.size)
            self._file.seek(old.size - 1)
            if self._file.read(1) != b"\n":
                self._file.write(b"\n")
            for record in old.records if is_new else ():
                self.transcribe(record)

    def write(self, record: Json) -> None:
        if self._torn:
            return  # anything more would leave the torn line in the middle
        timed = record | {"time": record.get("time") or datetime.now(UTC).isoformat()}
        line = json.dumps(timed).encode() + b"\n"
        self._torn = True
        while line:
            line = line[self._file.write(line) :]
        self._torn = False

    def transcribe(self, record: Json) -> None:
        if self._show:
            cards.draw(self._show, record)

    def close(self) -> None:
        self._file.close()
        if self._show:
            self._text.close()
