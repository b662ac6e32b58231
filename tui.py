"""What a reader sees of a run. A terminal gets the show, and a file or a pipe the transcript.

Nothing here reaches a model: both only read what the loop tells them.
"""

import re
import shutil
import textwrap
from collections.abc import Mapping
from typing import IO, NamedTuple

from rich import box
from rich.cells import cell_len
from rich.console import Console, Group
from rich.live import Live
from rich.panel import Panel
from rich.segment import Segment, SegmentLines, Segments
from rich.spinner import Spinner
from rich.style import Style
from rich.table import Table
from rich.text import Text

from agents import JsonView, notices_after, prompt_tokens, prompts, words


class _Voice(NamedTuple):
    in_transcript: str
    in_show: str
    style: str


_VOICES = {
    "thinking": _Voice("thinks:", "  ┆ ", "dim italic"),
    "text": _Voice("says:", "  player: ", "default"),
    "command": _Voice(">", "> ", "bold yellow"),
    "screen": _Voice("|", "", ""),  # which the show puts in a box
    "notice": _Voice("notice:", "  ", "cyan"),
    "aside": _Voice("friend:", "  friend: ", "magenta"),
    "warning": _Voice("warning:", "  ! ", "red"),
    "note": _Voice("note:", "  · ", "dim"),
}
_MODEL_VOICES = ("thinking", "text", "aside")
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

Speech = tuple[str, str]  # a voice, and its words
_Drawing = list[Segment]  # styled text that is ready to print


def view(file: IO[str], notices: Mapping[str, str] | None = None) -> "Show | Transcript":
    """Give either one each `record`, and what is under way to `watch`."""
    if file.isatty():
        return Show(console(file), notices)
    return Transcript(file, notices)


class Story:
    """What each record has to tell. `notices` has their words, as this run's player gets them."""

    def __init__(self, notices: Mapping[str, str] | None = None) -> None:
        self._notices = notices or prompts()["notices"]
        self._calls: dict[str, JsonView] = {}  # the last of each role, in the turn under way
        self._score: int | None = None  # the last that was known in this life
        self._deaths = 0
        self._has_won = False

    def speeches(self, record: JsonView) -> list[Speech]:
        """All that was said or shown. A friend's words come with their turn."""
        if record["type"] == "life":
            return [*self._notice(record["notice"]), *self._screen(record["screen"], None)]
        if record["type"] == "call" and record["role"] == "player":
            return self._of_a_reply(record)
        if record["type"] == "turn":
            return self._of_a_turn(record)
        return []

    def change_of_score(self, turn: JsonView) -> int | None:
        score = score_after(turn)
        if score is None or self._score is None:
            return None
        return score - self._score

    def fate(self, turn: JsonView) -> list[str]:
        """What became of the life on this turn, in a word or two for each."""
        happened = {
            "died": (turn["deaths"] or 0) > self._deaths,
            "won": turn["won"] and not self._has_won,
            "game over": turn["game_over"],
            "out of turns": turn["out_of_turns"],
        }
        return [name for name in happened if happened[name]]

    def move_past(self, record: JsonView) -> None:
        """Keep what later records need of this one."""
        if record["type"] == "call":
            self._calls[record["role"]] = record
        elif record["type"] in ("life", "turn"):
            self._calls = {}
            self._deaths = record["deaths"] or 0
            self._has_won = bool(record["won"])
            if record["type"] == "life" or score_after(record) is not None:
                self._score = score_after(record)

    def _of_a_reply(self, call: JsonView) -> list[Speech]:
        reply = call["reply"]
        speeches = [("thinking", words(reply, "thinking")), ("text", words(reply, "text"))]
        if call["command"] is None and not reply["error"]:
            fault = call.get("fault") or f"its stop reason was {reply['stop_reason']}"
            speeches.append(("warning", f"no move was made: {fault}"))
            speeches += self._notice(*notices_after(reply, made_a_move=False))
        return speeches

    def _of_a_turn(self, turn: JsonView) -> list[Speech]:
        speeches = [("command", turn["command"])]
        speeches += self._screen(turn["screen"], turn["notice"])
        speeches.append(("aside", turn["aside"] or ""))
        if move := self._calls.get("player"):  # which may have held more calls than one
            speeches += self._notice(*notices_after(move["reply"], made_a_move=True))

        call = self._calls.get("friend")
        if call and not turn["aside"]:
            speeches.append(("warning", f"no aside: {_why_silent(call['reply'])}"))
        if call and call["forgot"] > len(call["sent"]):  # after a refusal, all is sent anew
            speeches.append(("note", f"the friend forgot its oldest {call['forgot']} messages"))
        return speeches + [("warning", flag) for flag in turn["flags"]]

    def _screen(self, screen: str, notice: str | None) -> list[Speech]:
        if not screen.strip() and not notice:
            notice = "nothing_printed"
        return [("screen", screen), *self._notice(notice)]

    def _notice(self, *names: str | None) -> list[Speech]:
        return [("notice", self._notices.get(name, name)) for name in names if name]


class Transcript:
    """Plain lines to search and quote. Each opens with its turn's number and its speaker."""

    def __init__(self, file: IO[str], notices: Mapping[str, str] | None = None) -> None:
        self._file = file
        self._story = Story(notices)
        self._turn = 0  # the one under way, or else the last that was played
        self._turns_played = 0
        self._unrecorded: str | None = None  # a command that the game has not answered

    def record(self, record: JsonView) -> None:
        self._turn = record.get("turn", self._turn)
        if record["type"] == "life":
            self._tell([f"life {record['life']} begins", *self._score(record, change=None)])
        for voice, text in self._story.speeches(record):
            self.say(voice, text)
        if record["type"] == "turn":
            change = self._story.change_of_score(record)
            self._tell([*self._score(record, change), *self._story.fate(record)])
        self.move_past(record)

    def move_past(self, record: JsonView) -> None:
        """Take in a record without writing it, as when a transcript begins in mid-run."""
        self._story.move_past(record)
        if record["type"] == "turn":
            self._turn = record["turn"]
            self._turns_played = record["turn"]
            self._unrecorded = None

    def watch(self, kind: str, text: str) -> None:
        """Of what is under way, only a warning is written, and a command that got no answer."""
        if kind == "command":
            self._unrecorded = text
        elif kind == "warning":
            self._turn = self._turns_played + 1
            self.say(kind, text)
        elif kind == "done" and self._unrecorded is not None:
            self._turn = self._turns_played + 1
            self.say("command", self._unrecorded)
            self._unrecorded = None

    def say(self, voice: str, text: str) -> None:
        opening = f"{self._turn} {_VOICES[voice].in_transcript}"
        if voice == "command":
            self._write(opening, [text.replace("\n", r"\n")])
        elif voice == "screen" and text.strip():
            self._write(opening, text.strip("\n").split("\n"))
        else:
            paragraphs = [" ".join(part.split()) for part in re.split(r"\n\s*\n", text)]
            self._write(opening, [paragraph for paragraph in paragraphs if paragraph])

    def card(self, title: str, rows: Mapping[str, str]) -> None:
        self._write("#", [title])
        for name, value in rows.items():
            self._write(f"# {name}:", value.split("\n"))

    def _score(self, record: JsonView, change: int | None) -> list[str]:
        score = score_after(record)
        if score is None or change == 0:
            return []
        told = f"score {score}" if change is None else f"score {score} ({change:+})"
        return [told if record["score"] is not None else f"{told} when asked"]

    def _tell(self, facts: list[str]) -> None:
        """What is measured, which no model is told."""
        if facts:
            self._write(f"{self._turn} measured:", [", ".join(facts)])

    def _write(self, opening: str, lines: list[str]) -> None:
        for line in lines:
            self._file.write(harmless(f"{opening} {line}").rstrip() + "\n")
        self._file.flush()


class Show:
    """Draws a run on a terminal. `record` prints it, and `watch` previews what is under way."""

    def __init__(self, console: Console, notices: Mapping[str, str] | None = None) -> None:
        # Whoever knows more of the run than its records tell may set these.
        self.has_frames = False  # its screens are grids, which wrapping would ruin
        self.turns: int | None = None  # its limit
        self.window: int | None = None  # the tokens that the player's model can hold
        self.remarks: list[str] = []  # for the end of each status line

        self._console = console
        self._story = Story(notices)
        self._tokens = 0  # in the player's newest prompt
        self._preview: list[Speech] = []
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

        drawing = self._draw(self._story.speeches(record))
        if record["type"] == "life":
            drawing = [*self._heading(f"life {record['life']}"), *drawing, Segment.line()]
        elif record["type"] == "turn":
            drawing += self._status_line(record)
        self._print(drawing)
        self.move_past(record)

    def move_past(self, record: JsonView) -> None:
        """Take in a record without drawing it, as when a show begins in mid-run."""
        self._story.move_past(record)
        if record["type"] == "call" and record["role"] == "player":
            self._tokens = prompt_tokens(record["reply"].get("usage", {}))

    def watch(self, kind: str, text: str) -> None:
        """Take in what is happening just now. A warning is printed at once."""
        if kind == "wait":
            self._spin(text)
        elif kind == "done":
            self._stop_spinning()
        elif kind == "warning":  # a reply that was under way will be asked for again
            self._preview = [part for part in self._preview if part[0] not in _MODEL_VOICES]
            self.say(kind, text)
        elif self._preview and self._preview[-1][0] == kind:
            self._preview[-1] = (kind, self._preview[-1][1] + text)
        else:
            self._preview.append((kind, text))

    def say(self, voice: str, text: str) -> None:
        self._print(self._draw([(voice, text)]))

    def card(self, title: str, rows: Mapping[str, str]) -> None:
        """A box of names and values."""
        grid = Table.grid(padding=(0, 2))
        grid.add_column(style="bold")
        grid.add_column(overflow="fold")
        for name, value in rows.items():
            grid.add_row(name, Text(harmless(value)))
        width = self._width
        self._console.print(
            Panel(grid, title=title, title_align="left", border_style="blue", width=width)
        )

    def __rich__(self) -> Group:
        """What rich keeps redrawing at the foot: the end of the preview, and the spinner."""
        room = max(self._console.height - 2, 1)
        lines = list(Segment.split_lines(self._draw_preview()))[-room:]
        return Group(SegmentLines(lines, new_lines=True), self._spinner)

    @property
    def _width(self) -> int:
        return min(self._console.width, _WIDEST)

    def _draw_preview(self) -> _Drawing:
        return self._draw(
            [(voice, text[-_LONGEST_PREVIEW:]) for voice, text in list(self._preview)]
        )

    def _spin(self, text: str) -> None:
        self._spinner.update(text=Text(harmless(text), "dim"))
        if self._console.is_terminal and not self._live.is_started:
            self._live.start()
            self._console.show_cursor()  # or Ctrl-Z would leave it hidden

    def _stop_spinning(self) -> None:
        """What no record has replaced stays."""
        unrecorded = self._draw_preview()
        self._preview = []
        self._live.stop()
        self._print(unrecorded)

    def _print(self, drawing: _Drawing) -> None:
        if drawing:
            self._console.print(Segments(drawing), crop=False)

    def _draw(self, speeches: list[Speech]) -> _Drawing:
        drawing = []
        for voice, text in speeches:
            if text.strip() or voice == "command":  # an empty command is drawn too
                drawing += self._screen(text) if voice == "screen" else self._speech(voice, text)
        return drawing

    def _heading(self, title: str) -> _Drawing:
        line = f"━━ {title} ".ljust(self._width, "━")
        return [Segment(line, Style.parse("green")), Segment.line()]

    def _speech(self, voice: str, text: str) -> _Drawing:
        """Words, wrapped beside their lead-in."""
        _, lead_in, style = _VOICES[voice]
        room = max(self._width - len(lead_in), 2)

        drawing = []
        for wrapped in Text(harmless(text)).wrap(self._console, room):
            line = wrapped.plain.rstrip()
            parts = styled_parts(line) if voice in _MODEL_VOICES else [(line, "")]
            drawing.append(Segment(lead_in if line else lead_in.rstrip(), Style.parse(style)))
            for part, emphasis in parts:
                drawing.append(Segment(part, Style.parse(f"{style} {_MARKDOWN_STYLES[emphasis]}")))
            drawing.append(Segment.line())
            if voice != "thinking":  # whose mark runs down the whole margin
                lead_in = " " * len(lead_in)
        return drawing

    def _screen(self, screen: str) -> _Drawing:
        rows = harmless(screen).strip("\n").split("\n")
        if not self.has_frames:
            squeezed = [_squeezed(row, self._width - _BOX) for row in rows]
            return self._box(Text("\n".join(squeezed)), self._width)

        text = Text("\n".join(rows), no_wrap=True, overflow="crop")
        needed = max(cell_len(row) for row in rows) + _BOX
        if needed > self._console.width:
            return self._box(text, self._console.width, f"cropped: this needs {needed} columns")
        return self._box(text, max(needed, self._width))

    def _box(self, text: Text, width: int, note: str | None = None) -> _Drawing:
        panel = Panel(text, box.ROUNDED, border_style="cyan", subtitle=note, width=width)
        return list(self._console.render(panel))

    def _status_line(self, turn: JsonView) -> _Drawing:
        """Such as: turn 12 of 200 · life 1 · score 61 ★ +25 · context 1% full · cost $0.0413"""
        fate = self._story.fate(turn)
        score, style = self._score(turn, died="died" in fate)

        number = f"turn {turn['turn']} of {self.turns}" if self.turns else f"turn {turn['turn']}"
        facts = [number, f"life {turn['life']}", score]
        if self._tokens and self.window:
            facts.append(f"context {self._tokens / self.window:.0%} full")
        elif self._tokens:
            facts.append(f"context {self._tokens:,} tokens")
        facts.append(f"cost {figure(turn['spent'], '${:.4f}')}")
        facts += [what for what in fate if what != "died"] + self.remarks

        width = self._width - 1
        lines = [line.rjust(width) for line in textwrap.wrap(" · ".join(facts), max(width, 1))]
        return [Segment("\n".join(lines) + "\n\n", Style.parse(style))]

    def _score(self, turn: JsonView, died: bool) -> tuple[str, str]:
        """The score, marked if this turn brought a death or a gain, and a style to match."""
        score = f"score {figure(score_after(turn))}"
        change = self._story.change_of_score(turn)
        if died:
            return f"{score} ✝ died", "bold red"
        if turn["closing"] and turn["score"] is None:
            return f"{score}, when asked", "dim"
        if change and change > 0:
            return f"{score} ★ +{change}", "bold green"
        return score, "dim"


def score_after(record: JsonView) -> int | None:
    """The score that a screen showed, or else the one that the game then told when asked."""
    score: int | None = record["score"]
    if score is None and record.get("closing"):
        score = record["closing"]["score"]
    return score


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
