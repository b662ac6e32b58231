"""Sends one seat's requests. Each gets a whole reply, or an error that names an ending."""

from collections.abc import Callable
from functools import partial
from time import monotonic

import anthropic
import httpx2

import agents
from agents import Json
from harness import Watch

from ..log.describe import is_another_model
from ..log.records import Message, ModelReply, ModelSetup, ReplyError, Role, Usage
from . import failures, prices
from .adjustments import Adjustments, thinking_budget
from .encoder import Encoder
from .models import FRIEND_CURES
from .server import Server
from .stream import Broken, ReplyStream
from .suspicions import Suspicions
from .voices import Voices

_Show = Callable[[ReplyStream], None]  # reads a reply to its end
CanPay = Callable[[float], bool]  # whether so many more dollars leave some of the budget

_DEADLINE = {"player": 1800, "friend": 180}  # seconds for a whole reply

LARGER_WINDOW = "Give the server a larger one (llama.cpp: -c; Ollama: OLLAMA_CONTEXT_LENGTH)."

_MOST_LOST_ASIDES = 10  # in a row; past that, the run would really be a solo one


class _BudgetIsSpent(Exception):
    """Replies that broke off have cost too much to try again."""


class Sender:
    def __init__(self, server: Server, role: Role, setup: ModelSetup) -> None:
        self.server = server
        self._role = role
        self._model = setup["options"]["model"]
        self._priced_as = self._model  # the one that last answered, which a gateway may choose
        self._adjustments = Adjustments(setup)
        self._encoder = Encoder()
        self._voices = Voices(role)
        self._suspicions = Suspicions(role, setup, server.url)
        self._lost_asides = 0  # in a row

    def send(self, request: Json, watch: Watch, can_pay: CanPay = lambda _: True) -> ModelReply:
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

        self._add_to_the_bill(reply, discarded)
        if self._role == "friend":
            self._count_lost_asides(reply)
        return reply

    def recall(self, request: Json, reply: ModelReply) -> None:
        """Learn from a logged reply what was learned when it was live."""
        if self._role == "friend":  # or each resume would allow ten more turns with no aside
            self._count_lost_asides(reply.copy())
        if reply["error"]:
            return
        self._adjustments.keep(request, reply)
        self._suspicions.recall(reply)

    def count(self, request: Json, watch: Watch, billed: list[Usage]) -> Usage:
        """Have the server count a request, and add to `billed`. The reply is thrown away."""
        body = self._adjustments.body(request)
        body["max_tokens"] = thinking_budget(body) + 1
        body.pop("cache_control", None)  # it will never be sent again

        def attempt(timeout: httpx2.Timeout) -> Message:
            return self._post(body, timeout, _show_nothing, billed)

        usage = self.server.retrying("check", attempt, watch, retries=[])["usage"]
        if not agents.prompt_tokens(usage):
            raise Broken("it gave no count")
        billed.append(usage)
        return usage

    def _ask(
        self, request: Json, watch: Watch, discarded: list[Usage], can_pay: CanPay
    ) -> ModelReply:
        """Ask until the server accepts the request, or no change to it can help."""
        body = self._adjustments.body(request)
        reply = self._empty_reply(body)

        def attempt(timeout: httpx2.Timeout) -> Message:
            if discarded and not can_pay(self.cost_of(discarded) or 0):
                raise _BudgetIsSpent
            began = monotonic()
            message = self._post(body, timeout, partial(self._voices.show, watch=watch), discarded)
            reply["seconds"] = round(monotonic() - began, 3)
            return message

        try:
            message = self.server.retrying(self._role, attempt, watch, reply["retries"])
        except _BudgetIsSpent:
            reply["error"] = {"reason": "budget", "detail": "replies that broke off used it up"}
            return reply
        except failures.ERRORS as error:
            if change := self._adjustments.adjust(body, error):
                watch("warning", change)
                return self._ask(request, watch, discarded, can_pay)
            reply["error"] = self._error_from_failure(body, error)
            return reply

        reply["cost"] = prices.price(self._priced_as, self.server.url, message)
        if message["stop_reason"] == "model_context_window_exceeded":
            reply["error"] = _full_window(body, "the window filled in mid-reply")
        return {**reply, **message}

    def _add_to_the_bill(self, reply: ModelReply, discarded: list[Usage]) -> None:
        """Count requests that were billed, though their replies were thrown away."""
        if not discarded:
            return
        reply["discarded"] = discarded
        cost = self.cost_of(discarded)
        if cost is None or reply["cost"] is None:
            reply["cost"] = None
        else:
            reply["cost"] += cost

    def cost_of(self, usages: list[Usage]) -> float | None:
        total = 0.0
        for usage in usages:
            cost = prices.price_of_tokens(self._priced_as, self.server.url, usage)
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
        stream = self.server.client.post(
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
            finally:
                self._note_who_answered(reply_stream.model)
            self.server.tail_reader.read(stream.response, reply_stream.body)
        return message

    def _note_who_answered(self, model: object) -> None:
        if model:
            self._priced_as = str(model) if is_another_model(model, self._model) else self._model

    def _error_from_failure(self, body: Json, error: Exception) -> ReplyError:
        detail = self.server.describe(error)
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
        cause = _why_no_aside(reply)
        self._lost_asides = self._lost_asides + 1 if cause else 0
        if self._lost_asides >= _MOST_LOST_ASIDES:
            detail = f"the friend failed on {_MOST_LOST_ASIDES} turns in a row: {cause}"
            reply["error"] = {"reason": "api_error", "detail": detail, "lasting": True}


def _why_no_aside(reply: ModelReply) -> str | None:
    if reply["stop_reason"] == "refusal":
        return "it refused"
    if reply["error"]:
        return reply["error"]["detail"]
    if reply["stop_reason"] != "end_turn":
        return "it was cut off"
    if not agents.words(reply, "text"):
        return "it said nothing"
    return None


def _show_nothing(reply_stream: ReplyStream) -> None:
    for _piece in reply_stream:
        pass


def _full_window(body: Json, detail: str) -> ReplyError:
    """That is a result only if a history filled it. Otherwise the set-up is at fault."""
    if len(body["messages"]) > 1:
        return {"reason": "context_full", "detail": detail}
    problem = f"the window cannot hold even the first screen. {LARGER_WINDOW}"
    return {"reason": "api_error", "detail": f"{problem} The server said: {detail}"}
