"""Does the player remember what failed?"""

from ..results import Retry, RunResult
from ..sections import Cell, Paragraph, Part, Section, Table, quoted, times, turn_link
from ..steps import Step, shared_names

_NO_RETRY = "As far as the log tells, it never came back to a place and failed in the same way."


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


def section(run: RunResult) -> Section | None:
    if run["failed_on_return"]:
        parts = _retry_parts(run["failed_on_return"])
    elif run["failed_on_return"] is not None and run["refused"]:
        parts = [Paragraph(_NO_RETRY)]
    else:
        return None
    return Section("Memory: does it fail again where it has failed before?", parts)


def _retry_parts(found: list[Retry]) -> list[Part]:
    rows: list[list[Cell]] = []
    for retry in found:
        turns = [turn_link(retry["failed_at"]), turn_link(retry["turn"])]
        rows.append([quoted(retry["command"]), retry["place"], *turns])
    return [
        Paragraph(f"It came back to a place and failed there in the same way {times(len(found))}."),
        Table(["command", "place", "failed at turn", "again at turn"], rows, is_evidence=True),
    ]
