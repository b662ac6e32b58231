"""`report`: what runs show, from their logs alone and with no judge model.

findings.py measures a run, with the modules in questions/. For a study, groups.py sorts the runs
into arms, and compare.py and effects.py compare those. The result is what --json prints
(results.py). one_run.py, study.py and plots.py make sections of it, which terminal.py and page.py
draw.
"""

import json
from pathlib import Path
from urllib.parse import quote

from games import SetupError

from ..log import reader
from ..run.stopping import warn
from . import arms, compare, findings, groups, one_run, page, plots, spreadsheet, study, terminal
from .groups import Run
from .reading import read_all
from .results import Report
from .sections import Command, Section, counted


def report(
    files: list[Path],
    at_turn: int | None,
    as_json: bool,
    html: Path | None,
    prog: str,
    as_csv: bool,
    pool: bool,
) -> int:
    """Print the report of one run, or of a study, and write its pages if asked."""
    if html:
        page.check_place(html)

    if len(files) == 1 and not at_turn:
        found, sections = _of_one_run(files[0], html, prog)
    else:
        found, sections = _of_a_study(files, at_turn, pool, html, prog)

    if as_json:
        print(_as_json(found))
    elif as_csv:
        spreadsheet.show(found["runs"])
    elif html:
        terminal.show([*sections, Section("The page", [Command(str(html))])])
    else:
        terminal.show(sections)
    return 0


def _as_json(found: Report) -> str:
    """A game's own counts may hold NaN or infinity, which JSON lacks. They become null."""
    return json.dumps(json.loads(json.dumps(found), parse_constant=lambda _: None))


def _of_one_run(file: Path, html: Path | None, prog: str) -> tuple[Report, list[Section]]:
    log = reader.read(file)
    result = findings.of_run(log, prog)
    groups.by_game([Run(arms.of_log(log), result)], at_turn=None, pool=False)  # to name its arm
    sections = one_run.sections(result, log)
    if html:
        page.write_run(html, sections, log)
    return Report(runs=[result], comparisons=[], unreadable=[]), sections


def _of_a_study(
    files: list[Path], at_turn: int | None, pool: bool, html: Path | None, prog: str
) -> tuple[Report, list[Section]]:
    pages = {}
    if html:
        folder = page.make_folder(html)
        pages = {file: folder / f"run-{number}.html" for number, file in enumerate(files, 1)}

    outcomes = read_all([(file, pages.get(file)) for file in files], at_turn, prog)
    runs = [outcome for outcome in outcomes if isinstance(outcome, Run)]
    unreadable = [str(outcome) for outcome in outcomes if not isinstance(outcome, Run)]
    for error in unreadable:
        warn(f"left out: {error}")
    if not runs:
        raise SetupError("none of these logs can be read.")

    games = groups.by_game(runs, at_turn, pool)
    comparisons = [compare.comparison(game, at_turn) for game in games]
    results = [run.result for run in runs]
    found = Report(runs=results, comparisons=comparisons, unreadable=unreadable)
    tables = study.sections(found)
    if html:
        links = {
            str(file): quote(f"{path.parent.name}/{path.name}") for file, path in pages.items()
        }
        whole = [*plots.sections(games, comparisons), *tables, study.runs_section(results, links)]
        page.write_study(html, whole, title=counted(len(runs), "run"))
    return found, tables
