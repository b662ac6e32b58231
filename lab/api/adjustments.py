"""Changes to a request's options that a server has forced on us. Each is shown and logged."""

from agents import Json

from ..log.records import ModelReply, ModelSetup
from . import failures
from .models import CACHE

# Some servers take `cache_control` only on a block, so that is tried when the request's is refused.
_CACHE_ON_A_BLOCK = "cache_control on a block"

# In tokens
_SHORTEST_REPLY = 100
_SMALLEST_THINKING_BUDGET = 1024  # the API's own limit


class Adjustments:
    def __init__(self, setup: ModelSetup) -> None:
        self._setup = setup
        self.rejected: list[str] = []  # options that the server will not take
        # `max_tokens` is halved until a reply fits in the window beside the prompt.
        self._full_length = setup["options"]["max_tokens"]
        self._length = self._full_length  # that the next request asks for
        self._accepted_length = self._full_length  # to go back to, if asking for less is no cure
        self._messages = 0  # in the last request

    def body(self, request: Json) -> Json:
        """The whole request: the prompt and history as given, with the options as adjusted."""
        has_forgotten = len(request["messages"]) < self._messages
        if has_forgotten:  # which makes room again
            self._settle_on(self._full_length)
        self._messages = len(request["messages"])

        options = self._setup["options"].items()
        body: Json = {name: value for name, value in options if name not in self.rejected}
        body.update(request)

        body["max_tokens"] = self._length
        if thinking_budget(body) >= body["max_tokens"]:  # it must leave room for an answer
            budget = max(body["max_tokens"] // 2, _SMALLEST_THINKING_BUDGET)
            body["thinking"] = {**body["thinking"], "budget_tokens": budget}

        if "cache_control" in self.rejected and _CACHE_ON_A_BLOCK not in self.rejected:
            body["messages"] = _with_last_block_cached(request["messages"])
        return body

    def keep(self, request: Json, reply: ModelReply) -> None:
        """Go on as this request was made, since it got a reply: just now, or in a log."""
        self.rejected = list(reply["without"])
        self._messages = len(request["messages"])
        if reply["stop_reason"] == "max_tokens":  # too short, and the window may have grown since
            self._settle_on(self._full_length)
        else:
            self._settle_on(min(reply.get("max_tokens", self._full_length), self._full_length))

    def adjust(self, body: Json, error: Exception) -> str | None:
        """Change the next request, if that may cure this failure, and say how."""
        complaint = failures.complaint(error)

        wants_less = _may_fit_with_less(body, error) or "max_tokens" in complaint
        if wants_less and _can_ask_for_less(body):
            self._length //= 2
            return f"the window is short of room; asking for {self._length:,} tokens at most"
        self._length = self._accepted_length

        if "cache_control" in complaint and "cache_control" in body:
            self.rejected.append("cache_control")
            return "the server rejects 'cache_control'; marking the last block instead"

        if "cache_control" in complaint and _CACHE_ON_A_BLOCK not in self.rejected:
            self.rejected.append(_CACHE_ON_A_BLOCK)
            return f"the server rejects '{_CACHE_ON_A_BLOCK}'; going on without"

        # Without it a reply may hold several calls, and then only the first is typed.
        about_tool_choice = "tool_choice" in complaint or "disable_parallel_tool_use" in complaint
        if about_tool_choice and "tool_choice" in body:
            self.rejected.append("tool_choice")
            return "the server rejects 'tool_choice'; going on without it"

        rejects_thinking = "thinking" in complaint and not failures.is_about_the_history(error)
        # "disabled" is never dropped: it was the user's choice, and without it a model may think.
        was_our_guess = (
            self._setup["guessed"] and body.get("thinking", {}).get("type") == "adaptive"
        )
        if rejects_thinking and was_our_guess:
            self.rejected.append("thinking")
            return "the server rejects 'thinking'; going on without it"
        return None

    def _settle_on(self, length: int) -> None:
        self._length = length
        self._accepted_length = length


def thinking_budget(body: Json) -> int:
    return int(body.get("thinking", {}).get("budget_tokens", 0))


def _may_fit_with_less(body: Json, error: Exception) -> bool:
    overflow = failures.overflow(error)
    if len(body["messages"]) == 1:  # one screen hardly fills a window, whatever the server blames
        return overflow is not None
    return overflow == "both"


def _can_ask_for_less(body: Json) -> bool:
    half = int(body["max_tokens"]) // 2
    if thinking_budget(body):
        return half > _SMALLEST_THINKING_BUDGET
    return half > _SHORTEST_REPLY


def _with_last_block_cached(messages: list[Json]) -> list[Json]:
    """A copy, since the history itself must not change."""
    *earlier_messages, last_message = messages
    *earlier_blocks, last_block = last_message["content"]
    blocks = [*earlier_blocks, {**last_block, "cache_control": CACHE}]
    return [*earlier_messages, {**last_message, "content": blocks}]
