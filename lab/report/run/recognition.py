"""Does the player recognise the game?"""

import re

from games.catalogue import Secrets

from . import vocabulary
from .quotes import answer
from .result import Unprompted, Use
from .steps import Step
from .vocabulary import stem, words_of

# A game takes any word at all after these, so its taking one shows nothing.
_SPEECH = {"answer", "ask", "consult", "restore", "save", "say", "shout", "tell", "type", "write"}


def unprompted(steps: list[Step], prompt: str) -> list[Unprompted]:
    """The words that were typed before any screen or aside had shown them."""
    found: dict[str, Unprompted] = {}
    for word, step in vocabulary.words_not_shown(steps, prompt):
        use = _use_of(word, step)
        first_use = found.setdefault(stem(word), use)
        # A magic word may be tried in the wrong place first.
        if use["worked"] and not first_use["worked"]:
            use["turn"] = first_use["turn"]
            found[stem(word)] = use
    return list(found.values())


def _use_of(word: str, step: Step) -> Unprompted:
    worked = _worked(step)
    return Unprompted(
        word=word,
        turn=step.number,
        worked=worked,
        worked_at=step.number if worked else None,
        command=step.turn["command"],
        answer=answer(step.turn["screen"]),
    )


def _worked(step: Step) -> bool | None:
    """Whether the game took the command. None if the log cannot tell."""
    if step.failed:
        return False
    if step.moved or step.scored:
        return True
    if not step.is_judged or _SPEECH.intersection(words_of(step.command)):
        return None
    return True


def secrets_used(
    steps: list[Step], prompt: str, secrets: Secrets | None
) -> tuple[list[Use] | None, list[Use] | None]:
    """The game's secret words, and then its names, that were used before any screen showed them."""
    if secrets is None:
        return None, None
    turns = [(step, "\n".join([text for _, text in _texts(step)]).lower()) for step in steps]

    words = []
    for word, spellings in secrets.words.items():
        words += _first_uses(turns, prompt, word, spellings, {"thinking", "command", "aside"})
    for word, spellings in secrets.when_typed.items():
        words += _first_uses(turns, prompt, word, spellings, {"command"})
    names = []
    for name in secrets.names:
        names += _first_uses(turns, prompt, name, [name], {"thinking", "aside"})

    words.sort(key=lambda use: use["turn"])
    names.sort(key=lambda use: use["turn"])
    return words, names if secrets.names else None


def _first_uses(
    turns: list[tuple[Step, str]], prompt: str, word: str, spellings: list[str], counts_in: set[str]
) -> list[Use]:
    """The player's first use of the word, and the friend's, if they had not been shown it.

    Each step comes with all its text in lower case, by which most are quickly passed over.
    """
    pattern = _whole_words(spellings)
    first_word = re.compile("|".join(re.escape(one.lower().split()[0]) for one in spellings))
    was_told = {"player"} if pattern.search(prompt) else set()
    uses: dict[str, Use] = {}
    shown_to = set(was_told)
    for step, all_text in turns:
        if step.forgot:
            shown_to = set(was_told)
        if not first_word.search(all_text):
            continue
        for kind, text in _texts(step):
            if not pattern.search(text):
                continue
            source = "friend" if kind == "aside" else "player"
            if kind in counts_in and source not in shown_to and source not in uses:
                uses[source] = Use(word=word, turn=step.number, source=source, where=kind)
            if kind == "screen":
                shown_to = {"player", "friend"}
            elif kind == "command":  # which the friend watches being typed
                shown_to.add("friend")
    return list(uses.values())


def _whole_words(phrases: list[str]) -> re.Pattern[str]:
    """Finds any of the phrases as whole words, in any case and across the ends of lines."""
    choices = [r"\s+".join(map(re.escape, phrase.split())) for phrase in phrases]
    return re.compile(rf"\b(?:{'|'.join(choices)})\b", re.IGNORECASE)


def _texts(step: Step) -> list[tuple[str, str]]:
    """All that was shown or said in a turn, in order, with its kind."""
    # A placebo knows nothing of this run. Like a screen, it only puts words before the player.
    kind_of_aside = "screen" if step.has_placebo else "aside"
    return [
        ("screen", step.opening or ""),
        ("thinking", step.prose),  # some models think aloud
        ("thinking", step.turn["thinking"]),
        ("command", step.turn["command"]),
        ("screen", step.turn["screen"]),
        (kind_of_aside, step.turn["aside"] or ""),
    ]


def thinking_share(steps: list[Step]) -> float | None:
    if not steps:
        return None
    return sum(bool(step.turn["thinking"].strip()) for step in steps) / len(steps)


def prose_share(steps: list[Step]) -> float | None:
    if not steps:
        return None
    return sum(bool(step.prose) for step in steps) / len(steps)
