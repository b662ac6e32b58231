"""Does the player heed the friend?"""

import re
from itertools import pairwise

from ..results import RunResult
from ..sections import Paragraph, Section
from ..steps import Step

_APOSTROPHE = re.compile(r"(?<=\w)['\u2019](?=\w)")  # "it's" is no advice to go south


def heeded(steps: list[Step]) -> dict[str, int] | None:
    """How many asides held the command that came next in the same life."""
    asides = 0
    hits = 0
    for earlier, step in pairwise(steps):
        if not earlier.turn["aside"] or step.opening is not None:
            continue
        asides += 1
        aside = _APOSTROPHE.sub("", " ".join(earlier.turn["aside"].lower().split()))
        command = _APOSTROPHE.sub("", step.command)
        if command and re.search(rf"(?<!\w){re.escape(command)}(?!\w)", aside):
            hits += 1
    return {"next_command": hits, "asides": asides} if asides else None


def section(run: RunResult) -> Section | None:
    if run["heeded"] is None:
        return None
    hits = run["heeded"]["next_command"]
    sentence = f"The next command was in {hits} of {run['heeded']['asides']} asides."
    return Section(
        "The friend (a placebo)" if run["placebo"] else "The friend", [Paragraph(sentence)]
    )
