"""From a stream of events to a whole reply.

The SDK's own reader raises on a stream that lacks an optional part or has something after its end,
and on a tool's input that is no JSON. Each of those is a reply that was paid for.
"""

import json
import secrets
from collections.abc import Iterator
from typing import Any, cast

import anthropic
import httpx2

from agents import Json, prompt_tokens
from games._child import Deadline

from ..log.records import Message, Usage, type_error

_LARGEST = 32 * 2**20  # bytes; the longest reply that we ask for takes about a third of that
_GARBLED = (httpx2.HTTPError, AttributeError, LookupError, RecursionError, TypeError, ValueError)
_PIECES = {"text_delta": "text", "thinking_delta": "thinking", "input_json_delta": "partial_json"}


class Broken(Exception):
    """The stream was cut, garbled or no stream at all."""


class Overrun(Broken):
    """The reply passed a limit, as it would again."""


class Reading:
    """Iterate to get the words as they come, as pairs of kind and text. Then take `message`."""

    def __init__(self, response: httpx2.Response, seconds: float) -> None:
        self._response, self._deadline = response, Deadline(seconds, step=60)
        self._message: Json = {"id": None, "model": None, "stop_reason": None, "usage": {}}
        self._blocks: dict[Any, Json] = {}
        self._stopped = False

    def __iter__(self) -> Iterator[tuple[str, str]]:
        try:
            for event in self._events():
                yield from self._take(event)
                if self._stopped:
                    return
        except (Overrun, *_GARBLED) as error:
            if not self._message["stop_reason"]:  # which comes with all else that matters
                raise error if isinstance(error, Overrun) else Broken(repr(error)) from None

    def message(self) -> Message:
        if not (self._message["stop_reason"] or self._stopped):
            raise Broken("it ended early" if self._blocks else "it was not a stream")
        content = [_finished(block) for block in self._blocks.values()]
        calls = any(block.get("type") == "tool_use" for block in content)
        stop = self._message["stop_reason"] or ("tool_use" if calls else "end_turn")
        message = self._message | {"content": content, "stop_reason": stop}
        # Half of a surrogate pair in the history would make every later request fail.
        message = json.loads(json.dumps(message, ensure_ascii=False).encode(errors="replace"))
        if found := type_error(message, Message):  # it would make the log unreadable
            raise Broken(found)
        return cast(Message, message)

    def _chunks(self) -> Iterator[bytes]:
        size = 0
        for chunk in self._response.iter_bytes():
            yield chunk
            if (size := size + len(chunk)) > _LARGEST:
                raise Overrun(f"it passed the limit of {_LARGEST // 2**20} MB")
            if self._deadline.passed():
                raise Overrun(f"it passed the limit of {self._deadline.seconds:g} s")

    def _events(self) -> Iterator[Json]:
        limited = httpx2.Response(200, content=self._chunks())
        if "application/json" in self._response.headers.get("content-type", ""):  # not streamed
            body = json.loads(limited.read())
            yield body if "error" in body else {"type": "message_start", "message": body}
            return
        for event in anthropic.Stream.raw_events(limited):
            if event.data not in ("", "[DONE]") and event.event != "ping":
                yield {"type": event.event, **event.json()}

    def _take(self, event: Json) -> Iterator[tuple[str, str]]:
        kind = event.get("type")
        if kind == "message_start":
            self._update(event["message"], event["message"].get("usage"))
            self._blocks = dict(enumerate(event["message"].get("content") or []))
        elif kind == "content_block_start":
            self._blocks[event.get("index", len(self._blocks))] = dict(event["content_block"])
        elif kind == "content_block_delta":
            block, delta = self._blocks[event.get("index", len(self._blocks) - 1)], event["delta"]
            if name := _PIECES.get(delta["type"]):
                block[name] = (block.get(name) or "") + (piece := delta.get(name) or "")
                yield name, piece
            elif delta["type"] == "signature_delta":
                block["signature"] = delta["signature"]
        elif kind == "message_delta":
            self._update(event.get("delta") or {}, event.get("usage"))
        elif kind == "message_stop":
            self._stopped = True
        elif "error" in event and not self._message["stop_reason"]:
            raise anthropic.APIStatusError(str(event), response=self._response, body=event)

    def _update(self, fields: Json, usage: Json | None) -> None:
        kept = ("id", "model", "stop_reason", "stop_details")
        self._message |= {name: fields[name] for name in kept if fields.get(name)}
        usage = {k: v for k, v in (usage or {}).items() if v is not None}
        if type_error(usage, Usage):
            return
        if not prompt_tokens(usage):  # zeros must not wipe out what was counted before
            usage = {k: v for k, v in usage.items() if "input_tokens" not in k}
        if not self._message["stop_reason"]:  # until then, it is no more than a place-holder
            usage.pop("output_tokens", None)
        self._message["usage"] |= usage


def _finished(block: Json) -> Json:
    kind = block.get("type")
    if kind in ("text", "thinking"):
        return block | {kind: block.get(kind) or ""}
    if kind == "tool_use":
        block["id"] = block.get("id") or f"toolu_{secrets.token_hex(12)}"
        block["name"] = block.get("name") or ""
        written = block.pop("partial_json", "") or json.dumps(block.get("input") or {})
        try:
            block["input"] = json.loads(written)
            json.dumps(block["input"], allow_nan=False)
        except (ValueError, RecursionError):
            block["input"] = written  # which is no object, and so makes no move
    return block
