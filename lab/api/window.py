"""A sign that a server is dropping the player's old messages without saying so, as Ollama does.

The rule: warn when the history has grown by a fifth, over ten requests or more, while the server's
count of the prompt has not grown. This is a guess, so it never ends a run.
"""

import json

from agents import Json

_HISTORY_HAS_GROWN = 1.2  # well beyond the few percent by which a gateway's providers differ
_COUNT_HAS_GROWN = 1.01  # a full window's count still wobbles a little
_LEAST_REQUESTS = 10


class HistoryCheck:
    """Is shown each of the player's requests that got a reply, in order."""

    def __init__(self) -> None:
        self._start_again()

    def _start_again(self) -> None:
        self._messages = 0  # in the history so far
        self._characters = 0  # in those messages

        # How things stood when the count last grew
        self._count_then = 0
        self._characters_then = 0
        self._requests_since = 0

    def seems_dropped(self, history: list[Json], count: int) -> bool:
        """`count` is the server's count of this request's prompt, or zero if it gave none."""
        if len(history) < self._messages:  # --forget has emptied it
            self._start_again()
        self._characters += len(json.dumps(history[self._messages :]))
        self._messages = len(history)

        if not count:
            return False
        if count > self._count_then * _COUNT_HAS_GROWN:
            self._count_then = count
            self._characters_then = self._characters
            self._requests_since = 0
            return False

        self._requests_since += 1
        history_has_grown = self._characters > self._characters_then * _HISTORY_HAS_GROWN
        return history_has_grown and self._requests_since >= _LEAST_REQUESTS
