"""What each life of a run achieved, and whether the player learned from one to the next."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from games import RESTORED
from harness import Tally

from ...log.reader import Log
from ...log.records import Record, TurnRecord
from .result import LifeResult


def gains_by_turn(records: Sequence[Record]) -> list[int | None]:
    """The gain after each turn among these records."""
    tally = Tally()
    gains = []
    for record in records:
        if record["type"] != "call":  # which holds no score, and is slow to add
            tally.add(record)
        if record["type"] == "turn":
            gains.append(tally.gain)
    return gains


def lives_of(log: Log) -> list[LifeResult]:
    """The lives in which a turn was played."""
    records_of: dict[int, list[Record]] = defaultdict(list)
    for record in log.rest:
        if record["type"] == "life" or record["type"] == "turn":
            records_of[record["life"]].append(record)
    if records_of and log.end:  # it may hold a closing measure, which tells of the last life
        records_of[max(records_of)].append(log.end)

    found: list[LifeResult] = []
    for records in records_of.values():
        if any(record["type"] == "turn" for record in records):
            found.append(_life(log._replace(rest=records), _earlier_best(found)))

    went_on_from_a_save = any(RESTORED in turn["flags"] for turn in log.turns)
    if not went_on_from_a_save:
        for life in found[1:]:
            life["lead"] = _lead(life, found[0])
    return found


def learning_of(lives: list[LifeResult]) -> float | None:
    """The later lives' mean gain, less the first life's."""
    leads = [life["lead"] for life in lives if life["lead"] is not None]
    return fmean(leads) if leads else None


def _lead(life: LifeResult, first: LifeResult) -> int | None:
    if first["won"]:  # there was nothing left to learn
        return None
    if life["cut_short"] and life["turns"] < first["turns"]:  # it had less of a chance
        return None
    if life["gain"] is not None and first["gain"] is not None:
        return life["gain"] - first["gain"]
    if life["told_a_score"] and first["told_a_score"]:  # both began alike, wherever that was
        return (life["best_score"] or 0) - (first["best_score"] or 0)
    return None


def _earlier_best(earlier: list[LifeResult]) -> int | None:
    """The best score of these lives. One that gained nothing sets no mark to reach."""
    scores = [life["best_score"] for life in earlier if life["gain"] != 0]
    return max((score for score in scores if score is not None), default=None)


def _life(log: Log, earlier_best: int | None) -> LifeResult:
    """`log` holds this life's records alone."""
    turns = log.turns
    tally = log.tally()
    last = turns[-1]
    counts = dict(last["counts"])
    if closing := last["closing"] or tally.closing:
        counts |= closing["counts"]
    return LifeResult(
        life=turns[0]["life"],
        first_turn=turns[0]["turn"],
        turns=len(turns),
        gain=tally.gain,
        gains=gains_by_turn(log.rest),
        lead=None,
        best_score=tally.score.best,
        told_a_score=tally.score.was_told,
        best_in=_turns_to_reach(tally.score.best, turns),
        earlier_best=earlier_best,
        earlier_best_in=_turns_to_reach(earlier_best, turns),
        deaths=last["deaths"],
        won=last.get("won"),
        counts=counts,
        out_of_turns=last["out_of_turns"],
        cut_short=not last["game_over"] and not last["out_of_turns"],
    )


def _turns_to_reach(score: int | None, turns: list[TurnRecord]) -> int | None:
    """How many of these turns it took to have this score or more. None if it never did."""
    for count, turn in enumerate(turns, 1):
        if score is not None and turn["score"] is not None and turn["score"] >= score:
            return count
    return None
