"""The pages and the terminal. Both are drawn from the sections in templates/sections.html."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

import jinja2
from markupsafe import Markup, escape
from rich.segment import Segment, Segments
from rich.table import Table

import tui
from agents import words

from ..log import caveats, reader
from .compare import MOST_ARMS, name
from .measures import MEASURES
from .results import Report, Run

_LONG_TABLE = 100  # rows, past which to fold each cell to the terminal takes seconds


def _harmless(value: object) -> object:
    """For a terminal, and for XML, which bars two more characters. Markup is ours."""
    return re.sub("[\ufffe\uffff]", "\ufffd", tui.harmless(value)) if type(value) is str else value


def _linked(text: str) -> Markup:
    """A note, in which each turn's number leads to that turn."""
    numbers, link = re.compile(r"(?<=\bturn )\d+(, \d+)*"), r'<a href="#turn-\g<0>">\g<0></a>'
    return Markup(numbers.sub(lambda m: re.sub(r"\d+", link, m[0]), escape(_harmless(text))))


def _by_arm(runs: list[Run]) -> list[Run]:
    return sorted(runs, key=lambda run: (run["game"], run["label"] or "", run["seed"]))


def _ticks(values: list[float], finest: float = 1) -> list[float]:
    """Round numbers for an axis that holds these values and zero."""
    low, high = min([0, *values]), max([0, *values])
    steps = (digit * 10**power * finest for power in range(30) for digit in (1, 2, 5))
    step = next(step for step in steps if high - low <= 5 * step)
    first, last = int(low // step), -int(-high // step)
    return [n * step for n in range(first, max(last, first + 1) + 1)]


_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True, finalize=_harmless, undefined=jinja2.StrictUndefined,
    trim_blocks=True, lstrip_blocks=True, auto_reload=False,
)  # fmt: skip
_TEMPLATES.filters |= {
    "figure": tui.figure, "words": words, "bill": caveats.bill_line, "name": name,
    "file": lambda path: Path(path).name, "linked": _linked, "by_arm": _by_arm, "ticks": _ticks,
}  # fmt: skip
_TEMPLATES.globals |= {"MEASURES": MEASURES, "MOST_ARMS": MOST_ARMS}


def _render(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(values)


def pages(found: Report, html: Path) -> Iterator[tuple[Path, str]]:
    """Each file with its text. A comparison comes last, once all that it leads to is there."""
    games, folder, links = found["comparisons"], html.with_name(f"{html.name}-files"), {}
    if games:
        folder.mkdir(exist_ok=True)
    for number, run in enumerate(found["runs"], 1):
        path, log = folder / f"run-{number}.html" if games else html, reader.read(Path(run["log"]))
        links[run["log"]] = f"{folder.name}/{path.name}"
        yield path, _render("run.html", run=run, first=log.run, records=log.rest)
    for number, game in enumerate(games, 1):
        yield folder / f"gain-{number}.svg", _render("curve.svg", game=game)
    if games:
        yield html, _render("many.html", found=found, links=links, folder=folder.name)


def _table(rows: list[list[str]], header: bool) -> Table | Segments:
    if len(rows) > _LONG_TABLE:
        form = "".join(f" {{:{max(map(len, column))}}}  " for column in zip(*rows, strict=True))
        return Segments(Segment(form.format(*row) + "\n") for row in rows)
    table = Table(box=None, show_header=header, header_style="underline")
    for title in rows[0]:
        table.add_column(title, overflow="fold")
    for row in rows[header:]:
        table.add_row(*row)
    return table


def show(found: Report, html: Path | None) -> None:
    # In a file nothing limits the width, and a row is of more use whole.
    console = tui.console(sys.stdout, None if sys.stdout.isatty() else 200)
    styles = {"h2": "bold cyan", "warn": "yellow", "note": "dim"}
    for section in ElementTree.fromstring(_render("terminal.xml", found=found, html=html)):
        for part in section:
            if rows := [["".join(cell.itertext()) for cell in row] for row in part.iter("tr")]:
                console.print(_table(rows, part.find(".//th") is not None), crop=False)
            else:
                style = styles.get(part.get("class", part.tag))
                is_whole = not (style and console.is_terminal)  # as a command to paste must be
                console.print("".join(part.itertext()), style=style, soft_wrap=is_whole)
        console.line()
