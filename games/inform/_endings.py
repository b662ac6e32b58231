"""How the end of a life shows in a story's prose.

A banner like "*** You have died ***" is not enough, since many stories print one and play on.
The sign is the question that follows a true ending.
"""

import re

from games.inform._page import Page

_BANNER = "***"
_ASKS = re.compile(r"\?|:$|please")
_ORDERS_TO_TYPE = re.compile(r"\W*type ")
_MENTIONS_SAVE = re.compile(r"(?<!\ba )\bsave\b")  # the command, and not "restore a save"

# RESTART as a whole command, alone or among others on a line. Not "restart the generator".
_RESTART_COMMAND = re.compile(r"(?:^|[.,]|\bthen\b)\s*restart\s*(?:$|[.,!]|then\b)", re.IGNORECASE)
_CONFIRMATIONS = ("y", "yes", "")  # "" is what the watch is given for a single key


def is_closing_question(prose: str, line: str) -> bool:
    """Whether the prose that answered `line` ends on the offer to restart, restore or quit."""
    offer = re.split(r"\n *\n", prose.rstrip("> \n"))[-1]
    has_banner = _BANNER in prose
    if _names(offer, "restart", "restore", "quit"):
        quotes_the_player = _names(line, "restart", "restore", "quit")
        return not quotes_the_player and (has_banner or _asks(offer.lower()))

    # A story without saving offers no RESTORE. Two such plain words can turn up in any prose,
    # so without a banner they must be a question, and written as commands are.
    if _names(offer, "restart", "quit"):
        quotes_the_player = _names(line, "restart", "quit")
        in_capitals = "RESTART" in offer and "QUIT" in offer
        is_question = "?" in offer and not _MENTIONS_SAVE.search(offer.lower())
        return not quotes_the_player and (has_banner or (in_capitals and is_question))
    return False


def _asks(offer: str) -> bool:
    """Help lists the same three words, but it asks nothing, and mentions SAVE."""
    if _MENTIONS_SAVE.search(offer):
        return False
    if _ORDERS_TO_TYPE.match(offer):
        return True
    return bool(_ASKS.search(offer))


def _names(text: str, *commands: str) -> bool:
    words = re.findall(r"[a-z]+", text.lower())
    return all(command in words for command in commands)


class RestartWatch:
    """Tells a restart on an engine that reports none, as Glulxe does.

    The sign is that the player typed RESTART, and that the life's whole opening came again, at
    once or after "Are you sure?". A restart that the story makes unasked goes unnoticed, and so
    does one whose opening is left to chance.
    """

    def __init__(self, opening: Page) -> None:
        self._opening = _words(opening)
        self._just_asked = False  # the last command was RESTART

    def has_happened(self, line: str, page: Page) -> bool:
        """Take in each turn's line, and the page that it led to."""
        asks = bool(_RESTART_COMMAND.search(line))
        confirms = self._just_asked and line.strip().lower() in _CONFIRMATIONS
        is_expected = asks or confirms
        self._just_asked = asks
        return is_expected and bool(self._opening) and self._opening in _words(page)


def _words(page: Page) -> str:
    """The prose, without its layout."""
    return " ".join(" ".join(page.prose).split())
