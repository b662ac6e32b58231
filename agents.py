"""The player and the friend: every word that is sent to a model is put together here.

This module takes plain strings and imports nothing of the project, so a score or a game's hidden
state has no path to a model.
"""

import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypedDict

Json = dict[str, Any]
JsonView = Mapping[str, Any]  # JSON that is only read

# Sends a request to a model, and returns the API's whole reply: `content`, `stop_reason` and
# `usage`. It may add `cost` in dollars, `seconds`, and an `error` if the request failed.
Send = Callable[[Json], JsonView]

_PLAYER = (
    "You are at a terminal where a game is running. The first message shows its screen. "
    "What you pass to the game tool is typed on the keyboard, and the result is what the game "
    "then puts on the screen."
)
_ASIDES = (
    "A friend is watching the screen with you. Their asides may follow a screen, marked as "
    "theirs. An aside is not part of the game, and you may heed it or not."
)
_GO_ON = "Keep playing by calling the tool, once in each reply."
_FRIEND = (
    "You are sitting beside a friend who is playing a game at a terminal. You see what they type "
    "and what the screen shows, but you cannot type. After each screen, say one or two short "
    "sentences to them, as you would aloud."
)
_TOOL = "Type on the keyboard, and get back what the game puts on the screen."
_LABELS = {"aside": "[Your friend says] ", "command": "[Typed] "}
_NOTICES = {
    "restarted": "[The game has started again.]",
    "nothing_printed": "[Nothing was printed.]",
    "no_move": "[No move was made. To go on, call the game tool.]",
    "not_typed": "[That was not typed.]",
    "busy": "[The game is still busy. Any part of your command that it had not taken is lost.]",
}

THINK_TAG = re.compile("(</?think(?:ing)?>)", re.IGNORECASE)

_USUAL_WINDOW = 200_000  # tokens
_NEARLY_FULL = 0.8  # the share of its window at which the friend forgets
_CHARACTERS_PER_TOKEN = 2  # on the low side, so that the friend forgets too soon, not too late


class Prompts(TypedDict):
    player: str
    friend: str
    tool: Json
    labels: dict[str, str]
    notices: dict[str, str]


def prompts(keyboard: str = "", solo: bool = False, goal: str | None = None) -> Prompts:
    """All the fixed words of a run.

    `keyboard` is the game's sentence on how keys are written. `solo` leaves out any mention of
    the friend. `goal` is a line of the user's own, with which the run is no longer blind.
    """
    lines = [_PLAYER]
    if not solo:
        lines.append(_ASIDES)
    lines.append(_GO_ON)
    if goal:
        lines.append(goal)

    tool = {
        "name": "game",
        "description": f"{_TOOL} {keyboard}".strip(),
        "input_schema": {
            "type": "object",
            "properties": {"command": {"type": "string"}},
            "required": ["command"],
        },
    }
    return Prompts(
        player="\n".join(lines),
        friend=_FRIEND,
        tool=tool,
        labels=_LABELS,
        notices=_NOTICES,
    )


class Move(NamedTuple):
    """What a player did when it was asked to move."""

    command: str | None  # None when the reply made no move
    call: Json | None = None  # for the log: the `messages` that were sent, and the `reply`


class _Conversation:
    """What the player and the friend have in common: each reads the screen, and remembers."""

    def __init__(self, prompts: Prompts) -> None:
        self.prompts = prompts
        self._history: list[Json] = []  # the messages so far
        self._unread: list[Json] = []  # the text blocks that the next message will hold

    def see(self, screen: str, notice: str | None = None) -> None:
        """Put a screen into the next message. `notice` names one of the fixed notices."""
        notices = self.prompts["notices"]
        parts = []
        if screen.strip():
            parts.append(screen)
        if notice:
            parts.append(notices[notice])
        if not parts:
            parts.append(notices["nothing_printed"])
        self._unread.append(_text_block("\n\n".join(parts)))

    def forget(self) -> None:
        """Start again with nothing remembered."""
        self._history = []
        self._unread = []

    def _ask(self, send: Send, **fixed: Any) -> Json:
        """Send the whole history. Return its `messages`, and the `reply`."""
        messages = list(self._history)
        reply = {"error": None, **send({**fixed, "messages": messages})}
        if reply["stop_reason"] == "refusal" and not reply["error"]:
            reply["error"] = _refusal(reply)
        return {"messages": messages, "reply": reply}


class Player(_Conversation):
    """The model at the keyboard. Short of `forget`, its history only ever grows."""

    def __init__(self, prompts: Prompts, send: Send) -> None:
        super().__init__(prompts)
        self._send = send
        self._open_calls: list[str] = []  # the ids of tool calls that are owed a result

    def hear(self, aside: str) -> None:
        """Put the friend's aside into the next message."""
        self._unread.append(_text_block(self.prompts["labels"]["aside"] + aside))

    def forget(self) -> None:
        super().forget()
        self._open_calls = []

    def move(self) -> Move:
        """Send the model what it has not read yet, and return its command."""
        if self._unread:
            self._history.append({"role": "user", "content": self._next_message()})
            self._unread = []
            self._open_calls = []

        call = self._ask(self._send, system=self.prompts["player"], tools=[self.prompts["tool"]])
        if call["reply"]["error"]:
            return Move(None, call)

        command, fault = self._take(call["reply"])
        return Move(command, {**call, "fault": fault})

    def _next_message(self) -> list[Json]:
        """What is unread, as the result of the model's tool call if it made one."""
        if not self._open_calls:
            return self._unread

        # The aside goes inside the tool result too. Text after a result reads as the user
        # speaking, and teaches a model to stop and wait for it.
        first_call, *other_calls = self._open_calls
        results = [_tool_result(first_call, self._unread)]
        for call_id in other_calls:
            not_typed = _text_block(self.prompts["notices"]["not_typed"])
            results.append(_tool_result(call_id, [not_typed]))
        return results

    def _take(self, reply: Json) -> tuple[str | None, str | None]:
        """Remember the reply. Return its command, or else for the log what was wrong with it."""
        if fault := _why_it_cannot_be_sent_back(reply):
            self.see("", "no_move")
            return None, fault

        calls = _blocks(reply, "tool_use")
        self._remember(reply, calls)
        if not calls:
            self.see("", "no_move")
            return None, "it did not call the tool"

        if fault := _why_it_cannot_be_typed(calls[0]):
            self.see("", "not_typed")
            return None, fault
        return calls[0]["input"]["command"], None

    def _remember(self, reply: Json, calls: list[Json]) -> None:
        # The API can write a blank text block, but refuses to read one.
        content = [block for block in reply["content"] if not _is_blank_text(block)]
        self._history.append({"role": "assistant", "content": content})
        self._open_calls = [call["id"] for call in calls]


class Friend(_Conversation):
    """The model beside the player. It gets the commands and the screens, and has no tool.

    With no `send`, nobody sits there. `window` is how many tokens its model can hold.
    """

    def __init__(
        self, prompts: Prompts, send: Send | None = None, window: int = _USUAL_WINDOW
    ) -> None:
        super().__init__(prompts)
        self._send = send
        self._window = window
        self._tokens = 0  # in the history: the server's last count, plus a guess at what is new

    def join(self, send: Send | None, window: int) -> None:
        """Seat another model, or with None nobody. A newcomer is shown the earlier screens."""
        self._send = send
        self._window = window

    def see_typed(self, command: str) -> None:
        """Put the player's command into the next message."""
        self._unread.append(_text_block(self.prompts["labels"]["command"] + command))

    def forget(self) -> None:
        super().forget()
        self._tokens = 0

    def speak(self) -> tuple[str | None, Json | None]:
        """Return the aside, if there is one, and the call for the log, if one was made."""
        self._read()
        if self._send is None:
            return None, None

        while self._is_nearly_full():
            self._forget_half()
        call = self._ask(self._send, system=self.prompts["friend"])
        return self._take(call["reply"]), call

    def _read(self) -> None:
        """Move what is unread into the history."""
        if not self._unread:
            return
        self._history.append({"role": "user", "content": self._unread})
        characters = sum(len(block["text"]) for block in self._unread)
        self._tokens += characters // _CHARACTERS_PER_TOKEN
        self._unread = []

    def _is_nearly_full(self) -> bool:
        return self._tokens > _NEARLY_FULL * self._window and len(self._history) > 1

    def _forget_half(self) -> None:
        """Forget in one large step, since each step throws away the server's whole cache."""
        count = len(self._history) // 2
        if self._history[count]["role"] != "user":  # a history must open with the user
            count += 1
        del self._history[:count]
        self._tokens //= 2

    def _take(self, reply: Json) -> str | None:
        """Note the server's count of the history, and remember the aside if there is one."""
        if counted := prompt_tokens(reply["usage"]):
            self._tokens = counted

        if reply["error"]:
            if reply["error"]["reason"] == "context_full":
                self._tokens = self._window  # its real window is smaller, so forget next time
            elif reply["error"]["reason"] == "refused":
                self._history.pop()  # or every later request would be refused too
            return None

        aside = words(reply, "text")
        if reply["stop_reason"] != "end_turn" or not aside:
            return None
        self._history.append({"role": "assistant", "content": [{"type": "text", "text": aside}]})
        return aside


def words(reply: JsonView, kind: str) -> str:
    """A reply's "text" or its "thinking", as one string."""
    found = {
        "thinking": [block["thinking"] for block in _blocks(reply, "thinking")],
        "text": [],
    }

    # Local servers often give thinking as text between tags. Either tag may be missing.
    text = "\n\n".join(block["text"].strip() for block in _written(reply))
    pieces = ["", *THINK_TAG.split(text), ""]  # a tag, some text, a tag, and so on
    for place in range(1, len(pieces), 2):
        tag_before, piece, tag_after = pieces[place - 1 : place + 2]
        is_thinking = (tag_before and "/" not in tag_before) or "/" in tag_after
        found["thinking" if is_thinking else "text"].append(piece)

    return "\n\n".join(part.strip() for part in found[kind] if part.strip())


def notices_after(reply: JsonView, made_a_move: bool) -> list[str]:
    """The names of the notices that the player gets for whatever of its reply is not typed."""
    calls = _blocks(reply, "tool_use")
    if made_a_move:
        return ["not_typed" for _call in calls[1:]]
    if _why_it_cannot_be_sent_back(reply) or not calls:
        return ["no_move"]
    return ["not_typed" for _call in calls]


def prompt_tokens(usage: JsonView) -> int:
    """The size of a request as the server counted it, cached or not. Zero if it gave no count."""
    kinds = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
    return sum(usage.get(kind) or 0 for kind in kinds)


def _refusal(reply: JsonView) -> Json:
    """A server's classifier can decline a harmless screen, so a refusal is a failure, not play."""
    details = reply.get("stop_details")
    category = details.get("category") if isinstance(details, dict) else None
    return {"reason": "refused", "detail": f"a refusal; category: {category or 'none given'}"}


def _blocks(reply: JsonView, kind: str) -> list[Json]:
    return [block for block in reply["content"] if block["type"] == kind]


def _written(reply: JsonView) -> list[Json]:
    """The blocks of text that are not blank."""
    return [block for block in _blocks(reply, "text") if not _is_blank_text(block)]


def _text_block(text: str) -> Json:
    """It ends with a line break, as some servers join blocks with nothing between."""
    if not text.endswith("\n"):
        text += "\n"
    return {"type": "text", "text": text}


def _tool_result(call_id: str, blocks: list[Json]) -> Json:
    return {"type": "tool_result", "tool_use_id": call_id, "content": blocks}


def _is_blank_text(block: Json) -> bool:
    return block["type"] == "text" and not block["text"].strip()


def _why_it_cannot_be_sent_back(reply: JsonView) -> str | None:
    """Only a whole reply that the API would accept may enter the player's history."""
    if reply["stop_reason"] == "max_tokens":
        return "it ran out of tokens: the window is full, or the server caps a reply's length"
    if reply["stop_reason"] not in ("tool_use", "end_turn"):
        return f"it was cut off, with the stop reason {reply['stop_reason']}"

    calls = _blocks(reply, "tool_use")
    if not all(isinstance(call["input"], dict) for call in calls):
        return "its tool call was no JSON object"
    if _has_gap_in_thinking(reply["content"]):
        return "it had blank text between two thoughts"
    if not calls and not _written(reply):
        return "it had no text and no tool call"
    return None


def _why_it_cannot_be_typed(call: Json) -> str | None:
    if call["name"] != "game":
        return "it called a tool other than game"
    if "command" not in call["input"]:
        return "its tool call had no command"
    if not isinstance(call["input"]["command"], str):
        return "its command was no string"
    return None


def _has_gap_in_thinking(content: list[Json]) -> bool:
    """Whether blank text lies between two thoughts. The API may refuse that, even without it."""
    thoughts = [n for n, block in enumerate(content) if block["type"].endswith("thinking")]
    if not thoughts:
        return False
    between = content[thoughts[0] : thoughts[-1]]
    return any(_is_blank_text(block) for block in between)
