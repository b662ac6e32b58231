"""Finds out whether a server drops the player's old messages without saying so, as Ollama does.

A count of the prompt that fails to grow is only a reason to ask. The question is one extra
request, with the first message made much longer: a server that still reads it must count more.
"""

import secrets

from agents import Json

# In tokens. The padding is a third of the prompt, far more than an honest count swings by.
_PADDING_SHARE = 1 / 3
_LEAST_PADDING = 1000
_COUNTED_SHARE = 1 / 3  # of the padding; a smaller rise is only such a swing
_FIXED_WORDS = 100  # the system prompt and the tool, which no server drops, take more than this

# After a question, so many more doubts go unasked: 10, then 40, then 160, and so on.
_FIRST_PATIENCE = 10
_PATIENCE_GROWS = 4


class Doubts:
    """Is shown each of the player's requests that got a reply, and says when to ask."""

    def __init__(self) -> None:
        self._messages = 0  # in the last request that the server counted
        self._count = 0  # its count of that request
        self._count_has_grown = False  # ever; a count that never does tells nothing
        self._patience = _FIRST_PATIENCE
        self._to_let_pass = 0

    def note(self, request: Json, count: int) -> bool:
        """Take in the server's count, which is zero if it gave none. Is it a reason for doubt?"""
        messages = len(request["messages"])
        if messages < self._messages:  # --forget has emptied the history
            self._messages = 0
            self._count = 0
        if not count:
            return False

        history_grew = 0 < self._messages < messages
        count_grew = count > self._count
        self._messages = messages
        self._count = count

        if history_grew and count_grew:
            self._count_has_grown = True
        return history_grew and not count_grew and self._count_has_grown

    def is_time_to_ask(self) -> bool:
        """For each doubt. An honest server can give many, and each question is billed."""
        if self._to_let_pass:
            self._to_let_pass -= 1
            return False
        self._to_let_pass = self._patience
        self._patience *= _PATIENCE_GROWS
        return True


def padding_for(count: int) -> int:
    """How many tokens to add to a prompt of that size."""
    return max(int(count * _PADDING_SHARE), _LEAST_PADDING)


def padded(messages: list[Json], padding: int) -> list[Json]:
    """A copy of the history with a longer first message."""
    # It opens as no other request has, since some servers do not count what they have cached.
    words = secrets.token_hex(8) + " and" * padding
    first, *rest = messages
    content = [{"type": "text", "text": words}, *first["content"]]
    return [{**first, "content": content}, *rest]


def was_dropped(count: int, padding: int, padded_count: int) -> bool:
    """Whether the server left the padding out of the prompt."""
    if padded_count < _FIXED_WORDS:  # that is no count of the prompt, so nothing is known
        return False
    return padded_count < count + padding * _COUNTED_SHARE
