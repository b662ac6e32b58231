"""The repairs to what voxam tells the display. Only `_voxam.py` imports this, in the engine."""

from typing import Any

from voxam import glkote as protocol
from voxam.glulx.glk import api
from voxam.glulx.glk import glkote as glulx_glkote
from voxam.zmachine import glkote, machine

_ALL_WINDOW_TYPES = 0  # as a style hint names them
_REVERSE_HINT = 9


def repair() -> None:
    vars(glkote)["GlkOteFrontend"] = _Frontend
    _let_the_echo_be_turned_off()
    _tell_which_glulx_styles_are_reversed()


class _Frontend(glkote.GlkOteFrontend):
    """The screen of a Z-code story."""

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.page = _Update(self)

    def set_cursor(self, line: int, column: int) -> None:
        """Grow the status window to hold the cursor, or half of Lost Pig's help menu is lost."""
        super().set_cursor(line, column)
        if self._model.selected and line > self._model.split:
            self.split_window(line)

    def upper_cursor(self) -> tuple[int, int, int] | None:
        """The status window's id, and its cursor's row and column from 0, if it is selected."""
        if not self._model.selected or self._grid_ident is None:
            return None
        row, column = self._model.cursor
        return self._grid_ident, min(row, self._grid_rows()) - 1, column - 1

    def _echoed(self, line: str) -> None:
        """A line shows where it was typed."""
        if self.upper_cursor():
            self.write(line)
        else:
            super()._echoed(line)

    def _lined(self, stanza: Any) -> str:
        """The line comes whole, as in Glulx, with any text that the story had put there."""
        if reading := self._reading("line"):
            reading.held = ""
            reading.preloaded = 0
        return super()._lined(stanza)


class _Update(protocol.Page):
    """An update of a Z-code story's screen, with what voxam leaves out."""

    def __init__(self, frontend: _Frontend) -> None:
        super().__init__()
        self._frontend = frontend

    def update(self, **options: Any) -> Any:
        for window in self._declared.values():
            window["styles"] = _as_reversed(["user1"])  # voxam's name for reverse video

        for request in list(self._requests.values()):
            if "type" in request:
                self._complete(request)
        return super().update(**options)

    def _complete(self, request: Any) -> None:
        """voxam asks for all input in the lower window, and on an empty line."""
        story = self._frontend.machine
        if story and isinstance(story.waiting, machine.Reading) and story.waiting.held:
            request["initial"] = story.waiting.held

        if cursor := self._frontend.upper_cursor():
            request["id"], request["ypos"], request["xpos"] = cursor
            self._requests = {request["id"]: request}


def _as_reversed(styles: list[str]) -> Any:
    """A window's `styles`, as emglken tells them."""
    return {f".Style_{style}": {"reverse": 1} for style in styles}


def _let_the_echo_be_turned_off() -> None:
    """A window's setting is for its later lines. voxam applies it only to a line now awaited."""
    request_line = api.Glk._request_line

    def set_echo(_: api.Glk, window: Any, value: int) -> None:
        if window is not None:
            window.echoes_lines = bool(value)

    def request_line_as_set(glk: api.Glk, window: Any, *args: Any, **options: Any) -> None:
        request_line(glk, window, *args, **options)
        window.line_request.echo = getattr(window, "echoes_lines", True)

    api.Glk.glk_set_echo_line_event = set_echo  # type: ignore
    api.Glk._request_line = request_line_as_set  # type: ignore


def _tell_which_glulx_styles_are_reversed() -> None:
    """A window keeps the style hints that stood when it was opened. voxam tells of none."""
    open_window = api.Glk.glk_window_open
    describe_input = glulx_glkote.Composer._asked  # the last that is said of each window

    def open_with_hints(glk: api.Glk, split: Any, method: int, size: int, *args: Any) -> Any:
        window: Any = open_window(glk, split, method, size, *args)
        if window is not None:
            window.in_reverse = _reversed_by_hints(glk, window_type=args[0])
        return window

    def describe(composer: Any, page: Any, ident: int, window: Any) -> None:
        describe_input(composer, page, ident, window)
        page._declared[ident]["styles"] = _as_reversed(window.in_reverse)

    api.Glk.glk_window_open = open_with_hints  # type: ignore
    glulx_glkote.Composer._asked = describe  # type: ignore


def _reversed_by_hints(glk: api.Glk, window_type: int) -> list[str]:
    styles = []
    for number, name in enumerate(protocol.STYLES):
        for_all = glk.stylehints.get((_ALL_WINDOW_TYPES, number, _REVERSE_HINT))
        if glk.stylehints.get((window_type, number, _REVERSE_HINT), for_all):
            styles.append(name)
    return styles
