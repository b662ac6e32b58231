"""`report`: what runs show, from their logs alone and with no judge model.

findings.py measures a run, with the modules in questions/, and compare.py compares many. The result
is what --json prints (results.py). one_run.py and study.py put it into words, as a list of
sections, which terminal.py and page.py draw.
"""

import json
from pathlib import Path
from urllib.parse import quote

from games import SetupError

from ..log import reader
from ..log.reader import Log
from ..run.stopping import warn
from . import arms, compare, findings, one_run, page, spreadsheet, study, terminal
from .results import Report, RunResult
from .sections import Command, Section, counted


def report(
    files: list[Path],
    at_turn: int | None,
    as_json: bool,
    html: Path | None,
    prog: str,
    as_csv: bool = False,
) -> int:
    """Print the report of one run, or of a study, and write its pages if asked."""
    if html:
        page.check_place(html)
        if html in files:
            raise SetupError(f"--html would write a page over {html}. Give it another name.")
    logs, unreadable = _read(files)
    runs = [findings.of_run(log, prog) for log in logs.values()]
    arms.assign(runs)
    arms.note_rescues(runs)
    found = Report(runs=runs, comparisons=[], unreadable=unreadable)

    if len(runs) == 1 and not at_turn:
        sections = _report_run(found, logs, html)
    else:
        found["comparisons"] = compare.by_game(runs, logs, at_turn)
        sections = _report_study(found, logs, html)

    if as_json:
        print(_as_json(found))
    elif as_csv:
        spreadsheet.show([_as_at(at_turn, run, logs[run["log"]]) for run in runs])
    elif html:
        terminal.show([*sections, Section("The page", [Command(str(html))])])
    else:
        terminal.show(sections)
    return 0


def _as_json(found: Report) -> str:
    """A game's own counts may hold NaN or infinity, which JSON lacks. They become null."""
    return json.dumps(json.loads(json.dumps(found), parse_constant=lambda _: None))


def _read(files: list[Path]) -> tuple[dict[str, Log], list[str]]:
    """The logs by their paths, and why each of the others could not be read."""
    logs = {}
    unreadable = []
    for file in files:
        try:
            log = reader.read(file)
        except reader.LogError as error:
            if len(files) == 1:
                raise
            unreadable.append(str(error))
            warn(f"left out: {error}")
            continue
        for call in log.calls:
            call["sent"] = []  # no measure needs it, and a study's logs are all held in memory
        logs[str(file)] = log
    if not logs:
        raise SetupError("none of these logs can be read.")
    return logs, unreadable


def _as_at(turn: int | None, run: RunResult, log: Log) -> RunResult:
    """The run as it stood at that turn, if it went on past it."""
    if turn is None or run["turns"] <= turn:
        return run
    return {
        **findings.of_first_turns(log, turn),
        "arm": run["arm"],
        "replaced_by": run["replaced_by"],
    }


def _report_run(found: Report, logs: dict[str, Log], html: Path | None) -> list[Section]:
    run = found["runs"][0]
    log = logs[run["log"]]
    sections = one_run.sections(run, log)
    if html:
        page.write_run(html, sections, log)
    return sections


def _report_study(found: Report, logs: dict[str, Log], html: Path | None) -> list[Section]:
    if not html:
        return study.sections(found, pages={})

    folder = page.folder_of(html)
    folder.mkdir(exist_ok=True)
    pages = {}
    for number, run in enumerate(found["runs"], 1):
        log = logs[run["log"]]
        name = f"run-{number}.html"
        page.write_run(folder / name, one_run.sections(run, log), log)
        pages[run["log"]] = quote(f"{folder.name}/{name}")
    sections = study.sections(found, pages)
    page.write_study(html, sections, title=counted(len(found["runs"]), "run"))
    return sections
