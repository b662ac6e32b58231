"""The keys that lead from any screen of a life to "Save and quit", with as little play as can be.

The game must be in English. The same screens always get the same keys.
"""

import re
from collections import Counter

_SAVE_ENTRY = re.compile(r"│ (\S) Save and [Qq]uit +│")  # in the menu that Esc opens on the map
_RESPONSE = re.compile(r"│  ([a-z]): ")  # in a conversation
_IS_A_QUESTION = re.compile(r"[(\[]Y[)\]]es")  # 0.F-3 has (Y)es, and 0.H has [Y]es
# At the last two, Esc would mean "carry on", and hours that the player never saw could pass.
_WANTS_A_YES = re.compile(r"Save and quit\?|I[)\]]gnore|[Aa]uto.move\?")


class WayOut:
    """When a screen comes up again, the key that it got was no help, so it gets the next one."""

    def __init__(self) -> None:
        self._visits: Counter[str] = Counter()

    def next_key(self, screen: str) -> str:
        keys = _keys_to_try(screen)
        tried = self._visits[screen]
        self._visits[screen] += 1
        return keys[tried % len(keys)]


def _keys_to_try(screen: str) -> list[str]:
    """The likeliest first."""
    if _IS_A_QUESTION.search(screen):
        if _WANTS_A_YES.search(screen):
            return ["Y", "<esc>"]
        return ["<esc>", "N", "Y"]

    if entry := _SAVE_ENTRY.search(screen):
        return [entry[1], "<esc>"]

    if "Your response:" in screen:
        # 0.F-3 takes no Esc here. A goodbye is usually the last response.
        responses = _RESPONSE.findall(screen)
        return ["<esc>", *reversed(responses)]

    # Esc may lead to a question and back, so it gets a try for each answer.
    return ["<esc>", "<esc>", "<esc>", "<space>", "<enter>"]
