"""The show. One renderer draws the live view, piped output, the transcript file and a replay.

Nothing here reaches a model: the show only reads what the loop tells it.
"""

import re
import shutil
import textwrap
from collections.abc import Iterable
from typing import IO, NamedTuple

from rich import box
from rich.cells import cell_len
from rich.console import Console, Group
from rich.live import Live
from rich.panel import Panel
from rich.segment import Segment, SegmentLines, Segments
from rich.spinner import Spinner
from rich.style import Style
from rich.text import Text

from agents import JsonView, prompt_tokens, words


class _Voice(NamedTuple):
    lead_in: str  # which tells the voices apart in plain text too
    style: str


_VOICES = {
    "thinking": _Voice("  ┆ ", "dim italic"),
    "text": _Voice("  player: ", "default"),
    "command": _Voice("> ", "bold yellow"),
    "aside": _Voice("  friend: ", "magenta"),
    "warning": _Voice("  ! ", "red"),
    "note": _Voice("  · ", "dim"),
}
_MODEL_VOICES = ("thinking", "text", "aside")
_NOTICES = {"not_typed": "that was not typed", "busy": "the game is still busy"}
_WIDEST = 100  # columns; longer lines of prose are hard to read
_BOX = 4  # the columns that the box around a screen takes up

# Control codes, marks that reorder or break a line, and halves of surrogate pairs.
_UNSAFE = re.compile("[\0-\t\v-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")

# The markdown that models like to write. Each group is named for its style.
_MARKDOWN = re.compile(
    r"""
      `(?P<code>[^`]+)`
    | \*\*(?!\s)(?P<bold>[^*]+)(?<!\s)\*\*
    | (?<![\w*])(?P<mark>[*_])(?!\s)(?P<italic>[^*_]+)(?<!\s)(?P=mark)(?![\w*])
    """,
    re.VERBOSE,
)
_MARKDOWN_STYLES = {"": "", "bold": "bold", "italic": "italic", "code": "cyan"}

_LONGEST_PREVIEW = 5_000  # characters of a speech; more would not fit on a terminal

Drawing = list[Segment]  # styled text that is ready to print


class Show:
    """Draws a run. `record` prints it, and `watch` previews on a terminal what is under way.

    `run` is a log's first record, or any part of one. The show reads the game's `about`, the limit
    of `turns`, and whatever else the status line tells. To begin in mid-run, give it the `earlier`
    records, which it does not draw.
    """

    def __init__(
        self, console: Console, run: JsonView | None = None, earlier: Iterable[JsonView] = ()
    ) -> None:
        self.run: JsonView = run or {}
        self._console = console

        self._friend_call: JsonView | None = None  # in the turn under way
        self._measures: JsonView = {}  # the newest score and count of deaths
        self._tokens = 0  # in the player's newest prompt
        for record in earlier:
            self._note(record)

        self._preview: list[tuple[str, str]] = []  # a voice or "screen", and its text
        self._spinner = Spinner("dots", style="cyan")
        self._live = Live(
            self,
            console=console,
            transient=True,
            refresh_per_second=15,
            redirect_stdout=False,
            redirect_stderr=False,
        )

    def record(self, record: JsonView) -> None:
        """Print a record, in place of its preview."""
        if record.get("role") != "friend":  # whose words are printed with the turn
            self._preview = []
        self._print(self._draw(record))
        self._note(record)

    def watch(self, kind: str, text: str) -> None:
        """Take in what is happening just now. A warning is printed at once."""
        if kind == "wait":
            self._spin(text)
        elif kind == "done":
            self.pause()
        elif kind == "warning":  # a reply that was under way will be asked for again
            self._preview = [part for part in self._preview if part[0] not in _MODEL_VOICES]
            self._print(self._speech(kind, text))
        elif self._preview and self._preview[-1][0] == kind:
            self._preview[-1] = (kind, self._preview[-1][1] + text)
        else:
            self._preview.append((kind, text))

    def pause(self) -> None:
        """Take the spinner down, until the next wait. What no record has replaced stays."""
        unrecorded = self._draw_preview()
        self._preview = []
        self._live.stop()
        self._print(unrecorded)

    def __rich__(self) -> Group:
        """What rich keeps redrawing at the foot: the end of the preview, and the spinner."""
        room = max(self._console.height - 2, 1)
        lines = list(Segment.split_lines(self._draw_preview()))[-room:]
        return Group(SegmentLines(lines, new_lines=True), self._spinner)

    def _draw_preview(self) -> Drawing:
        drawing = []
        for kind, text in list(self._preview):
            if kind == "screen":
                drawing += self._screen(text)
            else:
                drawing += self._speech(kind, text[-_LONGEST_PREVIEW:])
        return drawing

    def _spin(self, text: str) -> None:
        self._spinner.update(text=Text(harmless(text), "dim"))
        if self._console.is_terminal and not self._live.is_started:
            self._live.start()
            self._console.show_cursor()  # or Ctrl-Z would leave it hidden

    def _print(self, drawing: Drawing) -> None:
        if drawing:
            self._console.print(Segments(drawing), crop=False)

    def _note(self, record: JsonView) -> None:
        """Keep what later turns need of a record."""
        kind = record["type"]
        if kind in ("resume", "fork"):
            self.run = {**self.run, **record["settings"]}
            self._friend_call = None
        elif kind in ("life", "turn"):
            self._measures = record
            self._friend_call = None
        elif kind == "call" and record["role"] == "friend":
            self._friend_call = record
        elif kind == "call":
            self._tokens = prompt_tokens(record["reply"].get("usage", {}))

    def _draw(self, record: JsonView) -> Drawing:
        kind = record["type"]
        if kind == "life":
            heading = self._heading(f"life {record['life']}", "green")
            return [*heading, *self._screen(record["screen"]), Segment.line()]
        if kind == "call" and record["role"] == "player":
            return self._player_reply(record)
        if kind == "turn":
            return self._turn(record)
        return []

    def _heading(self, title: str, style: str) -> Drawing:
        line = f"━━ {harmless(title)} ".ljust(width_of(self._console), "━")
        return [Segment(line, Style.parse(style)), Segment.line()]

    def _player_reply(self, call: JsonView) -> Drawing:
        reply = call["reply"]
        drawing = self._speech("thinking", words(reply, "thinking"))
        drawing += self._speech("text", words(reply, "text"))
        if call["command"] is None and not reply["error"]:
            fault = call.get("fault") or f"its stop reason was {reply['stop_reason']}"
            drawing += self._speech("warning", f"no move was made: {fault}")
        return drawing

    def _turn(self, turn: JsonView) -> Drawing:
        drawing = self._speech("command", turn["command"])
        drawing += self._screen(turn["screen"])
        drawing += self._speech("aside", turn["aside"] or "")

        call = self._friend_call
        if call and not turn["aside"]:
            drawing += self._speech("warning", f"no aside: {_why_silent(call['reply'])}")
        if call and call["forgot"] > len(call["sent"]):  # after a refusal, all is sent anew
            forgot = f"the friend forgot its oldest {call['forgot']} messages"
            drawing += self._speech("note", forgot)

        if turn["notice"] in _NOTICES:
            drawing += self._speech("warning", _NOTICES[turn["notice"]])
        for flag in turn["flags"]:
            drawing += self._speech("warning", flag)
        return drawing + self._status_line(turn)

    def _speech(self, voice: str, text: str) -> Drawing:
        """Words, wrapped beside their lead-in. An empty command is drawn too."""
        if not text.strip() and voice != "command":
            return []

        lead_in, style = _VOICES[voice]
        room = max(width_of(self._console) - len(lead_in), 2)
        is_styled = voice in _MODEL_VOICES and self._console.is_terminal  # a file keeps the marks

        drawing = []
        for wrapped in Text(harmless(text)).wrap(self._console, room):
            line = wrapped.plain.rstrip()
            parts = styled_parts(line) if is_styled else [(line, "")]
            drawing.append(Segment(lead_in if line else lead_in.rstrip(), Style.parse(style)))
            for part, emphasis in parts:
                drawing.append(Segment(part, Style.parse(f"{style} {_MARKDOWN_STYLES[emphasis]}")))
            drawing.append(Segment.line())
            if voice != "thinking":  # whose mark runs down the whole margin
                lead_in = " " * len(lead_in)
        return drawing

    def _screen(self, screen: str) -> Drawing:
        rows = harmless(screen).strip("\n").split("\n")
        width = width_of(self._console)
        if not screen.strip():
            return self._box(Text("(nothing was printed)", "dim"), width)
        if self.run.get("about", {}).get("frames"):
            return self._frame(rows)
        squeezed = [_squeezed(row, width - _BOX) for row in rows]
        return self._box(Text("\n".join(squeezed)), width)

    def _frame(self, rows: list[str]) -> Drawing:
        """A screen that is a grid, which wrapping would ruin."""
        text = Text("\n".join(rows), no_wrap=True, overflow="crop")
        needed = max(cell_len(row) for row in rows) + _BOX
        if self._console.is_terminal and needed > self._console.width:
            return self._box(text, self._console.width, f"cropped: this needs {needed} columns")
        return self._box(text, max(needed, width_of(self._console)))

    def _box(self, text: Text, width: int, note: str | None = None) -> Drawing:
        panel = Panel(text, box.ROUNDED, border_style="cyan", subtitle=note)
        # Rendered apart from the console's width, which in a file must not cut a frame.
        return list(self._console.render(panel, self._console.options.update_width(width)))

    def _status_line(self, turn: JsonView) -> Drawing:
        """Such as: turn 12 of 200 · life 1 · score 61 ★ +25 · context 1% full · cost $0.0413"""
        facts = [f"turn {turn['turn']}"]
        if "turns" in self.run:
            facts[0] += f" of {self.run['turns']}"
        facts.append(f"life {turn['life']}")

        score, style = self._score(turn)
        facts.append(score)
        if self._tokens:
            facts.append(self._context())
        facts.append(f"cost {figure(turn['spent'], '${:.4f}')}")

        if turn["game_over"]:
            facts.append("game over")
        if turn["out_of_turns"]:
            facts.append("out of turns")
        if self.run.get("goal") or not self.run.get("blind", True):
            facts.append("not blind")
        if self.run.get("placebo"):
            facts.append("placebo")

        width = width_of(self._console) - 1
        lines = [line.rjust(width) for line in textwrap.wrap(" · ".join(facts), max(width, 1))]
        return [Segment("\n".join(lines) + "\n\n", Style.parse(style))]

    def _score(self, turn: JsonView) -> tuple[str, str]:
        """The score, marked if this turn brought a death or a gain, and a style to match."""
        if turn["closing"] and turn["score"] is None:
            return f"score {figure(turn['closing']['score'])}, when asked", "dim"

        score = f"score {figure(turn['score'])}"
        if self._is_a_death(turn):
            return f"{score} ✝ died", "bold red"

        before = self._measures.get("score")
        if before is not None and turn["score"] is not None and turn["score"] > before:
            return f"{score} ★ +{turn['score'] - before}", "bold green"
        return score, "dim"

    def _is_a_death(self, turn: JsonView) -> bool:
        return (turn["deaths"] or 0) > (self._measures.get("deaths") or 0)

    def _context(self) -> str:
        """How full the player's window is, or its tokens where the window's size is unknown."""
        model = self.run.get("seats", {}).get("player")
        if not model or model["guessed"] or model["window"] <= 0:
            return f"context {self._tokens:,} tokens"
        return f"context {self._tokens / model['window']:.0%} full"


def console(file: IO[str], width: int | None = None) -> Console:
    """Styled for a terminal and plain otherwise. No string is ever read as markup."""
    if not width and not file.isatty():
        width = shutil.get_terminal_size().columns
    return Console(
        file=file,
        width=width,
        height=25 if width else None,  # with both sizes fixed, rich asks no terminal for them
        force_terminal=file.isatty(),
        markup=False,
        emoji=False,
        highlight=False,
    )


def harmless(text: str) -> str:
    """Spell out whatever a terminal would obey rather than show."""
    text = text.replace("\t", "    ")
    return _UNSAFE.sub(lambda match: ascii(match[0]).strip("'"), text)


def styled_parts(line: str) -> list[tuple[str, str]]:
    """A line of a model's markdown as pairs of text and style: "bold", "italic", "code" or ""."""
    parts = []
    position = 0
    for match in _MARKDOWN.finditer(line):
        style = str(match.lastgroup)
        parts.append((line[position : match.start()], ""))
        parts.append((match[style], style))
        position = match.end()
    parts.append((line[position:], ""))
    return [(text, style) for text, style in parts if text]


def figure(value: float | None, form: str = "{}") -> str:
    """A number in that format, or "unknown"."""
    if value is None:
        return "unknown"
    return form.format(value)


def width_of(console: Console) -> int:
    return min(console.width, _WIDEST)


def _squeezed(row: str, room: int) -> str:
    """A game pads its own status line to its own width. Take the excess out of that padding."""
    excess = cell_len(row) - room
    if excess <= 0:
        return row
    gap = "  "  # what must be left between two parts of the line
    return row.replace(gap + " " * excess, gap, 1)


def _why_silent(reply: JsonView) -> str:
    if reply["error"]:
        return f"the friend failed: {reply['error']['detail']}"
    if reply["stop_reason"] == "end_turn":
        return "the friend said nothing"
    return "it was cut off"
