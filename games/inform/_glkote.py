"""The display's side of the GlkOte protocol: events go in, and the windows' text comes out.

See https://eblong.com/zarf/glk/glkote/docs.html. A turn ends when the engine asks for input.
"""

import re
from dataclasses import dataclass
from typing import Any, Literal

from games import GameError
from games.inform._engine import Engine

_Json = dict[str, Any]

# Each character is one unit square, so these are columns and rows.
_METRICS = {"width": 80, "height": 50} | {
    f"{kind}char{side}": 1 for kind in ("grid", "buffer") for side in ("width", "height")
}
_MAX_ROWS = 255
# Bocfel, Glulxe and Git print this as part of the story, and then exit as if it had ended.
_FATAL = re.compile(r"^\W*(?:glulxe )?fatal error:.*", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True)
class Page:
    """The display at the moment when the engine stops to wait."""

    status: list[str]  # every row of every grid window
    prose: list[str]  # what each text window gained this turn, less the echo of the command
    wants: Literal["line", "char", "file"] | None  # None once the engine has exited
    max_length: int = 0  # of the line that it wants
    question: str = ""  # the prose of the window that wants it


class Display:
    """The windows of one running engine."""

    def __init__(self, engine: Engine, is_voxam: bool) -> None:
        self._engine = engine
        self._is_voxam = is_voxam
        self._generation = 0
        self._windows: dict[int, _Json] = {}
        self._rows: dict[int, list[str]] = {}  # of each grid
        self._prose: dict[int, str] = {}
        self._request: _Json | None = None
        self._timer = False

    def open(self) -> Page:
        """Start the story."""
        page = self._exchange({"type": "init", "metrics": _METRICS, "support": ["timer"]})
        if page.wants is None:
            last_words = " ".join("".join(self._prose.values()).split())[-200:]
            raise GameError(f"the story ended before it asked for any input: {last_words!r}")
        return page

    def enter(self, value: str) -> Page:
        """Give the line, key or file name that is wanted."""
        assert self._request
        if self._request["type"] == "file":
            event = {"type": "specialresponse", "response": "fileref_prompt"}
        else:
            event = {"type": self._request["type"], "window": self._request["id"]}
        self._engine.begin_turn()
        return self._exchange(event | {"value": value})

    def _exchange(self, event: _Json) -> Page:
        self._prose = {}
        try:
            self._converse(event)
            return self._page()
        except (LookupError, TypeError, ValueError, AttributeError, RecursionError) as error:
            raise GameError(f"the engine sent a malformed update ({error!r:.200})") from error

    def _converse(self, event: _Json) -> None:
        """Send an event, and take updates until the engine wants input or has exited."""
        update = self._answer_to(event)
        if update is None:
            silent = f"the engine exited without answering{self._engine.last_words()}"
            raise GameError(self._engine.failure() or silent)
        echo_in = event["window"] if event["type"] == "line" else None
        while update is not None:
            self._apply(update, echo_in)
            echo_in = None
            if self._request:
                return
            if update.get("exit"):
                break
            # A story that waits on a timer alone is moved on at once: nobody can type meanwhile.
            update = self._answer_to({"type": "timer"}) if self._timer else self._engine.read()
        if fatal := _FATAL.search("\n".join(self._prose.values())):
            raise GameError(f"the engine stopped: {fatal[0].strip()[:200]}")
        if failure := self._engine.failure():
            raise GameError(failure)

    def _answer_to(self, event: _Json) -> _Json | None:
        self._engine.write(event | {"gen": self._generation})
        return self._engine.read()

    def _apply(self, update: _Json, echo_in: int | None) -> None:
        if update["type"] == "error":
            raise GameError(f"the engine stopped: {str(update.get('message'))[:200]}")
        if update["type"] == "pass":  # nothing on the display has changed
            return
        self._generation = update.get("gen", self._generation)
        if update.get("windows") is not None:
            self._arrange(update["windows"])
        for content in update.get("content") or []:
            window = content["id"]
            if "lines" in content and window in self._rows:
                new = {line["line"]: _text(_runs(line)).rstrip() for line in content["lines"]}
                self._rows[window] = [new.get(n, row) for n, row in enumerate(self._rows[window])]
            elif "text" in content:
                echoed = window == echo_in and not content.get("clear")
                self._prose[window] = self._prose.get(window, "") + _prose(content, echoed)
        self._timer = bool(update.get("timer", self._timer))
        if not self._keeps_request(update):
            self._request = _request(update)

    def _keeps_request(self, update: _Json) -> bool:
        """An update that says nothing of input leaves the last request standing, as in a menu."""
        if "input" in update or any(map(update.get, ("specialinput", "exit", "disable"))):
            return False
        if self._request is None or self._request["type"] == "file":
            return False
        # emglken says nothing, too, when the story has turned to waiting on a timer alone.
        return self._is_voxam or not self._timer

    def _arrange(self, windows: list[_Json]) -> None:
        """Take the new layout. A grid forgets the rows that no longer fit."""
        in_reading_order = sorted(windows, key=lambda w: (w.get("top", 0), w.get("left", 0)))
        self._windows = {window["id"]: window for window in in_reading_order}
        self._rows = {
            key: (self._rows.get(key, []) + [""] * _MAX_ROWS)[:_MAX_ROWS][: window["gridheight"]]
            for key, window in self._windows.items()
            if window["type"] == "grid"
        }

    def _page(self) -> Page:
        status = [row for rows in self._rows.values() for row in rows]
        closed = [key for key in self._prose if key not in self._windows]
        prose = [self._prose[key] for key in [*closed, *self._windows] if key in self._prose]
        if self._request is None:
            return Page(status, prose, None)
        wants, max_length = self._request["type"], int(self._request["maxlen"])
        return Page(status, prose, wants, max_length, self._prose.get(self._request["id"], ""))


def _request(update: _Json) -> _Json | None:
    """What the keyboard is wanted for. Where several windows listen, a line beats a key."""
    if update.get("exit"):
        return None
    if update.get("specialinput"):
        return {"type": "file", "id": None, "maxlen": 0}
    listening = {request.get("type"): request for request in update.get("input") or []}
    request: _Json | None = listening.get("line") or listening.get("char")
    return request and {key: request.get(key, 0) for key in ("type", "id", "maxlen")}


def _prose(content: _Json, echoed: bool) -> str:
    text = ""
    for n, paragraph in enumerate(content["text"]):
        runs = _runs(paragraph)
        while echoed and n == 0 and runs and runs[0][0] == "input":
            del runs[0]
        continues = paragraph.get("append") and not (n == 0 and content.get("clear"))
        text += ("" if continues else "\n") + _text(runs)
    return text


def _runs(line: _Json) -> list[tuple[str, str]]:
    """Pairs of style and text. A run is an object, or else two strings in a row."""
    items = iter(line.get("content") or [])
    return [
        (item, next(items, ""))
        if isinstance(item, str)
        else (item.get("style"), item.get("text", ""))
        for item in items
    ]


def _text(runs: list[tuple[str, str]]) -> str:
    return re.sub("[\ud800-\udfff]", "\ufffd", "".join(text for _, text in runs))  # no surrogates
