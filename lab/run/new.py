"""A new run, from top to bottom."""

from dataclasses import replace

import harness
import tui
from games import Game, SetupError

from ..log.records import Settings
from . import once
from .connect import connect
from .game import open_game
from .invocation import GAME_FLAGS, Invocation
from .resume import resume
from .seats import Seats
from .session import Session
from .settings import new_settings, with_defaults


def new_run(invocation: Invocation) -> int:
    """Play the run that the flags ask for, and return the exit status."""
    if "once" in invocation.flags and "seed" not in invocation.flags:
        raise SetupError("--once needs a --seed, by which the run is known again.")

    flags = with_defaults(invocation.flags)
    game = open_game(flags)
    settings = new_settings(flags, game)

    if "once" in flags:
        return _play_once(invocation, settings, game)
    return _connect_and_play(invocation, settings, game)


def _connect_and_play(invocation: Invocation, settings: Settings, game: Game) -> int:
    settings, senders = connect(invocation, settings)  # the first requests, which are free

    session = Session(invocation, settings, senders)
    seats = Seats(settings, session)
    try:
        session.start_log(settings)
        run = harness.play(
            game,
            seats.player,
            seats.friend,
            turns=settings["turns"],
            life_turns=settings["life_turns"],
            seed=settings["seed"],
            max_cost=settings["max_cost"],
            restart=settings["restart"],
            forget=settings["forget"],
            record=session.record,
            watch=session.watch,
            check=session.check,
        )
    except BaseException as error:  # even after Ctrl-C, the log gets an ending
        return session.stop(error)
    return session.finish(run.end)


def _play_once(invocation: Invocation, settings: Settings, game: Game) -> int:
    """Play the run only as far as the log folder does not have it yet."""
    with once.earlier_run(invocation.log_folder, settings) as log:
        if log is None:
            return _connect_and_play(invocation, settings, game)

        once.refuse_a_rehearsal(log, invocation)
        if once.is_finished(log, settings):
            once.note_the_limit(log, settings)
            print(tui.harmless(f"Played already: {log.path}"), file=invocation.out)
            return 0

        flags = {
            "resume": log.path,
            "turns": settings["turns"],
            "max_cost": settings["max_cost"],
            **invocation.given("placebo", *GAME_FLAGS),
        }
        return resume(replace(invocation, flags=flags))
