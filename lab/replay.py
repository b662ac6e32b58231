"""`replay`: a log through the show again."""

import sys
import time
from pathlib import Path

import tui
from agents import JsonView
from games import SetupError
from harness import Tally

from .log import reader
from .run.cards import ShowWithCards


def replay(path: Path, first: int, last: int | None, pace: float) -> int:
    """Show the turns from `first` to `last`, and wait `pace` seconds after each."""
    log = reader.read(reader.turns_file(path))
    turns = len(log.turns)
    if first > max(turns, 1) or (last and first > last):
        raise SetupError(f"that range holds none of this run's {turns} turns.")
    if last is None or last >= turns:
        last = turns + 1  # the ending comes after the last turn

    show = ShowWithCards(tui.console(sys.stdout), log.run)
    show.record(log.run)

    tally = Tally()
    record: JsonView
    for record in log.rest:
        turn = tally.turns + 1  # the turn that this record leads up to
        tally.add(record)
        if record["type"] == "end":  # its totals are added up anew, and not taken on trust
            record = tally.end(record["reason"], record["detail"])

        if not first <= turn <= last:
            show.follow(record)
            continue
        show.record(record)
        if record["type"] == "turn":
            time.sleep(pace)

    if last > turns and not log.end:
        show.line("The log has no ending: the run was cut off, or is still going.")
    return 0
