"""`--once`: find the run that these settings have made already."""

import fcntl
import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..log import reader
from ..log.endings import ending
from ..log.records import Settings

# Limits may be raised on a resume, and the rest depends on the day and the machine.
_MAY_DIFFER = ("turns", "max_cost", "format", "versions", "endpoint", "seats", "time", "game_path")


def _identity(run: Settings) -> bytes:
    donor = run["placebo"] and run["placebo"]["log"].removesuffix(".gz")  # it may have grown
    about = {**run["about"], "title": run["about"]["sha256"] or run["about"]["title"]}
    same = {**run, **dict.fromkeys(_MAY_DIFFER), "placebo": donor, "about": about}
    return json.dumps(same, sort_keys=True).encode()


@contextmanager
def earlier_run(folder: Path, run: Settings) -> Iterator[reader.Log | None]:
    """Until the block is done, any other job with these settings waits here."""
    folder.mkdir(parents=True, exist_ok=True)
    identity, found = _identity(run), []
    with (folder / ".once.lock").open("ab") as lock:
        fcntl.lockf(lock, fcntl.LOCK_EX, 1, zlib.crc32(identity))  # a byte stands for each run
        for path in reader.logs_in(folder, "turns-*"):
            with suppress(reader.LogError):  # no run of ours, or one that never began
                if _identity(reader.read(path, first_line_only=True).run) == identity:
                    found.append(path)
        logs = [reader.read(path) for path in found]
        yield max(logs, key=lambda log: (is_finished(log, run), len(log.turns)), default=None)


def is_finished(log: reader.Log, asked: Settings) -> bool:
    tally = log.tally()
    last = log.end or tally.error  # it may have been killed between a refusal and its ending
    how = ending(last["reason"] if last else None)
    if how.source == "limit" and how.go_on_with:  # which may have been raised
        return tally.ending(asked) is not None
    return not how.from_outside or tally.turns > asked["turns"]
