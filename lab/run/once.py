"""`--once`: find the run that these settings have made already."""

import fcntl
import json
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from games import SetupError

from ..log import reader, writer
from ..log.describe import HOSTED
from ..log.endings import ending
from ..log.reader import Log
from ..log.records import LimitRecord, Settings
from .connect import would_reach_anthropic
from .invocation import Invocation
from .resume import ends_at_once
from .stopping import signals_held

_LIMITS = ("turns", "max_cost")  # a rerun may raise them
_INCIDENTAL = ("format", "versions", "time", "game_path", "seats", "endpoint", "friend_endpoint")
_MAY_DIFFER = (*_LIMITS, *_INCIDENTAL, "blind", "forked_from")  # `blind` follows from the prompts


@contextmanager
def earlier_run(folder: Path, settings: Settings) -> Iterator[Log | None]:
    """The log of this very run, if there is one.

    Another process with the same settings waits here until the block is done.
    """
    identity = _identity(settings)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = (folder / ".once.lock").open("ab")
    except OSError as error:
        raise writer.no_room_for_a_log(folder, error) from None

    with lock:
        # One byte of the file stands for each run, so other runs are not held up.
        fcntl.lockf(lock, fcntl.LOCK_EX, 1, zlib.crc32(identity.encode()))

        yield _furthest(_logs_of(identity, folder))


def _furthest(logs: list[Log]) -> Log | None:
    """A run may have several logs: copies, backups, and forks that changed nothing."""
    latest: dict[str, Log] = {}
    for log in sorted(logs, key=_latest_first):
        latest.setdefault(log.made, log)  # and not a copy or a backup of it
    return min(latest.values(), key=_furthest_first, default=None)


def _latest_first(log: Log) -> tuple[object, ...]:
    """Of equals, a copy's path is usually the longer."""
    return -len(log.rest), reader.is_packed(log.path), len(str(log.path)), log.path


def _furthest_first(log: Log) -> tuple[object, ...]:
    return _is_lost(log), -len(log.turns), log.made


def _is_lost(log: Log) -> bool:
    """Whether it can never count in a study."""
    return log.lost_history or (log.end is not None and log.end["reason"] == "refused")


def is_finished(log: Log, asked: Settings) -> bool:
    """Whether the log has all that these settings ask for, or all that it will ever have."""
    if len(log.turns) > asked["turns"]:
        return True
    if not log.end:
        return False
    how = ending(log.end["reason"])
    if how.source == "limit":  # which may have been raised since
        return ends_at_once(log, asked) == log.end["reason"]
    return not (how.from_outside and how.resumable)


def note_the_limit(log: Log, asked: Settings) -> None:
    """A run that cannot go on still belongs with those that do, so its log gets their limit."""
    if asked["turns"] <= log.settings["turns"]:
        return
    with closing(writer.lock_log(log.path)) as file, signals_held():
        log = reader.read(log.path)  # again, now that nothing can be added to it
        file.keep(log.size)
        if log.end:
            limit: LimitRecord = {"type": "limit", "turns": asked["turns"]}
            file.append(writer.as_line(limit) + writer.as_line(log.end))


def refuse_a_rehearsal(log: Log, invocation: Invocation) -> None:
    """A run on a fake must not stand in for one on Anthropic's server, nor the reverse."""
    answered = {call["role"] for call in log.calls if not call["reply"]["error"]}
    endpoints = {"player": log.settings["endpoint"], "friend": log.settings["friend_endpoint"]}
    for role in sorted(answered):
        was_hosted = endpoints[role] == HOSTED
        if was_hosted != would_reach_anthropic(invocation, role):
            this_one = "another server" if was_hosted else "Anthropic's"
            raise SetupError(
                f"--once found this run in {log.path}, but its {role} was on {endpoints[role]}, "
                f"and would now be on {this_one}. Give another --log-dir, or move that log away."
            )


def _logs_of(identity: str, folder: Path) -> list[Log]:
    """Look wherever `report` would. A log that cannot be read might be this very run."""
    logs = []
    for path in reader.logs_in(folder):
        try:
            if _identity(reader.read(path, first_line_only=True).run) == identity:
                logs.append(reader.read(path))
        except reader.LogError as error:
            raise SetupError(
                f"--once cannot tell whether this run was played already: {error} "
                f"Mend that log, or move it out of {folder}."
            ) from None
    return [log for log in logs if not log.forks]


def _identity(settings: Settings) -> str:
    """All that makes a run this run and no other."""
    fields: dict[str, Any] = {n: value for n, value in settings.items() if n not in _MAY_DIFFER}
    if settings["placebo"]:  # its donor may have played on, or been gzipped
        fields["placebo"] = settings["placebo"]["log"].removesuffix(".gz")

    # An upgrade may change a game's version or its engine. The run has been played all the same.
    about = settings["about"]
    fields["about"] = about["sha256"] or about["title"]
    if settings["game_path"] and not about["sha256"]:  # but the user chose this copy
        fields["version"] = about["version"]
    return json.dumps(fields, sort_keys=True)
