"""What a failed request means: try again, ask for less, or end the run."""

import re
import time
from email.utils import mktime_tz, parsedate_tz
from functools import lru_cache
from typing import Literal

import anthropic

from .stream import Broken, Overrun

ERRORS = (anthropic.AnthropicError, Broken)  # all that a request may raise

Overflow = Literal["prompt", "both"]  # what did not fit in the window

_IN_MID_REPLY = 200  # the status of an error that comes inside a stream
_TEMPORARY_TYPES = (None, "api_error", "overloaded_error", "rate_limit_error", "timeout_error")
_LONGEST_PAUSE = 30 * 60  # seconds

_NO_MONEY = re.compile(
    r"credit balance|no credit|spend limit|usage limit|insufficient.(quota|credit)"
    r"|budget\b.*exceeded"
)

_WINDOW = "(context.?(length|window|limit|size)|max(imum)?.model.len)"
_PASSED = "(exceed|too (long|large|many)|maximum|longer|larger|greater|overflow)"

# The ways in which servers say that the window is full, under any status. The first match counts.
# "prompt": the prompt alone is too long. "both": it may fit beside a shorter reply.
_FULL_WINDOW: dict[str, Overflow] = {
    "prompt is too long": "prompt",  # Anthropic
    "request_too_large|json_values_limit|body_too_large": "prompt",  # Anthropic, by size
    "exceeds the available context|exceed_context_size": "prompt",  # llama.cpp
    "no user query found in messages": "prompt",  # Ollama, having dropped the first message
    "input token count.{0,20} exceeds the maximum": "prompt",  # Gemini
    "prompt tokens.{0,20} exceed model maximum": "prompt",  # LiteLLM
    "input is too long": "both",  # Bedrock
    f"{_WINDOW}.{{0,100}}{_PASSED}|{_PASSED}.{{0,100}}{_WINDOW}": "both",  # vLLM, and gateways
}

_NO_SUCH_MODEL = re.compile(
    r"(invalid|unknown|unsupported|not a valid|no such) model"
    r"|model\b.*(not found|does not exist|not a valid)"
)
_SHORTEST_QUOTATION = 5  # words; a shorter phrase may be in a long history by chance


def status(error: Exception) -> int | None:
    """The HTTP status, if the server answered."""
    if isinstance(error, anthropic.APIStatusError):
        return error.status_code
    return None


def whole_message(error: Exception) -> str:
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


@lru_cache(maxsize=1)  # each question about an error asks for them, and a request can be long
def message_without_echo(error: Exception) -> str:
    """What the server said, in lower case, less all that it only quoted from our request.

    Some servers echo a request that they refuse, and a screen or a thought may say anything.
    """
    if not isinstance(error, anthropic.APIStatusError):
        return ""

    words = _words(whole_message(error))
    sent = set(_phrases(_words(error.response.request.read().decode(errors="replace"))))

    quoted: set[int] = set()  # places in `words`
    for start, phrase in enumerate(_phrases(words)):
        if phrase in sent:
            quoted.update(range(start, start + len(phrase)))
    return " ".join(word for place, word in enumerate(words) if place not in quoted)


def _phrases(words: list[str]) -> list[tuple[str, ...]]:
    """Every run of words that is just long enough to be taken for a quotation."""
    starts = range(len(words) - _SHORTEST_QUOTATION + 1)
    return [tuple(words[start : start + _SHORTEST_QUOTATION]) for start in starts]


def _words(text: str) -> list[str]:
    unescaped = re.sub(r"\\+[nrt]", " ", text)  # JSON and Python both write a line break as \n
    return re.findall(r"\w+", unescaped.lower())


def lacks_the_model(error: Exception) -> bool:
    if status(error) == 404:
        return True
    return status(error) == 400 and bool(_NO_SUCH_MODEL.search(message_without_echo(error)))


def lacks_a_workspace(error: Exception) -> bool:
    return status(error) in (400, 403) and "anthropic workspace id" in message_without_echo(error)


def is_lasting(error: Exception) -> bool:
    """Whether the key, the account or the model is at fault, so that no request would do better."""
    if isinstance(error, anthropic.CredentialsError) or status(error) in (401, 402, 403):
        return True
    if lacks_the_model(error) or lacks_a_workspace(error):
        return True
    if "spend_limit" in str(getattr(error, "error_code", "")):
        return True
    if retry_after(error) or status(error) not in (_IN_MID_REPLY, 400, 429):
        return False
    return bool(_NO_MONEY.search(message_without_echo(error)))


def is_temporary(error: Exception) -> bool:
    """Whether the same request may well succeed in a moment."""
    if is_lasting(error) or overflow(error) or isinstance(error, Overrun):
        return False
    if not isinstance(error, anthropic.APIStatusError):  # no answer, or a broken one
        return True
    if error.status_code == _IN_MID_REPLY:
        return error.type in _TEMPORARY_TYPES
    if error.status_code == 501:  # not implemented
        return False
    return error.status_code in (408, 409, 429) or error.status_code >= 500


def retry_after(error: Exception) -> float:
    """The seconds that the server asks us to wait, up to our limit. It may give a date instead."""
    if not isinstance(error, anthropic.APIStatusError):
        return 0

    asked = error.response.headers.get("retry-after", "")
    seconds = 0.0
    if re.fullmatch(r"\d+(\.\d*)?", asked):
        seconds = float(asked)
    elif date := parsedate_tz(asked):
        seconds = round(mktime_tz(date) - time.time())
    return min(max(seconds, 0), _LONGEST_PAUSE)


def overflow(error: Exception) -> Overflow | None:
    """What did not fit, if the server says that the window is full."""
    words = message_without_echo(error)
    for phrase, what in _FULL_WINDOW.items():
        if re.search(phrase, words):
            return what
    return None


def complaint(error: Exception) -> str:
    """What the server said against this very request, if a changed request might do."""
    if status(error) not in (400, 413, 422):
        return ""
    if is_lasting(error) or overflow(error):
        return ""
    return message_without_echo(error)


def is_about_the_history(error: Exception) -> bool:
    """The API opens such a complaint with its place, as in "messages.3.content.0"."""
    return ": messages" in whole_message(error)
