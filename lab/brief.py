"""`replay --brief`: the show at one line a turn."""

from collections.abc import Sequence
from typing import IO

from rich.cells import cell_len
from rich.text import Text

import tui
from agents import JsonView, words

from .log.describe import warning_lines
from .log.reader import Log
from .run.cards import Narrator

_WIDTH_IN_A_FILE = 160  # columns; on a terminal, a line is as wide as the terminal
_GAP = "  "
_STYLES = {
    "turn": "dim",
    "place": "cyan",
    "command": "bold yellow",
    "score": "bold green",
    "thought": "dim italic",
    "aside": "magenta",
}


class Brief:
    """The cards and warnings as usual, and a table between them."""

    def __init__(self, file: IO[str], log: Log, earlier: Sequence[JsonView]) -> None:
        self._console = tui.console(file, None if file.isatty() else _WIDTH_IN_A_FILE)
        self._widths = _column_widths(log, self._console.width)
        self._narrator = Narrator(file, log.run, earlier)
        self._prose = ""  # what the player wrote outside its thinking, in the turn under way
        self._story = tui.Story()
        for record in earlier:
            self._story.move_past(record)

    def record(self, record: JsonView) -> None:
        kind = record["type"]
        if kind in ("life", "call", "turn"):
            self._narrator.move_past(record)
        else:
            self._narrator.record(record)

        if kind == "run":
            titles = {column: column for column in self._widths}
            self._print_row(titles, dict.fromkeys(titles, "bold"))
        elif kind == "life":
            self._console.print(f"life {record['life']}", style="green")
        elif kind == "call":
            self._take_call(record)
        elif kind == "turn":
            self._print_row(self._cells(record), _STYLES)
            self._prose = ""
        self._story.move_past(record)

    def _take_call(self, call: JsonView) -> None:
        for line in warning_lines(call):
            self._narrator.watch("warning", line)
        if call["role"] == "player":
            self._prose += " " + words(call["reply"], "text")

    def _cells(self, turn: JsonView) -> dict[str, str]:
        return {
            "turn": str(turn["turn"]).rjust(self._widths["turn"]),
            "place": _one_line(turn["place"] or ""),  # where the command led
            "command": _one_line(turn["command"]),
            "score": self._news(turn),
            "thought": _without_markdown(turn["thinking"] or self._prose),
            "aside": _without_markdown(turn["aside"] or ""),
        }

    def _news(self, turn: JsonView) -> str:
        """The change of score, and a cross for a death."""
        news = []
        if change := self._story.change_of_score(turn):
            news.append(f"{change:+}")
        if "died" in self._story.fate(turn):
            news.append("✝")
        return " ".join(news)

    def _print_row(self, cells: dict[str, str], styles: dict[str, str]) -> None:
        row = []
        for column, width in self._widths.items():
            cell = Text(cells[column], styles[column])
            cell.truncate(width, overflow="ellipsis", pad=True)
            row.append(cell)
        line = Text(_GAP).join(row)
        line.rstrip()
        self._console.print(line, soft_wrap=True)


def _column_widths(log: Log, total: int) -> dict[str, int]:
    """The columns that this run has something for. The thought and the aside share what is left."""
    turns = log.turns
    widths = {"turn": max(len("turn"), len(str(len(turns))))}

    places = [turn["place"] for turn in turns if turn["place"]]
    if places:
        widths["place"] = _fit(["place", *places], total // 5)
    widths["command"] = _fit(["command", *(turn["command"] for turn in turns)], total // 5)
    widths["score"] = len("+100 ✝")

    spoken = []
    if any(call["role"] == "player" for call in log.calls):
        spoken.append("thought")
    if any(turn["aside"] for turn in turns):
        spoken.append("aside")

    gaps = len(_GAP) * (len(widths) + len(spoken) - 1)
    room = total - sum(widths.values()) - gaps
    for column in spoken:
        widths[column] = max(room // len(spoken), len(column))
    return widths


def _fit(texts: list[str], most: int) -> int:
    return min(max(cell_len(_one_line(text)) for text in texts), most)


def _one_line(text: str) -> str:
    return tui.harmless(" ".join(text.split()))


def _without_markdown(text: str) -> str:
    return "".join(part for part, _style in tui.styled_parts(_one_line(text)))
