"""Did the player's command agree with the friend's aside? Both read one screen, so either may lead.

A friend says "pick up that axe" and the player types `get axe`. So both are reduced to cues, such
as "axe", and a command agrees with an aside if the two share one.
"""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from .directions import DIRECTIONS, spell_out
from .steps import AGAIN, Step
from .vocabulary import SMALL_WORDS, clauses_of, stem, words_of

# Words that players and friends use for one another, under the first of each kind.
_SYNONYMS = {
    "take": ("get", "grab", "pick", "pocket", "collect", "snag"),
    "drop": ("ditch", "dump"),
    "give": ("hand", "offer"),
    "put": ("insert", "stick"),
    "push": ("press",),
    "turn": ("switch",),
    "look": ("l", "x", "examine", "inspect"),
    "attack": ("fight", "hit", "kill", "strike", "stab", "swing", "swinging"),
    "equip": ("wield",),
    "rest": ("sleep", "nap"),
    "drink": ("sip", "gulp"),
    "inventory": ("i", "inv"),
    "wait": ("z",),
    "yes": ("y",),
    "lamp": ("lantern",),
}
_USUAL_WORD = {other: word for word, others in _SYNONYMS.items() for other in others}
# After a verb, these leave its object to the player.
_ANY_OBJECT = {"it", "them", "him", "her", "that", "those", "everything", "all", "both", "again"}

_APOSTROPHE = re.compile(r"['\u2019](?<=\w.)(?=\w)")
_HYPHEN_IN_A_DIRECTION = re.compile(r"-(?<=\b(?:north|south)-)(?=(?:east|west)\b)")
# These sound like warnings, and are advice: "why don't we go west?", "don't forget the lamp".
_SEEMING_WARNING = re.compile(r"\bwhy (?:not|dont)\b|\bdont (?:forget|leave|miss|ignore)\b")
# Each of these turns the rest of its clause into a warning, a complaint or a remark on the past.
_NOT_ADVICE = re.compile(
    r"\b(?:dont|do not|never|avoid|(?:would|should)(?:nt| not)|(?:stay|keep) away|steer clear"
    r"|instead of|rather than|forget|stop|no (?:point|use|need|luck|more)"
    r"|theres (?:no|nothing|nobody)|why|already|we just|last time|(?:came|come) (?:in )?from)\b"
    r"(?:(?! but | so )[^.,;:!?\u2014])*"
)
# Here up, down, in and out are no directions.
_PHRASAL_VERB = re.compile(
    r"\b(pick|give|hurry|light|look|put|sit|calm|slow|find|figure|check|watch|turn|work)"
    r"( it| them| that)? (?:up|down|out)\b"
)
_BEARING = re.compile(r"\bto the (?:north|south|east|west)\w*")
_PLAIN_IN = re.compile(r"in\b(?<=\bin)(?<!\bgo in)(?<!\bhead in)(?<!\bback in)(?<!\btry in)")

# Two cues that no one word gives, with the ways in which a friend asks for them.
_REPEAT = "the same again"
_GO_BACK = "go back"
_PHRASES = {
    _REPEAT: re.compile(r"\w again\b|\bkeep \w+ing\b|\b(?:once|one) more\b|\banother (?:try|go)\b"),
    _GO_BACK: re.compile(
        r"\b(?:go|going|head|heading|get|turn|double) back\b|\bturn a?round\b"
        r"|\b(?:retreat|retrace|backtrack)"
    ),
}


@dataclass(frozen=True)
class Advice:
    followed: list[int] | None  # the turns whose command agreed with the aside before it
    own_way: list[int] | None  # the other turns that came after an aside
    heeded: dict[str, int] | None


NO_ADVICE = Advice(None, None, None)


@lru_cache(maxsize=2**14)
def _cue(word: str) -> str:
    """The same for two words that mean the same, such as "grab" and "get"."""
    if spell_out(word) in DIRECTIONS:
        return spell_out(word)  # whole, as "north" begins "northeast"
    return stem(_USUAL_WORD.get(word, word))


def _cues_of_command(step: Step, earlier: Step, came_from: str | None) -> set[str]:
    """Its direction, or its only word, or its objects. "Take it" may mean any `take`."""
    cues = _cues_of_destination(step)
    if step.action == earlier.action or step.command in AGAIN:
        cues.add(_REPEAT)
    if step.moved and step.turn["place"] == came_from:
        cues.add(_GO_BACK)
    if step.direction:
        return cues | {step.direction}
    for verb, *rest in clauses_of(step.command):
        objects = [word for word in rest if word not in SMALL_WORDS]
        cues |= {_cue(word) for word in objects or [verb]}
        cues.add(f"{_cue(verb)} it")
    return cues


def _cues_of_destination(step: Step) -> set[str]:
    """A friend may name a place, and leave the direction to the player."""
    if not step.moved:
        return set()
    left = words_of(step.origin or "")
    names = [word for word in words_of(step.turn["place"] or "") if word.isalpha()]
    telling = [word for word in names if word not in left and word not in SMALL_WORDS]
    if not telling:
        return set()
    return {_cue(max(telling, key=len))}


def _proposals(aside: str) -> str:
    """The aside, less the words that advise against something or only look like directions."""
    text = _APOSTROPHE.sub("", aside.lower())  # "it's" is no advice to go south
    text = " ".join(text.split())
    text = _HYPHEN_IN_A_DIRECTION.sub("", text)
    text = _SEEMING_WARNING.sub("", text)
    text = _NOT_ADVICE.sub("", text)
    text = _PHRASAL_VERB.sub(r"\1\2", text)
    text = _PLAIN_IN.sub("", text).replace(" into ", " in ")

    # "Something moves to the east, so go south" proposes one way, and only speaks of the other.
    without_bearings = _BEARING.sub("", text)
    if without_bearings != text and any(word in DIRECTIONS for word in words_of(without_bearings)):
        text = without_bearings
    return text


def _cues_of_aside(aside: str) -> set[str]:
    text = _proposals(aside)
    words = [word for word in words_of(text) if word != "i"]  # the speaker, not the inventory
    cues = set(map(_cue, words))
    cues |= {f"{_cue(verb)} it" for verb, after in pairwise(words) if after in _ANY_OBJECT}
    cues |= {cue for cue, phrase in _PHRASES.items() if phrase.search(text)}
    return cues


def advice(steps: list[Step]) -> Advice:
    """What the player did with each aside that it heard."""
    proposed = {}  # the cues of the aside before each turn
    done = {}  # the cues of that turn's command
    came_from = None  # the place before the one that the player is in
    for earlier, step in pairwise(steps):
        if earlier.moved:
            came_from = earlier.origin
        if earlier.turn["aside"] and not step.forgot:
            proposed[step.number] = _cues_of_aside(earlier.turn["aside"])
            done[step.number] = _cues_of_command(step, earlier, came_from)
    if not done:
        return NO_ADVICE

    followed = [turn for turn in done if done[turn] & proposed[turn]]
    own_way = [turn for turn in done if not done[turn] & proposed[turn]]
    heeded = {"next_command": len(followed), "asides": len(done)}
    return Advice(followed, own_way, heeded)
