"""`--once`: find the run that these settings have made already."""

import fcntl
import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ..log import reader
from ..log.endings import ending
from ..log.reader import Log
from ..log.records import Settings

# Limits may be raised on a resume, and the rest depends on the day and the machine.
_MAY_DIFFER = ("turns", "max_cost", "format", "versions", "endpoint", "seats", "time", "game_path")


@contextmanager
def earlier_run(folder: Path, settings: Settings) -> Iterator[Log | None]:
    """The log of this very run, if there is one. Its twin waits here until the block is done."""
    identity = _identity(settings)
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / ".once.lock").open("ab") as lock:
        # One byte of the file stands for each run, so other runs are not held up.
        fcntl.lockf(lock, fcntl.LOCK_EX, 1, zlib.crc32(identity.encode()))

        logs = _logs_of(identity, folder)
        logs.sort(key=lambda log: (is_finished(log, settings), len(log.turns)), reverse=True)
        yield logs[0] if logs else None


def is_finished(log: Log, asked: Settings) -> bool:
    """Whether the log has all that these settings ask for, or all that it will ever have."""
    tally = log.tally()
    if tally.turns > asked["turns"]:
        return True

    last = log.end or tally.error  # it may have been killed between a refusal and its ending
    if not last:
        return False
    if last["reason"] in ("turns", "budget"):  # limits, which may have been raised since
        return tally.ending(asked) is not None
    return not ending(last["reason"]).from_outside


def _logs_of(identity: str, folder: Path) -> list[Log]:
    paths = []
    for path in reader.logs_in(folder, "turns-*"):
        with suppress(reader.LogError):  # no run of ours, or one that never began
            if _identity(reader.read(path, first_line_only=True).run) == identity:
                paths.append(path)
    return [reader.read(path) for path in paths]


def _identity(settings: Settings) -> str:
    """All that makes a run this run and no other."""
    fields: dict[str, Any] = {n: value for n, value in settings.items() if n not in _MAY_DIFFER}
    if settings["placebo"]:  # its donor may have played on, or been gzipped
        fields["placebo"] = settings["placebo"]["log"].removesuffix(".gz")
    if settings["about"]["sha256"]:  # a story is the same under any file name
        fields["about"] = {**settings["about"], "title": None}
    return json.dumps(fields, sort_keys=True)
