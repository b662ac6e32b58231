"""Sends one seat's requests. Each gets a whole reply, or an error that names an ending."""

import json
from time import monotonic

import anthropic
import httpx2

import agents
from agents import Json
from harness import Watch

from ..log.records import Message, ModelReply, ModelSetup, ReplyError, Role
from . import failures, prices
from .adjustments import Adjustments
from .server import Server
from .stream import Reading
from .window import Gauge

_DEADLINE = {"player": 1800, "friend": 180}  # seconds for a whole reply

# Which kinds of text the show is given as they stream in, and in what voice
_VOICES = {
    "player": {"text": "text", "thinking": "thinking"},
    "friend": {"text": "aside"},
}

_MOST_LOST_ASIDES = 10  # in a row; past that, the run would really be a solo one
_MOST_UNCACHED = 3  # long requests in a row
_LONG_REQUEST = 8_000  # tokens


class Sender:
    def __init__(self, server: Server, role: Role, setup: ModelSetup, is_free: bool) -> None:
        self._server = server
        self._role = role
        self._is_free = is_free  # as the demo is
        self._adjustments = Adjustments(setup)
        self._gauge = Gauge()

        self._lost_asides = 0  # in a row
        self._uncached = 0  # long requests in a row that read nothing from the cache
        self._has_warned_of_cache = False

    def send(self, request: Json, watch: Watch) -> ModelReply:
        """One whole reply, shown to `watch` as it streams in. A failure is a reply too."""
        reply = self._ask(request, watch)
        if reply["stop_reason"]:
            self._mind_the_cache(reply, watch)
        if self._role == "friend":
            self._count_lost_asides(reply)
        elif not reply["error"] and (sign := self._gauge.is_full(request["messages"], reply)):
            cure = "Give it a larger window (llama.cpp: -c; Ollama: OLLAMA_CONTEXT_LENGTH)."
            reply["error"] = {"reason": "context_full", "detail": f"{sign}. {cure}"}
        return reply

    def recall(self, request: Json, reply: ModelReply) -> None:
        """Learn from a logged reply what was learned when it was live."""
        if reply["error"]:
            return
        self._adjustments.rejected = list(reply["without"])
        if self._role == "player":
            self._gauge.is_full(request["messages"], reply)

    def _ask(self, request: Json, watch: Watch) -> ModelReply:
        body = self._adjustments.body(request)
        reply = self._empty_reply(body)

        def attempt(timeout: httpx2.Timeout) -> Message:
            began = monotonic()
            message = self._post(body, timeout, watch)
            reply["seconds"] = round(monotonic() - began, 3)
            return message

        try:
            message = self._server.retrying(self._role, attempt, watch, reply["retries"])
        except failures.ERRORS as error:
            if change := self._adjustments.adjust(body, error):
                watch("warning", change)
                return self._ask(request, watch)
            reply["error"] = self._error_from_failure(body, error)
            return reply

        if not self._is_free:
            reply["cost"] = prices.price(body["model"], self._server.url, message)
        reply["error"] = _error_from_stop_reason(message)
        return {**reply, **message}

    def _empty_reply(self, body: Json) -> ModelReply:
        return {
            "content": [],
            "stop_reason": None,
            "usage": {},
            "cost": 0,
            "seconds": 0,
            "error": None,
            "retries": [],
            "without": list(self._adjustments.rejected),
            "max_tokens": body["max_tokens"],
            "rules": agents.RULES,
        }

    def _post(self, body: Json, timeout: httpx2.Timeout, watch: Watch) -> Message:
        """Make one request, and read its stream to the end."""
        # As bytes, since `messages.create` copies the whole history first: a third of its time.
        content = json.dumps({**body, "stream": True}, ensure_ascii=False).encode(errors="replace")
        stream = self._server.client.post(
            "/v1/messages",
            content=content,
            options={"timeout": timeout},
            cast_to=object,
            stream=True,
            stream_cls=anthropic.Stream[object],
        )
        with stream:
            reading = Reading(stream.response, _DEADLINE[self._role])
            voices = _VOICES[self._role]
            for kind, text in reading:
                if kind in voices:
                    watch(voices[kind], text)
        return reading.message()

    def _error_from_failure(self, body: Json, error: Exception) -> ReplyError:
        detail = self._server.describe(error)
        # If not even the first message fits, the server is set up wrongly, which can be mended.
        history_has_grown = len(body["messages"]) > 1
        if failures.prompt_is_too_long(error) or (failures.lacks_room(error) and history_has_grown):
            return {"reason": "context_full", "detail": detail}
        if failures.is_lasting(error):
            detail = f"for the {self._role}, {detail}"
            return {"reason": "api_error", "detail": detail, "lasting": True}
        return {"reason": "api_error", "detail": detail}

    def _count_lost_asides(self, reply: ModelReply) -> None:
        """One lost aside costs little. Too many in a row end the run."""
        if reply["error"]:
            cause = reply["error"]["detail"]
        elif reply["stop_reason"] != "end_turn":
            cause = "it was cut off"
        else:
            self._lost_asides = 0
            return

        self._lost_asides += 1
        if self._lost_asides >= _MOST_LOST_ASIDES:
            detail = f"the friend failed on {self._lost_asides} turns in a row: {cause}"
            reply["error"] = {"reason": "api_error", "detail": detail, "lasting": True}

    def _mind_the_cache(self, reply: ModelReply, watch: Watch) -> None:
        """Warn once if long requests are not cached, as that costs dearly."""
        usage = reply["usage"]
        if agents.prompt_tokens(usage) > _LONG_REQUEST and not usage.get("cache_read_input_tokens"):
            self._uncached += 1
        else:
            self._uncached = 0

        if self._uncached >= _MOST_UNCACHED and not self._has_warned_of_cache:
            self._has_warned_of_cache = True
            watch(
                "warning",
                f"the server reads no history from a cache for the {self._role}; "
                "if it bills by the token, this run costs several times as much",
            )


def _error_from_stop_reason(message: Message) -> ReplyError | None:
    if message["stop_reason"] == "model_context_window_exceeded":
        return {"reason": "context_full", "detail": "the window filled in mid-reply"}

    if message["stop_reason"] == "refusal":
        details = message.get("stop_details")
        category = details.get("category") if isinstance(details, dict) else None
        return {"reason": "refused", "detail": f"a refusal; category: {category or 'none given'}"}
    return None
