"""What a failed request means: try again, ask for less, or end the run."""

import re

import anthropic

from .client import network_variables
from .stream import Broken, Overrun

FAULTS = (anthropic.AnthropicError, Broken)
_PASSING_TYPES = (None, "api_error", "overloaded_error", "rate_limit_error", "timeout_error")
_NO_MONEY = re.compile(
    r"credit balance|no credit|spend limit|usage limit|insufficient.(quota|credit)"
    r"|budget\b.*exceeded"
)
_TOO_LONG = re.compile(
    "prompt is too long|exceeds the available context|exceed_context_size"
    "|request_too_large|json_values_limit|body_too_large"
)
# As gateways word it, whether the prompt alone is too long or only with `max_tokens`.
_NO_ROOM = re.compile("context.?(length|window|limit|size)|max(imum)?.model.len")
_LONGEST_PAUSE = 60


def said(error: Exception) -> str:
    """The server's own words, with its codes for them."""
    if not isinstance(error, anthropic.APIStatusError):
        return ""
    codes = ", ".join(str(code) for code in (error.type or "error", error.error_code) if code)
    status = "in mid-reply" if error.status_code == 200 else f"HTTP {error.status_code}"
    return f"{codes} ({status}): {error.api_message or error.message}"


def endpoint(client: anthropic.Anthropic) -> str:
    return f"{client.base_url.scheme}://{client.base_url.netloc.decode()}"


def describe(error: Exception, client: anthropic.Anthropic) -> str:
    if isinstance(error, anthropic.APIConnectionError):
        names = network_variables(certificates="certificate" in str(error.__cause__))
        via = f" (with {names} set)" if names else ""
        text = f"no answer from {endpoint(client)}{via}: {error.__cause__ or error}"
    else:
        text = said(error) or f"no whole reply from {endpoint(client)}: {error}"
    for secret in (client.api_key, client.auth_token):
        if secret and len(secret) > 4:  # a server may quote the key; "none" is no secret
            text = text.replace(secret, "[key]")
    text = " ".join(text.split())[:400]
    tail = re.search("/v1(/messages)?/$", client.base_url.path)
    if tail and status(error) in (404, 405):
        text += f". Take {tail[0][:-1]} off the end of ANTHROPIC_BASE_URL: the SDK adds it."
    return text


def status(error: Exception) -> int | None:
    return error.status_code if isinstance(error, anthropic.APIStatusError) else None


def is_too_long(error: Exception) -> bool:
    """A full context is final, so no passing fault may be taken for one."""
    return status(error) in (200, 400, 413) and bool(_TOO_LONG.search(said(error)))


def refusal(error: Exception) -> str:
    """What the server said against this very request, if another might do."""
    is_final = is_lasting(error) or is_too_long(error)
    return said(error).lower() if status(error) in (400, 413, 422) and not is_final else ""


def lacks_room(error: Exception) -> bool:
    return bool(_NO_ROOM.search(refusal(error)))


def is_lasting(error: Exception) -> bool:
    """The key, the account or the model is at fault, so no other request would fare better."""
    if isinstance(error, anthropic.CredentialsError) or status(error) in (401, 402, 403, 404):
        return True
    if "spend_limit" in str(getattr(error, "error_code", "")):
        return True
    may_last = status(error) in (200, 400, 429) and not retry_after(error)
    return may_last and bool(_NO_MONEY.search(said(error).lower()))


def is_passing(error: Exception) -> bool:
    if is_lasting(error) or isinstance(error, Overrun):
        return False
    if not isinstance(error, anthropic.APIStatusError):
        return True
    if error.status_code == 200:
        return error.type in _PASSING_TYPES
    code = error.status_code
    return code in (408, 409, 429) or (code >= 500 and code != 501)


def retry_after(error: Exception) -> int:
    if not isinstance(error, anthropic.APIStatusError):
        return 0
    asked = error.response.headers.get("retry-after", "")
    return min(int(asked), _LONGEST_PAUSE) if asked.isdecimal() else 0
