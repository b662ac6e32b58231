"""Deaths and wins, as far as a story's screens tell them for certain.

This needs only the commands and the screens, so it serves for reading old logs too.
"""

import re
from dataclasses import dataclass, replace
from typing import Literal

_Banner = Literal["death", "win", "the end", "other"]

_BANNER = re.compile(r"^ *\*+ *([^*\n]*\w[^*\n]*?) *\*+ *$", re.MULTILINE)  # *** You have won ***
_DEATH = re.compile(r"you (have died|are dead)\b|you (have lost|lost|lose|have failed)\W*$", re.I)
_WIN = re.compile(r"you (have won|won|win)\b", re.IGNORECASE)
_THE_END = re.compile(r"the end\W*$", re.IGNORECASE)
_LEAVES = re.compile(r"(?:^|[.,]|\bthen\b)\s*(?:q|quit|restart)\W*$", re.IGNORECASE)
_CONFIRMATIONS = ("y", "yes", "")


@dataclass(frozen=True)
class Fate:
    """How a life stands. It begins as `Fate()`."""

    deaths: int | None = 0  # losses count too
    won: bool | None = False
    banner: _Banner | None = None  # the last one, until play has gone on past it
    is_paused: bool = False  # the last screen ended on no prompt, as at "Press any key"
    is_leaving: bool = False  # the player has asked to quit or restart


def fate_after(
    before: Fate, command: str, screen: str, game_over: bool, has_every_point: bool
) -> Fate:
    """How the life stands once this command has led to this screen."""
    may_be_quoted = "*" in command
    shown = None if may_be_quoted else _banner_in(screen)
    is_told_again = before.is_paused and shown == before.banner
    deaths = before.deaths or 0
    if shown == "death" and not is_told_again:
        deaths += 1

    is_paused = not screen.rstrip().endswith(">")
    banner = _standing_banner(shown, before, has_played_on=not (is_paused or game_over))
    confirms = before.is_leaving and command.strip().lower() in _CONFIRMATIONS
    is_leaving = confirms or bool(_LEAVES.search(command))

    fate = Fate(deaths, False, banner, is_paused, is_leaving)
    if game_over:
        return _at_the_end(fate, has_every_point)
    if banner == "win" and is_paused:  # the story may yet play on
        return replace(fate, won=None)
    return fate


def _standing_banner(shown: _Banner | None, before: Fate, has_played_on: bool) -> _Banner | None:
    """A pause may come between a banner and the end of the life."""
    if shown is None:
        return None if has_played_on else before.banner
    if shown == "the end" and before.is_paused and before.banner:
        return before.banner
    return shown


def _at_the_end(fate: Fate, has_every_point: bool) -> Fate:
    if fate.banner == "win":
        return replace(fate, won=True)
    if has_every_point and not fate.deaths:  # Infocom's wins have no banner, and others their own
        return replace(fate, won=True)
    if fate.banner == "death" or fate.is_leaving:
        return fate

    # "*** You have left Las Mesas ***" could be either.
    return replace(fate, deaths=None, won=None)


def _banner_in(screen: str) -> _Banner | None:
    """What the screen's banners announce. "The End" may follow one that says more."""
    texts = _BANNER.findall(screen)
    for text in reversed(texts):
        if _DEATH.match(text):
            return "death"
        if _WIN.match(text):
            return "win"
    if not texts:
        return None
    if all(_THE_END.match(text) for text in texts):
        return "the end"
    return "other"
