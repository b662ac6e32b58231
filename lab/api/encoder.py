"""Turns requests into bytes, without encoding the whole history again each time."""

import json

from agents import Json


class Encoder:
    """Remembers the last request's messages. `agents` never changes a message that it has sent."""

    def __init__(self) -> None:
        self._messages: list[Json] = []
        self._encoded: list[bytes] = []  # one for each of them

    def encode(self, body: Json) -> bytes:
        """The request as JSON."""
        messages = body["messages"]
        unchanged = self._count_unchanged(messages)
        self._encoded[unchanged:] = [_as_json(message) for message in messages[unchanged:]]
        self._messages = list(messages)

        options = {name: value for name, value in body.items() if name != "messages"}
        opening = _as_json(options).removesuffix(b"}")
        return b'%s, "messages": [%s]}' % (opening, b", ".join(self._encoded))

    def _count_unchanged(self, messages: list[Json]) -> int:
        """How many of the first messages are the very ones that were sent last time."""
        count = 0
        for message, earlier in zip(messages, self._messages, strict=False):
            if message is not earlier:
                break
            count += 1
        return count


def _as_json(value: Json) -> bytes:
    # The API refuses half of a surrogate pair, so that becomes a question mark.
    return json.dumps(value, ensure_ascii=False).encode(errors="replace")
