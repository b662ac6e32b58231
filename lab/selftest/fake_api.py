"""A strict fake of the Messages API. It is no model: it says what it was told to say.

It rejects what the real API is documented to reject, and bills by the documented caching rules.
`--selftest`, the tests and the benchmarks all share it.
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

# Answers a request: with content blocks, with a dict of `content` and `stop_reason`, or with a
# whole HTTP response, such as an `error`.
Speaker = Callable[[Json], list[Json] | Json | httpx2.Response]


class Model(NamedTuple):
    thinking: tuple[str, ...]  # the kinds that it accepts
    efforts: tuple[str, ...]
    window: int = 1_000_000
    max_tokens: int = 128_000
    least_cached: int = 1_024  # a shorter prompt is never cached


_EFFORTS = ("low", "medium", "high", "xhigh", "max")
_THINKING = ("adaptive", "enabled", "disabled")
_MODELS = {
    "claude-sonnet-4-6": Model(_THINKING, ("low", "medium", "high", "max")),
    "claude-haiku-4-5": Model(("enabled", "disabled"), (), 200_000, 64_000, 4_096),
    "claude-sonnet-5-5": Model(("adaptive", "between_tools"), _EFFORTS),
    "claude-opus-5-6": Model(("adaptive",), _EFFORTS),
    "scripted": Model(_THINKING, ()),  # it has no price
}

_CACHED_OPTIONS = ("model", "thinking", "output_config", "tool_choice")  # a change spoils the cache
_OTHER_FIELDS = ("max_tokens", "messages", "system", "stream", "tools", "cache_control")
_CACHE_SECONDS = 300
_CACHE_LOOKBACK = 20  # blocks
_CHARACTERS_PER_TOKEN = 4
_CHARACTERS_PER_PIECE = 16  # of a stream


def text(words: str) -> Json:
    return {"type": "text", "text": words}


def move(command: object, thinking: str = "A scripted thought.") -> list[Json]:
    call = {"type": "tool_use", "name": "game", "input": {"command": command}}
    return [{"type": "thinking", "thinking": thinking}, call]


def playing(commands: Sequence[str]) -> Speaker:
    """Types the commands, round and round. It finds its place from the request alone."""
    return lambda request: move(commands[replies_in(request) % len(commands)])


def replies_in(request: Json) -> int:
    return sum(1 for message in request["messages"] if message["role"] == "assistant")


def error(status: int, kind: str, message: str) -> httpx2.Response:
    body = {"type": "error", "error": {"type": kind, "message": message}}
    return httpx2.Response(status, json=body)


class _Prefix(NamedTuple):
    """A prompt as far as one of its blocks. Caching and signatures both go by these."""

    digest: str
    tokens: int


@dataclass
class FakeApi:
    player: Speaker
    friend: Speaker = lambda request: [text("A scripted aside.")]
    pace: float = 0  # seconds between streamed pieces
    models: dict[str, Model] = field(default_factory=lambda: dict(_MODELS))
    requests: list[Json] = field(default_factory=list)  # all that it was sent
    rejections: list[str] = field(default_factory=list)  # why it refused those that it did
    _cached_until: dict[tuple[str, str], float] = field(default_factory=dict)

    def client(self) -> anthropic.Anthropic:
        """The real SDK, wired to this object with no socket in between."""
        http = httpx2.Client(transport=httpx2.MockTransport(self.handle), trust_env=False)
        return anthropic.Anthropic(
            api_key="fake-key", base_url="http://127.0.0.1", http_client=http, max_retries=0
        )

    def handle(self, http: httpx2.Request) -> httpx2.Response:
        if http.method == "GET":
            return self._describe(http.url.path.removeprefix("/v1/models/"))
        if http.url.path != "/v1/messages":
            return error(404, "not_found_error", "Not found")
        return self._answer(json.loads(http.content))

    def _describe(self, name: str) -> httpx2.Response:
        if name not in self.models:
            return error(404, "not_found_error", f"model: {name}")

        model = self.models[name]
        kinds = (*_THINKING, "between_tools")
        thinking = {kind: {"supported": kind in model.thinking} for kind in kinds}
        efforts = {level: {"supported": level in model.efforts} for level in _EFFORTS}
        description = {
            "type": "model",
            "id": name,
            "max_input_tokens": model.window,
            "max_tokens": model.max_tokens,
            "capabilities": {
                "thinking": {"types": thinking},
                "effort": {"supported": bool(model.efforts), **efforts},
            },
        }
        return httpx2.Response(200, json=description)

    def _answer(self, request: Json) -> httpx2.Response:
        name = request["model"]
        if name not in self.models:
            return error(404, "not_found_error", f"model: {name}")
        self.requests.append(request)

        model = self.models[name]
        prefixes = _prefixes(request)
        objections = [
            *_objections_to_options(request, model, prefixes[-1].tokens),
            *_objections_to_messages(request["messages"], prefixes),
        ]
        if objections:
            self.rejections.append(objections[0])
            return error(400, "invalid_request_error", objections[0])

        speaker = self.player if "tools" in request else self.friend
        reply = speaker(request)
        if isinstance(reply, httpx2.Response):
            return reply
        if isinstance(reply, list):
            reply = {"content": reply}

        usage = self._bill(request, model, prefixes)
        if not request.get("stream"):
            return httpx2.Response(200, json=_message(name, reply, usage, prefixes[-1].digest))
        events = _events(name, reply, usage, prefixes[-1].digest)
        headers = {"content-type": "text/event-stream"}
        return httpx2.Response(200, headers=headers, content=self._encode(events))

    def _bill(self, request: Json, model: Model, prefixes: list[_Prefix]) -> Json:
        """Count the prompt, reading from the cache and writing to it."""
        whole = prefixes[-1]
        last_block = request["messages"][-1]["content"][-1]
        is_marked = "cache_control" in request or "cache_control" in last_block
        if not is_marked or whole.tokens < model.least_cached:
            return {"input_tokens": whole.tokens, "output_tokens": 1}

        now = time.monotonic()
        options = repr([request.get(name) for name in _CACHED_OPTIONS])
        read = 0
        for prefix in prefixes[-_CACHE_LOOKBACK:]:
            if self._cached_until.get((options, prefix.digest), 0) > now:
                read = prefix.tokens
        self._cached_until[options, whole.digest] = now + _CACHE_SECONDS

        return {
            "input_tokens": 0,
            "output_tokens": 1,
            "cache_read_input_tokens": read,
            "cache_creation_input_tokens": whole.tokens - read,
        }

    def _encode(self, events: Iterator[Json]) -> Iterator[bytes]:
        for event in events:
            if self.pace:
                time.sleep(self.pace)
            yield f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode()


def _prefixes(request: Json) -> list[_Prefix]:
    """The prompt as far as its fixed part, and then as far as each block of its messages."""
    parts = [[request.get("tools"), request.get("system")]]
    for message in request["messages"]:
        parts += message["content"]

    digest = hashlib.sha256()
    characters = 0
    prefixes = []
    for part in parts:
        unmarked = repr(part).replace(", 'cache_control': {'type': 'ephemeral'}", "").encode()
        digest.update(unmarked)
        characters += len(unmarked)
        prefixes.append(_Prefix(digest.hexdigest(), characters // _CHARACTERS_PER_TOKEN))
    return prefixes


def _signature(prefix: str, thinking: str) -> str:
    """Binds a thought to the prompt that led to it, as the newer models do."""
    return hashlib.sha256(ascii((prefix, thinking)).encode()).hexdigest()


def _objections_to_options(request: Json, model: Model, prompt_tokens: int) -> Iterator[str]:
    for name in request:
        if name not in _CACHED_OPTIONS and name not in _OTHER_FIELDS:
            yield f"{name}: extra inputs are not permitted"

    thinking = request.get("thinking", {})
    if thinking and thinking["type"] not in model.thinking:
        yield f"{thinking['type']} thinking is not supported on this model"
    if not thinking.get("budget_tokens", 0) < request["max_tokens"] <= model.max_tokens:
        yield "max_tokens: out of range"

    effort = request.get("output_config", {}).get("effort")
    if effort and effort not in model.efforts:
        yield "this model does not support that effort"
    if prompt_tokens > model.window:
        yield f"prompt is too long: {prompt_tokens} tokens > {model.window} maximum"


def _objections_to_messages(messages: list[Json], prefixes: list[_Prefix]) -> Iterator[str]:
    if not messages or messages[0]["role"] != "user" or messages[-1]["role"] != "user":
        yield "messages: the first and the last must be the user's"

    owed: list[str] = []  # the tool calls in the message before
    blocks_before = 0
    for message in messages:
        blocks = message["content"]
        if not blocks:
            yield "messages: content must not be empty"

        answered = [block.get("tool_use_id") for block in blocks]
        if answered[: len(owed)] != owed or any(answered[len(owed) :]):
            yield "messages: each tool_use needs its tool_result, first in the next message"
        for block in blocks:
            yield from _objections_to_block(block, prefixes[blocks_before].digest)

        owed = [block["id"] for block in blocks if block["type"] == "tool_use"]
        blocks_before += len(blocks)


def _objections_to_block(block: Json, prefix: str) -> Iterator[str]:
    for part in block.get("content", [block]):  # a tool's result holds blocks of its own
        if part["type"] == "text" and not part["text"].strip():
            yield "messages: text content blocks must not be blank"
    if block["type"] == "tool_use" and not isinstance(block["input"], dict):
        yield "messages: tool_use.input must be an object"
    if block["type"] == "thinking" and block["signature"] != _signature(prefix, block["thinking"]):
        yield "messages: a thinking block was modified, or is from a different conversation"


def _message(model: str, reply: Json, usage: Json, prefix: str) -> Json:
    """A speaker's reply as the API returns it: with ids, signatures and a count."""
    content = []
    for index, block in enumerate(reply["content"]):
        if block["type"] == "tool_use":
            block = {**block, "id": f"toolu_{prefix[:24]}{index}"}
        elif block["type"] == "thinking":
            block = {**block, "signature": _signature(prefix, block["thinking"])}
        content.append(block)

    has_call = any(block["type"] == "tool_use" for block in content)
    return {
        "id": f"msg_{prefix[:24]}",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": content,
        "stop_reason": reply.get("stop_reason", "tool_use" if has_call else "end_turn"),
        "usage": {**usage, "output_tokens": len(repr(reply["content"])) // _CHARACTERS_PER_TOKEN},
    }


def _events(model: str, reply: Json, usage: Json, prefix: str) -> Iterator[Json]:
    """The same reply as the API streams it."""
    message = _message(model, reply, usage, prefix)
    opening: Json = {**message, "content": [], "stop_reason": None, "usage": usage}
    yield {"type": "message_start", "message": opening}

    for index, block in enumerate(message["content"]):
        empty, deltas = _taken_apart(block)
        yield {"type": "content_block_start", "index": index, "content_block": empty}
        for delta in deltas:
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}

    yield {
        "type": "message_delta",
        "delta": {"stop_reason": message["stop_reason"]},
        "usage": {"output_tokens": message["usage"]["output_tokens"]},
    }
    yield {"type": "message_stop"}


def _taken_apart(block: Json) -> tuple[Json, list[Json]]:
    """A block as it is first announced, and the deltas that fill it."""
    kind = block["type"]
    if kind == "tool_use":
        pieces = _pieces(json.dumps(block["input"]))
        deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in pieces]
        return {**block, "input": {}}, deltas

    deltas = [{"type": f"{kind}_delta", kind: piece} for piece in _pieces(block[kind])]
    if kind == "thinking":
        deltas.append({"type": "signature_delta", "signature": block["signature"]})
    return {"type": kind, kind: ""}, deltas


def _pieces(whole: str) -> list[str]:
    starts = range(0, len(whole), _CHARACTERS_PER_PIECE)
    return [whole[start : start + _CHARACTERS_PER_PIECE] for start in starts]
