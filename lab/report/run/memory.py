"""Does the player remember what failed?"""

from .result import Retry
from .steps import Step, shared_names


def repeats(steps: list[Step]) -> list[int] | None:
    """The turns whose command failed, as it had before in the place where it was typed."""
    retries = _retries(steps)
    if retries is None:
        return None
    return [step.number for _, step, _ in retries]


def failed_on_return(steps: list[Step]) -> list[Retry] | None:
    """Those of the repeats for which the player had been away, or had begun a new life."""
    retries = _retries(steps)
    if retries is None:
        return None
    found = []
    for earlier, step, was_away in retries:
        if was_away:
            command = step.turn["command"]
            place = str(step.origin)
            found.append(
                Retry(turn=step.number, command=command, place=place, failed_at=earlier.number)
            )
    return found


def _retries(steps: list[Step]) -> list[tuple[Step, Step, bool]] | None:
    """Each failure with the last one like it, and whether the player left the place in between."""
    if not any(step.origin and step.is_judged for step in steps):
        return None
    found = []
    several_rooms = shared_names(steps)
    last_failure: dict[object, Step] = {}
    arrived_at = 0  # the turn since which the player has stayed in this place
    for step in steps:
        if step.opening is not None:
            arrived_at = step.number
        if step.failed and step.origin and step.origin not in several_rooms:
            failure = (step.world, step.origin, step.action)
            if earlier := last_failure.get(failure):
                found.append((earlier, step, earlier.number < arrived_at))
            last_failure[failure] = step
        if step.moved:
            arrived_at = step.number + 1
    return found
