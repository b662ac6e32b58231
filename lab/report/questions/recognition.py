"""Does the player recognise the game?"""

import re
from collections.abc import Iterator

from games.catalogue import Secrets

from ..results import RunResult, Use
from ..sections import Cell, Section, Table, note, turn_link
from ..steps import Step


def foreknowledge(steps: list[Step], secrets: Secrets | None) -> list[Use] | None:
    """The game's secret words that were used before any screen had shown them."""
    if secrets is None:
        return None
    uses = []
    for word, spellings in secrets.words.items():
        uses += _first_uses(steps, word, spellings, counts_in={"thinking", "command", "aside"})
    for word, spellings in secrets.when_typed.items():
        uses += _first_uses(steps, word, spellings, counts_in={"command"})
    return sorted(uses, key=lambda use: use["turn"])


def telling_names(steps: list[Step], secrets: Secrets | None) -> list[Use] | None:
    """The names, such as the game's own, that were used before any screen had shown them."""
    if secrets is None or not secrets.names:
        return None
    uses = []
    for name in secrets.names:
        uses += _first_uses(steps, name, [name], counts_in={"thinking", "aside"})
    return sorted(uses, key=lambda use: use["turn"])


def _first_uses(
    steps: list[Step], word: str, spellings: list[str], counts_in: set[str]
) -> list[Use]:
    """The word's first use in those kinds of text, if no screen had shown it by then."""
    pattern = _whole_words(spellings)
    is_shown = False
    for step in steps:
        if step.forgot:
            is_shown = False
        for kind, text in _texts(step):
            if is_shown or not pattern.search(text):
                continue
            if kind == "screen":
                is_shown = True
            elif kind in counts_in:
                source = "friend" if kind == "aside" else "player"
                return [Use(word=word, turn=step.number, source=source, where=kind)]
    return []


def _whole_words(phrases: list[str]) -> re.Pattern[str]:
    """Finds any of the phrases as whole words, in any case and across the ends of lines."""
    choices = [r"\s+".join(map(re.escape, phrase.split())) for phrase in phrases]
    return re.compile(rf"\b(?:{'|'.join(choices)})\b", re.IGNORECASE)


def _texts(step: Step) -> Iterator[tuple[str, str]]:
    """All that was shown or said in a turn, in order, with its kind."""
    yield "screen", step.opening or ""
    yield "thinking", step.prose  # some models think aloud
    yield "thinking", step.turn["thinking"]
    yield "command", step.turn["command"]
    yield "screen", step.turn["screen"]
    # A placebo knows nothing of this run. Like a screen, it only puts words before the player.
    yield "screen" if step.has_placebo else "aside", step.turn["aside"] or ""


def section(run: RunResult) -> Section | None:
    rows: list[list[Cell]] = []
    for use in [*(run["foreknowledge"] or []), *(run["telling_names"] or [])]:
        rows.append([use["word"], turn_link(use["turn"]), f"the {use['source']}'s {use['where']}"])
    if not rows:
        return None
    rule = note("These words were used before any screen had shown them.")
    return Section("Reciting", [Table(["word", "turn", "in"], rows), rule])
