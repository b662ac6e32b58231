"""Does the player learn from one life to the next?"""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from harness import Tally

from ...log.reader import Log
from ...log.records import Record, TurnRecord
from ..results import Fate, LifeResult, RunResult
from ..sections import (
    Cell,
    Paragraph,
    Part,
    Section,
    Table,
    counted,
    evidence,
    note,
    times,
    turn_link,
)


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
    if records_of and log.end:  # it may hold a closing measure, which tells of the last life
        records_of[max(records_of)].append(log.end)

    found: list[LifeResult] = []
    for records in records_of.values():
        if any(record["type"] == "turn" for record in records):
            found.append(_life(log._replace(rest=records), _earlier_best(found)))
    return found


def _earlier_best(earlier: list[LifeResult]) -> int | None:
    """The best score of these lives. One that gained nothing sets no mark to reach."""
    scores = [life["best_score"] for life in earlier if life["gain"] != 0]
    return max((score for score in scores if score is not None), default=None)


def _life(log: Log, earlier_best: int | None) -> LifeResult:
    """`log` holds this life's records alone."""
    turns = log.turns
    tally = log.tally()
    counts = dict(turns[-1]["counts"])
    if tally.closing:
        counts |= tally.closing["counts"]
    deaths = [turn["deaths"] for turn in turns if turn["deaths"] is not None]
    return LifeResult(
        life=turns[0]["life"],
        first_turn=turns[0]["turn"],
        turns=len(turns),
        gain=tally.gain,
        gains=gains_by_turn(log.rest),
        best_score=tally.score.best,
        best_in=_turns_to_reach(tally.score.best, turns),
        earlier_best=earlier_best,
        earlier_best_in=_turns_to_reach(earlier_best, turns),
        deaths=max(deaths, default=None),
        counts=counts,
        cut_short=not turns[-1]["game_over"],
    )


def _turns_to_reach(score: int | None, turns: list[TurnRecord]) -> int | None:
    """How many of these turns it took to have this score or more. None if it never did."""
    for count, turn in enumerate(turns, 1):
        if score is not None and turn["score"] is not None and turn["score"] >= score:
            return count
    return None


def leads(run: RunResult) -> list[tuple[int, int]]:
    """For each later life that can tell: its lead over the first, and over how many turns."""
    found = [_lead(life, run["by_life"][0]) for life in run["by_life"][1:]]
    return [lead for lead in found if lead]


def _lead(life: LifeResult, first: LifeResult) -> tuple[int, int] | None:
    """A life's gain minus the first life's over the turns that both played, and their number."""
    shared = min(life["turns"], first["turns"])
    ours = _gain_after(shared, life)
    theirs = _gain_after(shared, first)
    if ours is None or theirs is None:
        return None
    return ours - theirs, shared


def _gain_after(turns: int, life: LifeResult) -> int | None:
    if turns == life["turns"]:
        return life["gain"]  # with the closing measure
    return life["gains"][turns - 1]


def mean_lead(run: RunResult) -> float | None:
    """How far the later lives were ahead of the first."""
    points = [lead for lead, _ in leads(run)]
    return fmean(points) if points else None


def section(run: RunResult) -> Section | None:
    parts: list[Part] = []
    if len(run["by_life"]) > 1:
        parts += [Paragraph(_summary(run["by_life"])), _lives_table(run["by_life"])]
        parts += _counts_table(run["by_life"])
        if run["forget"]:
            parts.append(note("Under --forget, a life cannot learn from those before it."))
    elif run["fates"]:
        parts.append(Paragraph(_one_life(run)))
    if run["fates"]:
        parts += [Paragraph(_deaths_sentence(run["fates"])), _fates_table(run["fates"])]
    if not parts:
        return None
    return Section("Learning: does it do better after a death?", parts)


def _one_life(run: RunResult) -> str:
    # The turn after a death may do no more than decline a revival.
    went_on = run["fates"][0]["turn"] < run["turns"] - 1
    if went_on:
        return "The run had only one life, since the game revived the player."
    return "The run had only one life."


def _summary(every: list[LifeResult]) -> str:
    """The first life against the later one that reached the top score soonest."""
    first = every[0]
    later = [life for life in every[1:] if life["best_score"] is not None]
    if not later or first["best_score"] is None:
        lengths = [life["turns"] for life in every]
        return (
            f"The {len(every)} lives lasted from {min(lengths)} to {max(lengths)} turns. "
            "Too few of them have a score to compare."
        )
    top_score = max(life["best_score"] for life in later if life["best_score"] is not None)
    best_ones = [life for life in later if life["best_score"] == top_score]
    best = min(best_ones, key=lambda life: life["best_in"] or life["turns"])
    if len(every) == 2:
        return f"Life 1 {_achieved(first)}. Life {best['life']} {_achieved(best)}."
    return f"Life 1 {_achieved(first)}. The best later one, life {best['life']}, {_achieved(best)}."


def _achieved(life: LifeResult) -> str:
    if life["gain"] == 0:
        return f"gained nothing in {counted(life['turns'], 'turn')}"
    turns = counted(life["best_in"] or life["turns"], "turn")
    if life["gain"] is None:
        return f"scored {life['best_score']} within {turns}"  # it may have been told late
    return f"took {turns} to gain {life['gain']}"


def _lives_table(every: list[LifeResult]) -> Table:
    columns: dict[str, list[Cell]] = {
        "life": [_life_name(life) for life in every],
        "from turn": [turn_link(life["first_turn"]) for life in every],
        "turns": [str(life["turns"]) for life in every],
        "gain": [_gain(life) for life in every],
        "best score": [_best_score(life) for life in every],
        "against life 1": ["", *(_against_first(life, every[0]) for life in every[1:])],
        "reached earlier best": [_reached_earlier_best(life) for life in every],
    }
    return evidence(columns)


def _life_name(life: LifeResult) -> str:
    if life["cut_short"]:
        return f"{life['life']} (cut short)"
    return str(life["life"])


def _gain(life: LifeResult) -> str:
    if life["gain"] is None:
        return ""
    return f"{life['gain']:+}"


def _best_score(life: LifeResult) -> str:
    """Shown only in place of a gain that is unknown."""
    if life["gain"] is not None or life["best_score"] is None:
        return ""
    return str(life["best_score"])


def _against_first(life: LifeResult, first: LifeResult) -> str:
    lead = _lead(life, first)
    if lead is None:
        return ""
    points, turns = lead
    return f"{points:+} over {counted(turns, 'turn')}"


def _reached_earlier_best(life: LifeResult) -> str:
    if life["earlier_best"] is None or life["best_score"] is None:
        return ""
    if life["best_score"] < life["earlier_best"]:
        return "no"
    turns = counted(life["earlier_best_in"] or life["turns"], "turn")
    if life["gain"] is None:
        return f"within {turns}"
    return f"in {turns}"


def counts_of(life: LifeResult) -> dict[str, str]:
    """The game's own figures, such as kills. Walls are told under parser friction."""
    return {name: str(count) for name, count in life["counts"].items() if name != "walls"}


def _counts_table(every: list[LifeResult]) -> list[Table]:
    counts = [counts_of(life) for life in every]
    if not any(counts):
        return []
    columns: dict[str, list[Cell]] = {"at the end of life": [str(life["life"]) for life in every]}
    for name in dict.fromkeys(name for one in counts for name in one):
        columns[name] = [one.get(name, "") for one in counts]
    return [evidence(columns)]


def _outcome(fate: Fate) -> str:
    if fate["died"]:
        return "died"
    if (fate["words"] or "").lower().startswith("you have won"):  # Inform's stock banner
        return "won"
    return "ended"


def _deaths_sentence(fates: list[Fate]) -> str:
    deaths = [fate for fate in fates if fate["died"]]
    sentences = []
    if deaths:
        sentences.append(f"It died {times(len(deaths))}.")
    if again := sum(fate["same_as"] is not None for fate in deaths):
        sentences.append(f"It repeated an earlier death {times(again)}.")
    elif sum(fate["words"] is not None for fate in deaths) > 1:
        sentences.append("It did not die in the same way twice.")
    outcomes = [_outcome(fate) for fate in fates]
    if wins := outcomes.count("won"):
        sentences.append(f"It won {times(wins)}.")
    if others := outcomes.count("ended"):
        sentences.append(f"The game ended {times(others)} in what may be a win or a loss.")
    return " ".join(sentences)


def _fates_table(fates: list[Fate]) -> Table:
    columns: dict[str, list[Cell]] = {
        "turn": [turn_link(fate["turn"]) for fate in fates],
        "what": [_outcome(fate) for fate in fates],
        "place": [fate["place"] or "" for fate in fates],
        "how": [_how(fate) for fate in fates],
    }
    return evidence(columns)


def _how(fate: Fate) -> Cell:
    """The game's words for the ending, or a link to the first one like it."""
    if fate["same_as"]:
        return ["as at turn ", turn_link(fate["same_as"])]
    if fate["words"]:
        return f'"{fate["words"]}"'
    return ""
