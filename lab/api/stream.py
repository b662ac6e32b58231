"""From a stream of events to a whole reply.

The SDK's own reader raises on a stream that lacks an optional part or has something after its end,
and on a tool's input that is no JSON. Each of those is a reply that was paid for, so we read the
events ourselves.
"""

import json
import secrets
from collections.abc import Iterator
from typing import Any, cast

import anthropic
import httpx2

from agents import Json, prompt_tokens
from games.process import Deadline

from ..log.records import Message, Usage, type_error

_LARGEST = 32 * 2**20  # bytes; the longest reply that we ask for takes about a third of that

# All that reading a cut or malformed stream can raise
_GARBLED = (httpx2.HTTPError, AttributeError, LookupError, RecursionError, TypeError, ValueError)

# For each kind of delta, the field that holds its piece of text
_PIECES = {"text_delta": "text", "thinking_delta": "thinking", "input_json_delta": "partial_json"}


class Broken(Exception):
    """The stream was cut, garbled or no stream at all."""


class Overrun(Broken):
    """The reply passed a limit, as it would again."""


class ReplyStream:
    """Iterate to get the words as they come, as pairs of kind and text. Then take `message`."""

    def __init__(self, response: httpx2.Response, seconds: float) -> None:
        self._response = response
        self.body = response.iter_bytes()  # what the reply has not used of it stays here
        self._deadline = Deadline(seconds, step=60)
        self._message: Json = {"id": None, "model": None, "stop_reason": None, "usage": {}}
        self._blocks: dict[Any, Json] = {}  # the message's content, by index
        self.reported: Usage = {}  # the counts so far, which are billed even if it breaks off
        self._has_stopped = False  # the server has said that the message is over

    def __iter__(self) -> Iterator[tuple[str, str]]:
        try:
            for event in self._events():
                if piece := self._take(event):
                    yield piece
                if self._has_stopped:
                    return
        except (Overrun, anthropic.APIConnectionError, *_GARBLED) as error:
            if self._message["stop_reason"]:  # then all that matters has come
                return
            if isinstance(error, Overrun | anthropic.APIConnectionError):
                raise
            raise Broken(repr(error)) from None

        if not self._message["stop_reason"]:
            raise Broken("it ended early" if self._blocks else "it was not a stream")

    @property
    def model(self) -> object:
        """The one that the reply has named, if it has."""
        return self._message["model"]

    def message(self) -> Message:
        """The whole reply, once it has all been read."""
        content = [_finished(block) for block in self._blocks.values()]
        message = {**self._message, "content": content}
        if not message["stop_reason"]:
            has_call = any(block.get("type") == "tool_use" for block in content)
            message["stop_reason"] = "tool_use" if has_call else "end_turn"

        # Half of a surrogate pair in the history would make every later request fail.
        message = json.loads(json.dumps(message, ensure_ascii=False).encode(errors="replace"))
        if problem := type_error(message, Message):  # it would make the log unreadable
            raise Broken(problem)
        return cast(Message, message)

    def _chunks(self) -> Iterator[bytes]:
        """The response's body, within our limits of size and time."""
        size = 0
        for chunk in self.body:
            yield chunk
            size += len(chunk)
            if size > _LARGEST:
                raise Overrun(f"it passed the limit of {_LARGEST // 2**20} MB")
            if self._deadline.passed():
                raise Overrun(f"it passed the limit of {self._deadline.seconds:g} s")

    def _events(self) -> Iterator[Json]:
        limited = httpx2.Response(200, content=self._chunks())

        is_streamed = "application/json" not in self._response.headers.get("content-type", "")
        if is_streamed:
            for event in anthropic.Stream.raw_events(limited):
                if event.data not in ("", "[DONE]") and event.event != "ping":
                    yield {"type": event.event, **event.json()}
            return

        body = json.loads(limited.read())
        if "error" in body:
            yield body
        else:
            yield {"type": "message_start", "message": body}

    def _take(self, event: Json) -> tuple[str, str] | None:
        """Add an event to the message. Return its piece of text, if it has one, and its kind."""
        kind = event.get("type")
        if kind == "content_block_delta":
            return self._add_delta(event)

        if kind == "message_start":
            self._update(event["message"], event["message"].get("usage"))
            self._blocks = dict(enumerate(event["message"].get("content") or []))
        elif kind == "content_block_start":
            index = event.get("index", len(self._blocks))
            self._blocks[index] = dict(event["content_block"])
        elif kind == "message_delta":
            self._update(event.get("delta") or {}, event.get("usage"))
        elif kind == "message_stop":
            self._has_stopped = True
        elif "error" in event and not self._message["stop_reason"]:
            raise anthropic.APIStatusError(str(event), response=self._response, body=event)
        return None

    def _add_delta(self, event: Json) -> tuple[str, str] | None:
        block = self._blocks[event.get("index", len(self._blocks) - 1)]
        delta = event["delta"]
        if delta["type"] == "signature_delta":
            block["signature"] = delta["signature"]
        if delta["type"] not in _PIECES:
            return None

        field = _PIECES[delta["type"]]
        piece = delta.get(field) or ""
        block[field] = (block.get(field) or "") + piece
        return field, piece

    def _update(self, fields: Json, usage: Json | None) -> None:
        for name in ("id", "model", "stop_reason", "stop_details"):
            if fields.get(name):
                self._message[name] = fields[name]

        counts = {name: count for name, count in (usage or {}).items() if count is not None}
        if type_error(counts, Usage):
            return
        if not prompt_tokens(counts):  # zeros must not wipe out what was counted before
            counts = {name: count for name, count in counts.items() if "input_tokens" not in name}
        self.reported.update(cast(Usage, counts))
        if not self._message["stop_reason"]:  # until then, `output_tokens` is a place-holder
            counts.pop("output_tokens", None)
        self._message["usage"].update(counts)


def _finished(block: Json) -> Json:
    """A block with every field that the API would have given it."""
    kind = block.get("type")
    if kind in ("text", "thinking"):
        block[kind] = block.get(kind) or ""
    elif kind == "tool_use":
        block["id"] = block.get("id") or f"toolu_{secrets.token_hex(12)}"
        block["name"] = block.get("name") or ""
        written = block.pop("partial_json", "") or json.dumps(block.get("input") or {})
        block["input"] = _parsed_input(written)
    return block


def _parsed_input(written: str) -> object:
    """A tool call's input. What is no JSON stays a string, and so makes no move."""
    try:
        parsed = json.loads(written)
        json.dumps(parsed, allow_nan=False)  # Python reads NaN, but no server would take it back
    except (ValueError, RecursionError):
        return written
    return parsed
