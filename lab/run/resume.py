"""`--resume` and `--fork`: play a log back through the loop, and go on live where it stops."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from typing import Literal

from games import SetupError

from ..log import reader, writer
from ..log.endings import ending
from ..log.reader import Log
from ..log.records import FORMAT, ResumeRecord, Settings, changeable
from .connect import connect
from .game import reopen_game
from .invocation import Flags, Invocation
from .playback import Playback, check_options
from .session import Session
from .settings import continued_settings, versions
from .stopping import warn

_FORK_EARLIER = "Branch off earlier with --fork LOG --at-turn N."


def resume(invocation: Invocation) -> int:
    """Go on with a run in its own log, and return the exit status."""
    if "log_dir" in invocation.flags:
        warn("--log-dir is ignored: a resumed run goes on in its own log.")

    # Locked before it is read, so that no other process can add to it in between.
    path = reader.turns_file(invocation.flags["resume"])
    with closing(writer.lock_log(path)) as file:
        log = reader.read(path)
        settings = continued_settings(log.settings, invocation.flags)
        _refuse_if_hopeless(log, settings)

        # A log that was cut off at its very last moment is still owed its ending.
        reason = _ends_at_once(log, settings)
        if reason and log.end and log.end["reason"] == reason:
            _say_why_it_stops(log, reason)
            return 0

        def open_log(session: Session, marker: ResumeRecord) -> None:
            session.continue_log(file, log, marker)

        return _go_on(invocation, "resume", log, settings, open_log)


def fork(invocation: Invocation) -> int:
    """Copy a run's first turns into a new log, go on from there, and return the exit status."""
    parent = reader.read(reader.turns_file(invocation.flags["fork"]))
    inherited_label = _label_at(parent, invocation.flags["at_turn"])
    log = _part_to_copy(parent, invocation.flags, inherited_label)

    # The limits are the parent's latest, even if it was given them after this turn.
    limits = {"turns": parent.settings["turns"], "max_cost": parent.settings["max_cost"]}
    invocation = replace(invocation, flags=limits | invocation.flags)
    settings = continued_settings(log.settings, invocation.flags)
    _refuse_if_hopeless(log, settings)
    if reason := _ends_at_once(log, settings):
        _say_why_it_stops(log, reason)

    def open_log(session: Session, marker: ResumeRecord) -> None:
        marker["parent_label"] = inherited_label
        session.start_log(log.run, [*log.rest, marker])

    return _go_on(invocation, "fork", log, settings, open_log)


def _go_on(
    invocation: Invocation,
    kind: Literal["resume", "fork"],
    log: Log,
    settings: Settings,
    open_log: Callable[[Session, ResumeRecord], None],
) -> int:
    """Nothing is written or paid for until the whole log has played back as it should."""
    check_options(log.settings)
    game = reopen_game(log.settings, invocation.flags)
    settings, senders = connect(invocation, settings, log)
    marker: ResumeRecord = {
        "type": kind,
        "turn": len(log.turns),
        "versions": versions(),
        "settings": changeable(settings),
    }

    with Session(invocation, settings, senders) as session:
        playback = Playback(
            log.run,
            [*log.rest, marker],
            game,
            live=session,
            at_end_of_log=lambda: open_log(session, marker),
        )
        with closing(playback):
            session.end = playback.play()
    return session.exit_status


def _label_at(log: Log, turn: int) -> str | None:
    """The label under which that turn was played. In a fork, the first turns are its parent's."""
    for record in log.resumes:
        if record["type"] == "fork" and record["turn"] >= turn:
            return record.get("parent_label")  # format 2 did not keep it
    return log.run["label"]


def _part_to_copy(parent: Log, flags: Flags, inherited_label: str | None) -> Log:
    """The parent's first turns, under a first record that names the parent."""
    turn = flags["at_turn"]
    if turn > len(parent.turns):
        raise SetupError(f"{parent.path} has {len(parent.turns)} turns. Choose a lower --at-turn.")

    run = parent.run.copy()
    run["format"] = FORMAT
    run["label"] = flags.get("label", inherited_label)
    run["forked_from"] = {"log": parent.path.name, "turn": turn}
    log = parent.first_turns(turn)._replace(run=run)

    starts_forgetting = "forget" in flags and not log.settings["forget"]
    if starts_forgetting and not log.tally().game_over:
        last_turns = ", ".join(str(t["turn"]) for t in parent.turns if t["game_over"]) or "none"
        raise SetupError(f"--forget needs a turn that ended a life. This run's: {last_turns}.")
    return log


def _refuse_if_hopeless(log: Log, settings: Settings) -> None:
    tally = log.tally()
    if settings["player"] == "demo":
        raise SetupError("a demo has no model to go on with. Start a new run.")
    if tally.error and not ending(tally.error["reason"]).resumable:
        raise SetupError(f"this run ended for good ({tally.error['reason']}). {_FORK_EARLIER}")
    if settings["turns"] < tally.turns:
        raise SetupError(f"--turns counts the whole run, which has {tally.turns} already.")
    if _ends_at_once(log, settings) == "cost_unknown":
        raise SetupError("what this run has cost is unknown. To go on, give --max-cost none.")


def _ends_at_once(log: Log, settings: Settings) -> str | None:
    """The ending that the run would meet again under these settings, before any new turn."""
    tally = log.tally()
    tally.add({"type": "resume"})
    end = tally.ending(settings)
    if end is None:
        return None
    return str(end["reason"])


def _say_why_it_stops(log: Log, reason: str) -> None:
    if reason == "game_over":
        raise SetupError(f"this run ended for good (game_over under --no-restart). {_FORK_EARLIER}")
    limit, _value = ending(reason).go_on_with.split()
    turn = len(log.turns)
    print(f"At turn {turn} this run has reached its limit. To go on, give a higher {limit}.")
