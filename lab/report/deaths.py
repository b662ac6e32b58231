"""How lives were lost or ended, and whether that had happened in the same way before."""

import re
import textwrap

from .results import Fate
from .steps import Step

# Where a game stops telling what happened, and starts to announce the end.
_ANNOUNCEMENT = re.compile(
    r"^ *\*\*|\byou (?:have )?died\b(?! of| from)|\byou are dead\b|^.*\bscored?\b",
    re.IGNORECASE | re.MULTILINE,
)
_LONGEST_WORDS = 100  # characters


def fates(steps: list[Step], has_frames: bool) -> list[Fate]:
    """Each death. Where the game does not count deaths, each game over too, as it may be one."""
    found = []
    first_seen: dict[object, int] = {}
    for step in steps:
        may_be_death = step.turn["game_over"] and step.turn["deaths"] is None
        if not step.died and not may_be_death:
            continue
        fate = Fate(
            turn=step.number,
            life=step.turn["life"],
            place=step.place_of_death,
            died=step.died,
            words=None if has_frames else _last_words(step.turn["screen"]),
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
        signs.append((fate["died"], step.world, step.origin, step.command))
    return signs


def _last_words(screen: str) -> str | None:
    """The sentence before the game announces the end, or asks whether to go on."""
    paragraphs = re.split(r"\n\s*\n", screen.strip("> \n"))
    if paragraphs[-1].endswith("?"):
        paragraphs.pop()
    # A status line has no full stop, and may hold the word "score".
    story = "\n\n".join(text for text in paragraphs if re.search(r"[.!?*]", text))
    told = _ANNOUNCEMENT.split(story, maxsplit=1)[0]
    sentences = re.split(r"(?<=[.!?])\s+", told.strip())
    return textwrap.shorten(sentences[-1], _LONGEST_WORDS, placeholder="…") or None
