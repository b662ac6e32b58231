"""The index to a page's transcript: each gain, death, win, new life, secret word and flag."""

from collections import defaultdict

from ..run.result import RunResult
from ..run.steps import Step
from .sections import Link, Moment, Moments, Section, quoted, turn_link


def section(run: RunResult, steps: list[Step]) -> Section | None:
    used = defaultdict(list)
    for use in [*(run["foreknowledge"] or []), *(run["telling_names"] or [])]:
        used[use["turn"]].append(f"{use['word']}, in the {use['source']}'s {use['where']}")

    found = []
    best: int | None = None  # in this life
    for step in steps:
        if step.opening is not None:
            best = step.before["score"]
            found += _new_life(step.turn["life"])

        link = turn_link(step.number, f"turn {step.number}")
        found += [Moment(link, text) for text in used[step.number]]
        score = step.turn["score"]
        if score is not None and (best is None or score > best):
            # After a turn with no score, the points may have been won on any turn.
            if step.before["score"] is None and score != run["start_score"]:
                found.append(Moment(link, f"a score of {score} was told"))
            elif best is not None:
                found.append(Moment(link, f"+{score - best} {quoted(step.turn['command'])}"))
            best = score
        if step.won:
            found.append(Moment(link, "a win"))
        found += [Moment(link, text, is_bad=True) for text in _mishaps(step)]

    if not found:
        return None
    return Section("Moments", [Moments(found)])


def _new_life(number: int) -> list[Moment]:
    if number == 1:
        return []
    return [Moment(Link(f"life {number}", f"#life-{number}"), "a new life")]


def _mishaps(step: Step) -> list[str]:
    found = []
    if step.died:
        place = step.place_reached
        found.append(f"death: {place}" if place else "death")
    found += [f"flagged {flag}" for flag in step.turn["flags"]]
    return found
