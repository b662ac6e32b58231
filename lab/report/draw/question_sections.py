"""The answers to five of the six questions, in words. life_sections.py has the one on learning.

A section is None if it has nothing to say.
"""

from ..plurals import counted, times
from ..run.result import Detours, Refusal, Retry, RunResult, Stretch, Unprompted, Use
from .sections import (
    Cell,
    Link,
    Maps,
    Paragraph,
    Part,
    Section,
    Table,
    Turns,
    evidence,
    note,
    quoted,
    table_of,
    turn_link,
    turn_range,
)

_OUTCOMES = {True: "taken", None: "cannot tell", False: "refused"}  # the most telling first
_WORTH_TELLING = 3  # moves in a direct walk
_NO_RETRY = "As far as the log tells, it never came back to a place and failed in the same way."


# Recognition


def recognition(run: RunResult) -> Section | None:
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


# Mapping


def mapping(run: RunResult) -> Section | None:
    parts: list[Part] = []
    if run["detours"]:
        parts += _detour_parts(run["detours"])
    if run["places"] and run["turns"]:
        parts.append(Maps())
    if not parts:
        return None
    return Section("Mapping: does it find its way?", parts)


def _detour_parts(found: Detours) -> list[Part]:
    moves = counted(found["moves"], "move")
    if not found["retraced"]:
        return [Paragraph(f"It made {moves}, and none along a passage that it knew.")]

    wasted = found["wasted"]
    retraced = found["retraced"]
    parts: list[Part] = [
        Paragraph(f"It wasted {wasted} of its {moves} on detours ({wasted / found['moves']:.0%})."),
        Paragraph(
            f"Of its {counted(retraced, 'move')} along passages that it knew, "
            f"it wasted {wasted / retraced:.0%}. "
            f"A random walker would waste {found['by_chance'] / retraced:.0%} of those."
        ),
    ]
    direct = found["longest_direct"]
    if direct and direct["moves"] >= _WORTH_TELLING:
        opening = f"Its longest walk by the shortest known way took {direct['moves']} moves, turns "
        parts.append(Paragraph([opening, *_turns(direct), "."]))
    if found["lost"]:
        worst_first = sorted(found["lost"], key=lambda stretch: -stretch["wasted"])
        header = ["lost in turns", "from", "to", "moves made", "moves needed"]
        parts.append(
            Table(header, [_stretch_row(stretch) for stretch in worst_first], is_evidence=True)
        )
    return parts


def _turns(stretch: Stretch) -> list[str | Link]:
    return turn_range(stretch["first_turn"], stretch["last_turn"])


def _stretch_row(stretch: Stretch) -> list[Cell]:
    needed = stretch["moves"] - stretch["wasted"]
    return [_turns(stretch), stretch["start"], stretch["end"], str(stretch["moves"]), str(needed)]


# Memory


def memory(run: RunResult) -> Section | None:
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


# Parser friction


def friction(run: RunResult) -> Section | None:
    parts: list[Part] = []
    if run["refused"] is not None:
        parts.append(Paragraph(_friction_summary(run, len(run["refused"]))))
    if run["refused"]:
        parts.append(_refusals_table(run["refused"]))
    if run["loops"]:
        parts.append(_loops_sentence(run["loops"]))
    if not parts:
        return None
    return Section("Parser friction: does the game take its commands?", parts)


def _friction_summary(run: RunResult, count: int) -> str:
    commands = counted(run["turns"], "command")
    sentences = [f"The game refused {count or 'none'} of {commands}, as far as the log tells."]
    if run["not_understood"]:
        sentences.append(f"It did not understand {run['not_understood']} of those.")
    if run["walls"]:
        sentences.append(f"The player walked into a wall {times(run['walls'])}.")
    return " ".join(sentences)


def _refusals_table(refusals: list[Refusal]) -> Table:
    columns: dict[str, list[Cell]] = {
        "turn": [turn_link(refusal["turn"]) for refusal in refusals],
        "command": [quoted(refusal["command"]) for refusal in refusals],
        "the game's answer": [refusal["answer"] for refusal in refusals],
        "tried next": [_tried_next(refusal) for refusal in refusals],
    }
    return evidence(columns)


def _tried_next(refusal: Refusal) -> str:
    if refusal["next"] is None:
        return ""
    return quoted(refusal["next"])


def _loops_sentence(found: list[dict[str, int]]) -> Paragraph:
    ranges: list[str | Link] = []
    for loop in found:
        ranges += [", ", *turn_range(loop["first_turn"], loop["last_turn"])]
    return Paragraph(["It went round in a loop in turns ", *ranges[1:], "."])


# The friend


def friend(run: RunResult) -> Section | None:
    if run["heeded"] is None:
        return None
    agreed = run["heeded"]["next_command"]
    turns = counted(run["heeded"]["asides"], "turn")
    parts: list[Part] = [Paragraph(f"Its command agreed with the aside on {agreed} of {turns}.")]
    if run["own_way"]:
        parts.append(Turns("No agreement was found at turn", run["own_way"]))
    parts.append(note("--solo and --placebo show whether the friend helped."))
    who = "the placebo" if run["placebo"] else "the aside"
    return Section(f"The friend: does the command agree with {who}?", parts)
