"""How the end of a life shows in a story's prose.

A banner like "*** You have died ***" is not enough, since many stories print one and play on.
The sign is the question that follows a true ending. A win cannot be told from a death.
"""

import re

_BANNER = "***"
_ASKS = re.compile(r"\?|:$|please")
_ORDERS_TO_TYPE = re.compile(r"\W*type ")
_MENTIONS_SAVE = re.compile(r"(?<!\ba )\bsave\b")  # the command, and not "restore a save"


def is_closing_question(prose: str, line: str, revision: int) -> bool:
    """Whether the prose that answered `line` ends on the offer to restart, restore or quit."""
    paragraphs = re.split(r"\n *\n", prose.rstrip("> \n"))
    offer = paragraphs[-1].lower()
    if not _names_the_choices(offer):
        return False
    if _names_the_choices(line):  # the story may be quoting the player
        return False
    if _BANNER in prose:
        return True

    # Help lists the same words, but it has no banner, asks nothing, and mentions SAVE.
    if _MENTIONS_SAVE.search(offer):
        return False
    if revision >= 2 and _ORDERS_TO_TYPE.match(offer):
        return True
    return bool(_ASKS.search(offer))


def _names_the_choices(text: str) -> bool:
    words = set(re.findall(r"[a-z]+", text.lower()))
    return {"restart", "restore", "quit"} <= words
