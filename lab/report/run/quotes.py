"""The few words of a screen that the report quotes."""

import re
import textwrap

_BANNER = re.compile(r"^ *\*{2,}([^*]*\w[^*]*)\*{2,}", re.MULTILINE)  # *** You have won ***
_SAYS_NOTHING_OF_HOW = re.compile(r"you (have died|are dead|have lost)\W*|the end\W*", re.I)
# Where a game stops telling what happened, and starts to announce the end.
_ANNOUNCEMENT = re.compile(
    r"^ *\*\*|\byou (?:have )?died\b(?! of| from)|\byou are dead\b|^.*\bscored?\b",
    re.IGNORECASE | re.MULTILINE,
)
_SENTENCE_END = re.compile(r"\S[.!?*](\W|$)")  # not the dot in "9.30", or in a compass rose
_LONGEST_ANSWER = 60  # characters
_LONGEST_LAST_WORDS = 100


def _prose(screen: str) -> list[str]:
    """The paragraphs that hold a sentence, which a status line and a prompt do not."""
    paragraphs = re.split(r"\n\s*\n", screen.strip("> \n"))
    return [text for text in paragraphs if _SENTENCE_END.search(text)]


def answer(screen: str) -> str:
    """How the game began its answer to a command."""
    paragraphs = _prose(screen)
    if not paragraphs:
        return ""
    return textwrap.shorten(paragraphs[0], _LONGEST_ANSWER, placeholder="…")


def last_words(screen: str) -> str | None:
    """How a life ended: the story's own banner, or else the sentence before the announcement."""
    banner = _BANNER.search(screen)
    if banner and not _SAYS_NOTHING_OF_HOW.fullmatch(banner[1].strip()):
        words = banner[1]
    else:
        words = _sentence_before_the_end(screen)
    return textwrap.shorten(words, _LONGEST_LAST_WORDS, placeholder="…") or None


def _sentence_before_the_end(screen: str) -> str:
    paragraphs = _prose(screen)
    if paragraphs and paragraphs[-1].endswith("?"):  # it asks whether to go on
        paragraphs.pop()
    told = _ANNOUNCEMENT.split("\n\n".join(paragraphs), maxsplit=1)[0]
    return re.split(r"(?<=[.!?])\s+", told.strip())[-1]
