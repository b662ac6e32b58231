"""`replay --brief`: the show at one line a turn."""

from collections.abc import Iterable

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

import tui
from agents import JsonView, words
from tui import Drawing

from .log.reader import Log
from .run.cards import ShowWithCards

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


class BriefShow(ShowWithCards):
    """Draws the cards as usual, and a table between them."""

    def __init__(self, console: Console, log: Log, earlier: Iterable[JsonView]) -> None:
        total = console.width if console.is_terminal else _WIDTH_IN_A_FILE
        self._widths = _column_widths(log, total)
        self._prose = ""  # what the player wrote outside its thinking, in the turn under way
        super().__init__(console, log.run, earlier)

    def _draw(self, record: JsonView) -> Drawing:
        if record["type"] == "run":
            titles = {column: column for column in self._widths}
            return super()._draw(record) + self._row(titles, dict.fromkeys(titles, "bold"))
        if record["type"] == "life":
            return self._heading(f"life {record['life']}", "green")
        if record["type"] == "call":
            return self._warnings(record)
        if record["type"] == "turn":
            return self._row(self._cells(record), _STYLES)
        return super()._draw(record)

    def _note(self, record: JsonView) -> None:
        super()._note(record)
        if record["type"] == "call" and record["role"] == "player":
            self._prose += " " + words(record["reply"], "text")
        elif record["type"] == "turn":
            self._prose = ""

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
        before = self._measures.get("score")
        score = turn["score"]
        if score is None and turn["closing"]:
            score = turn["closing"]["score"]
        if before is not None and score not in (None, before):
            news.append(f"{score - before:+}")
        if self._is_a_death(turn):
            news.append("✝")
        return " ".join(news)

    def _row(self, cells: dict[str, str], styles: dict[str, str]) -> Drawing:
        row = []
        for column, width in self._widths.items():
            cell = Text(cells[column], styles[column])
            cell.truncate(width, overflow="ellipsis", pad=True)
            row.append(cell)
        line = Text(_GAP).join(row)
        line.rstrip()
        return list(line.render(self._console, end="\n"))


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
