"""Does the player learn from one life to the next?"""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from harness import Tally
from tui import figure

from ...log.reader import Log
from ...log.records import Record
from ..results import LifeResult, RunResult
from ..sections import Cell, Section, Table, note, turn_link


def gains_by_turn(records: Sequence[Record]) -> list[int | None]:
    """The gain after each turn among these records."""
    tally = Tally()
    gains = []
    for record in records:
        tally.add(record)
        if record["type"] == "turn":
            gains.append(tally.gain)
    return gains


def lives(log: Log) -> list[LifeResult]:
    """The lives in which a turn was played."""
    records_of: dict[int, list[Record]] = defaultdict(list)
    for record in log.rest:
        if record["type"] == "life" or record["type"] == "turn":
            records_of[record["life"]].append(record)

    found = []
    for number, records in records_of.items():
        turns = [record for record in records if record["type"] == "turn"]
        if not turns:
            continue
        deaths = [turn["deaths"] for turn in turns if turn["deaths"] is not None]
        life = LifeResult(
            life=number,
            first_turn=turns[0]["turn"],
            turns=len(turns),
            gains=gains_by_turn(records),
            deaths=max(deaths, default=None),
            counts=turns[-1]["counts"],
            cut_short=not turns[-1]["game_over"],
        )
        found.append(life)
    return found


def _lead(life: LifeResult, first: LifeResult) -> int | None:
    """A life's gain minus the first life's, over the turns that both played."""
    shared = min(life["turns"], first["turns"])
    ours = life["gains"][shared - 1]
    theirs = first["gains"][shared - 1]
    if ours is None or theirs is None:
        return None
    return ours - theirs


def mean_lead(run: RunResult) -> float | None:
    """How far the later lives were ahead of the first."""
    leads = [_lead(life, run["by_life"][0]) for life in run["by_life"][1:]]
    known = [lead for lead in leads if lead is not None]
    return fmean(known) if known else None


def section(run: RunResult) -> Section | None:
    if len(run["by_life"]) < 2:
        return None
    rows: list[list[Cell]] = []
    for life in run["by_life"]:
        name = f"{life['life']} (cut short)" if life["cut_short"] else str(life["life"])
        gain = figure(life["gains"][-1], "{:+}")
        rows.append([name, turn_link(life["first_turn"]), str(life["turns"]), gain])
    lead = note(f"A later life's gain less the first's: {figure(mean_lead(run), '{:+.1f}')}.")
    return Section("Learning", [Table(["life", "from turn", "turns", "gain"], rows), lead])
