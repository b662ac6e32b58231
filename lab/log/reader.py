"""Finding logs and reading them. A log may come from anyone, so each line is checked."""

import codecs
import fcntl
import gzip
import json
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from pydantic_core import from_json

from games import SetupError
from harness import LOG_FORMAT, Tally

from . import from_python, old_formats
from .records import (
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

# In bytes, unpacked
_LONGEST_LINE = 64 * 2**20
_LARGEST_LOG = 2 * 2**30
_BUFFER = 2**18

_GZIP_MAGIC = b"\x1f\x8b"
_UTF_16_OPENINGS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, b"{\0", b"\0{")


class LogError(Exception):
    """A file is no log, is too new, or is damaged."""


class Damaged(LogError):
    """It is a log, but some line of it is not as it was written."""


class Fork(NamedTuple):
    """The turn after which a run was forked, and the settings that it had until then."""

    turn: int
    friend: str
    friend_model: str | None
    forget: bool


def _fork(turn: int, settings: ChangeableSettings) -> Fork:
    return Fork(turn, settings["friend"], settings["friend_model"], settings["forget"])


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
        """The records of resumes and of forks."""
        return [r for r in self.rest if r["type"] == "resume" or r["type"] == "fork"]

    @property
    def lost_history(self) -> bool:
        """Whether the player's server was found to have dropped old messages."""
        return any(record["type"] == "check" and record["dropped"] for record in self.rest)

    @property
    def settings_history(self) -> list[ChangeableSettings]:
        """The settings at the start, and after each resume or fork."""
        return [self.run, *(record["settings"] for record in self.resumes)]

    @property
    def settings(self) -> Settings:
        """The settings as the last resume or fork left them, and any later `limit` record."""
        settings = self.run.copy()
        for record in self.rest:
            if record["type"] == "resume" or record["type"] == "fork":
                settings = {**settings, **changeable(record["settings"])}
            elif record["type"] == "limit":
                settings["turns"] = record["turns"]
        return settings

    @property
    def forks(self) -> list[Fork]:
        """Those that changed a setting. After any other, it is the same run."""
        found = []
        for before, marker in zip(self.settings_history, self.resumes, strict=False):
            fork = _fork(marker["turn"], before)
            if marker["type"] == "fork" and fork != _fork(marker["turn"], marker["settings"]):
                found.append(fork)
        return found

    @property
    def last_fork(self) -> ResumeRecord | None:
        forks = [record for record in self.resumes if record["type"] == "fork"]
        return forks[-1] if forks else None

    @property
    def began(self) -> str:
        """The same for a run, its copies and its forks: the time of its first record."""
        if "time" in self.run:
            return self.run["time"]
        commands = json.dumps([turn["command"] for turn in self.turns])  # saved by release 0.4.0
        return f"{zlib.crc32(commands.encode()):08x}"

    @property
    def made(self) -> str:
        """When this log, or the one that it is a copy of, was made."""
        fork = self.last_fork
        return fork.get("time", self.began) if fork else self.began

    @property
    def end(self) -> EndRecord | None:
        """How the run ended. An ending that was resumed counts for nothing."""
        if not self.rest:
            return None
        last = self.rest[-1]
        if last["type"] != "end":
            return None
        return last

    def first_turns(self, count: int) -> "Log":
        """The log as it stood just after that many turns."""
        length = 0
        turns = 0
        for position, record in enumerate(self.rest, 1):
            if record["type"] == "turn" and turns < count:
                turns += 1
                length = position
        return self._replace(rest=self.rest[:length])

    def after_turn(self, count: int) -> list[Record]:
        """All that was logged after that many turns."""
        return self.rest[len(self.first_turns(count).rest) :]

    def label_at(self, turn: int) -> str | None:
        """The label under which that turn was played. A fork's first turns are its parent's."""
        for record in self.resumes:
            if record["type"] == "fork" and record["turn"] >= turn:
                return record.get("parent_label")  # format 2 did not keep it
        return self.run["label"]

    def tally(self) -> Tally:
        """Where the run stands, with its closing measure."""
        tally = Tally.of(self.rest)
        if self.end:
            tally.add_closing(self.end.get("closing"))
        return tally


def find(paths: list[Path]) -> list[Path]:
    """The logs that these files and folders hold: each once, oldest first."""
    files: dict[Path, Path] = {}
    for path in paths:
        if not path.is_dir():
            found = [turns_file(path)]
        elif not (found := logs_in(path)):
            raise SetupError(f"there are no logs in {path}. Play a run first, or name a folder.")
        for file in found:
            files[file.resolve()] = file
    return sorted(files.values(), key=lambda file: file.name)


def logs_in(folder: Path) -> list[Path]:
    """The logs in a folder and its subfolders, oldest first."""
    logs = set(folder.rglob("turns-*.jsonl"))
    for packed in folder.rglob("turns-*.jsonl.gz"):
        if packed.with_suffix("") not in logs:  # beside its original, it is the same run
            logs.add(packed)
    return sorted(logs, key=lambda path: path.name)


def turns_file(path: Path) -> Path:
    """A run's log, given either that or its transcript."""
    if transcript := re.fullmatch(r"transcript-(.*)\.log(\.gz)?", path.name):
        path = path.with_name(f"turns-{transcript[1]}.jsonl")
        packed = path.with_name(f"{path.name}.gz")
        if packed.exists() and not path.exists():
            path = packed

    if not path.exists():
        raise SetupError(f"{path} does not exist. A run's log is its turns-STAMP.jsonl.")
    if not path.is_file():
        raise SetupError(f"{path} is not a file. A run's log is its turns-STAMP.jsonl.")
    return path


def is_being_written(path: Path) -> bool:
    """Whether a run holds this log's lock just now."""
    with path.open("rb") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def is_packed(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_GZIP_MAGIC)) == _GZIP_MAGIC


def read(path: Path, first_line_only: bool = False) -> Log:
    """A whole log, checked. Raises LogError, with the line and the cause."""
    records: list[Any] = []
    size = 0
    for number, line in enumerate(_lines(path), 1):
        try:
            if len(line) > _LONGEST_LINE:
                raise LogError("this is over the limit of 64 MB a line")
            if line.strip():
                records.append(_parse(line, records))
        except _TornLine:
            break
        except LogError as error:
            raise type(error)(f"{path}, line {number}: {error}.") from None

        size += len(line)
        if records and first_line_only:
            break

    if not records:
        raise LogError(f"{path}, line 1: this is not a log (it is empty).")
    old_formats.upgrade_log(records)
    return Log(path, records[0], records[1:], size)


class _TornLine(Exception):
    """The run was killed as it wrote its last line. All before that line is sound."""


def _lines(path: Path) -> Iterator[bytes]:
    try:
        if path.exists() and not path.is_file():  # a pipe would never answer
            raise OSError("it is not a file")
        with gzip.open(path) if is_packed(path) else path.open("rb", _BUFFER) as file:
            file.seek(_LARGEST_LOG)  # a packed log is unpacked that far, but none of it is kept
            if file.read(1):
                raise OSError("it is over the limit of 2 GB a log")
            file.seek(0)

            while line := file.readline(_LONGEST_LINE + 1):
                yield line
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise LogError(f"cannot read {path}: {cause}.") from None


def _parse(line: bytes, earlier: list[Any]) -> Any:
    """One line as a record of today's format. `earlier` holds the records before it."""
    try:
        record = _json_of(line.removeprefix(codecs.BOM_UTF8))
    except (ValueError, RecursionError):
        if not earlier:
            raise LogError(_why_it_is_no_log(line)) from None
        if not line.endswith(b"\n"):
            raise _TornLine from None
        raise Damaged("the log is damaged here (not UTF-8 JSON)") from None

    kind = str(record.get("type")) if isinstance(record, dict) else ""
    if not earlier:
        _check_opening(kind, record)
    elif kind == "run":
        raise Damaged("a second run begins here, but a log holds one")
    elif kind not in TYPES:
        raise Damaged("the log is damaged here (it is not a record of a known type)")

    run = earlier[0] if earlier else record
    if run.get("player") == "python":
        from_python.fill_in(record, run)
    old_formats.upgrade_record(record, run)
    if problem := type_error(record, TYPES[kind]):
        raise Damaged(f"the log is damaged here ({problem})")
    return record


def _json_of(line: bytes) -> Any:
    try:
        return from_json(line)  # twice as fast as json.loads
    except ValueError:  # it takes no half of a surrogate pair, which a model may write
        return json.loads(line.decode())


def _check_opening(kind: str, record: Any) -> None:
    if kind != "run":
        raise LogError("this is not a log (it does not open with a run record)")
    if record.get("format") in range(LOG_FORMAT + 1, 1000):
        raise LogError(
            f"the log has format {record['format']}, and this release reads formats up to "
            f"{LOG_FORMAT}. For a newer format, upgrade honest-adventure"
        )


def _why_it_is_no_log(first_line: bytes) -> str:
    if first_line.startswith(_UTF_16_OPENINGS):
        return "this file is UTF-16. Convert it with `iconv -f UTF-16 -t UTF-8`"

    pretty = "this JSON was pretty-printed. Put each record back on one line with"
    opening = first_line.removeprefix(codecs.BOM_UTF8).strip()
    if opening == b"{":
        return f"{pretty} `jq -c .`"
    if opening == b"[":
        return f"{pretty} `jq -c '.[]'`"
    return "this is not a log (not UTF-8 JSON)"
