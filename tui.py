"""The show. One renderer draws the live view, piped output, the transcript file and a replay.

Nothing here reaches a model: the show only reads what the loop tells it.
"""

import re
import shutil
import textwrap
from typing import IO, NamedTuple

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
_MODEL_VOICES = ("thinking", "text", "aside")  # these stream in, a few letters at a time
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

_SHOULD_THINK_BY = 10  # the turn by which a model that was asked to think should have
_NO_THINKING = (
    f"the player was asked to think, but has shown no thinking in {_SHOULD_THINK_BY} turns. "
    "A higher --effort may help, or on your own server its setting for reasoning."
)


class Show:
    """Draws a run. Give the loop its `record` and its `watch`.

    `run` is a log's first record, or any part of one. The show reads the game's `about`, the limit
    of `turns`, and whatever else the status line tells.
    """

    def __init__(self, console: Console, run: JsonView | None = None) -> None:
        self.run: JsonView = run or {}
        self.shows_scores = True  # a person at the keyboard is shown none, as a model is
        self._console = console
        self._speech = _Speech(console)

        self._shown: set[str] = set()  # what `watch` has drawn ahead of the next record
        self._friend_call: JsonView | None = None  # in the turn under way
        self._measures: JsonView = {}  # the newest score and count of deaths
        self._tokens = 0  # in the player's newest prompt
        self._has_thought = False  # whether the player has shown any thinking

        self._spinner = Spinner("dots", style="cyan")
        self._live = Live(
            self,
            console=console,
            transient=True,
            refresh_per_second=15,
            redirect_stdout=False,
            redirect_stderr=False,
        )

    def watch(self, kind: str, text: str) -> None:
        """Draw something as it happens. The record that follows will not draw it again."""
        if kind == "wait":
            self._spin(text)
        elif kind == "screen":
            self._screen(text)
        elif kind in _MODEL_VOICES:
            self._speech.add(kind, text)
        else:
            self._speech.say(kind, text)
        self._shown.add(kind)

    def record(self, record: JsonView) -> None:
        """Draw a record, less what `watch` has drawn of it."""
        self._speech.end()
        kind = record["type"]
        if kind == "call" and record["role"] == "friend":
            self._friend_call = record  # it is drawn with its turn
            return

        if kind == "call":
            self._player_reply(record)
        elif kind == "life":
            self._life(record)
        elif kind == "turn":
            self._turn(record)
        elif kind in ("resume", "fork"):
            self._resumed(record)
        self._shown.clear()
        self.follow(record)

    def follow(self, record: JsonView) -> None:
        """Take in what later status lines need of a record, without drawing it."""
        kind = record["type"]
        if kind in ("resume", "fork"):
            self.run = {**self.run, **record["settings"]}
        elif kind in ("life", "turn"):
            self._measures = record
        elif kind == "call" and record["role"] == "player":
            self._tokens = prompt_tokens(record["reply"].get("usage", {}))
            if words(record["reply"], "thinking"):
                self._has_thought = True

    def card(self, title: str, rows: dict[str, str | None]) -> None:
        """Draw a box of names and values. A row with no value is left out."""
        self.pause()
        grid = Table.grid(padding=(0, 2))
        grid.add_column(style="bold")
        grid.add_column(overflow="fold")
        for name, value in rows.items():
            if value:
                grid.add_row(name, Text(harmless(value)))

        width = _width(self._console)
        card = Panel(grid, title=title, title_align="left", border_style="blue", width=width)
        self._console.print(card)

    def line(self, text: str) -> None:
        """Print a line that is never wrapped, so that a path or a command can be copied."""
        self._console.print(Text(harmless(text)), soft_wrap=True)

    def pause(self) -> None:
        """Take the spinner down, until the next wait."""
        self._speech.end()
        self._live.stop()

    def __rich__(self) -> Group:
        """What rich keeps redrawing at the foot: the line that is being spoken, and the spinner."""
        return Group(self._speech.unfinished_line(), self._spinner)

    def _spin(self, text: str) -> None:
        self._spinner.update(text=Text(harmless(text), "dim"))
        if self._console.is_terminal and not self._live.is_started:
            self._live.start()
            self._console.show_cursor()  # or Ctrl-Z would leave it hidden

    def _heading(self, title: str, style: str) -> None:
        line = f"━━ {harmless(title)} ".ljust(_width(self._console), "━")
        self._console.print(Text(line, style), soft_wrap=True)

    def _life(self, life: JsonView) -> None:
        self._heading(f"life {life['life']}", "green")
        self._screen(life["screen"])
        self._console.line()

    def _resumed(self, record: JsonView) -> None:
        friend = record["settings"]["friend_model"] or "none"
        if record["settings"].get("placebo"):
            friend = "a placebo"
        self._heading(f"{record['type']} after turn {record['turn']}; friend: {friend}", "blue")

    def _player_reply(self, call: JsonView) -> None:
        reply = call["reply"]
        for voice in ("thinking", "text"):
            if voice not in self._shown:
                self._speech.say(voice, words(reply, voice))
        if call["command"] is None and not reply["error"]:
            fault = call.get("fault") or f"its stop reason was {reply['stop_reason']}"
            self._speech.say("warning", f"no move was made: {fault}")

    def _turn(self, turn: JsonView) -> None:
        if "screen" not in self._shown:
            self._speech.say("command", turn["command"])
            self._screen(turn["screen"])
            self._shown.discard("aside")  # if it streamed in before the screen, draw it again below
        self._aside(turn["aside"])

        if turn["notice"] in _NOTICES:
            self._speech.say("warning", _NOTICES[turn["notice"]])
        for flag in turn["flags"]:
            self._speech.say("warning", flag)
        if (
            turn["turn"] == _SHOULD_THINK_BY
            and self._was_asked_to_think()
            and not self._has_thought
        ):
            self._speech.say("note", _NO_THINKING)
        self._status_line(turn)

    def _player_setup(self) -> JsonView:
        """How the player's model is asked. Empty if no model plays, or if we were not told."""
        return self.run.get("seats", {}).get("player") or {}

    def _was_asked_to_think(self) -> bool:
        thinking = self._player_setup().get("options", {}).get("thinking", {})
        return thinking.get("type") in ("adaptive", "enabled")

    def _aside(self, aside: str | None) -> None:
        if aside and "aside" not in self._shown:
            self._speech.say("aside", aside)

        call = self._friend_call
        self._friend_call = None
        if call and not aside:
            self._speech.say("warning", f"no aside: {_why_silent(call['reply'])}")
        if call and call["forgot"]:
            self._speech.say("note", f"the friend forgot its oldest {call['forgot']} messages")

    def _screen(self, screen: str) -> None:
        rows = harmless(screen).strip("\n").split("\n")
        width = _width(self._console)
        if not screen.strip():
            self._box(Text("(nothing was printed)", "dim"), width)
        elif self.run.get("about", {}).get("frames"):
            self._frame(rows)
        else:
            squeezed = [_squeezed(row, width - _BOX) for row in rows]
            self._box(Text("\n".join(squeezed)), width)

    def _frame(self, rows: list[str]) -> None:
        """Draw a screen that is a grid, which wrapping would ruin."""
        text = Text("\n".join(rows), no_wrap=True, overflow="crop")
        needed = max(cell_len(row) for row in rows) + _BOX
        if self._console.is_terminal and needed > self._console.width:
            self._box(text, self._console.width, f"cropped: this needs {needed} columns")
        else:
            self._box(text, max(needed, _width(self._console)))

    def _box(self, text: Text, width: int, note: str | None = None) -> None:
        panel = Panel(text, box.ROUNDED, border_style="cyan", subtitle=note)
        # Rendered apart from the console's width, which in a file must not cut a frame.
        drawn = self._console.render(panel, self._console.options.update_width(width))
        self._console.print(Segments(drawn), crop=False)

    def _status_line(self, turn: JsonView) -> None:
        """Such as: turn 12 of 200 · life 1 · score 61 ★ +25 · context 1% full · cost $0.0413"""
        facts = [f"turn {turn['turn']}"]
        if "turns" in self.run:
            facts[0] += f" of {self.run['turns']}"
        facts.append(f"life {turn['life']}")

        style = "dim"
        if self.shows_scores:
            score, style = self._score(turn)
            facts.append(score)
        if self._tokens:
            facts.append(self._context())
        facts.append(f"cost {figure(turn['spent'], '${:.4f}')}")

        if turn["game_over"]:
            facts.append("game over")
        if self.run.get("goal") or not self.run.get("blind", True):
            facts.append("not blind")
        if self.run.get("placebo"):
            facts.append("placebo")

        width = _width(self._console) - 1
        lines = [line.rjust(width) for line in textwrap.wrap(" · ".join(facts), max(width, 1))]
        text = "\n".join(lines) + "\n\n"
        self._console.print(Segments([Segment(text, Style.parse(style))]), crop=False)

    def _score(self, turn: JsonView) -> tuple[str, str]:
        """The score, marked if this turn brought a death or a gain, and a style to match."""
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
        model = self._player_setup()
        if not model or model["guessed"] or model["window"] <= 0:
            return f"context {self._tokens:,} tokens"
        return f"context {self._tokens / model['window']:.0%} full"


class _Speech:
    """Words that arrive in pieces. Each line is wrapped and printed as soon as it is complete."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._voice = "note"  # who is speaking
        self._line = ""  # the line that is still growing
        self._has_begun = False  # whether a line of this speech is printed already

    def add(self, voice: str, text: str) -> None:
        """Take the next piece of a speech."""
        if voice != self._voice:
            self.end()
            self._voice = voice
        self._line += harmless(text)

        room = max(_width(self._console) - len(_VOICES[voice].lead_in), 2)
        if "\n" not in self._line and cell_len(self._line) <= room:
            return

        body = self._line.rstrip(" ")
        trailing_spaces = self._line[len(body) :]  # wrapping drops them, but a word may follow
        *complete, growing = Text(body).wrap(self._console, room)
        self._line = growing.plain + trailing_spaces
        self._print([line.plain for line in complete])

    def end(self) -> None:
        """Print the rest of the speech."""
        line = self._line
        self._line = ""
        is_empty_command = self._voice == "command" and not self._has_begun
        if line.strip() or is_empty_command:
            self._print([line])
        self._voice = "note"
        self._has_begun = False

    def say(self, voice: str, text: str) -> None:
        """Print a whole speech."""
        self.end()
        self.add(voice, text)
        self.end()

    def unfinished_line(self) -> Segments:
        if not self._line:
            return Segments([])
        return Segments(self._drawn([(self._line, "")]))

    def _print(self, lines: list[str]) -> None:
        segments = []
        for line in lines:
            segments += self._drawn(self._parts(line.rstrip()))
            self._has_begun = True
        self._console.print(Segments(segments), crop=False)

    def _parts(self, line: str) -> list[tuple[str, str]]:
        """A model's markdown is styled on a terminal. A file keeps the marks."""
        if self._voice in _MODEL_VOICES and self._console.is_terminal:
            return styled_parts(line)
        return [(line, "")]

    def _drawn(self, parts: list[tuple[str, str]]) -> list[Segment]:
        """A line with its lead-in. Segments need no layout, which is most of what a print costs."""
        lead_in, style = _VOICES[self._voice]
        if self._has_begun and self._voice != "thinking":
            lead_in = " " * len(lead_in)
        if not any(text for text, _ in parts):
            lead_in = lead_in.rstrip()

        segments = [Segment(lead_in, Style.parse(style))]
        for text, emphasis in parts:
            segments.append(Segment(text, Style.parse(f"{style} {_MARKDOWN_STYLES[emphasis]}")))
        return [*Segment.simplify(segments), Segment.line()]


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


def _width(console: Console) -> int:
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
