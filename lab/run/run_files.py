"""The two files that a run keeps as it goes."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from agents import JsonView

from ..log import writer
from ..log.reader import Log
from ..log.records import Record, Settings
from ..log.writer import LockedFile
from .cards import Narrator


class RunFiles:
    """A log, and the transcript that is written from the same records."""

    def __init__(self, log: LockedFile, first: Settings, earlier: Sequence[Record] = ()) -> None:
        self.log = log
        self._transcript = writer.open_transcript(log.path)
        self._lines = io.StringIO()
        self._narrator = Narrator(self._lines, first, earlier)

    @classmethod
    def create(cls, folder: Path, first: Settings, rest: Sequence[Record]) -> Self:
        """New files that begin with these records."""
        files = cls(writer.create_log(folder, first, rest), first)
        for record in (first, *rest):
            files._transcribe(record)
        return files

    @classmethod
    def reopen(cls, file: LockedFile, log: Log) -> Self:
        """The files of an earlier run. A transcript that is lost is written again."""
        file.keep(log.size)  # all but a torn last line
        if writer.transcript_path(log.path).exists():
            return cls(file, log.run, log.rest)

        files = cls(file, log.run)
        for record in log.records:
            files._transcribe(record)
        return files

    def write(self, record: JsonView) -> None:
        self.log.append(writer.as_line(record))
        self._transcribe(record)

    def close(self) -> None:
        self.log.close()
        self._transcript.close()

    def _transcribe(self, record: JsonView) -> None:
        self._narrator.record(record)
        self._transcript.append(self._lines.getvalue().encode(errors="replace"))
        self._lines.seek(0)
        self._lines.truncate()
