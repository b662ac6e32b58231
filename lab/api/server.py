"""One server: where it is, how long to wait for it, and how to word its failures."""

import re
from collections.abc import Callable
from datetime import datetime, timedelta
from time import sleep
from typing import Literal, TypeVar

import anthropic
import httpx2

from harness import Watch

from . import failures, network

_T = TypeVar("_T")
# A look-up asks the server to describe a model, and a check whether it has dropped old messages.
_Purpose = Literal["player", "friend", "look-up", "check"]

# Seconds before each retry. The player holds on for six minutes; nobody waits long for the friend.
# A look-up decides how a model is asked for the whole run, so it is as patient as the player.
_SIX_MINUTES = (1, 2, 4, 8, 16, 32, 60, 60, 60, 60, 60)
_PAUSES = {"player": _SIX_MINUTES, "friend": (1, 2), "look-up": _SIX_MINUTES, "check": (1, 2)}
# Seconds of silence after which a try has failed
_SILENCE = {"player": 600, "friend": 120, "look-up": 10, "check": 600}
_FIRST_SILENCE = 120  # until the server has answered once; a local one may be loading its model
_CONNECT_SECONDS = 5

_LONGEST_MESSAGE = 400  # characters


class Server:
    def __init__(self, client: anthropic.Anthropic, prefix: str) -> None:
        """`prefix` begins the names of the variables that made the client, as in FRIEND_."""
        self.client = client
        self._prefix = prefix
        self.url = str(client.base_url)
        self.endpoint = f"{client.base_url.scheme}://{client.base_url.netloc.decode()}"  # no secret
        self.has_answered = False  # with anything, an error too
        self.look_up_failure: str | None = None  # set if it suggests that no request will work
        self.tail_reader = network.TailReader()

    def retrying(
        self,
        purpose: _Purpose,
        attempt: Callable[[httpx2.Timeout], _T],
        watch: Watch,
        retries: list[str],
    ) -> _T:
        """Make the attempt until it succeeds, and add each failure that is retried to `retries`.

        A failure is raised if it would not pass, or once the pauses have run out.
        """
        while True:
            try:
                answer = attempt(self.timeout(purpose))
            except failures.ERRORS as error:
                if not isinstance(error, anthropic.APIConnectionError):
                    self.has_answered = True

                pauses_left = self._pauses(purpose)[len(retries) :]
                if not pauses_left or not failures.is_temporary(error):
                    raise

                pause = max(pauses_left[0], failures.retry_after(error))
                retries.append(self.describe(error))
                watch("warning", f"{retries[-1]}; retrying in {pause:g} s")
                watch("wait", f"trying again at {datetime.now() + timedelta(seconds=pause):%X}")
                sleep(pause)
            else:
                self.has_answered = True
                return answer

    def describe(self, error: Exception) -> str:
        """A failure in one line, with no key in it, and with the cure if we know one."""
        text = self._what_happened(error)
        key = self.client.api_key
        if key and len(key) > len("none"):  # a server may quote it
            text = text.replace(key, "[key]")
        text = " ".join(text.split())[:_LONGEST_MESSAGE]

        if cure := self._cure(error):
            return f"{text.removesuffix('.')}. {cure}"
        return text

    def _pauses(self, purpose: _Purpose) -> tuple[int, ...]:
        """Seconds to wait before each retry."""
        if self.has_answered:
            return _PAUSES[purpose]
        if self.look_up_failure:  # the look-up has tried twice already
            return ()
        return _PAUSES[purpose][:1]  # probably a wrong address, so fail fast

    def timeout(self, purpose: _Purpose) -> httpx2.Timeout:
        silence = _SILENCE[purpose]
        if not self.has_answered:
            silence = min(silence, _FIRST_SILENCE)
        return httpx2.Timeout(silence, connect=_CONNECT_SECONDS)

    def _what_happened(self, error: Exception) -> str:
        if isinstance(error, anthropic.APIStatusError):
            return failures.whole_message(error)
        if not isinstance(error, anthropic.APIConnectionError):
            return f"no whole reply from {self.endpoint}: {error}"

        cause = str(error.__cause__ or error)
        suspects = network.CERTIFICATES if "certificate" in cause else network.PROXIES
        if names := network.names_set(suspects):
            return f"no answer from {self.endpoint} (with {names} set): {cause}"
        return f"no answer from {self.endpoint}: {cause}"

    def _cure(self, error: Exception) -> str | None:
        needless_path = re.search("(/v1(/messages)?)/$", self.client.base_url.path)
        if needless_path and failures.status(error) in (404, 405):
            return (
                f"Take {needless_path[1]} off the end of {self._prefix}BASE_URL: the SDK adds it."
            )
        if failures.lacks_a_workspace(error):
            return f"Set {self._prefix}WORKSPACE_ID in the same place as the key."
        return None
