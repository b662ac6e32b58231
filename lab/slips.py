"""What a user most likely meant, by a word that the command line does not know."""

import difflib
import re
import shlex
from collections.abc import Collection

from games.catalogue import GAMES

_A_LOG = re.compile(r"\.(jsonl|log)(\.gz)?$")
_A_PATH = re.compile(r"/|\.\w+$")
_CLOSE_ENOUGH = 0.7  # of 1; "reprot" has 0.83 of "report"


def meant(word: str, known: Collection[str]) -> str | None:
    """`known` holds the flags and commands that could stand in that word's place."""
    if not word.startswith("-") and "--game" in known:
        if _A_LOG.search(word):
            return f"replay {shlex.quote(word)}"
        if word in GAMES or _A_PATH.search(word):
            return game_meant(word)

    by_bare_name = {_bare(name): name for name in known}
    closest = _closest(_bare(word.partition("=")[0]), by_bare_name)
    return by_bare_name[closest] if closest else None


def game_meant(word: str) -> str | None:
    if _A_PATH.search(word):
        return f"--game-path {shlex.quote(word)}"
    closest = _closest(word.lower(), GAMES)
    return f"--game {closest}" if closest else None


def _bare(name: str) -> str:
    return name.lstrip("-").replace("_", "-").lower()


def _closest(word: str, names: Collection[str]) -> str | None:
    matches = difflib.get_close_matches(word, names, n=1, cutoff=_CLOSE_ENOUGH)
    return matches[0] if matches else None
