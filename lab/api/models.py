"""How to ask a model, from what its server's Models API says of it."""

from typing import Any

import anthropic
import httpx2
from anthropic.types import ModelInfo

from agents import Json
from games import SetupError
from harness import Watch

from ..log.describe import HOSTED
from ..log.records import ModelSetup, Options, Role, Settings
from . import failures
from .server import Server

CACHE = {"type": "ephemeral"}
FRIEND_CURES = (
    "Name a model that it has with --friend-model, play with --solo, or give the friend its own "
    "server: FRIEND_API_KEY for Anthropic's, or FRIEND_BASE_URL."
)

# In tokens
_GUESSED_WINDOW = 200_000
_PLAYER_REPLY = 64_000
_GUESSED_PLAYER_REPLY = 16_000  # for a model that the server did not describe
_THINKING_BUDGET = 4_000
_ASIDE = 1_000
_ASIDE_WITH_THINKING = 4_000


def set_up(server: Server, role: Role, model: str, settings: Settings, watch: Watch) -> ModelSetup:
    """Look the model up, refuse what it cannot do, and choose the options of its requests."""
    description = _Description(_look_up(server, role, model, watch))
    if description.lifecycle == "retired":
        raise SetupError(f"{model} has been retired. Choose another model for the {role}.")

    if role == "player":
        options = _player_options(model, description, settings)
    else:
        options = _friend_options(model, description)

    if longest_reply := description.tokens("max_tokens"):
        options["max_tokens"] = min(options["max_tokens"], longest_reply)
    options["cache_control"] = CACHE
    setup: ModelSetup = {
        "options": options,
        "window": description.tokens("max_input_tokens") or _GUESSED_WINDOW,
        "guessed": not description.has_capabilities,
    }
    if not server.has_answered:
        setup["unanswered"] = True
    if description.lifecycle == "deprecated":
        setup["deprecated"] = description.retires_on
    return setup


class _Description:
    """What the Models API said of a model. From another maker's server, that may be anything."""

    def __init__(self, fields: Json) -> None:
        self._fields = fields
        self.lifecycle = fields.get("lifecycle")
        self.retires_on = str(fields.get("retires_at") or "")[: len("2027-01-22")]
        capabilities = fields.get("capabilities")
        self.has_capabilities = isinstance(capabilities, dict) and "thinking" in capabilities

    def tokens(self, limit: str) -> int | None:
        value = self._fields.get(limit)
        if type(value) is int and 0 < value < 2**31:
            return value
        return None

    def can_think(self, kind: str) -> bool:
        """The kinds are "adaptive", "enabled" (which needs a budget), and two that mean off.

        Those are "disabled", and "between_tools", under which short notes still come as thinking.
        """
        return self._supports("thinking", "types", kind)

    def has_effort(self, level: str) -> bool:
        return self._supports("effort", level)

    def _supports(self, *path: str) -> bool:
        found: Any = self._fields
        for name in ("capabilities", *path, "supported"):
            if not isinstance(found, dict):
                return False
            found = found.get(name)
        return self.has_capabilities and bool(found)


def _look_up(server: Server, role: Role, model: str, watch: Watch) -> Json:
    """The server's description of a model. It is empty if the server has no Models API."""
    if server.look_up_failure:
        return {}

    def ask(timeout: httpx2.Timeout) -> object:
        return server.client.models.retrieve(model, timeout=timeout)

    try:
        answer = server.retrying("look-up", ask, watch, retries=[])
    except ValueError:  # its answer was no JSON
        return {}
    except anthropic.AnthropicError as error:
        # The player's first request would say so for free. The friend's follows one that is paid.
        if role == "friend" and _says_it_lacks(model, error):
            problem = f"{server.endpoint} has no model '{model}' for the friend."
            raise SetupError(f"{problem} {FRIEND_CURES}") from None
        if _would_describe_it_later(server, error):  # so a guess would change the run for nothing
            raise ConnectionError(
                f"the server did not describe {model}, so nothing was played. Try again later. "
                f"It failed with: {server.describe(error)}"
            ) from None
        if _dooms_every_request(server, error):
            server.look_up_failure = server.describe(error)
        return {}

    if not isinstance(answer, ModelInfo):  # such as a web page
        return {}
    return answer.to_dict(warnings=False)


def _says_it_lacks(model: str, error: Exception) -> bool:
    """A bare 404 means only that the server has no Models API."""
    message = failures.whole_message(error)
    names_it = f"model: {model}" in message or f"model '{model}' not found" in message
    return failures.status(error) == 404 and names_it


def _would_describe_it_later(server: Server, error: Exception) -> bool:
    """Whether the server is only busy or down. Anthropic's own is known to have a Models API."""
    return failures.is_temporary(error) and (server.has_answered or server.endpoint == HOSTED)


def _dooms_every_request(server: Server, error: Exception) -> bool:
    if failures.status(error) == 401 or failures.lacks_a_workspace(error):
        return True
    may_be_loading = isinstance(error.__cause__, httpx2.ReadTimeout)
    return not server.has_answered and not may_be_loading


def _player_options(model: str, description: _Description, settings: Settings) -> Options:
    is_guess = not description.has_capabilities
    options: Options = {
        "model": model,
        "max_tokens": _GUESSED_PLAYER_REPLY if is_guess else _PLAYER_REPLY,
        "tool_choice": {"type": "auto", "disable_parallel_tool_use": True},
    }

    if settings["thinking"] == "off":
        if is_guess or description.can_think("disabled"):
            options["thinking"] = {"type": "disabled"}
        elif description.can_think("between_tools"):
            options["thinking"] = {"type": "between_tools"}
        elif description.can_think("adaptive") or description.can_think("enabled"):
            raise SetupError(f"{model} cannot switch its thinking off. Leave out --thinking off.")
    elif is_guess or description.can_think("adaptive"):
        options["thinking"] = {"type": "adaptive", "display": "summarized"}
    elif description.can_think("enabled"):
        options["thinking"] = {"type": "enabled", "budget_tokens": _THINKING_BUDGET}

    if effort := settings["effort"]:
        if not is_guess and not description.has_effort(effort):
            raise SetupError(f"{model} has no effort level '{effort}'. Leave out --effort.")
        options["output_config"] = {"effort": effort}
    return options


def _friend_options(model: str, description: _Description) -> Options:
    """An aside should be quick. A model that must think gets room to, and is asked to be brief."""
    if description.can_think("disabled"):
        return {"model": model, "max_tokens": _ASIDE, "thinking": {"type": "disabled"}}

    options: Options = {"model": model, "max_tokens": _ASIDE_WITH_THINKING}
    if description.has_effort("low"):
        options["output_config"] = {"effort": "low"}
    return options
