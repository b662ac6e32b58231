"""Sends a request until it has a whole reply, or a fault that names an ending."""

import json
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from time import monotonic, sleep
from typing import TypeVar

import anthropic
import httpx2
from anthropic.types import ModelInfo

import agents
from agents import Json
from games import SetupError
from harness import Watch

from ..log.records import Message, ModelReply, ModelSetup, ReplyError, Role
from . import faults, options, prices
from .stream import Reading
from .window import Gauge

_T = TypeVar("_T")

# Seconds between tries. The player holds on for six minutes; nothing waits long for the friend.
_BACKOFF = {"player": (1, 2, 4, 8, 16, 32, *[60] * 5), "friend": (1, 2), "lookup": (1, 2, 4)}
_SILENCE = {"player": 600, "friend": 120, "lookup": 10}
_FIRST_SILENCE = 120  # until the server has answered once; a local one may be loading its model
_DEADLINE = {"player": 1800, "friend": 180}  # for a whole reply
_VOICES = {"player": {"text": "text", "thinking": "thinking"}, "friend": {"text": "aside"}}
_MARK = "cache_control on a block"  # sent in place of the request's own, once that is rejected
_LEAST_ASKED, _LEAST_BUDGET = 100, 1024  # tokens; the latter is the API's, for thinking
_LONG_HISTORY = 8_000  # tokens
_UNCACHED, _FRIEND_FAILURES = 3, 10  # requests in a row


@dataclass
class _Learned:
    """What the server has shown of itself, for one model in one seat."""

    rejected: list[str] = field(default_factory=list)
    halvings: int = 0  # of `max_tokens`, so that a reply fits in the window beside the prompt
    messages: int = 0  # in the last request
    failures: int = 0  # in a row
    uncached: int = 0  # long requests in a row that read nothing from the cache


class Api:
    def __init__(self, client: anthropic.Anthropic, watch: Watch, free: bool = False) -> None:
        self._client, self.watch, self._free = client, watch, free
        self.endpoint = faults.endpoint(client)
        self.unusable: str | None = None  # why the last look-up suggests that nothing will work
        self._answered = self._warned_of_cache = False
        self._learned: dict[tuple[Role, str], _Learned] = defaultdict(_Learned)
        self._gauge = Gauge()

    def has_price(self, model: str) -> bool:
        return prices.price_list(model, str(self._client.base_url)) is not None

    def seat(self, role: Role, model: str, effort: str | None = None) -> ModelSetup:
        info = {} if self.unusable else self._look_up(role, model)
        return options.seat(role, model, effort, info)

    def _look_up(self, role: Role, model: str) -> Json:
        try:
            info = self._retry("lookup", [], partial(self._client.models.retrieve, model))
        except (anthropic.AnthropicError, ValueError) as error:  # many servers have no Models API
            said = faults.said(error)
            # The player's first request would say so. A friend's would come after one was paid for.
            if role == "friend" and "not_found_error" in said and f"model: {model}" in said:
                raise SetupError(f"the server has no '{model}'. Check --friend-model.") from None
            is_deaf = not self._answered and not isinstance(error.__cause__, httpx2.ReadTimeout)
            if is_deaf or faults.status(error) == 401:
                self.unusable = faults.describe(error, self._client)
            return {}
        return info.to_dict(warnings=False) if isinstance(info, ModelInfo) else {}

    def recall(self, role: Role, seat: ModelSetup, request: Json, reply: ModelReply) -> None:
        """Learn from a logged reply what its own sitting learned."""
        if not reply["error"]:
            self._learned[role, seat["options"]["model"]].rejected = list(reply["without"])
            if role == "player":
                self._gauge.is_full(request["messages"], reply)

    def send(self, role: Role, seat: ModelSetup, request: Json) -> ModelReply:
        """One whole reply. A failure is a reply too, whose `error` names an ending."""
        learned = self._learned[role, seat["options"]["model"]]
        reply = self._ask(role, seat, learned, request)
        has_failed = role == "friend" and (reply["error"] or reply["stop_reason"] != "end_turn")
        learned.failures = learned.failures + 1 if has_failed else 0
        if learned.failures >= _FRIEND_FAILURES:  # the run would go on as a solo one
            cause = reply["error"]["detail"] if reply["error"] else "it was cut off"
            detail = f"the friend failed on {learned.failures} turns in a row: {cause}"
            reply["error"] = {"reason": "api_error", "detail": detail, "lasting": True}
        return reply

    def _ask(self, role: Role, seat: ModelSetup, learned: _Learned, request: Json) -> ModelReply:
        if len(request["messages"]) < learned.messages:
            learned.halvings = 0  # it has forgotten, which makes room
        learned.messages, body = len(request["messages"]), _body(seat, learned, request)
        reply: ModelReply = {
            "content": [], "stop_reason": None, "usage": {}, "cost": 0, "seconds": 0, "error": None,
            "retries": [], "without": list(learned.rejected), "max_tokens": body["max_tokens"],
            "rules": agents.RULES,
        }  # fmt: skip
        try:
            message, seconds = self._retry(role, reply["retries"], partial(self._read, role, body))
        except faults.FAULTS as error:
            if mended := _mend(seat, learned, body, error):
                self.watch("warning", mended)
                return self._ask(role, seat, learned, request)
            return {**reply, "error": self._fault(role, learned, error)}
        url = str(self._client.base_url)
        cost = 0 if self._free else prices.price(body["model"], url, message)
        reply = {**reply, **message, "cost": cost, "seconds": seconds}
        self._mind_the_cache(learned, message)
        sign = self._gauge.is_full(request["messages"], reply) if role == "player" else None
        return {**reply, "error": _final_stop(message, sign)}

    def _retry(self, role: str, retries: list[str], attempt: Callable[..., _T]) -> _T:
        while True:
            silence = _SILENCE[role] if self._answered else min(_SILENCE[role], _FIRST_SILENCE)
            try:
                answer = attempt(timeout=httpx2.Timeout(silence, connect=5))
            except faults.FAULTS as error:
                self._answered |= not isinstance(error, anthropic.APIConnectionError)
                # A server that has never answered gets one more try, which a look-up may have had.
                pauses = _BACKOFF[role][: None if self._answered else not self.unusable]
                if len(retries) >= len(pauses) or not faults.is_passing(error):
                    raise
                pause = max(pauses[len(retries)], faults.retry_after(error))
                retries.append(faults.describe(error, self._client))
                self.watch("warning", f"{retries[-1]}; retrying in {pause} s")
                sleep(pause)
            else:
                self._answered = True
                return answer

    def _read(self, role: Role, body: Json, timeout: httpx2.Timeout) -> tuple[Message, float]:
        began = monotonic()
        # As bytes, since `messages.create` copies the whole history first: a third of its time.
        content = json.dumps(body | {"stream": True}, ensure_ascii=False).encode(errors="replace")
        with self._client.post(
            "/v1/messages", content=content, options={"timeout": timeout},
            cast_to=object, stream=True, stream_cls=anthropic.Stream[object],
        ) as stream:  # fmt: skip
            reading = Reading(stream.response, _DEADLINE[role])
            for kind, text in reading:
                if kind in _VOICES[role]:
                    self.watch(_VOICES[role][kind], text)
        return reading.message(), round(monotonic() - began, 3)

    def _fault(self, role: Role, learned: _Learned, error: Exception) -> ReplyError:
        detail = faults.describe(error, self._client)
        if faults.is_too_long(error) or (faults.lacks_room(error) and learned.messages > 1):
            return {"reason": "context_full", "detail": detail}
        if faults.is_lasting(error):
            return {"reason": "api_error", "detail": f"for the {role}, {detail}", "lasting": True}
        return {"reason": "api_error", "detail": detail}

    def _mind_the_cache(self, learned: _Learned, message: Message) -> None:
        is_long = agents.prompt_tokens(message["usage"]) > _LONG_HISTORY
        is_read = message["usage"].get("cache_read_input_tokens")
        learned.uncached = learned.uncached + 1 if is_long and not is_read else 0
        if learned.uncached >= _UNCACHED and not self._warned_of_cache:
            self._warned_of_cache = True
            cost = "if it bills by the token, this run costs several times as much"
            self.watch("warning", f"the server reads no history from a cache; {cost}")


def _body(seat: ModelSetup, learned: _Learned, request: Json) -> Json:
    body: Json = {k: v for k, v in seat["options"].items() if k not in learned.rejected} | request
    body["max_tokens"] >>= learned.halvings
    if body.get("thinking", {}).get("budget_tokens", 0) >= body["max_tokens"]:
        budget = max(body["max_tokens"] // 2, _LEAST_BUDGET)
        body["thinking"] = body["thinking"] | {"budget_tokens": budget}
    if "cache_control" in learned.rejected and _MARK not in learned.rejected:
        *earlier, last = request["messages"]
        blocks = [*last["content"][:-1], last["content"][-1] | {"cache_control": options.CACHE}]
        body["messages"] = [*earlier, last | {"content": blocks}]
    return body


def _mend(seat: ModelSetup, learned: _Learned, body: Json, error: Exception) -> str | None:
    """Change the next request, if that can cure this refusal, and say how."""
    least = _LEAST_BUDGET if "budget_tokens" in body.get("thinking", {}) else _LEAST_ASKED
    said = faults.refusal(error)
    if (faults.lacks_room(error) or "max_tokens" in said) and body["max_tokens"] // 2 > least:
        learned.halvings += 1
        return f"the window is short of room; asking for {body['max_tokens'] // 2:,} tokens at most"
    learned.halvings = 0  # less was no cure: the refusal may only have quoted the request
    if "cache_control" in said and _MARK not in learned.rejected:
        learned.rejected.append("cache_control" if "cache_control" in body else _MARK)
        cure = "marking the last block instead" if "cache_control" in body else "going on without"
        return f"the server rejects '{learned.rejected[-1]}'; {cure}"
    if seat["guessed"] and "thinking" in body and "thinking" in said and ": messages" not in said:
        learned.rejected.append("thinking")
        return "the server rejects 'thinking'; going on without it"
    return None


def _final_stop(message: Message, sign: str | None) -> ReplyError | None:
    if message["stop_reason"] == "refusal":
        details = message.get("stop_details")
        category = isinstance(details, dict) and details.get("category")
        return {"reason": "refused", "detail": f"a refusal; category: {category or 'none given'}"}
    if message["stop_reason"] == "model_context_window_exceeded":
        return {"reason": "context_full", "detail": "the window filled in mid-reply"}
    cure = "Give it a larger window (llama.cpp: -c; Ollama: OLLAMA_CONTEXT_LENGTH)."
    return {"reason": "context_full", "detail": f"{sign}. {cure}"} if sign else None
