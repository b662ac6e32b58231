"""`replay`: a log as the show again, or as its transcript."""

import sys
import time
from pathlib import Path

from agents import JsonView
from games import SetupError
from harness import Tally

from .brief import Brief
from .log import reader
from .log.endings import ending_after
from .run.cards import Narrator


def replay(path: Path, first: int, last: int | None, pace: float, brief: bool) -> int:
    """Show the turns from `first` to `last`, and wait `pace` seconds after each."""
    log = reader.read(reader.turns_file(path))
    turns = len(log.turns)
    if first > max(turns, 1) or (last and first > last):
        raise SetupError(f"that range holds none of this run's {turns} turns.")
    if last is None or last >= turns:
        last = turns + 1  # the ending comes after the last turn

    earlier = log.first_turns(first - 1).rest
    show = Brief(sys.stdout, log, earlier) if brief else Narrator(sys.stdout, log.run, earlier)
    show.record(log.run)

    tally = Tally.of(earlier)
    record: JsonView
    for record in log.rest[len(earlier) :]:
        if tally.turns >= last:
            break
        tally.add(record)
        if record["type"] == "end":  # its totals are added up anew, and not taken on trust
            record = ending_after(tally, record)

        show.record(record)
        if record["type"] == "turn" and pace:
            time.sleep(pace)

    if last > turns and not log.end:
        if reader.is_being_written(log.path):
            print("This run is still going.")
        else:
            print("The log has no ending: the run was cut off.")
    return 0
