"""`--resume` and `--fork`: first play a log back through the loop, and then play on."""

from contextlib import closing
from dataclasses import replace

from games import SetupError
from harness import LOG_FORMAT

from ..log import reader, writer
from ..log.endings import ending
from ..log.reader import Log
from ..log.records import ResumeRecord, Settings, changeable
from ..log.writer import LockedFile
from .connect import connect
from .game import reopen_game
from .invocation import Flags, Invocation
from .options import check_options
from .playback import Playback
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

        reason = ends_at_once(log, settings)
        has_that_ending = log.end and log.end["reason"] == reason  # if not, it is still owed it
        if reason and has_that_ending:
            _refuse_if_final(reason)
            _say_which_limit(log, reason)
            return 0

        return _go_on(invocation, log, settings, file)


def fork(invocation: Invocation) -> int:
    """Copy a run's first turns into a new log, go on from there, and return the exit status."""
    parent = reader.read(reader.turns_file(invocation.flags["fork"]))
    log = _part_to_copy(parent, invocation.flags)

    # The limits are the parent's latest, even if it was given them after this turn.
    limits = {"turns": parent.settings["turns"], "max_cost": parent.settings["max_cost"]}
    invocation = replace(invocation, flags=limits | invocation.flags)
    settings = continued_settings(log.settings, invocation.flags)
    _refuse_if_hopeless(log, settings)
    if reason := ends_at_once(log, settings):
        _refuse_if_final(reason)
        _say_which_limit(log, reason)

    parent_label = parent.label_at(invocation.flags["at_turn"])
    return _go_on(invocation, log, settings, parent_label=parent_label)


def _go_on(
    invocation: Invocation,
    log: Log,
    settings: Settings,
    file: LockedFile | None = None,
    parent_label: str | None = None,
) -> int:
    """A resume gives its log's `file`, to write on in. A fork gives its `parent_label` instead."""
    check_options(log.settings)
    game = reopen_game(log.settings, invocation.flags)
    settings, senders = connect(invocation, settings, log)
    marker: ResumeRecord = {
        "type": "resume" if file else "fork",
        "turn": len(log.turns),
        "versions": versions(),
        "settings": changeable(settings),
    }

    with closing(Playback(log, game, will_play_on=True)) as playback:
        playback.play_back()  # nothing is written or paid for until this has gone well

        session = Session(invocation, settings, senders)
        try:
            if file:
                session.continue_log(file, log, marker)
            else:
                marker["parent_label"] = parent_label
                session.start_log(log.run, [*log.rest, marker])
            run = playback.hand_over(marker, session)
            run.play()
        except BaseException as error:  # even after Ctrl-C, the log gets an ending
            return session.stop(error)
        return session.finish(run.end)


def _part_to_copy(parent: Log, flags: Flags) -> Log:
    """The parent's first turns, under a first record that names the parent."""
    turn = flags["at_turn"]
    if turn > len(parent.turns):
        raise SetupError(f"{parent.path} has {len(parent.turns)} turns. Choose a lower --at-turn.")

    run = parent.run.copy()
    run["format"] = LOG_FORMAT
    run["label"] = flags.get("label", parent.label_at(turn))
    run["forked_from"] = {"log": parent.path.name, "turn": turn}
    log = parent.first_turns(turn)._replace(run=run)

    starts_forgetting = "forget" in flags and not log.settings["forget"]
    if starts_forgetting and not log.tally().life_is_over:
        ends = [t["turn"] for t in parent.turns if t["game_over"] or t["out_of_turns"]]
        last_turns = ", ".join(str(turn) for turn in ends) or "none"
        raise SetupError(f"--forget needs a turn that ended a life. This run's: {last_turns}.")
    return log


def _refuse_if_hopeless(log: Log, settings: Settings) -> None:
    tally = log.tally()
    if settings["player"] == "demo":
        raise SetupError("a demo has no model to go on with. Start a new run.")
    if settings["turns"] < tally.turns:
        raise SetupError(f"--turns counts the whole run, which has {tally.turns} already.")
    if ends_at_once(log, settings) == "cost_unknown":
        raise SetupError("what this run has cost is unknown. To go on, give --max-cost none.")


def ends_at_once(log: Log, settings: Settings) -> str | None:
    """The ending that the run would meet again under these settings, before any new turn."""
    tally = log.tally()
    tally.add({"type": "resume"})
    return tally.ending(settings)


def _refuse_if_final(reason: str) -> None:
    if not ending(reason).resumable:
        raise SetupError(f"this run ended for good, as {reason}. {_FORK_EARLIER}")


def _say_which_limit(log: Log, reason: str) -> None:
    limit, _value = ending(reason).go_on_with.split()
    turn = len(log.turns)
    print(f"At turn {turn} this run has reached its limit. To go on, give a higher {limit}.")
