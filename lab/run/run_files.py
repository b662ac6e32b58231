"""The two files that a run keeps as it goes."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import tui
from agents import JsonView

from ..log import writer
from ..log.reader import Log
from ..log.records import Record, Settings
from ..log.writer import LockedFile
from .cards import ShowWithCards

_TRANSCRIPT_WIDTH = 100  # columns


class RunFiles:
    """A log, and the transcript that the show draws from the same records."""

    def __init__(self, log: LockedFile, first: Settings, earlier: Sequence[Record] = ()) -> None:
        self.log = log
        self._transcript = writer.open_transcript(log.path)
        self._drawn = io.StringIO()
        self._show = ShowWithCards(tui.console(self._drawn, _TRANSCRIPT_WIDTH), first, earlier)

    @classmethod
    def create(cls, folder: Path, first: Settings, rest: Sequence[Record]) -> Self:
        """New files that begin with these records."""
        records = [first, *rest]
        files = cls(writer.create_log(folder, records), first)
        for record in records:
            files._transcribe(record)
        return files

    @classmethod
    def reopen(cls, file: LockedFile, log: Log) -> Self:
        """The files of an earlier run. A transcript that is lost is drawn again."""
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
        self._show.record(record)
        self._transcript.append(self._drawn.getvalue().encode(errors="replace"))
        self._drawn.seek(0)
        self._drawn.truncate()
