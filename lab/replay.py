"""`replay`: a log through the renderer again."""

import sys
import time
from pathlib import Path

import tui
from games import SetupError
from harness import Tally

from .log import reader
from .run.display import Display


def replay(path: Path, first: int, last: int | None, pace: float) -> int:
    log = reader.read(reader.turns_file(path))
    turns = len(log.turns)
    if first > max(turns, 1) or (last and first > last):
        raise SetupError(f"that range holds none of this run's {turns} turns.")
    show, tally = Display(tui.console(sys.stdout), log.run), Tally()
    to_the_end = not last or last >= turns
    for record in log.records:
        in_range = first <= tally.turns + 1 and (to_the_end or tally.turns < (last or 0))
        tally.add(record)
        if in_range or record["type"] == "run":
            show.record(
                tally.end(record["reason"], record["detail"]) if record["type"] == "end" else record
            )
            time.sleep(pace if record["type"] == "turn" else 0)
        else:
            show.follow(record)
    if to_the_end and not log.end:
        show.line("The log has no ending: the run was cut off, or is still going.")
    return 0
