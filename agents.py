"""The player and the friend: every word that is sent to a model is put together here.

This module takes plain strings and imports nothing of the project, so a score or a game's hidden
state has no path to a model.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, NotRequired, TypedDict

Json = dict[str, Any]
JsonView = Mapping[str, Any]  # one that is only read
# Sends a request. Returns the whole reply: `content`, `stop_reason`, `usage` and `error`.
Send = Callable[[Json], JsonView]
RULES = 2  # the revision of what a reply leads to; a reply from a log names its own `rules`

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
_NEARLY_FULL = 0.8  # of the friend's window


class Prompts(TypedDict):
    player: str
    friend: str
    tool: Json
    labels: dict[str, str]
    notices: dict[str, str]
    line_end: NotRequired[str]  # closes each block, as some servers join them with nothing between


def prompts(keyboard: str, solo: bool, goal: str | None) -> Prompts:
    """All the fixed words of a run. Only `goal`, which the user wrote, can be less than blind."""
    lines = [_PLAYER, None if solo else _ASIDES, _GO_ON, goal]
    schema = {
        "type": "object",
        "properties": {"command": {"type": "string"}},
        "required": ["command"],
    }
    tool = {"name": "game", "description": f"{_TOOL} {keyboard}".strip(), "input_schema": schema}
    player = "\n".join(line for line in lines if line)
    return Prompts(
        player=player, friend=_FRIEND, tool=tool, labels=_LABELS, notices=_NOTICES, line_end="\n"
    )


def words(reply: JsonView, kind: str) -> str:
    """A reply's "text" or its "thinking", as one string."""
    parts = (block[kind].strip() for block in reply["content"] if block["type"] == kind)
    return "\n\n".join(part for part in parts if part)


def prompt_tokens(usage: JsonView) -> int:
    kinds = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
    return sum(usage.get(kind) or 0 for kind in kinds)


def _text(text: str) -> Json:
    return {"type": "text", "text": text}


def _gap_in_thinking(content: list[Json]) -> bool:
    """Whether blank text parts two thoughts. The API may refuse that, with or without the blank."""
    thoughts = [n for n, block in enumerate(content) if block["type"].endswith("thinking")]
    between = content[thoughts[0] : thoughts[-1]] if thoughts else []
    return any(block["type"] == "text" and not block["text"].strip() for block in between)


class Move(NamedTuple):
    command: str | None  # None when the reply made no move
    call: Json | None = None  # for the log: what the request added, and the reply


class _Seat:
    """What the player and the friend have in common: they read the screen, and remember."""

    def __init__(self, prompts: Prompts) -> None:
        self._prompts = prompts
        self._history: list[Json] = []
        self._unread: list[Json] = []  # the blocks of the next message
        self._logged = 0  # how much of the history is in the log already
        self._forgot = 0  # how much of that has been dropped since the last request

    def see(self, screen: str, notice: str | None = None) -> None:
        shown = [screen] if screen.strip() else []
        if notice or not shown:
            shown.append(self._prompts["notices"][notice or "nothing_printed"])
        self._unread.append(self._block("\n\n".join(shown)))

    def forget(self) -> None:
        self._drop(len(self._history))
        self._unread = []

    def _block(self, text: str) -> Json:
        line_end = self._prompts.get("line_end", "")
        return _text(text.removesuffix(line_end) + line_end)

    def _drop(self, count: int) -> None:
        del self._history[:count]
        self._forgot += min(count, self._logged)
        self._logged -= min(count, self._logged)

    def _ask(self, send: Send, **fixed: Any) -> Json:
        """Send the history. The log gets only what changed, which keeps it linear in the turns."""
        reply = send({**fixed, "messages": self._history})
        call = {"forgot": self._forgot, "sent": self._history[self._logged :], "reply": reply}
        self._logged, self._forgot = len(self._history), 0
        return call


class Player(_Seat):
    """The model at the keyboard. Short of `forget`, its history is only ever appended to."""

    def __init__(self, prompts: Prompts, send: Send) -> None:
        super().__init__(prompts)
        self._send = send
        self._open_calls: list[str] = []  # the ids of tool calls that are owed a result

    def hear(self, aside: str) -> None:
        self._unread.append(self._block(self._prompts["labels"]["aside"] + aside))

    def forget(self) -> None:
        super().forget()
        self._open_calls = []

    def move(self) -> Move:
        if self._unread:
            self._history.append({"role": "user", "content": self._results()})
            self._unread, self._open_calls = [], []
        fixed = {"system": self._prompts["player"], "tools": [self._prompts["tool"]]}
        call = self._ask(self._send, **fixed)
        return Move(None if call["reply"]["error"] else self._take(call["reply"]), call)

    def _results(self) -> list[Json]:
        # The aside goes inside the tool result. Text after a result reads as the user speaking,
        # and teaches a model to stop and wait for it.
        untyped = [self._block(self._prompts["notices"]["not_typed"])]
        results = [
            {"type": "tool_result", "tool_use_id": id_, "content": untyped if n else self._unread}
            for n, id_ in enumerate(self._open_calls)
        ]
        return results or self._unread

    def _take(self, reply: Json) -> str | None:
        """Keep a whole reply, and return the command in its first call, if there is one."""
        # The API can write a blank text block, but refuses to read one.
        content = [b for b in reply["content"] if b["type"] != "text" or b["text"].strip()]
        calls = [block for block in content if block["type"] == "tool_use"]
        whole = reply["stop_reason"] in ("tool_use", "end_turn")
        readable = all(isinstance(call["input"], dict) for call in calls)
        if reply.get("rules", RULES) >= 2 and _gap_in_thinking(reply["content"]):
            readable = False
        if whole and readable and (calls or words(reply, "text")):
            self._history.append({"role": "assistant", "content": content})
            self._open_calls = [call["id"] for call in calls]
        if self._open_calls and calls[0]["name"] == self._prompts["tool"]["name"]:
            command = calls[0]["input"].get("command")
            if isinstance(command, str):
                return command
        self.see("", "not_typed" if self._open_calls else "no_move")
        return None


class Friend(_Seat):
    """The model beside the player. It gets the commands and the screens, and has no tool."""

    def __init__(self, prompts: Prompts) -> None:
        super().__init__(prompts)
        self._send: Send | None = None
        self._window = 0
        self._tokens = 0  # the size of the history: as last counted by the server, plus a guess

    def join(self, send: Send | None, window: int) -> None:
        """Seat a model, or with None nobody. One that joins late has seen the earlier screens."""
        self._send, self._window = send, window

    def see_typed(self, command: str) -> None:
        self._unread.append(self._block(self._prompts["labels"]["command"] + command))

    def forget(self) -> None:
        super().forget()
        self._tokens = 0

    def speak(self) -> tuple[str | None, Json | None]:
        """Return the aside, if there is one, and the call for the log, if one was made."""
        if self._unread:
            self._history.append({"role": "user", "content": self._unread})
        self._tokens += sum(len(block["text"]) for block in self._unread) // 2
        self._unread = []
        if self._send is None:
            return None, None
        while self._tokens > _NEARLY_FULL * self._window and len(self._history) > 1:
            self._forget_half()
        call = self._ask(self._send, system=self._prompts["friend"])
        reply = call["reply"]
        self._tokens = prompt_tokens(reply["usage"]) or self._tokens
        if reply["error"] and reply["error"]["reason"] == "context_full":
            self._tokens = self._window  # its window is smaller than we were told
        aside = words(reply, "text")
        if reply["error"] or reply["stop_reason"] != "end_turn" or not aside:
            return None, call
        self._history.append({"role": "assistant", "content": [_text(aside)]})
        return aside, call

    def _forget_half(self) -> None:
        # One large step, since each one costs the whole cache. A history must open with the user.
        half = len(self._history) // 2
        self._drop(half if self._history[half]["role"] == "user" else half + 1)
        self._tokens //= 2
