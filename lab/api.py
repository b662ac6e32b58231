"""What stands behind the agents' one `send` function: capabilities, retries and prices."""

import json
import os
import re
from collections.abc import Callable
from functools import partial
from time import monotonic, sleep
from typing import Any, TypeVar

import anthropic
import genai_prices
import httpx2
from anthropic.types import ModelInfo

from agents import Json, prompt_tokens
from games import SetupError
from harness import Watch

from . import shapes

_T = TypeVar("_T")

# Seconds between tries. The player holds on for six minutes; nothing waits long for the friend.
_BACKOFF = {
    "player": (1, 2, 4, 8, 16, 32, 60, 60, 60, 60, 60),
    "friend": (1, 2),
    "lookup": (1, 2, 4),
}
_TIMEOUT = {"player": 600, "friend": 60, "lookup": 10}  # seconds of silence
_FIRST_TIMEOUT = 3  # until the server has answered once; then it gets one more try at most
_LONGEST_PAUSE = 60
_USUAL_WINDOW = 200_000
# A stream that is cut, garbled or no stream at all surfaces as any of these.
_FAULTS = (
    anthropic.AnthropicError, httpx2.HTTPError, AssertionError, AttributeError, LookupError,
    RuntimeError, TypeError, ValueError,
)  # fmt: skip
_PASSING_TYPES = (None, "api_error", "overloaded_error", "rate_limit_error", "timeout_error")
_TOO_LONG = re.compile("prompt is too long|exceed_context_size|request_too_large|json_values_limit")
# As gateways word it. They say the same of a first request whose `max_tokens` is too high.
_PERHAPS_TOO_LONG = re.compile("context.?(length|window|limit)")
_NO_KEY = """no API key. Put ANTHROPIC_API_KEY=... in {env}, or set it in your shell.
A server of your own (ANTHROPIC_BASE_URL) that wants none takes ANTHROPIC_API_KEY=none.
These work without a key: --demo, --human, --script FILE."""


def connect(env_file: str) -> anthropic.Anthropic:
    """A client from the SDK's own variables."""
    for name in ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_BASE_URL"):
        if value := os.environ.pop(name, "").strip():
            if not re.fullmatch("[!-~]+", value):
                raise SetupError(f"{name} holds a space, a curly quote or the like. Retype it.")
            os.environ[name] = value
    try:
        client = anthropic.Anthropic(max_retries=0)
    except (anthropic.AnthropicError, httpx2.InvalidURL, ValueError) as error:
        raise SetupError(f"the ANTHROPIC_ variables cannot be used: {error}") from None
    if not (client.api_key or client.auth_token or client.credentials):
        raise SetupError(_NO_KEY.format(env=env_file))
    if client.base_url.scheme not in ("http", "https"):
        raise SetupError("ANTHROPIC_BASE_URL must begin with http:// or https://.")
    return client


def price(model: str, usage: Json) -> float | None:
    """Dollars at Anthropic's list price, or None if that is unknown."""
    tokens = genai_prices.Usage(
        input_tokens=prompt_tokens(usage),
        cache_write_tokens=usage.get("cache_creation_input_tokens") or 0,
        cache_read_tokens=usage.get("cache_read_input_tokens") or 0,
        output_tokens=usage.get("output_tokens") or 0,
    )
    try:
        return float(genai_prices.calc_price(tokens, model, provider_id="anthropic").total_price)
    except (LookupError, ValueError):
        return None


class Api:
    def __init__(
        self,
        client: anthropic.Anthropic,
        watch: Watch,
        price: Callable[[str, Json], float | None] = price,
    ) -> None:
        self._client, self.watch, self._price = client, watch, price
        self.endpoint = f"{client.base_url.scheme}://{client.base_url.netloc.decode()}"
        self._answered = False
        self.unusable: str | None = None  # why the last look-up suggests that nothing will work
        self.rejected: dict[str, list[str]] = {"player": [], "friend": []}

    def seat(self, role: str, model: str, effort: str | None) -> Json:
        """How to ask this model, from what the Models API says of it."""
        info = self._look_up(model, role)
        can = _field(info, "capabilities", dict) or {}
        can = can if "thinking" in can else {}  # another server's idea of capabilities
        if effort and can and not _supports(can, "effort", effort):
            raise SetupError(f"{model} has no effort level '{effort}'. Leave out --effort.")
        options = _player_options(can) if role == "player" else _friend_options(can)
        if effort:
            options["output_config"] = {"effort": effort}
        if most := _field(info, "max_tokens", int):
            options["max_tokens"] = min(options["max_tokens"], most)
        options |= {"model": model, "cache_control": shapes.CACHE}
        window = _field(info, "max_input_tokens", int) or _USUAL_WINDOW
        return {"options": options, "window": window, "guessed": not can}

    def _look_up(self, model: str, role: str) -> Json:
        if self.unusable:
            return {}
        try:
            retrieve = self._client.models.retrieve
            info = self._retry("lookup", [], lambda timeout: retrieve(model, timeout=timeout))
        except anthropic.NotFoundError as error:
            # The player's first request would say so. A friend would only fail, turn after turn.
            said = str(error.api_message)
            if role == "friend" and model in said and "/models" not in said:
                cure = "Check --friend-model."
                raise SetupError(f"the server has no model '{model}'. {cure}") from None
        except _FAULTS as error:  # many servers have no Models API
            if not self._answered or isinstance(error, anthropic.AuthenticationError):
                self.unusable = self._describe(error)
        else:
            return info.to_dict(warnings=False) if isinstance(info, ModelInfo) else {}
        return {}

    def send(self, role: str, seat: Json, request: Json) -> Json:
        """One whole reply. A failure is a reply too, whose `error` names an ending."""
        retries: list[str] = []
        try:
            reply = self._retry(role, retries, partial(self._stream, role, seat, request))
        except _FAULTS as error:
            detail = self._describe(error)
            is_full = _is_full(error, detail, request)
            if not is_full and seat["guessed"] and self._give_up_option(role, seat, error):
                return self.send(role, seat, request)
            reply = {"content": [], "stop_reason": None, "usage": {}, "cost": 0, "seconds": 0}
            reply["error"] = {
                "reason": "context_full" if is_full else "api_error",
                "detail": detail,
            }
        return reply | {"retries": retries, "without": list(self.rejected[role])}

    def _give_up_option(self, role: str, seat: Json, error: Exception) -> bool:
        """Where we had to guess at a model's options, a 400 that names one corrects the guess."""
        said = str(error.api_message) if isinstance(error, anthropic.BadRequestError) else ""
        for option in shapes.DROPPABLE:
            in_use = option in seat["options"] and option not in self.rejected[role]
            if in_use and option in said and not said.startswith("messages"):
                self.watch("warning", f"the server rejects '{option}'; going on without it")
                self.rejected[role].append(option)
                return True
        return False

    def _retry(self, role: str, retries: list[str], attempt: Callable[[httpx2.Timeout], _T]) -> _T:
        while True:
            silence = _TIMEOUT[role] if self._answered else _FIRST_TIMEOUT
            try:
                answer = attempt(httpx2.Timeout(silence, connect=min(silence, 5)))
            except _FAULTS as error:
                self._answered |= not isinstance(error, anthropic.APIConnectionError)
                pauses = self._backoff(role)
                if len(retries) >= len(pauses) or not _is_passing(error):
                    raise
                pause = max(pauses[len(retries)], _retry_after(error))
                retries.append(self._describe(error))
                self.watch("warning", f"{retries[-1]}; retrying in {pause} s")
                sleep(pause)
            else:
                self._answered = True
                return answer

    def _backoff(self, role: str) -> tuple[int, ...]:
        if self._answered:
            return _BACKOFF[role]
        return () if self.unusable else (1,)  # a look-up that failed has had the one retry

    def _stream(self, role: str, seat: Json, request: Json, timeout: httpx2.Timeout) -> Json:
        options = {k: v for k, v in seat["options"].items() if k not in self.rejected[role]}
        began = monotonic()
        with self._client.messages.stream(**options, **request, timeout=timeout) as stream:
            for event in stream:
                if event.type == "text":
                    self.watch("text" if role == "player" else "aside", event.text)
                elif event.type == "thinking" and role == "player":
                    self.watch("thinking", event.thinking)
            message = stream.get_final_message().to_dict(warnings=False)
        if not message.get("stop_reason"):
            raise ValueError("it ended early")
        # Half of a surrogate pair in the history would make every later request fail.
        reply: Json = json.loads(json.dumps(message, ensure_ascii=False).encode(errors="replace"))
        if fault := shapes.reply_fault(reply):  # it would make the log unreadable
            raise ValueError(fault)
        return {
            **{key: reply.get(key) for key in ("id", "model", "content", "stop_reason", "usage")},
            "cost": self._price(options["model"], reply["usage"]),
            "seconds": round(monotonic() - began, 3),
            "error": _final_stop(reply),
        }

    def _describe(self, error: Exception) -> str:
        if isinstance(error, anthropic.APIStatusError):
            status = "in mid-reply" if error.status_code == 200 else f"HTTP {error.status_code}"
            said = f"{error.type or 'error'} ({status}): {error.api_message or error.message}"
        elif isinstance(error, anthropic.APIConnectionError):
            said = f"no answer from {self.endpoint}: {error.__cause__ or error}"
        else:
            said = f"no whole reply from {self.endpoint}: {str(error) or 'it was not a stream'}"
        for secret in (self._client.api_key, self._client.auth_token):
            if secret and len(secret) > 4:  # a server may quote the key; "none" is no secret
                said = said.replace(secret, "[key]")
        return " ".join(said.split())[:400]


def _field(info: Json, name: str, kind: type[_T]) -> _T | None:
    value = info.get(name)
    return value if isinstance(value, kind) else None


def _supports(capabilities: Any, *path: str) -> bool:
    for name in (*path, "supported"):
        capabilities = capabilities.get(name) if isinstance(capabilities, dict) else None
    return bool(capabilities)


def _player_options(can: Json) -> Json:
    options: Json = {"max_tokens": 64_000 if can else 16_000, "tool_choice": shapes.ONE_CALL}
    if not can or _supports(can, "thinking", "types", "adaptive"):
        options["thinking"] = shapes.THINKING["adaptive"]
    elif _supports(can, "thinking", "types", "enabled"):
        options["thinking"] = shapes.THINKING["enabled"]
    return options


def _friend_options(can: Json) -> Json:
    """An aside should be quick. A model that must think gets room to, and is asked to be brief."""
    if _supports(can, "thinking", "types", "disabled"):
        return {"max_tokens": 1_000, "thinking": shapes.THINKING["disabled"]}
    if _supports(can, "effort", "low"):
        return {"max_tokens": 4_000, "output_config": {"effort": "low"}}
    return {"max_tokens": 4_000}


def _final_stop(reply: Json) -> Json | None:
    if reply["stop_reason"] == "refusal":
        category = (reply.get("stop_details") or {}).get("category") or "none given"
        return {"reason": "refused", "detail": f"a refusal; category: {category}"}
    if reply["stop_reason"] == "model_context_window_exceeded":
        return {"reason": "context_full", "detail": "the window filled in mid-reply"}
    return None


def _is_full(error: Exception, detail: str, request: Json) -> bool:
    """A full context is final, so no passing fault may be taken for one."""
    if getattr(error, "status_code", None) not in (400, 413):
        return False
    has_grown = len(request["messages"]) > 1
    return bool(
        _TOO_LONG.search(detail) or (has_grown and _PERHAPS_TOO_LONG.search(detail.lower()))
    )


def _is_passing(error: Exception) -> bool:
    if not isinstance(error, anthropic.APIStatusError):
        return not isinstance(error, anthropic.CredentialsError)
    if error.error_code == "enforced_spend_limit_reached" or error.status_code == 501:
        return False
    if error.status_code == 200:
        return error.type in _PASSING_TYPES
    return error.status_code in (408, 409, 429) or error.status_code >= 500


def _retry_after(error: Exception) -> int:
    if not isinstance(error, anthropic.APIStatusError):
        return 0
    asked = error.response.headers.get("retry-after", "")
    return min(int(asked), _LONGEST_PAUSE) if asked.isdecimal() else 0
