"""Below the SDK: proxies, certificates, and keeping a connection for the next request."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any

import anthropic
import httpx2

from games import SetupError

PROXIES = "(https?|all)_proxy"
CERTIFICATES = "ssl_cert_(file|dir)"
_EXCEPTIONS = "no_proxy"

_IDLE_SECONDS = 120  # the friend's connection must outlast the player's thinking
_TAIL_SECONDS = 0.25  # how long a server may take to close a reply that it has finished
_MOST_TIMES_HELD = 3


def http_client() -> httpx2.Client:
    """A client that honours the usual variables. One that cannot be used is named."""
    _simplify_exceptions()
    try:
        return anthropic.DefaultHttpxClient(limits=httpx2.Limits(keepalive_expiry=_IDLE_SECONDS))
    except OSError as error:  # only certificates are read from files
        raise SetupError(f"{names_set(CERTIFICATES)} cannot be used as set: {error}") from None
    except (ImportError, ValueError, httpx2.InvalidURL) as error:
        cause = re.sub(r"//\S*@", "//", str(error))  # without a proxy's password
        names = names_set(f"{PROXIES}|{_EXCEPTIONS}")
        raise SetupError(f"{names} cannot be used as set: {cause}") from None


def names_set(pattern: str) -> str:
    """The names of those variables that are set. Never a value: a proxy's may hold a password."""
    names = [name for name in os.environ if re.fullmatch(pattern, name.lower())]
    return ", ".join(sorted(name for name in names if os.environ[name]))


def _simplify_exceptions() -> None:
    """People write [::1], [::1]:80 and fe80::/10 in NO_PROXY. The SDK can read only ::1."""
    for name in os.environ:
        if name.lower() == _EXCEPTIONS:
            without_brackets = re.sub(r"\[([^\]]*)\](:\d+)?", r"\1", os.environ[name])
            os.environ[name] = re.sub(r"(::\w*)/\d+", r"\1", without_brackets)


class TailReader:
    """Reads what follows a finished reply, since only then can its connection be used again."""

    def __init__(self) -> None:
        self._times_held = 0  # in a row

    def read(self, response: httpx2.Response, chunks: Iterator[bytes]) -> None:
        """If the server keeps us waiting, drop the connection. If it always does, stop trying."""
        connection = response.extensions.get("network_stream")  # a mock transport has none
        if connection is None or self._times_held >= _MOST_TIMES_HELD:
            return

        try:
            with _time_limit(connection, _TAIL_SECONDS):
                for _chunk in chunks:
                    pass
            self._times_held = 0
        except (httpx2.HTTPError, anthropic.APIConnectionError):
            self._times_held += 1


@contextmanager
def _time_limit(connection: Any, seconds: float) -> Iterator[None]:
    """Limit all the reads in the block. httpx2 cannot shorten a response's limit once it began."""
    usual_read = connection.read
    deadline = monotonic() + seconds

    def read(max_bytes: int, timeout: float | None = None) -> Any:
        seconds_left = deadline - monotonic()
        if seconds_left <= 0:
            raise httpx2.ReadTimeout("the reply was not closed in time")
        return usual_read(max_bytes, seconds_left)

    connection.read = read
    try:
        yield
    finally:
        connection.read = usual_read
