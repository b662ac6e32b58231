"""The display's side of the GlkOte protocol: events go in, and the windows' text comes out.

See https://eblong.com/zarf/glk/glkote/docs.html. A turn ends when the engine asks for input.
A grid window has fixed rows, like the status line. A buffer window holds prose, which scrolls.
"""

import re
from typing import Any, Literal, NamedTuple

from games import GameError
from games.inform._page import COLUMNS, ROWS, Page
from games.inform._spans import (
    NEW_LINE,
    Span,
    highlights_in,
    printable,
    reversed_styles,
    spans_of,
    text_of,
    written_over,
)
from games.process.engine import MAX_QUOTED, Engine, Limits

_Json = dict[str, Any]

# Each character is one unit square, so the width and the height are columns and rows.
_METRICS = {
    "width": COLUMNS,
    "height": ROWS,
    "gridcharwidth": 1,
    "gridcharheight": 1,
    "buffercharwidth": 1,
    "buffercharheight": 1,
}
_MAX_ROWS = 255
_START_LIMITS = Limits(seconds=120, output_mb=4, memory_mb=1024)
_TURN_LIMITS = Limits(seconds=60, output_mb=4, memory_mb=1024)
# Bocfel, Glulxe and Git print this as part of the story, and then exit as if it had ended.
_FATAL = re.compile(r"^\W*(?:glulxe )?fatal error:.*", re.IGNORECASE | re.MULTILINE)


class _Request(NamedTuple):
    """What the engine wants from the keyboard."""

    kind: Literal["line", "char", "file"] | None = None  # None if it wants nothing
    window: int | None = None  # a file name is asked for outside any window
    file_is_to: Literal["save", "restore"] | None = None
    max_length: int = 0
    prefilled: str = ""
    row: int = 0  # of the cursor, in a grid window
    column: int = 0


class Display:
    """The windows of one running engine."""

    def __init__(self, engine: Engine, is_voxam: bool) -> None:
        self._engine = engine
        self._is_voxam = is_voxam
        self._generation = 0  # the number of the last update, which each event must quote
        self._windows: list[int] = []  # their ids, in reading order
        self._rows: dict[int, list[list[Span]]] = {}  # of each grid window
        self._prose: dict[int | None, list[Span]] = {}  # what each buffer gained this turn
        self._in_reverse: dict[int, set[str]] = {}  # the styles that each window reverses
        self._request = _Request()
        self._has_timer = False
        self._has_restarted = False

    def open(self) -> Page:
        """Start the story."""
        self._engine.begin_turn(_START_LIMITS)
        page = self._play_turn({"type": "init", "metrics": _METRICS, "support": ["timer"]})
        if page.wants is None:
            words = "".join(page.prose).split()
            last_words = " ".join(words)[-MAX_QUOTED:]
            raise GameError(f"the story ended before it asked for any input: {last_words!r}")
        return page

    def enter(self, value: str) -> Page:
        """Give the line, key or file name that is wanted."""
        event: _Json
        if self._request.kind == "file":
            event = {"type": "specialresponse", "response": "fileref_prompt", "value": value}
        else:
            event = {"type": self._request.kind, "window": self._request.window, "value": value}
        self._engine.begin_turn(_TURN_LIMITS)
        return self._play_turn(event)

    def _play_turn(self, event: _Json) -> Page:
        """Send an event, and return the page that it leads to."""
        self._prose = {}
        try:
            self._take_updates(event)
            return self._page()
        except (LookupError, TypeError, ValueError, AttributeError, RecursionError) as error:
            cause = repr(error)[:MAX_QUOTED]
            raise GameError(f"the engine sent a malformed update ({cause})") from error

    def _take_updates(self, event: _Json) -> None:
        """Send an event, and take updates until the engine wants input or has exited."""
        update = self._answer_to(event)
        if update is None:
            silence = f"the engine exited without answering{self._engine.last_words()}"
            raise GameError(self._engine.failure() or silence)

        typed_in = event["window"] if event["type"] == "line" else None
        while update is not None:
            self._apply(update, typed_in)
            typed_in = None  # only the first update holds the echo
            if self._request.kind:
                return
            if update.get("exit"):
                break
            update = self._next_update()
        self._check_exit()

    def _answer_to(self, event: _Json) -> _Json | None:
        self._engine.write(event | {"gen": self._generation})
        return self._engine.read()

    def _next_update(self) -> _Json | None:
        """A story that waits on a timer alone is moved on at once: nobody can type meanwhile."""
        if self._has_timer:
            return self._answer_to({"type": "timer"})
        return self._engine.read()

    def _check_exit(self) -> None:
        """Raise GameError if the engine exited because of a fault, and not at the story's end."""
        if fatal := _FATAL.search("\n".join(map(text_of, self._prose.values()))):
            raise GameError(f"the engine stopped: {fatal[0].strip()[:MAX_QUOTED]}")
        if failure := self._engine.failure():
            raise GameError(failure)

    def _apply(self, update: _Json, typed_in: int | None) -> None:
        """Change the display as the update says. `typed_in` is the window that echoes a line."""
        if update["type"] == "error":
            raise GameError(f"the engine stopped: {str(update.get('message'))[:MAX_QUOTED]}")
        if update["type"] == "pass":  # nothing on the display has changed
            return

        self._generation = update.get("gen", self._generation)
        if update.get("windows") is not None:
            self._arrange(update["windows"])
        for content in update.get("content") or []:
            self._draw(content, typed_in)
        if update.get("restarted"):  # no part of the protocol: _bocfel.mjs adds it
            self._has_restarted = True
        if "timer" in update:
            self._has_timer = bool(update["timer"])
        if not self._keeps_request(update):
            self._request = _request_in(update)

    def _arrange(self, windows: list[_Json]) -> None:
        """Take the new layout. A grid forgets the rows that no longer fit."""
        old_rows = self._rows
        self._windows = []
        self._rows = {}
        for window in sorted(windows, key=_position):
            self._windows.append(window["id"])
            if "styles" in window:  # they are told only once
                self._in_reverse[window["id"]] = reversed_styles(window)
            if window["type"] == "grid":
                rows = old_rows.get(window["id"], []) + [[]] * _MAX_ROWS
                height = min(window["gridheight"], _MAX_ROWS)
                self._rows[window["id"]] = rows[:height]

    def _draw(self, content: _Json, typed_in: int | None) -> None:
        """Replace the changed rows of a grid window, or add to the prose of a buffer window."""
        window = content["id"]
        in_reverse = self._in_reverse.get(window, set())
        if "lines" in content and window in self._rows:
            changed = {line["line"]: spans_of(line, in_reverse) for line in content["lines"]}
            rows = self._rows[window]
            self._rows[window] = [changed.get(number, row) for number, row in enumerate(rows)]
        elif "text" in content:
            has_echo = window == typed_in and not content.get("clear")
            self._prose.setdefault(window, []).extend(_new_prose(content, has_echo, in_reverse))

    def _keeps_request(self, update: _Json) -> bool:
        """An update that says nothing of input leaves the last request standing, as in a menu."""
        if "input" in update or update.get("specialinput"):
            return False
        if update.get("exit") or update.get("disable"):
            return False
        if self._request.kind not in ("line", "char"):
            return False
        # emglken says nothing, too, when the story has turned to waiting on a timer alone.
        return self._is_voxam or not self._has_timer

    def _page(self) -> Page:
        self._show_what_is_prefilled()
        rows = [row for grid in self._rows.values() for row in grid]

        # A window that has closed since the last input was still seen, so its text comes first.
        closed = [window for window in self._prose if window not in self._windows]
        still_open = [window for window in self._windows if window in self._prose]
        prose = [self._prose[window] for window in closed + still_open]

        return Page(
            status=[text_of(row).rstrip() for row in rows],
            prose=[text_of(spans) for spans in prose],
            wants=self._request.kind,
            file_is_to=self._request.file_is_to,
            has_restarted=self._has_restarted,
            max_length=self._request.max_length,
            question=text_of(self._prose.get(self._request.window, [])),
            prefilled=self._request.prefilled,
            cursor=self._cursor(),
            reversed_in_status=highlights_in([span for row in rows for span in [*row, NEW_LINE]]),
            reversed_in_prose=dict(enumerate(map(highlights_in, prose))),
        )

    def _show_what_is_prefilled(self) -> None:
        """That is left to the display, though a Z-code story prints it too."""
        request = self._request
        if not request.prefilled:
            return

        if request.window in self._rows:
            rows = self._rows[request.window]
            rows[request.row] = written_over(rows[request.row], request.column, request.prefilled)
            return

        spans = self._prose.setdefault(request.window, [])
        if not text_of(spans).lower().endswith(request.prefilled.lower()):
            spans.append(Span(request.prefilled))

    def _cursor(self) -> tuple[int, int] | None:
        """Where it stands among all the grids' rows, if a grid is taking the input."""
        request = self._request
        rows_above = 0
        for window, rows in self._rows.items():
            if window == request.window:
                return rows_above + request.row, request.column + len(request.prefilled)
            rows_above += len(rows)
        return None


def _position(window: _Json) -> tuple[int, int]:
    return window.get("top", 0), window.get("left", 0)


def _request_in(update: _Json) -> _Request:
    """What the keyboard is wanted for. Where several windows listen, a line beats a key."""
    if update.get("exit"):
        return _Request()
    if update.get("specialinput"):
        return _request_for_a_file(update["specialinput"])
    by_kind = {request.get("type"): request for request in update.get("input") or []}
    request = by_kind.get("line") or by_kind.get("char")
    if request is None:
        return _Request()
    return _Request(
        kind=request["type"],
        window=request.get("id", 0),
        max_length=int(request.get("maxlen", 0)),
        prefilled=printable(request.get("initial", "")),
        row=int(request.get("ypos", 0)),
        column=int(request.get("xpos", 0)),
    )


def _request_for_a_file(dialog: _Json) -> _Request:
    if dialog.get("filetype") != "save":
        return _Request("file")
    return _Request("file", file_is_to="restore" if dialog.get("filemode") == "read" else "save")


def _new_prose(content: _Json, has_echo: bool, in_reverse: set[str]) -> list[Span]:
    """The text that an update adds to a buffer window, less the echo of the command."""
    prose = []
    for number, paragraph in enumerate(content["text"]):
        is_first = number == 0
        spans = spans_of(paragraph, in_reverse)
        if is_first and has_echo:
            while spans and spans[0].style == "input":
                del spans[0]
        follows_clearing = is_first and content.get("clear")
        if follows_clearing or not paragraph.get("append"):
            prose.append(NEW_LINE)
        prose += spans
    return prose
