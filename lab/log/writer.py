"""Appending to a run's two files."""

import contextlib
import fcntl
import json
import os
import secrets
from datetime import UTC, datetime
from pathlib import Path

from agents import JsonView
from games import SetupError

from .reader import is_packed


class _File:
    """Remembers what it holds, so that it can be written again if it is deleted or replaced."""

    def __init__(self, path: Path, mode: str) -> None:
        self.path, self._data, self._torn = path, bytearray(), False
        self._open(mode)

    def _open(self, mode: str) -> None:
        self._file = self.path.open(mode, buffering=0)
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)  # it ends with the process
        except BlockingIOError:
            self._file.close()
            raise SetupError(f"another process is writing {self.path}. Let it end first.") from None

    def keep(self, size: int | None = None) -> None:
        """Go on after the first `size` bytes of what is there, or after all of it."""
        self._file.seek(0)
        self._data = bytearray(self._file.read()[:size])
        self._file.truncate(self._file.seek(len(self._data)))
        if self._data and not self._data.endswith(b"\n"):
            self.append(b"\n")

    def append(self, data: bytes) -> None:
        if self._torn:
            return  # anything more would leave the torn line in the middle
        self._torn, is_whole = True, self._is_whole()
        self._data += data
        if not is_whole:
            self._start_again()
            data = bytes(self._data)
        while data:
            data = data[self._file.write(data) :]
        self._torn = False

    def _is_whole(self) -> bool:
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
        self._open("xb")

    def close(self) -> None:
        self._file.close()


class Writer:
    """Holds the lock on a run's log from the start, and opens its transcript in `begin`."""

    def __init__(self, path: Path, mode: str = "r+b") -> None:
        if mode == "r+b" and is_packed(path):
            raise SetupError(f"{path} is gzipped, and cannot be added to. Run gunzip on it first.")
        self.path, self._files = path, [_File(path, mode)]
        self.transcript = path.with_name(f"transcript-{path.stem.removeprefix('turns-')}.log")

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

    def begin(self, size: int) -> None:
        """Get ready to write after the log's first `size` bytes."""
        if size:
            self._files[0].keep(size)
        self._files.append(_File(self.transcript, "a+b"))
        self._files[1].keep()

    def write(self, record: JsonView) -> None:
        timed = {**record, "time": record.get("time") or datetime.now(UTC).isoformat()}
        self._files[0].append(json.dumps(timed).encode() + b"\n")

    def transcribe(self, text: str) -> None:
        self._files[1].append(text.encode(errors="replace"))

    def close(self) -> None:
        for file in self._files:
            file.close()
