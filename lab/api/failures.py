"""What a failed request means: try again, ask for less, or end the run."""

import re

import anthropic

from .stream import Broken, Overrun

ERRORS = (anthropic.AnthropicError, Broken)  # all that a request may raise

_IN_MID_REPLY = 200  # the status of an error that comes inside a stream
_PASSING_TYPES = (None, "api_error", "overloaded_error", "rate_limit_error", "timeout_error")
_LONGEST_PAUSE = 60  # seconds

_NO_MONEY = re.compile(
    r"credit balance|no credit|spend limit|usage limit|insufficient.(quota|credit)"
    r"|budget\b.*exceeded"
)
_PROMPT_TOO_LONG = re.compile(
    "prompt is too long|exceeds the available context|exceed_context_size"
    "|request_too_large|json_values_limit|body_too_large"
)
# As gateways word it, whether the prompt is too long by itself or only with `max_tokens`.
_NO_ROOM = re.compile("context.?(length|window|limit|size)|max(imum)?.model.len")


def status(error: Exception) -> int | None:
    """The HTTP status, if the server answered."""
    if isinstance(error, anthropic.APIStatusError):
        return error.status_code
    return None


def said(error: Exception) -> str:
    """The server's message, with its codes for it. Empty if it gave no answer."""
    if not isinstance(error, anthropic.APIStatusError):
        return ""

    codes: str = error.type or "error"
    if error.error_code:
        codes = f"{codes}, {error.error_code}"
    when = f"HTTP {error.status_code}"
    if error.status_code == _IN_MID_REPLY:
        when = "in mid-reply"
    return f"{codes} ({when}): {error.api_message or error.message}"


def is_lasting(error: Exception) -> bool:
    """Whether the key, the account or the model is at fault, so that no request would do better."""
    if isinstance(error, anthropic.CredentialsError) or status(error) in (401, 402, 403, 404):
        return True
    if "spend_limit" in str(getattr(error, "error_code", "")):
        return True
    if retry_after(error) or status(error) not in (_IN_MID_REPLY, 400, 429):
        return False
    return bool(_NO_MONEY.search(said(error).lower()))


def is_passing(error: Exception) -> bool:
    """Whether the same request may well succeed in a moment."""
    if is_lasting(error) or isinstance(error, Overrun):
        return False
    if not isinstance(error, anthropic.APIStatusError):  # no answer, or a broken one
        return True
    if error.status_code == _IN_MID_REPLY:
        return error.type in _PASSING_TYPES
    if error.status_code == 501:  # not implemented
        return False
    return error.status_code in (408, 409, 429) or error.status_code >= 500


def retry_after(error: Exception) -> int:
    """The seconds that the server asks us to wait, within reason."""
    if not isinstance(error, anthropic.APIStatusError):
        return 0
    asked = error.response.headers.get("retry-after", "")
    if not asked.isdecimal():
        return 0
    return min(int(asked), _LONGEST_PAUSE)


def prompt_is_too_long(error: Exception) -> bool:
    """A full context is final, so no passing failure may be taken for one."""
    if status(error) not in (_IN_MID_REPLY, 400, 413):
        return False
    return bool(_PROMPT_TOO_LONG.search(said(error)))


def complaint(error: Exception) -> str:
    """What the server said against this very request, if a changed request might do."""
    if status(error) not in (400, 413, 422):
        return ""
    if is_lasting(error) or prompt_is_too_long(error):
        return ""
    return said(error).lower()


def lacks_room(error: Exception) -> bool:
    """Whether the prompt and `max_tokens` together do not fit in the window."""
    return bool(_NO_ROOM.search(complaint(error)))
