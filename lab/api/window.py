"""Tells when the player's window is full, on servers that do not say so."""

import re
from math import inf

from agents import Json, prompt_tokens

from ..log.records import ModelReply

_CUTS = 4  # as many as would otherwise end the run as stalled
_SHORTFALLS, _LEEWAY = 3, 20  # tokens, for a server that rounds


class Gauge:
    """Is shown each of the player's requests that got a reply, in order."""

    def __init__(self) -> None:
        self._cuts = 0
        self._begin()

    def _begin(self) -> None:
        self._messages = self._words = self._first = self._most = 0
        self._thought = self._all_thought = 0  # the history's newest thinking, and all of it
        self._floor, self._best, self._low, self._shortfalls = -inf, -inf, inf, 0
        self._surely = self._fallen = 0

    def is_full(self, messages: list[Json], reply: ModelReply) -> str | None:
        """The sign of a full window, if there is one."""
        asked = reply.get("max_tokens", 0)
        written = reply["usage"].get("output_tokens") or len(str(reply["content"])) // 3
        is_short = written < asked / 2 or asked < 1_000  # so little is asked only of a full one
        is_short &= bool(written % 1_000 and written % 1_024)  # a round number is the server's cap
        self._cuts = self._cuts + 1 if is_short and reply["stop_reason"] == "max_tokens" else 0
        if self._cuts >= _CUTS:
            return f"{self._cuts} replies in a row were cut short, the last at {written} tokens"
        if len(messages) <= self._messages:  # --forget
            self._begin()
        count, new = prompt_tokens(reply["usage"]), messages[self._messages :]
        self._messages = len(messages)
        forgets = self._falls_short(count, new)
        if any(block["type"].endswith("thinking") for block in reply["content"]):
            self._thought, self._all_thought = written, self._all_thought + written
        return f"the server is dropping old messages, and counts only {count:,} tokens" * forgets

    def _falls_short(self, count: int, new: list[Json]) -> bool:
        """A word shown adds a token at least, and a message four: the rest cannot keep sinking.

        An honest count may leave out all thinking, or all but the newest, or drop it at a plain
        message. It may also fall once, or swing, as a gateway changes its provider.
        """
        shown = [block for m in new if m["role"] == "user" for block in m["content"]]
        texts = [part["text"] for block in shown for part in block.get("content", [block])]
        self._words += sum(len(re.findall(r"\w{3,}", text)) for text in texts) + 4 * len(new)
        if self._thought and any(block["type"] == "text" for block in shown):
            self._floor = -inf
        self._first = self._first or count
        if count < len(str(new)) / 2:
            return False  # no count, or one of the new part alone
        self._most, rest = max(self._most, count), count - self._words
        if rest >= self._best:
            self._best, self._low, self._shortfalls = rest, inf, 0
        elif rest < min(self._floor, self._low) and self._most > self._first:  # or it is made up
            self._floor, self._low, self._shortfalls = -inf, rest, self._shortfalls + 1
        self._floor = max(self._floor, rest - self._thought - _LEEWAY)
        # Other servers drop half at once, which no tokenizer and no thinking can account for.
        self._surely = max(self._surely, count - self._all_thought)
        self._fallen = self._fallen + 1 if count < 0.65 * self._surely else 0
        return max(self._shortfalls, self._fallen) >= _SHORTFALLS
