"""The show. One renderer draws the live view, piped output, the transcript file and a replay."""

import re
import shutil
from typing import IO

from rich import box
from rich.cells import cell_len
from rich.console import Console, Group
from rich.live import Live
from rich.panel import Panel
from rich.segment import Segment, Segments
from rich.spinner import Spinner
from rich.style import Style
from rich.table import Table
from rich.text import Text

from agents import JsonView, words

# A lead-in and a style for each voice. The lead-ins tell them apart in plain text too.
_VOICES = {
    "thinking": ("  ┆ ", "dim italic"),
    "text": ("  player: ", "default"),
    "command": ("> ", "bold yellow"),
    "aside": ("  friend: ", "magenta"),
    "warning": ("  ! ", "red"),
    "note": ("  · ", "dim"),
}
_NOTICES = {"not_typed": "that was not typed", "busy": "the game is still busy"}
_WIDEST = 100  # longer lines of prose are hard to read
# Control codes, marks that reorder or break a line, and halves of surrogate pairs.
_UNSAFE = re.compile("[\0-\t\v-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def harmless(text: str) -> str:
    """Spell out whatever a terminal would obey rather than show."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\t", "    "))


def figure(value: float | None, form: str = "{}") -> str:
    return "unknown" if value is None else form.format(value)


def console(file: IO[str], width: int | None = None) -> Console:
    """Styled for a terminal and plain otherwise. No string is ever read as markup."""
    if not file.isatty():
        width = width or shutil.get_terminal_size().columns
    return Console(
        file=file, width=width, height=width and 25,  # with both fixed, no terminal is asked
        force_terminal=file.isatty(), markup=False, emoji=False, highlight=False,
    )  # fmt: skip


class Show:
    """Draws records. What `watch` has shown ahead of a record is not drawn twice."""

    def __init__(self, console: Console, run: JsonView) -> None:
        self._console, self.run = console, run
        self._shown: set[str] = set()
        self._voice, self._line, self._opened = "", "", False  # the speech that is streaming in
        self._friend_call: JsonView | None = None
        self._spinner = Spinner("dots", style="cyan")
        self._live = Live(
            self, console=console, transient=True, refresh_per_second=15,
            redirect_stdout=False, redirect_stderr=False,
        )  # fmt: skip

    def watch(self, kind: str, text: str) -> None:
        if kind == "wait":
            self._spinner.update(text=Text(harmless(text), "dim"))
            if self._console.is_terminal and not self._live.is_started:
                self._live.start()
                self._console.show_cursor()  # or Ctrl-Z would leave it hidden
        elif kind == "screen":
            self._screen(text)
        elif kind in ("thinking", "text", "aside"):
            self._stream(kind, text)
        else:
            self._say(kind, text)
        self._shown.add(kind)

    def record(self, record: JsonView) -> None:
        self._end_speech()
        match record:
            case {"type": "resume" | "fork" as kind, "turn": turn, "settings": now}:
                friend = "a placebo" if now.get("placebo") else now["friend_model"] or "none"
                self._rule(f"{kind} after turn {turn}; friend: {friend}", "blue")
            case {"type": "life"}:
                self._rule(f"life {record['life']}", "green")
                self._screen(record["screen"])
                self._console.line()
            case {"type": "call", "role": "player"}:
                self._player_reply(record)
            case {"type": "call"}:
                self._friend_call = record
                return
            case {"type": "turn"}:
                self._turn(record)
        self._shown.clear()

    def card(self, title: str, rows: dict[str, str | None]) -> None:
        """A box of names and values. A row with no value is left out."""
        self.pause()
        grid = Table.grid(padding=(0, 2))
        grid.add_column(style="bold")
        grid.add_column(overflow="fold")
        for name, value in rows.items():
            if value:
                grid.add_row(name, Text(harmless(value)))
        card = Panel(grid, title=title, title_align="left", border_style="blue", width=self._width)
        self._console.print(card)

    def line(self, text: str) -> None:
        """A line that is never wrapped, so that a path or a command can be copied."""
        self._console.print(Text(harmless(text)), soft_wrap=True)

    def pause(self) -> None:
        """Take the spinner down, until the next wait."""
        self._end_speech()
        self._live.stop()

    @property
    def _width(self) -> int:
        return min(self._console.width, _WIDEST)

    def _stream(self, voice: str, text: str) -> None:
        """Print the lines that are complete. The last one stays in the preview while it grows."""
        if voice != self._voice:
            self._end_speech()
            self._voice, self._room = voice, max(self._width - len(_VOICES[voice][0]), 2)
        self._line += harmless(text)
        if "\n" in self._line or cell_len(self._line) > self._room:
            body = self._line.rstrip(" ")
            *complete, last = Text(body).wrap(self._console, self._room)
            self._line = last.plain + self._line[len(body) :]
            for line in complete:
                self._print_spoken(line.plain)

    def _spoken(self, line: str) -> Segments:
        lead, style = _VOICES[self._voice or "note"]
        if self._opened and self._voice != "thinking":
            lead = " " * len(lead)
        return _ready((lead + line).rstrip(), style)

    def _print_spoken(self, line: str) -> None:
        self._console.print(self._spoken(line), crop=False)
        self._opened = True

    def _end_speech(self) -> None:
        line, self._line = self._line, ""
        if line.strip() or (self._voice == "command" and not self._opened):
            self._print_spoken(line)
        self._voice, self._opened = "", False

    def _say(self, voice: str, text: str) -> None:
        self._end_speech()
        if text or voice == "command":
            self._stream(voice, text)
            self._end_speech()

    def __rich__(self) -> Group:
        """The preview. It is asked for at every draw, so a finished line never shows again."""
        return Group(*([self._spoken(self._line)] if self._line else []), self._spinner)

    def _rule(self, title: str, style: str) -> None:
        self._console.print(_ready(f"━━ {harmless(title)} ".ljust(self._width, "━"), style))

    def _screen(self, screen: str) -> None:
        rows, width, note = harmless(screen).strip("\n").split("\n"), self._width, None
        if not screen.strip():
            text = Text("(nothing was printed)", "dim")
        elif not self.run["about"]["frames"]:
            text = Text("\n".join(_squeezed(row, width - 4) for row in rows))
        else:
            text = Text("\n".join(rows), no_wrap=True, overflow="crop")
            width = max(width, *(cell_len(row) + 4 for row in rows))
            if self._console.is_terminal and width > self._console.width:
                width, note = self._console.width, f"cropped: this needs {width} columns"
        panel = Panel(text, box.ROUNDED, border_style="cyan", subtitle=note)
        # Rendered apart from the console's width, which in a file must not cut a frame.
        drawn = self._console.render(panel, self._console.options.update_width(width))
        self._console.print(Segments(drawn), crop=False)

    def _player_reply(self, call: JsonView) -> None:
        for voice in ("thinking", "text"):
            if voice not in self._shown:
                self._say(voice, words(call["reply"], voice))
        if call["command"] is None and not call["reply"]["error"]:
            self._say("warning", f"no move was made (stop reason: {call['reply']['stop_reason']})")

    def _turn(self, turn: JsonView) -> None:
        if "screen" not in self._shown:
            self._say("command", turn["command"])
            self._screen(turn["screen"])
            self._shown.discard("aside")
        if turn["aside"] and "aside" not in self._shown:
            self._say("aside", turn["aside"])
        call, self._friend_call = self._friend_call, None
        if call and not turn["aside"]:
            self._say("warning", f"no aside: {_why_silent(call['reply'])}")
        if call and call["forgot"]:
            self._say("note", f"the friend forgot its oldest {call['forgot']} messages")
        for note in (_NOTICES.get(turn["notice"]), *turn["flags"]):
            self._say("warning", note or "")
        facts, style = self._status(turn)
        self._console.print(Text(" · ".join(facts).rjust(self._width - 1), style), end="\n\n")

    def _status(self, turn: JsonView) -> tuple[list[str], str]:
        facts = [f"turn {turn['turn']}", f"life {turn['life']}", f"score {figure(turn['score'])}"]
        facts.append(f"cost {figure(turn['spent'], '${:.4f}')}")
        facts += ["game over"] * turn["game_over"] + ["not blind"] * bool(self.run["goal"])
        return facts, "dim"


def _ready(line: str, style: str) -> Segments:
    """A line that needs no layout, which is most of what printing costs."""
    return Segments([Segment(line, Style.parse(style)), Segment.line()])


def _squeezed(row: str, room: int) -> str:
    """A status line is padded to the game's width. Take the excess out of its padding."""
    excess = cell_len(row) - room
    return row.replace(" " * (excess + 2), "  ", 1) if excess > 0 else row


def _why_silent(reply: JsonView) -> str:
    if reply["error"]:
        return f"the friend failed: {reply['error']['detail']}"
    return "the friend said nothing" if reply["stop_reason"] == "end_turn" else "it was cut off"
