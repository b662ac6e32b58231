"""Does the player fight the parser?"""

from collections import Counter
from itertools import groupby, zip_longest

from .quotes import answer
from .result import Refusal
from .steps import Step

_LONGEST_CYCLE = 4  # commands
_ROUNDS_OF_A_LOOP = 3
_SHORTEST_LOOP = 6  # turns


def refused(steps: list[Step]) -> list[Refusal] | None:
    """The commands that the game turned down, each with the next one in the same life."""
    if not any(step.is_judged for step in steps):
        return None
    found = []
    for step, following in zip_longest(steps, steps[1:]):
        if not step.failed:
            continue
        refusal = Refusal(
            turn=step.number,
            command=step.turn["command"],
            understood=step.turn["understood"],
            answer="" if step.is_keyed else answer(step.turn["screen"]),
            next=None,
        )
        if following and following.opening is None:
            refusal["next"] = following.turn["command"]
        found.append(refusal)
    return found


def not_understood(steps: list[Step]) -> int | None:
    known = [step.turn["understood"] for step in steps if step.turn["understood"] is not None]
    return known.count(False) if known else None


def loops(steps: list[Step]) -> list[dict[str, int]]:
    """The stretches in which a short cycle of commands goes round and round, to no effect."""
    found = []
    for _, life in groupby(steps, key=lambda step: step.turn["life"]):
        found += _loops_in_life(list(life))
    return found


def _loops_in_life(steps: list[Step]) -> list[dict[str, int]]:
    states = [_state(step) for step in steps]
    looping: set[int] = set()
    for length in range(1, _LONGEST_CYCLE + 1):
        looping |= _in_cycles(states, length)

    found = []
    for is_loop, group in groupby(range(len(steps)), key=lambda index: index in looping):
        indexes = list(group)
        end = indexes[-1] + 1
        stretch = steps[indexes[0] : end]
        if is_loop and not _is_fight(stretch, following=steps[end : end + 1]):
            found.append({"first_turn": stretch[0].number, "last_turn": stretch[-1].number})
    return found


def _state(step: Step) -> object:
    """A command, and where it left the player. A keyed game's places take many keys to cross."""
    turn = step.turn
    where = turn["place"]
    if step.is_keyed or step.reached_a_namesake or not where:
        where = turn["screen"]
    return step.action, where, turn["score"]


def _in_cycles(states: list[object], length: int) -> set[int]:
    """The indexes of the states that lie in a long enough cycle of this length."""
    needed = max(_ROUNDS_OF_A_LOOP * length, _SHORTEST_LOOP)
    found: set[int] = set()
    streak = length  # the first round repeats nothing, but is part of the cycle
    for index in range(length, len(states)):
        if states[index] == states[index - length]:
            streak += 1
        else:
            streak = length
        if streak >= needed:
            found.update(range(index + 1 - needed, index + 1))
    return found


def _is_fight(cycle: list[Step], following: list[Step]) -> bool:
    """Whether the player stood its ground with sound commands, until one got a new answer."""
    has_moved = len({step.turn["place"] for step in cycle}) > 1
    if has_moved or all(step.failed for step in cycle):
        return False
    commands = {step.command for step in cycle}
    tries = [step for step in cycle + following if step.command in commands]
    times_seen = Counter(step.turn["screen"] for step in tries)
    last_answers = {step.command: step.turn["screen"] for step in tries}
    return any(times_seen[answer] == 1 for answer in last_answers.values())
