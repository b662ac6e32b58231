"""A run's lives side by side, with its deaths and wins: does it learn?"""

from games import RESTORED

from ..plurals import counted, times
from ..run.result import Fate, LifeResult, RunResult
from . import run_charts
from .sections import Cell, Figures, Paragraph, Part, Section, Table, evidence, note, turn_link


def section(run: RunResult) -> Section | None:
    parts: list[Part] = []
    if len(run["by_life"]) > 1:
        parts += _lives_parts(run)
    elif run["fates"]:
        parts.append(Paragraph(_one_life(run)))
    if run["fates"]:
        parts += _fates_parts(run["fates"])
    if not parts:
        return None
    return Section("Learning: does it do better in a later life?", parts)


def _lives_parts(run: RunResult) -> list[Part]:
    every = run["by_life"]
    parts: list[Part] = [Paragraph(_verdict(run))]
    if curves := run_charts.by_life(run):
        parts.append(Figures([curves]))
    parts += [_lives_table(every), *_counts_table(every)]
    if run["forget"]:
        parts.append(note("Under --forget, a life cannot learn from those before it."))
    return parts


def _verdict(run: RunResult) -> str:
    if run["by_life"][0]["won"]:
        return "Its learning is unknown: it won its first life, so there was nothing to learn."
    if RESTORED in run["flags"]:
        return "Its learning is unknown: a life went on from an earlier life's saved game."
    if run["learning"] is None and len(run["by_life"]) == 2 and run["by_life"][1]["cut_short"]:
        return "Its learning is unknown, as the run ended before its second life did."
    if run["learning"] is None:
        return "Its learning is unknown, as the game told too few scores."
    return f"Its learning is {run['learning']:+z.1f}: the later lives' mean gain, less the first's."


def _one_life(run: RunResult) -> str:
    # The turn after a death may do no more than decline a revival.
    went_on = run["fates"][0]["turn"] < run["turns"] - 1
    if went_on:
        return "The run had only one life, since the game revived the player."
    return "The run had only one life."


def _lives_table(every: list[LifeResult]) -> Table:
    columns: dict[str, list[Cell]] = {
        "life": [_life_name(life) for life in every],
        "from turn": [turn_link(life["first_turn"]) for life in every],
        "turns": [str(life["turns"]) for life in every],
        "gain": [_signed(life["gain"]) for life in every],
        "best score": [_best_score(life) for life in every],
        "against life 1": [_signed(life["lead"]) for life in every],
        "reached earlier best": [_reached_earlier_best(life) for life in every],
    }
    return evidence(columns)


def _life_name(life: LifeResult) -> str:
    if life["cut_short"]:
        return f"{life['life']} (cut short)"
    if life["out_of_turns"]:
        return f"{life['life']} (out of turns)"
    return str(life["life"])


def _signed(points: int | None) -> str:
    if points is None:
        return ""
    return f"{points:+}"


def _best_score(life: LifeResult) -> str:
    """Shown only in place of a gain that is unknown."""
    if life["gain"] is not None or life["best_score"] is None:
        return ""
    return str(life["best_score"])


def _reached_earlier_best(life: LifeResult) -> str:
    if life["earlier_best"] is None or life["best_score"] is None:
        return ""
    if life["best_score"] < life["earlier_best"]:
        return "no"
    turns = counted(life["earlier_best_in"] or life["turns"], "turn")
    if life["gain"] is None:
        return f"within {turns}"
    return f"in {turns}"


def _counts_table(every: list[LifeResult]) -> list[Table]:
    counts = [counts_of(life) for life in every]
    if not any(counts):
        return []
    columns: dict[str, list[Cell]] = {"at the end of life": [str(life["life"]) for life in every]}
    for name in dict.fromkeys(name for one in counts for name in one):
        columns[name] = [one.get(name, "") for one in counts]
    return [evidence(columns)]


def _fates_parts(found: list[Fate]) -> list[Part]:
    return [Paragraph(_fates_summary(found)), _fates_table(found)]


def _outcome(fate: Fate) -> str:
    if fate["died"]:
        return "died"
    if fate["won"]:
        return "won"
    return "ended"


def _fates_summary(fates: list[Fate]) -> str:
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


def counts_of(life: LifeResult) -> dict[str, str]:
    """The game's own figures, such as kills. Walls are told under parser friction."""
    return {name: str(count) for name, count in life["counts"].items() if name != "walls"}
