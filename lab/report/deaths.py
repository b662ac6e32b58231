"""How lives were lost, won or ended, and whether that had happened in the same way before."""

import re

from .results import Fate
from .screens import last_words
from .sections import Cell, Paragraph, Part, Table, evidence, times, turn_link
from .steps import Step


def fates(steps: list[Step]) -> list[Fate]:
    """Each death and each win, and the game over of a life that had neither."""
    found: list[Fate] = []
    first_seen: dict[object, int] = {}
    for step in steps:
        life_has_a_fate = bool(found) and found[-1]["life"] == step.turn["life"]
        ended_otherwise = step.turn["game_over"] and not life_has_a_fate
        if not (step.died or step.won or ended_otherwise):
            continue
        fate = Fate(
            turn=step.number,
            life=step.turn["life"],
            place=step.place_reached,
            died=step.died,
            won=step.won,
            words=None if step.is_keyed else last_words(step.turn["screen"]),
            same_as=None,
        )
        for sign in _signs(step, fate):
            earlier = first_seen.setdefault(sign, step.number)
            if earlier < step.number:
                fate["same_as"] = fate["same_as"] or earlier
        found.append(fate)
    return found


def _signs(step: Step, fate: Fate) -> list[object]:
    """Deaths are alike if they are told in the same words, or follow one command in one place."""
    if fate["words"] is None:
        return []
    signs: list[object] = [(fate["died"], re.sub(r"\d+", "", fate["words"]))]
    if step.origin:
        signs.append((fate["died"], step.world, step.origin, step.action))
    return signs


def parts(found: list[Fate]) -> list[Part]:
    return [Paragraph(_summary(found)), _table(found)]


def _outcome(fate: Fate) -> str:
    if fate["died"]:
        return "died"
    if fate["won"]:
        return "won"
    return "ended"


def _summary(fates: list[Fate]) -> str:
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


def _table(fates: list[Fate]) -> Table:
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
