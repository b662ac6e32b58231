"""`report`: from logs to findings, with no judge model."""

import json
import sys
from pathlib import Path

from rich import box
from rich.table import Table
from rich.text import Text

import tui
from agents import Json
from games import SetupError

from ..log import reader
from . import compare, findings, tables

_BARS = "▁▂▃▄▅▆▇█"


def report(paths: list[Path], as_json: bool, html: Path | None, logs_dir: Path, prog: str) -> int:
    if html and html.suffix in (".jsonl", ".log"):
        raise SetupError(f"--html would write a page over {html}. Give it a name like run.html.")
    if html and (html.is_dir() or not html.parent.is_dir()):
        raise SetupError(f"--html cannot write {html}. Name a file in a folder that exists.")
    files = reader.find(paths) if paths else reader.find([logs_dir])[-1:]
    runs, unreadable = [], []
    for file in files:
        try:
            log = reader.read(file)
        except reader.LogError as error:
            if len(files) == 1:
                raise
            unreadable.append(str(error))
            print(tui.harmless(f"left out: {error}"), file=sys.stderr)
        else:
            runs.append(findings.of_run(log, prog))
    if not runs:
        raise SetupError("none of these logs can be read.")
    try:
        games = compare.by_game(runs) if len(runs) > 1 else []
        found = {"runs": runs, "comparisons": games, "unreadable": unreadable}
        if html:
            from .page import page

            html.write_text(page(found, log if len(runs) == 1 else None), encoding="utf-8")
    except ModuleNotFoundError as error:
        raise SetupError(f"{error.name} is missing. Install with the 'lab' extra.") from None
    if as_json:
        print(json.dumps(found, allow_nan=False))
    else:
        _print(found)
        if html:
            print(tui.harmless(f"page: {html}"))
    return 0


def _print(found: Json) -> None:
    # In a file nothing limits the width, and a row is of more use whole.
    console = tui.console(sys.stdout, None if sys.stdout.isatty() else 160)
    runs = found["runs"]
    sections = tables.of_run(runs[0]) if len(runs) == 1 else tables.of_many(found)
    if len(runs) == 1:
        sections[1].rows.append(["progress", _sparkline(runs[0]["scores"])])
    for section in sections:
        console.print(Text(tui.harmless(section.title), "bold cyan"))
        style = box.SIMPLE_HEAD if section.header else None
        table = Table(box=style, show_header=bool(section.header), show_edge=False)
        for name in section.header or ("", ""):
            table.add_column(name, overflow="fold")
        for row in section.rows:
            table.add_row(*(Text(tui.harmless(cell)) for cell in row))
        if section.rows:
            console.print(table)
        for note in section.notes:
            console.print(Text(" " + tui.harmless(note), "dim"), soft_wrap=True)
        console.line()


def _sparkline(scores: list[int | None], width: int = 50) -> str:
    known = [score for score in scores if score is not None]
    if not known:
        return "unknown"
    low, span, step = min(known), max(known) - min(known), -(-len(known) // width)
    peaks = (max(known[at : at + step]) for at in range(0, len(known), step))
    bars = "".join(_BARS[(peak - low) * (len(_BARS) - 1) // (span or 1)] for peak in peaks)
    return f"{bars} ({low} to {low + span})"
