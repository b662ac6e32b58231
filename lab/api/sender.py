"""Sends one seat's requests. Each gets a whole reply, or an error that names an ending."""

from collections.abc import Callable
from functools import partial
from time import monotonic

import anthropic
import httpx2

import agents
from agents import Json
from harness import Watch

from ..log.describe import HOSTED
from ..log.records import Message, ModelReply, ModelSetup, ReplyError, Role, Usage
from . import failures, prices, window
from .adjustments import Adjustments
from .encoder import Encoder
from .models import FRIEND_CURES
from .server import Server
from .stream import ReplyStream
from .suspicions import Suspicions
from .voices import Voices

_Show = Callable[[ReplyStream], None]  # reads a reply to its end
_CanPay = Callable[[float], bool]  # whether so many more dollars leave some of the budget

_DEADLINE = {"player": 1800, "friend": 180}  # seconds for a whole reply

_LARGER_WINDOW = "Give the server a larger one (llama.cpp: -c; Ollama: OLLAMA_CONTEXT_LENGTH)."
_LOST_HISTORY = f"the server had dropped the oldest messages to fit its window. {_LARGER_WINDOW}"

_MOST_LOST_ASIDES = 10  # in a row; past that, the run would really be a solo one


class _BudgetIsSpent(Exception):
    """Replies that broke off have cost too much to try again."""


class Sender:
    def __init__(self, server: Server, role: Role, setup: ModelSetup) -> None:
        self._server = server
        self._role = role
        self._model = setup["options"]["model"]
        self._adjustments = Adjustments(setup)
        self._encoder = Encoder()
        self._voices = Voices(role)
        self._suspicions = Suspicions(role, setup, server.url)
        self._doubts = window.Doubts()
        self._lost_asides = 0  # in a row

    def send(self, request: Json, watch: Watch, can_pay: _CanPay = lambda _: True) -> ModelReply:
        """One whole reply, shown to `watch` as it streams in. A failure is a reply too."""
        discarded: list[Usage] = []  # of each billed request whose reply was thrown away
        try:
            reply = self._ask(request, watch, discarded, can_pay)
        except KeyboardInterrupt:
            if not discarded:
                raise
            # The bill must reach the log. The signal stops the run as soon as it has.
            reply = self._empty_reply(self._adjustments.body(request))
            reply["error"] = {"reason": "api_error", "detail": "interrupted", "lasting": True}

        if not reply["error"]:
            self._adjustments.keep(request, reply)
            reply["warnings"] = self._suspicions.new_ones(reply)
            if self._doubts_the_history(request, reply) and self._doubts.is_time_to_ask():
                watch("wait", "asking the server whether it has dropped old messages")
                reply["check"] = self._check_history(request, reply, discarded)
                if reply["check"]["dropped"]:
                    reply["error"] = {"reason": "context_full", "detail": _LOST_HISTORY}

        self._add_to_the_bill(reply, discarded)
        if self._role == "friend":
            self._count_lost_asides(reply)
        return reply

    def recall(self, request: Json, reply: ModelReply) -> None:
        """Learn from a logged reply what was learned when it was live."""
        if reply["error"]:
            return
        self._adjustments.keep(request, reply)
        self._suspicions.recall(reply)
        self._doubts_the_history(request, reply)  # the server may have changed, so we ask anew

    def _ask(
        self, request: Json, watch: Watch, discarded: list[Usage], can_pay: _CanPay
    ) -> ModelReply:
        """Ask until the server accepts the request, or no change to it can help."""
        body = self._adjustments.body(request)
        reply = self._empty_reply(body)

        def attempt(timeout: httpx2.Timeout) -> Message:
            if discarded and not can_pay(self._cost_of(discarded) or 0):
                raise _BudgetIsSpent
            began = monotonic()
            message = self._post(body, timeout, partial(self._voices.show, watch=watch), discarded)
            reply["seconds"] = round(monotonic() - began, 3)
            return message

        try:
            message = self._server.retrying(self._role, attempt, watch, reply["retries"])
        except _BudgetIsSpent:
            reply["error"] = {"reason": "budget", "detail": "replies that broke off used it up"}
            return reply
        except failures.ERRORS as error:
            if change := self._adjustments.adjust(body, error):
                watch("warning", change)
                return self._ask(request, watch, discarded, can_pay)
            reply["error"] = self._error_from_failure(body, error)
            return reply

        reply["cost"] = prices.price(self._model, self._server.url, message)
        reply["error"] = _error_from_stop_reason(body, message)
        return {**reply, **message}

    def _doubts_the_history(self, request: Json, reply: ModelReply) -> bool:
        """The friend forgets by design, and Anthropic's own server never drops a message."""
        if self._role == "friend" or self._server.endpoint == HOSTED:
            return False
        return self._doubts.note(request, agents.prompt_tokens(reply["usage"]))

    def _check_history(self, request: Json, reply: ModelReply, discarded: list[Usage]) -> Json:
        """Make the extra request, once, and return the fields of its `CheckRecord`."""
        count = agents.prompt_tokens(reply["usage"])
        padding = window.padding_for(count)
        messages = window.padded(request["messages"], padding)
        body = {**self._adjustments.body(request), "messages": messages, "max_tokens": 1}
        body.pop("cache_control", None)  # it will never be sent again

        usage: Usage = {}
        failure = None
        try:
            message = self._post(body, self._server.timeout("player"), _show_nothing, discarded)
            usage = message["usage"]
        except failures.ERRORS as error:
            failure = self._server.describe(error)

        padded_count = agents.prompt_tokens(usage)
        if padded_count:
            discarded.append(usage)
        return {
            "count": count,
            "padding": padding,
            "usage": usage,
            "failure": failure,
            "dropped": window.was_dropped(count, padding, padded_count),
        }

    def _add_to_the_bill(self, reply: ModelReply, discarded: list[Usage]) -> None:
        """Count requests that were billed, though their replies were thrown away."""
        if not discarded:
            return
        reply["discarded"] = discarded
        cost = self._cost_of(discarded)
        if cost is None or reply["cost"] is None:
            reply["cost"] = None
        else:
            reply["cost"] += cost

    def _cost_of(self, usages: list[Usage]) -> float | None:
        total = 0.0
        for usage in usages:
            cost = prices.price_of_tokens(self._model, self._server.url, usage)
            if cost is None:
                return None
            total += cost
        return total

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
        }

    def _post(
        self, body: Json, timeout: httpx2.Timeout, show: _Show, discarded: list[Usage]
    ) -> Message:
        """Make one request, and read its stream. If that breaks off, add to `discarded`."""
        # Not by `messages.create`, which would copy and encode the whole history each time.
        stream = self._server.client.post(
            "/v1/messages",
            content=self._encoder.encode({**body, "stream": True}),
            options={"timeout": timeout},
            cast_to=object,
            stream=True,
            stream_cls=anthropic.Stream[object],
        )
        with stream:
            reply_stream = ReplyStream(stream.response, _DEADLINE[self._role])
            try:
                show(reply_stream)
                message = reply_stream.message()
            except (*failures.ERRORS, KeyboardInterrupt):
                if agents.prompt_tokens(reply_stream.reported):
                    discarded.append(reply_stream.reported)
                raise
            self._server.tail_reader.read(stream.response, reply_stream.body)
        return message

    def _error_from_failure(self, body: Json, error: Exception) -> ReplyError:
        detail = self._server.describe(error)
        if failures.overflow(error):
            return _full_window(body, detail)
        if self._role == "friend" and failures.lacks_the_model(error):
            detail = detail.removesuffix(".")
            detail += f". The server seems to lack the friend's model. {FRIEND_CURES}"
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
        elif not agents.words(reply, "text"):
            cause = "it said nothing"
        else:
            self._lost_asides = 0
            return

        self._lost_asides += 1
        if self._lost_asides >= _MOST_LOST_ASIDES:
            detail = f"the friend failed on {self._lost_asides} turns in a row: {cause}"
            reply["error"] = {"reason": "api_error", "detail": detail, "lasting": True}


def _show_nothing(reply_stream: ReplyStream) -> None:
    for _piece in reply_stream:
        pass


def _full_window(body: Json, detail: str) -> ReplyError:
    """That is a result only if a history filled it. Otherwise the set-up is at fault."""
    if len(body["messages"]) > 1:
        return {"reason": "context_full", "detail": detail}
    problem = f"the window cannot hold even the first screen. {_LARGER_WINDOW}"
    return {"reason": "api_error", "detail": f"{problem} The server said: {detail}"}


def _error_from_stop_reason(body: Json, message: Message) -> ReplyError | None:
    if message["stop_reason"] == "model_context_window_exceeded":
        return _full_window(body, "the window filled in mid-reply")

    if message["stop_reason"] == "refusal":
        details = message.get("stop_details")
        category = details.get("category") if isinstance(details, dict) else None
        return {"reason": "refused", "detail": f"a refusal; category: {category or 'none given'}"}
    return None
