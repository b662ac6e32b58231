"""Writing a run's two files: the log, and the transcript beside it."""

import contextlib
import fcntl
import io
import json
import os
import re
import secrets
import time
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from agents import JsonView
from games import SetupError

from .reader import is_being_written, is_packed
from .records import Settings

_LONGEST_NAME = 40  # characters, of each part of a file's name
_SECONDS_TO_LOCK = 60  # far more than a run needs to lock a draft that it has made


class LockedFile:
    """A file that we add to, and that no other run may write meanwhile.

    It remembers what it holds, so that it can be written again if it is deleted or replaced.
    """

    def __init__(self, path: Path, mode: str) -> None:
        self.path = path
        self._file = _open_locked(path, mode)
        self._data = bytearray()  # what the file should hold
        self._is_torn = False  # a write failed half way

    def keep(self, size: int | None = None) -> None:
        """Go on after the first `size` bytes of what is there, or after all of it."""
        self._file.seek(0)
        self._data = bytearray(self._file.read()[:size])
        self._file.seek(len(self._data))
        self._file.truncate()
        if self._data and not self._data.endswith(b"\n"):
            self.append(b"\n")

    def append(self, data: bytes) -> None:
        if self._is_torn:
            return  # anything more would leave the torn line in the middle of the file

        self._is_torn = True
        if not self._is_intact():
            self._start_again()
        self._write(data)
        self._data += data
        self._is_torn = False

    def rename(self, path: Path) -> None:
        self.path = self.path.rename(path)

    def close(self) -> None:
        self._file.close()

    def _write(self, data: bytes) -> None:
        while data:
            written = self._file.write(data)
            data = data[written:]

    def _is_intact(self) -> bool:
        try:
            found = self.path.stat()
        except FileNotFoundError:
            return False
        is_ours = os.path.samestat(found, os.fstat(self._file.fileno()))
        return is_ours and found.st_size == len(self._data)

    def _start_again(self) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with contextlib.suppress(FileNotFoundError):  # what took its place may be somebody's work
            self.path.rename(f"{self.path}.displaced-{secrets.token_hex(2)}")
        self._file.close()
        self._file = _open_locked(self.path, "xb")
        self._write(bytes(self._data))


def create_log(folder: Path, first: Settings, rest: Sequence[JsonView]) -> LockedFile:
    """A new log that holds these records. It appears with all of them, or not at all.

    Half of a fork would pass for a run with its parent's settings.
    """
    # The random tail keeps apart the runs of many machines.
    stamp = f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}-{secrets.token_hex(2)}"
    draft = folder / f".draft-{stamp}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _remove_drafts_of_killed_runs(folder)
        log = LockedFile(draft, "xb")
        log.append(b"".join(as_line(record) for record in (first, *rest)))
        log.rename(folder / f"turns-{stamp}-{_name_of(first)}.jsonl")
    except OSError as error:
        with contextlib.suppress(OSError):
            draft.unlink()
        raise no_room_for_a_log(folder, error) from None
    return log


def _name_of(run: Settings) -> str:
    """The game, the model and the seed, so that grep's answer tells which run it is from."""
    names = [run["game"], run["model"] or run["player"], f"seed{run['seed']}"]
    if run["game_path"] and run["about"]["sha256"]:
        names.insert(1, Path(run["about"]["title"]).stem)
    return "-".join(re.sub(r"[^A-Za-z0-9.]+", "-", name)[:_LONGEST_NAME] for name in names)


def no_room_for_a_log(folder: Path, error: OSError) -> SetupError:
    return SetupError(f"cannot make a log in {folder}: {error.strerror}. Choose another --log-dir.")


def _remove_drafts_of_killed_runs(folder: Path) -> None:
    """A live run locks its draft before it writes to it, and the lock ends with the process."""
    for draft in folder.glob(".draft-*"):
        with contextlib.suppress(OSError):
            found = draft.stat()
            may_be_new = not found.st_size and time.time() - found.st_mtime < _SECONDS_TO_LOCK
            if not may_be_new and not is_being_written(draft):
                draft.unlink()


def lock_log(path: Path) -> LockedFile:
    """An earlier log, to be resumed. Nothing in it changes until `keep` is called."""
    if is_packed(path):
        raise SetupError(f"{path} is gzipped, and cannot be added to. Run gunzip on it first.")
    return _open_to_add_to(path, "r+b")


def open_transcript(log: Path) -> LockedFile:
    transcript = _open_to_add_to(transcript_path(log), "a+b")
    transcript.keep()
    return transcript


def _open_to_add_to(path: Path, mode: str) -> LockedFile:
    try:
        return LockedFile(path, mode)
    except OSError as error:
        cure = "Copy the log to a folder that you can write in, and resume it there."
        raise SetupError(f"cannot write to {path}: {error.strerror}. {cure}") from None


def transcript_path(log: Path) -> Path:
    return log.with_name(f"transcript-{log.stem.removeprefix('turns-')}.log")


def as_line(record: JsonView) -> bytes:
    """A record as the log holds it. One that a fork has copied keeps its time."""
    when = record.get("time") or datetime.now(UTC).isoformat()
    return json.dumps({**record, "time": when}).encode() + b"\n"


def _open_locked(path: Path, mode: str) -> io.FileIO:
    file = io.FileIO(path, mode)  # unbuffered, so that a kill loses nothing that was written
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)  # the lock ends with the process
    except BlockingIOError:
        file.close()
        raise SetupError(f"another process is writing {path}. Let it end first.") from None
    return file
