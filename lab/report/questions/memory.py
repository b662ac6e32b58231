"""Does the player use its memory?"""

from ..results import RunResult
from ..sections import Section, Turns
from ..steps import Step


def repeats(steps: list[Step]) -> list[int] | None:
    """The turns whose command failed, as it had before in the place where it was typed."""
    placed = [step for step in steps if step.origin]
    if not any(step.is_judged for step in placed):
        return None
    turns = []
    failures = set()
    for step in placed:
        if not step.failed:
            continue
        failure = (step.world, step.origin, step.command)
        if failure in failures:
            turns.append(step.number)
        failures.add(failure)
    return turns


def section(run: RunResult) -> Section | None:
    if not run["repeats"]:
        return None
    opening = "A command failed again in the same place at turn"
    return Section("Memory", [Turns(opening, run["repeats"])])
