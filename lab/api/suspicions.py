"""What one seat's replies lead us to suspect of the server. Each is a warning, given once."""

import agents

from ..log.describe import is_another_model
from ..log.records import ModelReply, ModelSetup, Role, Suspicion
from . import prices

_MOST_UNCACHED = 3  # long requests in a row
_LONG_REQUEST = 8_000  # tokens


class Suspicions:
    def __init__(self, role: Role, setup: ModelSetup, url: str) -> None:
        self._role = role
        self._model = setup["options"]["model"]
        self._url = url
        # Not "between_tools", under which progress notes still come as thinking.
        self._thinking_is_off = setup["options"].get("thinking") == {"type": "disabled"}
        self._uncached = 0  # long requests in a row that read nothing from the cache
        self._given: set[Suspicion] = set()

    def new_ones(self, reply: ModelReply) -> list[Suspicion]:
        """Take in a whole reply, and return those warnings that have not been given before."""
        found: list[Suspicion] = []
        if self._is_never_cached(reply) and prices.a_cache_saves_money(self._model, self._url):
            found.append("uncached")

        if is_another_model(reply.get("model"), self._model):
            found.append("another_model")

        if self._role == "player" and self._thinking_is_off and agents.words(reply, "thinking"):
            found.append("thinks_anyway")

        new = [warning for warning in found if warning not in self._given]
        self._given.update(new)
        return new

    def recall(self, reply: ModelReply) -> None:
        """Take in a logged reply. An earlier release's log may lack a warning that is due."""
        given = {*self._given, *reply.get("warnings", [])}
        self.new_ones(reply)
        self._given = given

    def _is_never_cached(self, reply: ModelReply) -> bool:
        usage = reply["usage"]
        if agents.prompt_tokens(usage) > _LONG_REQUEST and not usage.get("cache_read_input_tokens"):
            self._uncached += 1
        else:
            self._uncached = 0
        return self._uncached >= _MOST_UNCACHED
