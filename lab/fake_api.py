"""A strict stand-in for the Messages API. It is no model: it says what it was told to say.

It rejects what the real API is documented to reject, and bills by the documented caching rules,
at four characters a token. `--selftest`, `--demo`, the tests and the benchmarks all share it.
"""

import hashlib
import json
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import anthropic
import httpx2

from agents import Json

# From a request to content blocks, to a dict of `content` and `stop_reason`, or to a raw fault.
Speaker = Callable[[Json], list[Json] | Json | httpx2.Response]


class Model(NamedTuple):
    thinking: tuple[str, ...]
    efforts: tuple[str, ...]
    window: int = 1_000_000
    max_tokens: int = 128_000
    least_cached: int = 1_024


_EFFORTS = ("low", "medium", "high", "xhigh", "max")
_THINKING = ("adaptive", "enabled", "disabled")
_MODELS = {
    "claude-sonnet-4-6": Model(_THINKING, ("low", "medium", "high", "max")),
    "claude-haiku-4-5": Model(("enabled", "disabled"), (), 200_000, 64_000, 4_096),
    "claude-opus-5-6": Model(("adaptive",), _EFFORTS),
    "stand-in": Model(_THINKING, ()),
}
_FIELDS = {"model", "max_tokens", "messages", "system", "stream", "tools", "tool_choice"}
_FIELDS |= {"thinking", "output_config", "cache_control"}
_CACHE_SECONDS, _CACHE_LOOKBACK = 300, 20


def text(words: str) -> Json:
    return {"type": "text", "text": words}


def move(command: object, thinking: str = "A stand-in's thought.") -> list[Json]:
    call = {"type": "tool_use", "name": "game", "input": {"command": command}}
    return [{"type": "thinking", "thinking": thinking}, call]


def playing(commands: Sequence[str]) -> Speaker:
    """Types the commands, round and round. It finds its place from the request alone."""
    return lambda request: move(commands[replies_in(request) % len(commands)])


def replies_in(request: Json) -> int:
    return sum(message["role"] == "assistant" for message in request["messages"])


def error(status: int, kind: str, message: str) -> httpx2.Response:
    return httpx2.Response(
        status, json={"type": "error", "error": {"type": kind, "message": message}}
    )


@dataclass
class FakeApi:
    player: Speaker
    friend: Speaker = lambda request: [text("A stand-in's aside.")]
    pace: float = 0  # seconds between streamed pieces
    models: dict[str, Model] = field(default_factory=lambda: dict(_MODELS))
    requests: list[Json] = field(default_factory=list)
    rejections: list[str] = field(default_factory=list)
    _cache: dict[str, float] = field(default_factory=dict)

    def client(self) -> anthropic.Anthropic:
        """The real SDK, wired to this object with no socket in between."""
        http = httpx2.Client(transport=httpx2.MockTransport(self.handle), trust_env=False)
        return anthropic.Anthropic(
            api_key="stand-in-key", base_url="http://127.0.0.1", http_client=http, max_retries=0
        )

    def handle(self, http: httpx2.Request) -> httpx2.Response:
        request = json.loads(http.content) if http.method == "POST" else {}
        name = request.get("model") or http.url.path.removeprefix("/v1/models/")
        if request and http.url.path != "/v1/messages":
            return error(404, "not_found_error", "Not found")
        if name not in self.models:
            return error(404, "not_found_error", f"model: {name}")
        model = self.models[name]
        if not request:
            return httpx2.Response(200, json=_describe(name, model))
        self.requests.append(request)
        prefixes = _prefixes(request)
        if fault := next(_faults(request, model, prefixes), None):
            self.rejections.append(fault)
            return error(400, "invalid_request_error", fault)
        reply = (self.player if "tools" in request else self.friend)(request)
        if isinstance(reply, httpx2.Response):
            return reply
        reply = reply if isinstance(reply, dict) else {"content": reply}
        events = _events(name, reply, self._bill(request, model, prefixes), prefixes[-1][0])
        headers = {"content-type": "text/event-stream"}
        return httpx2.Response(200, headers=headers, content=self._encode(events))

    def _bill(self, request: Json, model: Model, prefixes: list[tuple[str, int]]) -> Json:
        last, size = prefixes[-1]
        marked = (request, request["messages"][-1]["content"][-1])
        if not any("cache_control" in part for part in marked) or size < model.least_cached:
            return {"input_tokens": size, "output_tokens": 1}
        now = time.monotonic()
        setup = repr(
            [request.get(k) for k in ("model", "thinking", "output_config", "tool_choice")]
        )
        recent = prefixes[-_CACHE_LOOKBACK:]
        read = max((n for key, n in recent if self._cache.get(setup + key, 0) > now), default=0)
        self._cache[setup + last] = now + _CACHE_SECONDS
        cached = {"cache_read_input_tokens": read, "cache_creation_input_tokens": size - read}
        return {"input_tokens": 0, "output_tokens": 1, **cached}

    def _encode(self, events: Iterator[Json]) -> Iterator[bytes]:
        for event in events:
            if self.pace:
                time.sleep(self.pace)
            yield f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode()


def _describe(name: str, model: Model) -> Json:
    thinking = {kind: {"supported": kind in model.thinking} for kind in _THINKING}
    effort = {level: {"supported": level in model.efforts} for level in _EFFORTS}
    can = {"thinking": {"types": thinking}, "effort": {"supported": bool(model.efforts), **effort}}
    limits = {"max_input_tokens": model.window, "max_tokens": model.max_tokens}
    return {"type": "model", "id": name, "capabilities": can, **limits}


def _prefixes(request: Json) -> list[tuple[str, int]]:
    """The hash and the tokens of the prompt as far as its fixed part, then as far as each block."""
    digest, size, prefixes = hashlib.sha256(), 0, []
    blocks = (block for message in request["messages"] for block in message["content"])
    for part in ([request.get("tools"), request.get("system")], *blocks):
        encoded = repr(part).replace(", 'cache_control': {'type': 'ephemeral'}", "").encode()
        digest.update(encoded)
        size += len(encoded)
        prefixes.append((digest.hexdigest(), size // 4))
    return prefixes


def _signature(prefix: str, thinking: str) -> str:
    return hashlib.sha256(ascii((prefix, thinking)).encode()).hexdigest()


def _faults(request: Json, model: Model, prefixes: list[tuple[str, int]]) -> Iterator[str]:
    yield from (f"{name}: extra inputs are not permitted" for name in request.keys() - _FIELDS)
    thinking = request.get("thinking", {})
    if thinking and thinking["type"] not in model.thinking:
        yield f"{thinking['type']} thinking is not supported on this model"
    if not thinking.get("budget_tokens", 0) < request["max_tokens"] <= model.max_tokens:
        yield "max_tokens: out of range"
    if request.get("output_config", {}).get("effort") not in (None, *model.efforts):
        yield "this model does not support that effort"
    if prefixes[-1][1] > model.window:
        yield f"prompt is too long: {prefixes[-1][1]} tokens > {model.window} maximum"
    messages = request["messages"]
    if not messages or {messages[0]["role"], messages[-1]["role"]} != {"user"}:
        yield "messages: the first and the last must be the user's"
    owed: list[str] = []
    position = 0
    for message in messages:
        blocks = message["content"]
        answers = [block.get("tool_use_id") for block in blocks]
        if answers[: len(owed)] != owed or any(answers[len(owed) :]):
            yield "messages: each tool_use needs its tool_result, first in the next message"
        if not blocks:
            yield "messages: content must not be empty"
        for block in blocks:
            yield from _block_faults(block, prefixes[position][0])
        owed = [block["id"] for block in blocks if block["type"] == "tool_use"]
        position += len(blocks)


def _block_faults(block: Json, prefix: str) -> Iterator[str]:
    if any(b["type"] == "text" and not b["text"].strip() for b in block.get("content", [block])):
        yield "messages: text content blocks must not be blank"
    if block["type"] == "tool_use" and not isinstance(block["input"], dict):
        yield "messages: tool_use.input must be an object"
    if block["type"] == "thinking" and block["signature"] != _signature(prefix, block["thinking"]):
        yield "messages: a thinking block was modified, or is from a different conversation"


def _events(model: str, reply: Json, usage: Json, prefix: str) -> Iterator[Json]:
    message = {"id": f"msg_{prefix[:24]}", "type": "message", "role": "assistant", "model": model}
    yield {"type": "message_start", "message": {**message, "content": [], "usage": usage}}
    for index, block in enumerate(reply["content"]):
        kind = block["type"]
        if kind == "tool_use":
            empty = {**block, "id": f"toolu_{prefix[:24]}{index}", "input": {}}
            delta, name, whole = "input_json_delta", "partial_json", json.dumps(block["input"])
        else:
            empty, delta, name, whole = {**block, kind: ""}, f"{kind}_delta", kind, block[kind]
        yield {"type": "content_block_start", "index": index, "content_block": empty}
        deltas = [{"type": delta, name: whole[at : at + 16]} for at in range(0, len(whole), 16)]
        if kind == "thinking":
            deltas.append({"type": "signature_delta", "signature": _signature(prefix, whole)})
        yield from ({"type": "content_block_delta", "index": index, "delta": d} for d in deltas)
        yield {"type": "content_block_stop", "index": index}
    calls = any(block["type"] == "tool_use" for block in reply["content"])
    stop = {"stop_reason": reply.get("stop_reason", "tool_use" if calls else "end_turn")}
    output = {"output_tokens": len(repr(reply["content"])) // 4}
    yield {"type": "message_delta", "delta": stop, "usage": output}
    yield {"type": "message_stop"}
