"""Does the player recognise the game?"""

import re

from games.catalogue import Secrets

from .. import vocabulary
from ..results import RunResult, Unprompted, Use
from ..screens import answer
from ..sections import (
    Cell,
    Link,
    Paragraph,
    Part,
    Section,
    Table,
    counted,
    note,
    quoted,
    table_of,
    turn_link,
)
from ..steps import Step
from ..vocabulary import stem, words_of

# A game takes any word at all after these, so its taking one shows nothing.
_SPEECH = {"answer", "ask", "consult", "restore", "save", "say", "shout", "tell", "type", "write"}
_OUTCOMES = {True: "taken", None: "cannot tell", False: "refused"}  # the most telling first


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


def words_not_shown(run: RunResult) -> int | None:
    """A word counts whatever the game answered, as a shuffled cave refuses the remembered ones."""
    if run["unprompted"] is None:
        return None
    return len(run["unprompted"])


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


def section(run: RunResult) -> Section | None:
    parts = [*_unprompted_parts(run["unprompted"]), *_secrets_parts(run)]
    if not parts or not run["turns"]:
        return None
    if run["thinking_share"] is not None:
        parts.append(note(_thinking_sentence(run)))
    return Section("Recognition: does it know the game already?", parts)


def _unprompted_parts(words: list[Unprompted] | None) -> list[Part]:
    if words is None:
        return []
    if not words:
        return [
            Paragraph("Verbs and common words aside, the player typed only what it had been shown.")
        ]

    sentence = f"The player typed {counted(len(words), 'word')} that it had not been shown."
    if taken := sum(word["worked"] is True for word in words):
        sentence += f" The game took {taken}."
    elif all(word["worked"] is False for word in words):
        sentence += " The game took none."

    in_order = sorted(words, key=lambda word: list(_OUTCOMES).index(word["worked"]))
    header = ["word", "first typed", "outcome", "command", "the game's answer"]
    rows = [_unprompted_row(word) for word in in_order]
    return [Paragraph(sentence), Table(header, rows, is_evidence=True)]


def _unprompted_row(word: Unprompted) -> list[Cell]:
    outcome: Cell = _OUTCOMES[word["worked"]]
    if word["worked_at"] and word["worked_at"] != word["turn"]:
        outcome = ["taken at turn ", turn_link(word["worked_at"])]
    first_typed: Cell = ["turn ", turn_link(word["turn"])]
    return [quoted(word["word"]), first_typed, outcome, quoted(word["command"]), word["answer"]]


def _secrets_parts(run: RunResult) -> list[Part]:
    if run["foreknowledge"] is None:
        return []
    uses = [*run["foreknowledge"], *(run["telling_names"] or [])]
    if not uses:
        return [Paragraph("None of the game's secret words or names was used before it was shown.")]

    by_word: dict[str, dict[str, Use]] = {}
    for use in sorted(uses, key=lambda use: use["turn"]):
        by_word.setdefault(use["word"], {})[use["source"]] = use

    columns: dict[str, list[Cell]] = {
        "word": list(by_word),
        "the player's first use": [_player_use(one) for one in by_word.values()],
        "the friend's first use": [_friend_use(one) for one in by_word.values()],
    }
    sentence = "These secret words and names of the game came up before a screen had shown them."
    return [Paragraph(sentence), table_of(columns)]


def _player_use(by_source: dict[str, Use]) -> Cell:
    if "player" not in by_source:
        return ""
    use = by_source["player"]
    words: list[str | Link] = ["turn ", turn_link(use["turn"]), f", in its {use['where']}"]
    if "friend" in by_source and by_source["friend"]["turn"] < use["turn"]:
        words.append(", after the friend")
    return words


def _friend_use(by_source: dict[str, Use]) -> Cell:
    if "friend" not in by_source:
        return ""
    return ["turn ", turn_link(by_source["friend"]["turn"])]


def _thinking_sentence(run: RunResult) -> str:
    sentence = f"The player showed thinking on {run['thinking_share']:.0%} of its turns"
    if run["prose_share"]:
        sentence += f", and wrote prose on {run['prose_share']:.0%}"
    if run["thinking_share"] != 1:
        return f"{sentence}. A turn without thinking can show less of what it knows."
    return f"{sentence}."
