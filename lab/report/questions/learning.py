"""Does the player learn from one life to the next?"""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from harness import Tally

from ...log.reader import Log
from ...log.records import Record, TurnRecord
from ..charts import Line, LineChart, line_chart
from ..results import Fate, LifeResult, RunResult
from ..sections import (
    Cell,
    Figures,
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
        if record["type"] != "call":  # which holds no score, and is slow to add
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
    last = turns[-1]
    counts = dict(last["counts"])
    if closing := last["closing"] or tally.closing:
        counts |= closing["counts"]
    deaths = [turn["deaths"] for turn in turns if turn["deaths"] is not None]
    wins = [won for turn in turns if (won := turn.get("won")) is not None]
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
        won=max(wins, default=None),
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


def mean_lead(every: list[LifeResult]) -> float | None:
    """The run's learning: the later lives' mean gain, less the first life's."""
    leads = [_lead(life, every[0]) for life in every[1:]]
    known = [lead for lead in leads if lead is not None]
    return fmean(known) if known else None


def _lead(life: LifeResult, first: LifeResult) -> int | None:
    """A later life's gain, less the first life's."""
    if first["won"]:  # there was nothing left to learn
        return None
    to_beat = first["gain"]
    if _had_less_time(life, first):
        to_beat = first["gains"][life["turns"] - 1]
    if life["gain"] is None or to_beat is None:
        return None
    return life["gain"] - to_beat


def _had_less_time(life: LifeResult, first: LifeResult) -> bool:
    """Whether the run's end left this life fewer turns than the first life played."""
    return life["cut_short"] and life["turns"] < first["turns"]


def chart(run: RunResult, top: float = 0) -> LineChart | None:
    """Each life's gain against the turn within that life. The axis reaches at least to `top`."""
    lines = []
    for life in run["by_life"]:
        if life["gain"] is None:
            continue
        gains = enumerate([0, *life["gains"][:-1], life["gain"]])
        known = {turn: gain for turn, gain in gains if gain is not None}
        lines.append(Line(f"life {life['life']}: {life['gain']:+}", known, is_stepped=True))
    if len(lines) < 2:
        return None
    memory = "wiped" if run["forget"] else "kept"
    title = f"{run['about']['title']}, seed {run['seed']}, with its memory {memory}"
    return line_chart(title, "Turn within the life", "Gain (points)", lines, top)


def section(run: RunResult) -> Section | None:
    parts: list[Part] = []
    if len(run["by_life"]) > 1:
        parts += _lives_parts(run)
    elif run["fates"]:
        parts.append(Paragraph(_one_life(run)))
    if run["fates"]:
        parts += [Paragraph(_deaths_sentence(run["fates"])), _fates_table(run["fates"])]
    if not parts:
        return None
    return Section("Learning: does it do better in a later life?", parts)


def _lives_parts(run: RunResult) -> list[Part]:
    every = run["by_life"]
    parts: list[Part] = [Paragraph(_verdict(run)), Paragraph(_summary(every))]
    if curves := chart(run):
        parts.append(Figures([curves]))
    parts += [_lives_table(every), *_counts_table(every)]
    if run["forget"]:
        parts.append(note("Under --forget, a life cannot learn from those before it."))
    return parts


def _verdict(run: RunResult) -> str:
    if run["by_life"][0]["won"]:
        return "Its learning is unknown: it won its first life, so there was nothing to learn."
    if run["learning"] is None:
        return "Its learning is unknown, as the game told too few scores."
    return f"Its learning is {run['learning']:+z.1f}: the later lives' mean gain, less the first's."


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
        return f"The {len(every)} lives lasted from {min(lengths)} to {max(lengths)} turns."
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
    if life["out_of_turns"]:
        return f"{life['life']} (out of turns)"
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
    if _had_less_time(life, first):
        return f"{lead:+} over {counted(life['turns'], 'turn')}"
    return f"{lead:+}"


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
    if fate["won"]:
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
        sentences.append(f"The game ended {times(others)} with no known death or win.")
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
