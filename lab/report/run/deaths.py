"""How lives were lost, won or ended, and whether that had happened in the same way before."""

import re

from .quotes import last_words
from .result import Fate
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
