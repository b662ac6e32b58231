"""Finds out whether a server drops the player's old messages without saying so, as Ollama does.

The question is the player's last request again, with its first message made as short as can be.
If the server's count is the very same, it did not read that message.
"""

from agents import Json, JsonView, prompt_tokens
from harness import Run, Watch

from ..log.describe import HOSTED
from ..log.endings import had_its_chance
from ..log.records import CheckRecord, Settings, Usage
from . import failures
from .sender import LARGER_WINDOW, CanPay, Sender

_REPLIES_BETWEEN_QUESTIONS = 20  # as each question costs a reading of the whole prompt
_SHORTEST = {"type": "text", "text": "."}


class HistoryCheck:
    """Is shown each of a run's records, and asks between two steps if it has a doubt."""

    def __init__(self, sender: Sender, settings: Settings, watch: Watch, can_pay: CanPay) -> None:
        self._sender = sender
        self._settings = settings
        self._watch = watch
        self._can_pay = can_pay

        self._messages_sent = 0  # in the player's last request

        # Of its last request that the server counted
        self._turn = 0
        self._messages = 0
        self._count = 0

        self._is_settled = True  # the server has answered the question for that request
        self._count_has_stalled = False  # since the last answer, though the history grew
        self._replies_to_wait = 0

    def add(self, record: JsonView) -> None:
        if record["type"] == "call" and record["role"] == "player":
            self._add_call(record)
        elif record["type"] == "check" and not record["failure"]:
            self._settle()
            self._replies_to_wait = _REPLIES_BETWEEN_QUESTIONS

    def ask_if_due(self, run: Run) -> CheckRecord | None:
        if self._is_settled or self._sender.server.endpoint == HOSTED:  # which never drops any
            return None

        ending = run.tally.ending(self._settings)
        if ending and not had_its_chance(ending):  # it is no result, and a resume asks
            return None

        will_forget = run.tally.life_is_over and self._settings["forget"]
        if ending or will_forget:
            return self._ask(run) if self._has_any_doubt() else None
        if self._count_has_stalled and self._replies_to_wait <= 0:
            return self._ask(run)
        return None

    def _has_any_doubt(self) -> bool:
        """A count can creep up for some turns after dropping began, so it proves nothing.

        It is trusted only from a server that has described its model, and so told of its window.
        """
        setup = self._settings["seats"]["player"]
        return self._count_has_stalled or setup is None or setup["guessed"]

    def _add_call(self, call: JsonView) -> None:
        self._messages_sent += len(call["sent"]) - call["forgot"]
        self._replies_to_wait -= 1
        if call["forgot"]:  # by --forget, so this is a new history
            self._settle()
            self._count = 0

        count = prompt_tokens(call["reply"]["usage"])
        if not count or call["reply"]["error"]:
            return
        if self._messages_sent > self._messages and count <= self._count:
            self._count_has_stalled = True
        self._is_settled = self._messages_sent == 1  # no server drops the only message
        self._turn = call["turn"]
        self._messages = self._messages_sent
        self._count = count

    def _settle(self) -> None:
        self._is_settled = True
        self._count_has_stalled = False

    def _ask(self, run: Run) -> CheckRecord:
        check: CheckRecord = {
            "type": "check",
            "turn": self._turn,
            "count": self._count,
            "usage": {},
            "failure": None,
            "dropped": False,
            "error": None,
            "billed": [],
            "cost": 0,
        }
        if not self._can_pay(self._sender.cost_of([{"input_tokens": self._count}]) or 0):
            check["failure"] = "the budget has no room for the question"
            return check

        self._watch("wait", "asking the server whether it has dropped old messages")
        try:
            check["dropped"] = self._was_dropped(run.messages["player"][: self._messages], check)
        except failures.ERRORS as error:
            # Claude's thinking is signed over all before it. To object is to have read the message.
            if not failures.is_about_the_history(error):
                check["failure"] = self._sender.server.describe(error)

        if check["dropped"]:
            lost = f"by turn {self._turn}, the server had dropped old messages to fit its window."
            check["error"] = {"reason": "context_full", "detail": f"{lost} {LARGER_WINDOW}"}
        check["cost"] = self._sender.cost_of(check["billed"])
        return check

    def _was_dropped(self, messages: list[Json], check: CheckRecord) -> bool:
        """Ask, and note in `check` what the server counted."""
        prompts = self._settings["prompts"]

        def usage_of(changed: list[Json]) -> Usage:
            request = {"system": prompts["player"], "tools": [prompts["tool"]], "messages": changed}
            return self._sender.count(request, self._watch, check["billed"])

        def moves_for_a_word_in(place: int) -> bool:
            changed = list(messages)
            changed[place] = {"role": "user", "content": [*messages[place]["content"], _SHORTEST]}
            return prompt_tokens(usage_of(changed)) != self._count

        check["usage"] = usage_of([{"role": "user", "content": [_SHORTEST]}, *messages[1:]])
        count = prompt_tokens(check["usage"])
        if count == self._count:  # as it would be, too, if counts were rounded or made up
            return moves_for_a_word_in(-1)
        if count > self._count:  # the short message may have fitted where the real one did not
            return not moves_for_a_word_in(0)
        return False
